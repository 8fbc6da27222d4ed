"""A Quick & Durdle playtest: what to tally, what it is judged by, and what is fitted to it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import numpy as np
from scipy import interpolate, special

from experiments.core import measurement
from experiments.core.measurement import Draws, Entry, LoggedGame, Measurement, is_mark_of
from experiments.fitting.judge import Count, Scoresheet
from experiments.fitting.records import DurdleGame, Fitting, HabitFit, Play, Playtest
from sim.arrays import Floats
from sim.config.settings import Settings
from sim.config.values import Number, PrintedNumbers, Several
from sim.durdle.rules import Rules, move_name
from sim.durdle.settings import MAX_NUMBER, MAX_NUMBERS_A_SIDE, starting_lives
from sim.durdle.solvers.duel import NO_MOVE, DuelRules, duel_game
from sim.durdle.solvers.duel_players import logit_mixes
from sim.engine.estimates import rate
from sim.errors import BeyondSolverError, InputError, Remedy

COUNTS = (
    Count("durdle_share", "moves that are Durdles", 0.2, is_needed=True),
    Count(
        "low_quick_share",
        "moves that are low Quicks",
        0.2,
        is_tallied=lambda games: bool(games.tally.moves_played(1).any()),
    ),
    Count("matches", "matches a game", 0.5, is_a_game=True),
    Count("turns.median", "rounds in a typical game", 0.5, is_a_game=True),
    Count("minutes.median", "minutes for a typical game", 0.5, is_a_game=True),
)
ALLOWED_FOR = "The limits allow for casual and for sharp players, and for quick and slow rounds."
BEYOND_AN_EVENING = "No evening can show which moves win most: that takes hundreds of games."

NEARLY_PERFECT = 0.995  # stands in for a skill of 1, at which one slip would be impossible
RAREST = 1e-9  # chance of a move
UNSEEN_PLAYS = 2  # spread over the card, so that a move never seen is still possible
SKILLS = np.linspace(0, 1, 41)  # where the likelihood is worked out
NEGLIGIBLE = 10  # a fall in log likelihood from its peak

_FINE_SKILLS = np.linspace(0, 1, 1001)
_NUMBERS = PrintedNumbers(MAX_NUMBER, MAX_NUMBERS_A_SIDE)


def cases(settings: Settings) -> list[Settings]:
    """The settings, then the least and the most of each guess that one evening cannot control."""
    if not settings.is_given("strategy"):
        settings = settings.changed({"strategy": "human"})
    declared = settings.game.declared
    guessed = [
        key for key in ("skill", "round_seconds", "player_seconds") if not settings.is_given(key)
    ]
    ends = [{key: (declared[key].plausible or ())[end] for key in guessed} for end in (0, 1)]
    if "skill" in guessed:  # casual players take the most rounds, so they get the slow clock
        ends[0]["skill"], ends[1]["skill"] = ends[1]["skill"], ends[0]["skill"]
    return [settings, *map(settings.changed, ends)]


def as_played(
    settings: Settings, games: Sequence[LoggedGame] = (), seats: Sequence[str] = ()
) -> Settings:
    """With as many players as the log has. The plan, with no games yet, is for duels."""
    return settings.seating(games[0].players if games else 2)


def scoresheet(settings: Settings, names: tuple[str, str]) -> Scoresheet:
    low = ", ".join(map(str, low_quicks(settings)))
    steps = [
        "Play duels by the rule sheet, after one practice game, while a third person keeps this "
        "page. Nobody goes first and seats do not matter. If you can, change pairs every 4 games.",
        f"Make a stroke for each round, and one for each player's move: under Low Quicks ({low}), "
        "High Quicks (the others) or Durdles.",
        "When a Durdle has the number of the Quick that attacks it, make one under Matches too. "
        "At the end, write who won and the minutes, as 1.5.",
    ]
    tallied = ["Rounds", "Low Quicks", "High Quicks", "Durdles", "Matches"]
    return Scoresheet(steps, ["Players", *tallied], ["2"])


def low_quicks(settings: Settings) -> list[int]:
    """The lower half of the Quick side, as `low_quick_share` counts it."""
    return sorted(settings["quick"])[: (len(settings["quick"]) + 1) // 2]


def logged_games(playtest: Playtest, base: Settings) -> list[LoggedGame]:
    """The games that were tallied, and the tallies of those that were logged play by play."""
    games = [game._replace(players=game.players or base.players) for game in playtest.games]
    low = low_quicks(base)
    for game in playtest.durdle_games:
        plays = game.plays
        tallies = {
            "durdle_share": (sum(play.move < 0 for play in plays), len(plays)),
            "low_quick_share": (sum(play.move in low for play in plays), len(plays)),
        }
        matches = list(map(_matches, game.rounds.values()))
        if game.is_whole and None not in matches:
            tallies["matches"] = (sum(filter(None, matches)), 1)
        players = len({play.player for play in plays})
        ending = (game.mark, game.finished, tallies)
        games.append(LoggedGame(players, max(game.rounds), game.minutes, None, None, *ending))
    return games


def _matches(round_: dict[str, Play]) -> int | None:
    """None if three or more play and a Quick has no known target."""
    if len(round_) == 2:
        return int(sum(play.move for play in round_.values()) == 0)
    quicks = [play for play in round_.values() if play.move > 0]
    if any(play.target not in round_ for play in quicks):
        return None
    return sum(round_[play.target].move == -play.move for play in quicks)


def is_outdated(old: Entry, new: Entry) -> bool:
    """Habits and skills are fitted together, for the whole table."""
    return True


@dataclass(frozen=True)
class HabitSample(Measurement):
    """How often each side and number of the card was played."""

    quick: Annotated[tuple[int, ...], _NUMBERS]
    durdle: Annotated[tuple[int, ...], _NUMBERS]
    # Of each Quick, then of each Durdle.
    plays: Annotated[tuple[float, ...], Several(Number(0, 1e9), 2 * MAX_NUMBERS_A_SIDE)]

    def __post_init__(self) -> None:
        if len(self.plays) != len(self.moves) or not any(self.plays):
            raise InputError("plays needs a count for each Quick and each Durdle, not all zero.")

    @property
    def moves(self) -> list[str]:
        return [move_name(move) for move in (*self.quick, *(-n for n in self.durdle))]

    @property
    def dimensions(self) -> int:
        return len(self.plays)

    def best(self) -> dict[str, Any]:
        return {"strategy": self._mix(np.array(self.plays))}

    def draw(self, points: Floats) -> Draws:
        """From the Dirichlet posterior."""
        counts = np.array(self.plays) + UNSEEN_PLAYS / len(self.plays)
        return {"strategy": [self._mix(row) for row in special.gammaincinv(counts, points)]}

    def _mix(self, weights: Floats) -> str:
        """In whole ten-thousandths, which add up to exactly 1."""
        parts = np.diff(np.round(np.cumsum([0, *weights]) / weights.sum() * 10_000))
        used = [(move, part) for move, part in zip(self.moves, parts, strict=True) if part]
        return "mix:" + ",".join(f"{move}={part / 10_000:g}" for move, part in used)


@dataclass(frozen=True)
class SkillSample(Measurement):
    """The plays' likelihood at each of SKILLS, so that a fitted file needs no solver."""

    log_likelihoods: Annotated[tuple[float, ...], Several(Number(-1e9, 0), len(SKILLS))]

    def __post_init__(self) -> None:
        if len(self.log_likelihoods) != len(SKILLS):
            raise InputError(f"log_likelihoods needs {len(SKILLS)} numbers.")

    def best(self) -> dict[str, Any]:
        return {"skill": round(float(_FINE_SKILLS[self._fine.argmax()]), 3)}

    def draw(self, points: Floats) -> Draws:
        return {"skill": measurement.grid_quantiles(_FINE_SKILLS, self._fine, points[:, 0])}

    @cached_property
    def _fine(self) -> Floats:
        # Only around the peak: the plunge towards perfect play would make a spline ring.
        known = np.array(self.log_likelihoods)
        likely = np.flatnonzero(known > known.max() - NEGLIGIBLE)
        near = slice(max(likely[0] - 1, 0), likely[-1] + 2)
        curve = interpolate.CubicSpline(SKILLS[near], known[near], extrapolate=False)
        return np.nan_to_num(curve(_FINE_SKILLS), nan=-np.inf, neginf=-np.inf)


