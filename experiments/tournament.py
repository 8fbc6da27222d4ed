"""Play strategies against each other, and see which survive when players copy winners.

In a duel every pairing is played in both seats. At a larger table one strategy sits at p1, against
a field that all play another. Every seating has games of its own, so that errors are independent.

Copying is replicator dynamics: all start equally common, and a strategy's following grows with its
edge over the crowd. Where A beats B beats C beats A the shares never settle, so the answer is their
long-run average.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations_with_replacement, product
from statistics import NormalDist
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from experiments.core.findings import Cell, Chart, Figure, Finding, ResultTable, Series
from experiments.core.grid import MAX_GAMES_IN_ALL
from experiments.core.play_result import LEADS_FROM
from experiments.core.session import GivenStrategy, Session
from experiments.core.wording import in_100, listed, plural
from sim.arrays import Floats
from sim.config.effort import Effort
from sim.config.settings import Settings, seat_key
from sim.engine.estimates import Z95, Rate, rate
from sim.engine.runner import Interrupted
from sim.engine.tally import DRAW, UNFINISHED, Tally
from sim.errors import InputError

MOST_STRATEGIES = 30
TWO_HANDS = 1.5  # roughly the cards of two hands, for each of one
FIRST_LAP = 10_000  # games x players, for each seating
COLUMNS_AT_A_TIME = 4  # of the matrix, so that a table fits a terminal

FALSE_ALARM = 0.05  # the chance that noise passes for an edge anywhere in the matrix
SURVIVES_FROM = 0.01  # share of players
LEAST_SHARE = 1e-6  # no share falls lower, so a strategy comes back when its prey does
STEPS = 3_000  # the second half is averaged
STEP = 0.5  # in log odds, for the largest edge
REDRAWS = 80  # of the edges within their errors, for the intervals
SWING = 0.1  # a share that rises and falls back by this much is going round a cycle


@dataclass(frozen=True)
class Copying:
    """What becomes of each strategy, in the order of the edges' rows."""

    shares: list[Rate]  # of players in the long run, for each strategy
    survives: list[bool]  # unless its whole interval is below SURVIVES_FROM
    cycles: bool


def beyond_noise(edges: Floats, errors: Floats) -> NDArray[np.bool_]:
    """With Bonferroni's correction, since every pair is looked at."""
    pairs = max(len(edges) * (len(edges) - 1), 1)
    return np.abs(edges) > NormalDist().inv_cdf(1 - FALSE_ALARM / pairs / 2) * errors


def copy_winners(edges: Floats, errors: Floats, seed: int) -> Copying:
    """`edges[i, j]` is what i gains in a crowd of j, and `errors` its standard error.

    Even a tiny edge wipes a rival out in the end, so one that noise could explain counts as none.
    """
    noise = np.random.default_rng(seed).standard_normal((1 + REDRAWS, *edges.shape))
    noise[0] = 0  # the edges as measured
    if np.array_equal(edges, -edges.T):  # in a duel, one's gain is the other's loss
        noise = np.triu(noise) - np.triu(noise).swapaxes(1, 2)
    history = _evolve(np.where(beyond_noise(edges, errors), edges + noise * errors, 0))
    measured, *redrawn = history.mean(axis=0)
    low, high = np.quantile(redrawn, [0.025, 0.975], axis=0)
    ends = np.column_stack([measured, np.minimum(low, measured), np.maximum(high, measured)])
    shares = [Rate(*row) for row in ends.round(4).tolist()]
    changes = np.diff(history[:, 0], axis=0)
    there_and_back = np.minimum(changes.clip(min=0).sum(axis=0), -changes.clip(max=0).sum(axis=0))
    survives = [share.high >= SURVIVES_FROM for share in shares]
    return Copying(shares, survives, bool(there_and_back.max() > SWING))


