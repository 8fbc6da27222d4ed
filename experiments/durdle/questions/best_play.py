"""Questions about best play in Quick & Durdle: for two, for three, and at each size of table."""

import contextlib
from dataclasses import asdict, replace
from typing import NamedTuple

from experiments.core.findings import Cell, Chart, Figure, Finding, ResultTable, in_points
from experiments.core.play_result import p1_share, p1_wins_in_words
from experiments.core.session import Study
from experiments.core.wording import BEYOND_SOLVER, in_100, listed, plural, points
from experiments.durdle.best_found import (
    BestFound,
    best_found,
    best_players,
    deviation_in_words,
    in_brief,
    stalls,
)
from experiments.durdle.solution import (
    InBrief,
    Mix,
    ShareRange,
    durdle_share,
    exact_share,
    mix_in_words,
    named,
    only_share,
    percent,
    said,
)
from experiments.durdle.solve import solve
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.durdle.settings import starting_lives
from sim.durdle.solvers.crowd import LARGEST_TABLE
from sim.durdle.solvers.duel import solve_duel
from sim.durdle.solvers.duel_analysis import Die, optimal_ranges
from sim.durdle.solvers.solved_play import solved_play
from sim.durdle.solvers.trio import solve_trio, starting_trio
from sim.errors import BeyondSolverError

GAMES = 40_000
SKILLS = {"Casual": 0.3, "Middling": 0.5, "Sharp": 0.8}
MOST_LIVES_DRAWN = 20

QUICK_SIZES = (2, 3, 4, 8)
PROVED, BEST_FOUND = {2: "optimal", 3: "equilibrium"}, "best found"

# Times the patience in the settings. Each is a solution of its own, and takes seconds.
PATIENCES = {"quick": (1,), "normal": (0.2, 1, 5), "thorough": (0.05, 0.2, 0.5, 1, 2, 5, 20)}
OTHER_START = 2.0  # how much the second search favours Quicks at first


def duel(study: Study) -> Finding:
    pair = study.settings.seating(2)
    try:
        solution = solve(study.session, pair, study.effort(GAMES))
    except BeyondSolverError as refusal:
        return Finding(BEYOND_SOLVER, notes=[refusal.cause], data={"exact": False})
    finding = solution.finding
    by_skill, shares = _by_skill(study, pair)
    notes = [
        f"A casual player opens with a Durdle {percent(shares['Casual'])} of the time, and a sharp "
        f"one {percent(shares['Sharp'])}. Both pick better moves more often, but make mistakes."
    ]
    if solution.die:
        notes.append(_die_against_best_play(study, pair, solution.die))
    data = {
        "exact": solution.exact,
        "mix": solution.mix,
        "durdle_share": asdict(solution.durdle_share),
        "exploitability": solution.exploitability,
        "stalemate": solution.stalemate,
        "dead": solution.dead,
        "die": solution.die and asdict(solution.die) | {"faces": list(solution.die.faces)},
        "durdle_share_by_skill": shares,
    }
    return replace(
        finding,
        pictures=[_share_by_lives(pair), *finding.pictures] if solution.exact else [],
        tables=[*finding.tables, by_skill],
        notes=[*finding.notes, *notes],
        data=data,
    )


