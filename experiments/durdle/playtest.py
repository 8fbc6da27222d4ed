"""A Quick & Durdle playtest: what to tally, what it is judged by, and the habits that it shows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from experiments.core.measurement import Entry, Floats, LoggedGame, estimates, is_mark_of, seat_name
from experiments.core.session import Session
from experiments.durdle.habit_fit import SKILLS, HabitSample, SkillSample
from experiments.fitting.prediction import Count
from experiments.fitting.records import DurdleGame, FitResult, HabitFit, Play, Playtest
from sim.config.settings import Settings
from sim.durdle.rules import Rules, move_name
from sim.engine.estimates import rate
from sim.errors import BeyondSolverError, InputError, Remedy

NEARLY_PERFECT = 0.995  # stands in for a skill of 1, at which one slip would be impossible
RAREST = 1e-9  # chance of a move

MEASUREMENTS = {"habits": HabitSample, "skills": SkillSample}
FROM_COUNTS = tuple(MEASUREMENTS)
TALLIES = ("durdle_share", "low_quick_share", "matches")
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


def as_planned(settings: Settings) -> Settings:
    return settings.seating(2)


def as_played(settings: Settings, games: Sequence[LoggedGame], seats: Sequence[str]) -> Settings:
    return settings.seating(games[0].players)


def sheet(
    settings: Settings, names: tuple[str, str]
) -> tuple[list[str], list[str], list[dict[str, str]]]:
    """The plan's steps, its columns, and what each line in turn has filled in."""
    low = ", ".join(map(str, low_quicks(settings)))
    steps = [
        "Play duels by the rule sheet, after one practice game, while a third person keeps this "
        "page. Nobody goes first and seats do not matter. If you can, change pairs every 4 games.",
        f"Make a stroke for each round, and one for each player's move: under Low Quicks ({low}), "
        "High Quicks (the others) or Durdles.",
        "When a Durdle has the number of the Quick that attacks it, make one under Matches too.",
    ]
    tallied = ["Rounds", "Low Quicks", "High Quicks", "Durdles", "Matches"]
    return steps, ["Game", "Rule set", "Players", *tallied, "Winner", "Minutes"], [{"Players": "2"}]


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


def measure(*_: object) -> list[Entry]:
    """Nothing is timed in this game: every input comes from the plays, which are judged first."""
    return []


class DuelPlay(NamedTuple):
    """One logged choice, with all that the player knew."""

    my_life: int
    their_life: int
    move: int  # its place in Rules.moves
    barred: int | None  # the move that no_repeat forbade


def correct(
    session: Session | None,
    playtest: Playtest,
    games: list[LoggedGame],
    seats: list[str],
    result: FitResult,
) -> list[Entry]:
    """Fit habits and skills. Fills in `result`, and returns the new measurements."""
    base = result.settings
    logged = [g for g in playtest.durdle_games if is_mark_of(g.mark, base)]
    if not logged:
        return []
    rules = Rules.of(base)
    moves = _moves_of_each(logged, rules)
    try:
        duels = _duel_plays(logged, base, seats, result.notes)
        mixes = _mixes_by_skill(base) if duels else None
    except BeyondSolverError as error:
        result.notes.append(f"Skill is not fitted. {error}")
        duels, mixes = {}, None
    everyone = sum(moves.values(), Counter()), [play for own in duels.values() for play in own]
    people = [("everyone", *everyone)] + [(who, moves[who], duels.get(who, [])) for who in moves]
    entries = []
    for at, (who, counts, plays) in enumerate(people):
        habit = HabitSample(rules.quick, rules.durdle, tuple(counts[move] for move in rules.moves))
        skill = _skill(plays, mixes) if plays and mixes is not None else None
        seat = seats.index(who) if at > 0 and who in seats else None
        is_used = at == 0 or seat is not None
        if is_used:
            entries.append(Entry("habits", seat, habit))
            if skill:
                entries.append(Entry("skills", seat, skill))
        total = counts.total()
        result.habits.append(
            HabitFit(
                who,
                seat_name(seat) if is_used else None,
                total,
                habit.best()["strategy"],
                {move_name(move): rate(counts[move], total) for move in rules.moves},
                rate(sum(count for move, count in counts.items() if move < 0), total),
                len(plays),
                estimates(skill)["skill"] if skill else None,
            )
        )
    return entries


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


def _duel_plays(
    games: list[DurdleGame], base: Settings, seats: list[str], notes: list[str]
) -> dict[str, list[DuelPlay]]:
    duels = [game for game in games if game.is_whole and _is_duel(game)]
    plays: dict[str, list[DuelPlay]] = defaultdict(list)
    misfits = 0
    for duel in duels:
        replayed = _replay(duel, base, seats)
        if not replayed:
            misfits += 1
        for who, own in replayed.items():
            plays[who] += own
    if len(duels) < len(games):
        notes.append(
            f"Skill is judged from duels with every round logged, which leaves out "
            f"{len(games) - len(duels)} of the {len(games)} games."
        )
    if misfits:
        notes.append(
            f"{misfits} of {len(duels)} duels do not end where they would with life = "
            f"{base['life']} and these rules, and are left out of the skill. Name what you "
            "played with, as in --set life=15."
        )
    return plays


def _is_duel(game: DurdleGame) -> bool:
    return len({play.player for play in game.plays}) == 2 == min(map(len, game.rounds.values()))


def _replay(duel: DurdleGame, base: Settings, seats: list[str]) -> dict[str, list[DuelPlay]]:
    """Each play with the lives at which it was made; empty if the rules contradict the log."""
    from sim.durdle.solvers.duel_game import (
        NO_MOVE,
        DuelRules,
        duel_game,  # loads numba
    )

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
    from sim.durdle.solvers.duel_players import logit_mixes  # loads numba

    most = max(base["life"], *(base.of(seat, "life") for seat in range(base.players)))
    duel = base.for_all({"life": most})
    return np.array([logit_mixes(duel, min(skill, NEARLY_PERFECT)) for skill in SKILLS])


def _skill(plays: list[DuelPlay], mixes: Floats) -> SkillSample:
    log_likelihoods = np.zeros(len(SKILLS))
    for play, count in Counter(plays).items():
        chances = np.maximum(mixes[:, play.my_life, play.their_life], RAREST)
        allowed = np.delete(chances, [] if play.barred in (None, play.move) else [play.barred], 1)
        log_likelihoods += count * np.log(chances[:, play.move] / allowed.sum(axis=1))
    return SkillSample(tuple(np.minimum(log_likelihoods, 0).round(3).tolist()))