class DuelPlay(NamedTuple):
    """One logged choice, with all that the player knew."""

    my_life: int
    their_life: int
    move: int  # its place in Rules.moves
    barred: int | None  # the move that no_repeat forbade


def fit_habits(fitting: Fitting) -> None:
    """Fit everyone's habits and skill, and then each player's."""
    base = fitting.result.settings
    games = [game for game in fitting.playtest.durdle_games if is_mark_of(game.mark, base)]
    if not games:
        return
    rules = Rules.of(base)
    moves = _moves_of_each(games, rules)
    try:
        duels = _duel_plays(games, fitting)
        mixes = _mixes_by_skill(base) if duels else None
    except BeyondSolverError as error:
        fitting.note(f"Skill is not fitted. {error}")
        duels, mixes = {}, None
    everyone = sum(moves.values(), Counter()), [play for own in duels.values() for play in own]
    people = [(who, moves[who], duels.get(who, [])) for who in moves]
    for who, counts, plays in [(None, *everyone), *people]:
        habit = HabitSample(rules.quick, rules.durdle, tuple(counts[move] for move in rules.moves))
        seat, total = fitting.use("habits", habit, who), counts.total()
        skill = None
        if plays and mixes is not None:
            fitting.use("skills", sample := _skill(plays, mixes), who)
            skill = sample.estimates()["skill"]
        mix = {move_name(move): rate(counts[move], total) for move in rules.moves}
        durdles = rate(sum(count for move, count in counts.items() if move < 0), total)
        shown = (total, habit.best()["strategy"], mix, durdles, len(plays), skill)
        fitting.result.habits.append(HabitFit(who or "everyone", seat, *shown))