def _share_by_lives(settings: Settings) -> Chart:
    solved = solve_duel(settings)
    ranges = optimal_ranges(solved)
    lives = range(solved.rules.life, 0, -1 - (solved.rules.life - 1) // MOST_LIVES_DRAWN)[::-1]
    rows = {
        f"you have {mine}": {n: exact_share(sum(ranges.durdle_share(mine, n)) / 2) for n in lives}
        for mine in lives
    }
    title = "Durdle share in best play, midway between the least and the most"
    return Chart.of(title, "their life", "Durdle share (%)", rows, kind="grid")


def _by_skill(study: Study, pair: Settings) -> tuple[ResultTable, dict[str, float]]:
    """How a player of each skill opens, and how they fare against best play."""
    cells = [_against_best_play(pair, f"human:{skill}") for skill in SKILLS.values()]
    results = study.play(cells, GAMES, ranges=False)
    mixes = {name: _opening(pair, skill) for name, skill in SKILLS.items()}
    shares = {name: durdle_share(mix) for name, mix in mixes.items()}
    rows: list[list[Cell]] = [
        [name, skill, exact_share(shares[name]), _favourites(mixes[name]), p1_share(result)]
        for (name, skill), result in zip(SKILLS.items(), results, strict=True)
    ]
    columns = ["Player", "Skill", "Opens with a Durdle", "Favourite moves", "Beats best play"]
    return ResultTable("Casual and sharp players", columns, rows), shares


def _opening(table: Settings, skill: float) -> Mix:
    return named(table, solved_play(table, skill).opening(table))


def _die_against_best_play(study: Study, pair: Settings, die: Die) -> str:
    odds = ",".join(
        f"{move}={die.faces.count(move) / len(die.faces)}" for move in sorted(set(die.faces))
    )
    if pair["no_repeat"] and len(set(die.faces)) == 1:
        return "The die has one move only, which may not be played twice running."
    [result] = study.play([_against_best_play(pair, f"mix:{odds}")], GAMES, ranges=False)
    wins = p1_wins_in_words(result)
    return f"Against best play, which does not adapt to it, the die wins {wins}."


def _against_best_play(pair: Settings, strategy: str) -> Settings:
    return pair.changed({"p1.strategy": strategy, "p2.strategy": "optimal"})


def _favourites(mix: dict[str, float]) -> str:
    return mix_in_words(dict(sorted(mix.items(), key=lambda item: -item[1])[:3]))


class BestPlay(NamedTuple):
    """At one size of table, with how far it is proved."""

    mix: Mix
    share: ShareRange
    brief: InBrief
    standing: str  # one of PROVED, or BEST_FOUND
    gain: Figure  # of the best deviation; without an interval where it is worked out exactly
    found: BestFound | None = None  # for play that is not proved


def by_players(study: Study) -> Finding:
    sizes = QUICK_SIZES if study.depth == "quick" else range(2, LARGEST_TABLE + 1)
    tables = {players: study.settings.seating(players) for players in sizes}
    best = {players: _best_play(study, table) for players, table in tables.items()}
    unproved = {players: play.found for players, play in best.items() if play.found}
    shares = [play.share.low for players, play in best.items() if players > 2]
    sentence = (
        f"Best play opens with a Durdle in {best[2].share} of duels. At larger tables the share "
        f"found is {ShareRange(min(shares), max(shares))}: {best[3].share} with three players and "
        f"{best[sizes[-1]].share} with {sizes[-1]}."
    )
    if stalled := [players for players, found in unproved.items() if stalls(found.field.baseline)]:
        sentence += f" With {listed(stalled)} players, most games of such play never finish."
    casual = {n: _opening(table, SKILLS["Casual"]) for n, table in tables.items()}
    lines = {
        "best found": {n: exact_share(durdle_share(play.mix)) for n, play in best.items()},
        "casual play": {n: exact_share(durdle_share(mix)) for n, mix in casual.items()},
    }
    notes = [
        "The brief advice is measured against best play that does not adapt to it. Games that "
        "three or more give up in a standoff count as lost. A gain without an interval is worked "
        "out exactly; any other is that of the best deviation found, on fresh games. The chart "
        "shows one of the duel's optimal mixes."
    ]
    if unproved:
        worst = max(unproved, key=lambda players: best[players].gain.value or 0.0)
        how = deviation_in_words(unproved[worst])
        notes.insert(0, f"The play found is easiest to beat with {worst} players. {how}")
    data = {
        str(players): {
            "mix": play.mix,
            "exact": play.found is None,
            "gain": play.gain.value,
            "sentences": play.brief.sentences,
            "sentences_gain": play.brief.gain.value,
        }
        for players, play in best.items()
    }
    chart = Chart.of("Durdle share in the first round", "Players", "Durdle share", lines)
    return Finding(sentence, [chart], [_advice(best), _soundness(best)], notes, data=data)


def _best_play(study: Study, table: Settings) -> BestPlay:
    mix = named(table, solved_play(table).opening(table))
    effort = study.fixed_effort or Effort(None, 0.98 / study.effort(GAMES).most_games ** 0.5)
    with contextlib.suppress(BeyondSolverError):
        if table.players in PROVED:
            share, gain = _proved(table, mix)
            brief = in_brief(best_players(study.session, table, effort))
            return BestPlay(mix, share, brief, PROVED[table.players], gain)
    found = best_found(study.session, table, effort)
    gain = found.deviation.gain if found.exact_gain is None else exact_share(found.exact_gain)
    return BestPlay(mix, only_share(mix), in_brief(found.field), BEST_FOUND, gain, found)


def _proved(settings: Settings, mix: Mix) -> tuple[ShareRange, Figure]:
    """The opening Durdle share, and the exploitability."""
    if settings.players == 3:
        return only_share(mix), exact_share(solve_trio(settings).exploitability)
    solved = solve_duel(settings)
    share = ShareRange(*optimal_ranges(solved).durdle_share(*starting_lives(settings)))
    return share, exact_share(solved.exploitability)


def _advice(best: dict[int, BestPlay]) -> ResultTable:
    rows: list[list[Cell]] = [
        [players, str(play.share), " ".join(play.brief.sentences), in_points(play.brief.gain)]
        for players, play in best.items()
    ]
    columns = [
        "Players",
        "Opening Durdle share",
        "In brief",
        "Change in win chance against best play",
    ]
    return ResultTable("How to play well at each size of table", columns, rows)


def _soundness(best: dict[int, BestPlay]) -> ResultTable:
    rows: list[list[Cell]] = []
    for players, play in best.items():
        moves = ", ".join(f"{move} {percent(chance)}" for move, chance in said(play.mix).items())
        played = play.found.field.baseline if play.found else None
        given_up = played.figure(played.unfinished) if played else None
        rows.append([players, moves, play.standing, in_points(play.gain), given_up])
    columns = ["Players", "First round", "It is", "The best deviation gains", "Given up"]
    return ResultTable("How far that play is proved", columns, rows)


class ThreeExperts(NamedTuple):
    patience: float
    mix: Mix
    abandoned: float
    patient_gain: float
    exploitability: float


def standoff(study: Study) -> Finding:
    three = study.settings.seating(3)
    try:
        own = _solved(three)
    except BeyondSolverError as refusal:
        return Finding(BEYOND_SOLVER, notes=[refusal.cause], data={"exact": False})
    wanted = sorted({min(max(own.patience * k, 1), 1e6) for k in PATIENCES[study.depth]})
    rows = []
    for patience in wanted:
        with contextlib.suppress(BeyondSolverError):
            rows.append(_solved(three.changed({"patience": patience})))

    sentence = (
        f"Three experts who give up after {plural(own.patience, 'round', 1)} without damage, on "
        f"average, abandon {in_100(own.abandoned)}."
    )
    notes = [
        "Each row is one equilibrium, and there may be others. Their patience is a guess. If "
        "nobody ever gave up, a player who made use of that could gain "
        f"{points(max(own.patient_gain, 0))}."
    ]
    if len(rows) > 1:
        first, last = rows[0], rows[-1]
        notes.insert(
            0,
            f"At a patience of {first.patience:,g} they abandon {in_100(first.abandoned)}, and at "
            f"{last.patience:,g}, {in_100(last.abandoned)}. Between the two, no move's share of "
            f"the first round changes by more than {_distance(first, last)}.",
        )
    if study.depth == "thorough":
        notes.append(_second_opinion(three, own))
    if failed := [f"{p:,g}" for p in wanted if p not in {row.patience for row in rows}]:
        notes.append(f"The solver found no equilibrium at a patience of {listed(failed, 'or')}.")
    data = {"exact": True, **own._asdict(), "by_patience": [row._asdict() for row in rows]}
    return Finding(sentence, tables=[_table(rows)], notes=notes, data=data)


def _second_opinion(settings: Settings, own: ThreeExperts) -> str:
    """How much of the answer is owed to which equilibrium the solver happened to reach."""
    try:
        other = _solved(settings, OTHER_START)
    except BeyondSolverError:
        return "A second search, from another start, found no equilibrium."
    return (
        f"A second search, from another start, ends at an equilibrium whose first round differs by "
        f"up to {_distance(own, other)}, and which abandons {in_100(other.abandoned)}. Differences "
        "of that size between rows need not be due to patience."
    )


def _distance(one: ThreeExperts, other: ThreeExperts) -> str:
    return points(max(abs(one.mix[move] - other.mix[move]) for move in one.mix))


def _solved(settings: Settings, quick_bias: float = 1.0) -> ThreeExperts:
    trio, lives = solve_trio(settings, quick_bias=quick_bias), starting_trio(settings)
    mix = named(settings, trio.move_mix(lives))
    return ThreeExperts(
        trio.patience, mix, trio.abandoned(lives), trio.patient_gain(lives), trio.exploitability
    )


def _table(solved: list[ThreeExperts]) -> ResultTable:
    rows: list[list[Cell]] = []
    for patience, mix, abandoned, gain, counter in solved:
        gains = [points(gain), f"{counter:.1e}"]
        rows.append([f"{patience:,g}", exact_share(abandoned), mix_in_words(mix), *gains])
    columns = ["Patience", "Abandoned", "First round"]
    columns += ["Endless patience gains", "Best counter gains"]
    return ResultTable("Three players, by patience", columns, rows)