def _evolve(edges: Floats) -> Floats:
    """[draw, i, j] -> the shares over the second half of the run, [step, draw, strategy]."""
    pace = edges * STEP / (np.abs(edges).max() or 1)

    def grown(shares: Floats, crowd: Floats, time: float) -> Floats:
        following = shares * np.exp(time * (pace @ crowd))
        return np.maximum(following / following.sum(axis=1, keepdims=True), LEAST_SHARE)

    history = [np.full((*edges.shape[:2], 1), 1 / edges.shape[1])]
    for _ in range(STEPS):
        # The midpoint rule: plain steps would make a closed cycle spiral outwards.
        now = history[-1]
        history.append(grown(now, grown(now, now, 0.5), 1))
    return np.array(history[STEPS // 2 :])[..., 0]


class Roster(NamedTuple):
    entrants: dict[str, GivenStrategy]  # each one's `strategy` setting, by name
    left_out: dict[str, str]  # and why

    @property
    def notes(self) -> list[str]:
        return [f"{name} was left out. {why}" for name, why in self.left_out.items()]


def roster(session: Session, settings: Settings, named: Iterable[GivenStrategy] = ()) -> Roster:
    """The strategies named, which must all be able to play. A lone one joins the usual ones."""
    chosen = _by_name(session, settings, named)
    if len(chosen) > MOST_STRATEGIES:
        raise InputError(
            f"A tournament takes {MOST_STRATEGIES} strategies at most, not {len(chosen):,}. To "
            "try many values against one opponent, sweep p1.strategy instead."
        )
    if chosen and (refused := playable(session, settings, chosen.values()).left_out):
        raise InputError(next(iter(refused.values())))
    if len(chosen) > 1:
        return Roster(chosen, {})
    seated = [settings.of(seat, "strategy") for seat in range(settings.players)]
    usual = playable(session, settings, [*usual_strategies(settings), *seated])
    return usual._replace(entrants=chosen | usual.entrants)


def playable(session: Session, settings: Settings, strategies: Iterable[GivenStrategy]) -> Roster:
    """Those that the rules allow and the solvers can provide. If none can play, raise why."""
    entrants, left_out = {}, {}
    for name, strategy in _by_name(session, settings, strategies).items():
        try:
            session.match(settings.for_all({"strategy": strategy}))
            entrants[name] = strategy
        except InputError as error:
            left_out[name] = str(error).removeprefix("p1.strategy: ")
    if not entrants:
        raise InputError(next(iter(left_out.values())))
    return Roster(entrants, left_out)


def usual_strategies(settings: Settings) -> list[str]:
    """The built-in strategies that play when the user names none."""
    if settings.game.name == "durdle":
        fixed = [f"Q{n}" for n in settings["quick"][:-3:-1]] + [f"D{settings['durdle'][-1]}"]
        thinking = ["habit", "wary", "avenger", "learner", "human", "optimal"]
        return ["random", *(f"fixed:{move}" for move in fixed), *thinking]
    # Quotas and timers are sized to the spin, from timid to bold.
    real, spin = settings["table.model"] == "real", settings["spin.median"]
    flips = spin / settings["flip_time"] * (TWO_HANDS if real and settings["hands"] == 2 else 1)
    quotas = [f"quota:{max(round(flips * share), 1)}" for share in (0.5, 0.75, 1)]
    if not real:  # a timer is then only a quota, and there is no rattle to hear
        return ["greedy", *quotas, "optimal"]
    timers = [f"timer:{float(f'{spin * share:.2g}'):g}" for share in (0.75, 1)]
    return ["greedy", *quotas, *timers, "listener:0", "listener", "optimal"]


def _by_name(
    session: Session, settings: Settings, strategies: Iterable[GivenStrategy]
) -> dict[str, GivenStrategy]:
    named: dict[str, GivenStrategy] = {}
    for given in strategies:
        strategy = settings.game.declared["strategy"].read(given, "strategy")
        name = str(session.cast.strategy(settings.game.name, strategy))
        while name in named and named[name] != strategy:  # two objects that print alike
            name += "'"
        named[name] = strategy
    return named


class Seating(NamedTuple):
    """One strategy in one seat, and another in all the rest. Its repr seeds its games."""

    one: str
    rest: str
    seat: int  # of the one


@dataclass(frozen=True)
class Pairing:
    """How `strategy` fared. Wins, losses, draws and unfinished add up to 1."""

    strategy: str
    against: str
    games: int
    wins: Rate
    losses: Rate
    draws: Rate
    unfinished: Rate
    wins_by_seat: list[Rate]  # as p1, and in a duel as p2

    def figure(self, of: Rate) -> Figure:
        return Figure(of.value, of.low, of.high, self.games, "share", None, self.unfinished.value)


@dataclass(frozen=True)
class StrategyStanding:
    strategy: str
    beats: list[str]  # by more than noise
    beaten_by: list[str]
    share: Rate  # of players in the long run, when they copy winners
    survives: bool


@dataclass(frozen=True)
class TournamentResult:
    command: ClassVar[str] = "tournament"

    settings: Settings = field(repr=False)
    seed: int
    strategies: list[str]
    games: int  # for each pairing
    matrix: list[list[Pairing]]  # [strategy][against], in the order of `strategies`
    standings: list[StrategyStanding]  # the most copied first
    cycles: bool  # the survivors take turns in fashion, and never settle
    left_out: dict[str, str]  # usual strategies that these settings forbid, and why
    interrupted: bool = False


def tournament(
    session: Session, settings: Settings, roster: Roster, effort: Effort
) -> TournamentResult:
    """All seatings advance together, in laps, so that Ctrl-C leaves a whole matrix."""
    if settings.players == 2:
        pairs = combinations_with_replacement(roster.entrants, 2)
        seatings = [Seating(one, other, seat) for one, other in pairs for seat in range(2)]
        games = math.ceil(effort.most_games / 2)
    else:
        seatings = [Seating(one, rest, 0) for one, rest in product(roster.entrants, repeat=2)]
        games = effort.most_games
    if games * len(seatings) > MAX_GAMES_IN_ALL:
        raise InputError(
            f"That tournament has {games * len(seatings):.2g} games, and the limit is "
            f"{MAX_GAMES_IN_ALL:.0e}. Ask for fewer games, or name fewer strategies."
        )
    jobs = []
    for seating in seatings:
        table = settings.for_all({"strategy": roster.entrants[seating.rest]})
        table = table.changed({seat_key(seating.seat, "strategy"): roster.entrants[seating.one]})
        jobs.append(session.fresh(repr(seating)).job(table, effort))

    def progress(share: float) -> None:
        session.runner.progress((lap.start + share * len(lap)) / games)

    runner = replace(session.runner, progress=progress)
    tallies: dict[Seating, Tally] = {}
    lap = range(min(math.ceil(FIRST_LAP / settings.players), games))
    try:
        while lap:
            more = [replace(job, effort=Effort(len(lap)), first_game=lap.start) for job in jobs]
            tallies = {
                seating: tallies[seating] + played.tally if tallies else played.tally
                for seating, played in zip(seatings, runner.run(more), strict=True)
            }
            lap = range(lap.stop, min(2 * lap.stop, games))  # which doubles the games played
    except KeyboardInterrupt:
        if not tallies:
            raise Interrupted(None) from None
        so_far = _result(session, settings, roster, tallies)
        raise Interrupted(replace(so_far, interrupted=True)) from None
    return _result(session, settings, roster, tallies)


def _result(
    session: Session, settings: Settings, roster: Roster, tallies: Mapping[Seating, Tally]
) -> TournamentResult:
    names, seats = list(roster.entrants), 2 if settings.players == 2 else 1
    matrix = [[_pairing(tallies, one, rest, seats) for rest in names] for one in names]
    edges, errors = _edges(matrix, settings.players)
    beats = beyond_noise(edges, errors) & (edges > 0)
    copying = copy_winners(edges, errors, session.seed)
    standings = [
        StrategyStanding(
            name,
            beats=[names[other] for other in np.flatnonzero(beats[index])],
            beaten_by=[names[other] for other in np.flatnonzero(beats[:, index])],
            share=copying.shares[index],
            survives=copying.survives[index],
        )
        for index, name in enumerate(names)
    ]
    standings.sort(key=lambda standing: (-standing.share.value, -len(standing.beats)))
    games = matrix[0][0].games
    return TournamentResult(
        settings, session.seed, names, games, matrix, standings, copying.cycles, roster.left_out
    )


def _pairing(tallies: Mapping[Seating, Tally], one: str, rest: str, seats: int) -> Pairing:
    # A duel is filed once, under whichever of the two comes first in the roster.
    by_seat = [
        tallies.get(Seating(one, rest, seat)) or tallies[Seating(rest, one, 1 - seat)]
        for seat in range(seats)
    ]
    wins = [int(tally.wins[seat]) for seat, tally in enumerate(by_seat)]
    outcomes, games = np.sum([t.outcomes for t in by_seat], axis=0), by_seat[0].games * seats
    draws, unfinished = int(outcomes[DRAW]), int(outcomes[UNFINISHED])
    counts = sum(wins), games - sum(wins) - draws - unfinished, draws, unfinished
    won, lost, drawn, cut_off = (rate(count, games) for count in counts)
    seat_wins = [rate(count, games // seats) for count in wins]
    return Pairing(one, rest, games, won, lost, drawn, cut_off, seat_wins)


def _edges(matrix: list[list[Pairing]], players: int) -> tuple[Floats, Floats]:
    """What each strategy gains against each other one, and the standard error of that.

    In a duel it is half of wins less losses, so a game that nobody wins favours neither. At a
    larger table it is p1's wins, less those from playing as the field does.
    """
    wins = np.array([[pairing.wins.value for pairing in row] for row in matrix])
    # From Wilson's interval, which does not shrink to nothing at 0 and 1.
    spread = np.array([[(p.wins.high - p.wins.low) / (2 * Z95) for p in row] for row in matrix])
    if players == 2:
        # Wins and losses come from the same games, so their errors add in full.
        return (wins - wins.T) / 2, (spread + spread.T) / 2
    return wins - wins.diagonal(), np.hypot(spread, spread.diagonal())


def finding(result: TournamentResult) -> Finding:
    answer = f"{_best_on_average(result)} {survivors(result)}"
    stuck = [pairing for pairing in _each_once(result) if pairing.unfinished.value]
    worst = max(stuck, key=lambda pairing: pairing.unfinished.value, default=None)
    if worst and worst.unfinished.value >= LEADS_FROM:
        answer = (
            f"Unfinished games in {plural(len(stuck), 'pairing')}: at worst "
            f"{in_100(worst.unfinished.value)} ({worst.strategy} against {worst.against}). {answer}"
        )
    tables = [standings_table(result), *_matrix_tables(result), *undecided_table(result)]
    notes = [_method(result), *Roster({}, result.left_out).notes]
    if "optimal" in result.strategies:
        notes.append(
            "`optimal` is proved only where `balancelab solve` gives an exact answer. Elsewhere it "
            "is the best found."
        )
    return Finding(answer, [matrix_chart(result)], tables, notes)


def survivors(result: TournamentResult) -> str:
    """A sentence on which strategies last when players copy winners."""
    if not any(standing.beats or standing.beaten_by for standing in result.standings):
        return "No strategy detectably beats another, so copying winners removes none."
    alive = [standing for standing in result.standings if standing.survives]
    common = [standing for standing in alive if standing.share.value >= SURVIVES_FROM]
    shares = listed([f"{standing.strategy} ({standing.share.value:.0%})" for standing in common])
    text = f"{shares} survive" if len(common) > 1 else f"{common[0].strategy} takes over"
    if result.cycles:
        text += ", and fashion goes round without ever settling"
    if doubtful := [standing.strategy for standing in alive if standing not in common]:
        text += f"; a few may keep to {listed(doubtful, 'or')}"
    return f"When players copy winners, {text}."


def matrix_chart(result: TournamentResult) -> Chart:
    rows = [Series(row[0].strategy, [p.figure(p.wins) for p in row]) for row in result.matrix]
    return Chart("grid", _matrix_title(result), "against", "wins (%)", result.strategies, rows)


def standings_table(result: TournamentResult) -> ResultTable:
    seats = range(len(result.matrix[0][0].wins_by_seat))
    rows: list[list[Cell]] = []
    for each in result.standings:
        share = Figure(each.share.value, each.share.low, each.share.high, style="share")
        averages = [_average(result, each.strategy, seat) for seat in seats]
        fate: Cell = share if each.survives else "dies out"
        rows.append([each.strategy, *averages, len(each.beats), len(each.beaten_by), fate])
    wins = [f"wins as p{seat + 1}" for seat in seats]
    return ResultTable(
        f"Standings at {result.settings.players:,} players, against all the others",
        ["strategy", *wins, "beats", "beaten by", "share after copying"],
        rows,
    )


def undecided_table(result: TournamentResult) -> list[ResultTable]:
    """One table, or none if every game had a winner."""
    rows: list[list[Cell]] = [
        [p.strategy, p.against, p.figure(p.unfinished), p.figure(p.draws)]
        for p in _each_once(result)
        if p.unfinished.value or p.draws.value
    ]
    if not rows:
        return []
    title = f"Games that nobody won, at {result.settings.players:,} players"
    return [ResultTable(title, ["strategy", "against", "unfinished", "draws"], rows)]


def _each_once(result: TournamentResult) -> list[Pairing]:
    if result.settings.players > 2:
        return [pairing for row in result.matrix for pairing in row]
    return [pairing for index, row in enumerate(result.matrix) for pairing in row[index:]]


def _average(result: TournamentResult, strategy: str, seat: int | None = None) -> Figure:
    """Wins against all the others. Pooling unlike pairings makes the interval a little wide."""
    row = [p for p in result.matrix[result.strategies.index(strategy)] if p.against != strategy]
    rates = [p.wins if seat is None else p.wins_by_seat[seat] for p in row]
    games = result.games // (1 if seat is None else len(row[0].wins_by_seat))
    wins = rate(round(games * sum(each.value for each in rates)), games * len(row))
    unfinished = sum(p.unfinished.value for p in row) / len(row)
    return Figure(wins.value, wins.low, wins.high, games * len(row), "share", None, unfinished)


def _best_on_average(result: TournamentResult) -> str:
    averages = {name: _average(result, name) for name in result.strategies}
    best = max(averages.values(), key=lambda figure: figure.value or 0)
    level = [name for name, figure in averages.items() if (figure.high or 0) >= (best.low or 0)]
    players = result.settings.players
    even = f", where an even share is {in_100(1 / players)}" if players > 2 else ""
    who = f"{level[0]} wins"
    if len(level) > 1:
        who = f"{listed(level)} win, within noise of each other,"
    return f"Against the others on average, {who} most often: {in_100(best.value or 0)}{even}."


def _matrix_title(result: TournamentResult) -> str:
    if result.settings.players == 2:
        return "How often each row beats each column in a duel, over both seats"
    others = result.settings.players - 1
    return f"How often each row wins as p1, against {others:,} who all play the column"


def _matrix_tables(result: TournamentResult) -> list[ResultTable]:
    tables = []
    for first in range(0, len(result.strategies), COLUMNS_AT_A_TIME):
        shown = slice(first, first + COLUMNS_AT_A_TIME)
        rows: list[list[Cell]] = [
            [row[0].strategy, *(p.figure(p.wins) for p in row[shown])] for row in result.matrix
        ]
        title = "Continued" if first else _matrix_title(result)
        tables.append(ResultTable(title, ["", *result.strategies[shown]], rows))
    return tables


def _method(result: TournamentResult) -> str:
    beats = "One strategy beats another if it wins more of their games than it loses."
    if result.settings.players > 2:
        beats = (
            "One strategy beats another if, in a field of that other, it wins more than p1 would "
            "by playing along. Tables that mix three or more strategies are not played."
        )
    return (
        f"{beats} A difference that noise could explain counts as none, here and when players "
        "copy winners. The shares after copying are long-run averages from an even start, and hold "
        "for this roster only."
    )