def _moves_of_each(games: list[DurdleGame], rules: Rules) -> dict[str, Counter[int]]:
    moves: dict[str, Counter[int]] = defaultdict(Counter)
    printed = set(rules.moves)
    for game in games:
        for play in game.plays:
            if play.move not in printed:
                side = "quick" if play.move > 0 else "durdle"
                numbers = ",".join(map(str, sorted({*getattr(rules, side), abs(play.move)})))
                raise InputError(
                    f"{game.file}, line {play.line}: {move_name(play.move)} is not on the card. "
                    "Correct it if it is a slip.",
                    remedy=Remedy("set", "To name the card that you played with", side, numbers),
                )
            moves[play.player][play.move] += 1
    return moves


def _duel_plays(games: list[DurdleGame], fitting: Fitting) -> dict[str, list[DuelPlay]]:
    base = fitting.result.settings
    plays: dict[str, list[DuelPlay]] = defaultdict(list)
    duels = [_replay(game, base, fitting.seats) for game in games if _is_whole_duel(game)]
    for duel in duels:
        for who, own in duel.items():
            plays[who] += own
    if len(duels) < len(games):
        fitting.note(
            f"Skill is judged from duels with every round logged, which leaves out "
            f"{len(games) - len(duels)} of the {len(games)} games."
        )
    if misfits := duels.count({}):
        fitting.note(
            f"{misfits} of {len(duels)} duels do not end where they would with life = "
            f"{base['life']} and these rules, and are left out of the skill.",
            Remedy("set", "To name what you played with, such as 15 life", "life", "15"),
        )
    return plays


def _is_whole_duel(game: DurdleGame) -> bool:
    players = {play.player for play in game.plays}
    return game.is_whole and len(players) == 2 == min(map(len, game.rounds.values()))


def _replay(duel: DurdleGame, base: Settings, seats: list[str]) -> dict[str, list[DuelPlay]]:
    """Each play with the lives at which it was made; empty if the rules contradict the log."""
    rules = DuelRules.of(base)
    game, place = duel_game(rules), {move: at for at, move in enumerate(rules.damage.moves)}
    first, second = names = list(duel.rounds[1])
    lives = [base.of(seats.index(who), "life") if who in seats else base["life"] for who in names]
    plays: dict[str, list[DuelPlay]] = {first: [], second: []}
    memory = 0
    for round_ in duel.rounds.values():
        if min(lives) <= 0:
            return {}
        moves = {who: place[play.move] for who, play in round_.items()}
        for who, seat, own_memory in ((first, 0, memory), (second, 1, game.mirror[memory])):
            barred = None if game.barred[own_memory] == NO_MOVE else int(game.barred[own_memory])
            plays[who].append(DuelPlay(lives[seat], lives[1 - seat], moves[who], barred))
        played = memory, moves[first], moves[second]
        lives = list(map(int, game.lives_after(lives[0], lives[1], played, rules.life)))
        memory = int(game.following[played])
    return {} if duel.finished and min(lives) > 0 else plays


def _mixes_by_skill(base: Settings) -> Floats:
    """The chance of each move, indexed by skill, my life, their life and move."""
    duel = base.for_all({"life": max(base["life"], *starting_lives(base))})
    return np.array([logit_mixes(duel, min(skill, NEARLY_PERFECT)) for skill in SKILLS])


def _skill(plays: list[DuelPlay], mixes: Floats) -> SkillSample:
    log_likelihoods = np.zeros(len(SKILLS))
    for play, count in Counter(plays).items():
        chances = np.maximum(mixes[:, play.my_life, play.their_life], RAREST)
        allowed = np.delete(chances, [] if play.barred in (None, play.move) else [play.barred], 1)
        log_likelihoods += count * np.log(chances[:, play.move] / allowed.sum(axis=1))
    return SkillSample(tuple(np.minimum(log_likelihoods, 0).round(3).tolist()))


# Each kind of measurement by its name in a settings file, and the steps that make them.
MEASUREMENTS = {"habits": HabitSample, "skills": SkillSample}
FROM_COUNTS = tuple(MEASUREMENTS)
BEFORE_JUDGING, AFTER_JUDGING = (), (fit_habits,)  # nothing is timed in this game
