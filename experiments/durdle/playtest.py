"""A Quick & Durdle playtest: its log, everyone's habits, and each player's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from experiments.core.measurement import Floats, estimates
from experiments.durdle.habit_fit import SKILLS, HabitSample, SkillSample
from experiments.fitting import sheet
from experiments.fitting.cells import UnreadableError, is_blank, mark, whole
from experiments.fitting.evidence import Entry, seat_name
from experiments.fitting.log import LogSheet, Record
from experiments.fitting.options import DURDLE_COLUMNS
from experiments.fitting.records import DurdleGame, FitResult, HabitFit, LoggedGame, Play, Playtest
from sim.config.settings import Settings
from sim.durdle.rules import Rules, move_name
from sim.engine.estimates import rate
from sim.errors import BeyondSolverError, InputError, quoted

MOVE = re.compile(r"(q|quick|orange|d|durdle|green)[ -]?(?:(\d{1,4})(?:[.,]0+)?)?", re.IGNORECASE)


@dataclass
class _GameSoFar:
    label: str
    rounds: dict[int, dict[str, Play]] = field(default_factory=dict)
    intact: bool = True
    finished: bool = False
    minutes: float | None = None


def read_durdle_log(log: LogSheet) -> int:
    if "turns" in log.columns:
        log.columns.setdefault("round", log.columns["turns"])
    if "side" in log.columns:
        log.require("a log of Quick & Durdle", DURDLE_COLUMNS, "round", "player")
    games: list[_GameSoFar] = []
    for record in log.records(carried=("game", "round", "player", "side")):
        try:
            _add(log, games, record)
        except UnreadableError as reason:
            log.unreadable(
                record, record["number"] or record.row.cell(log.columns.get("side")), reason
            )
    plays = 0
    for game in games:
        rounds = [list(round_.values()) for round_ in game.rounds.values()]
        if not rounds:
            continue
        unbroken = list(game.rounds) == list(range(1, len(rounds) + 1))
        log.sheet.playtest.durdle_games.append(
            DurdleGame(log.sheet.name, rounds, game.intact and unbroken, game.finished)
        )
        if game.intact and unbroken:
            _check_names(log, rounds)
        if game.finished:
            players = len({play.player for round_ in rounds for play in round_})
            log.sheet.playtest.games.append(LoggedGame(players, max(game.rounds), game.minutes))
        plays += sum(map(len, rounds))
    return plays


def _check_names(log: LogSheet, rounds: list[list[Play]]) -> None:
    """Nobody joins a game under way, so a new name in place of an old one is a nickname."""
    if log.sheet.options.names_are_settled:
        return
    starters = [play.player for play in rounds[0]]
    for round_ in rounds:
        absent = [who for who in starters if all(play.player != who for play in round_)]
        for play in round_:
            if absent and play.player not in starters:
                why = f"{quoted(play.player)} did not play in round 1 of this game."
                raise log.stranger(play.player, absent, why, play.line)


def _add(log: LogSheet, games: list[_GameSoFar], record: Record) -> None:
    number = whole(re.sub(r"(?i)^r(ound)? ?", "", record["round"]), "round's number", least=1)
    label = record["game"].casefold()
    if not games or label != games[-1].label or (not label and _goes_back(games[-1], number)):
        games.append(_GameSoFar(label))
    game = games[-1]
    game.minutes = log.minutes(record, number) or game.minutes
    result = mark(record["winner"]) is not False or not is_blank(record["minutes"])
    game.finished |= result
    written = list(_written_moves(log, record))
    if not written and not result:
        raise UnreadableError("no side and number")
    for player, text in written:
        parts = MOVE.fullmatch(text)
        if not parts or not int(parts[2] or 0) or not player:
            game.intact = False
            problem = f"{quoted(text)} is not a side and a number" if player else "no player"
            log.sheet.lose(record.row, problem)
            continue
        move = int(parts[2]) if parts[1].lower() in ("q", "quick", "orange") else -int(parts[2])
        round_ = game.rounds.setdefault(number, {})
        if player in round_:
            raise log.sheet.refusal(
                f"{quoted(player)} plays twice in round {number}. Correct the name or the round, "
                "or number the games in a Game column.",
                record.row.line,
            )
        round_[player] = Play(player, move, record.row.line)


def _goes_back(game: _GameSoFar, number: int) -> bool:
    return number < next(reversed(game.rounds), 0)


def _written_moves(log: LogSheet, record: Record) -> Iterator[tuple[str, str]]:
    name = log.sheet.playtest.name
    if "side" not in log.columns:
        for column, heading in enumerate(log.header.cells):
            cell = record.row.cell(column)
            if heading and not sheet.role(heading) and not is_blank(cell) and cell != "out":
                yield name(heading), cell
    elif not is_blank(record["number"]):
        yield name(record["player"]), f"{record['side']} {record['number']}"
    elif not is_blank(record.row.cell(log.columns["side"])):
        yield name(record["player"]), record["side"]


NEARLY_PERFECT = 0.995  # stands in for a skill of 1, at which one slip would be impossible
RAREST = 1e-9  # chance of a move


class DuelPlay(NamedTuple):
    """One logged choice, with all that the player knew."""

    my_life: int
    their_life: int
    move: int  # its place in Rules.moves
    barred: int | None  # the move that no_repeat forbade


def fit_durdle(
    playtest: Playtest, base: Settings, seats: list[str], result: FitResult
) -> list[Entry]:
    """Fills in `result`, and returns the measurements that become settings."""
    rules = Rules.of(base)
    moves = _moves_of_each(playtest.durdle_games, rules)
    try:
        duels = _duel_plays(playtest.durdle_games, base, seats, result.notes)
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
        for play in (play for round_ in game.rounds for play in round_):
            if play.move not in printed:
                side = "quick" if play.move > 0 else "durdle"
                numbers = ",".join(map(str, sorted({*getattr(rules, side), abs(play.move)})))
                raise InputError(
                    f"{game.file}, line {play.line}: {move_name(play.move)} is not on the card. "
                    f"Correct it, or name the card that you played with: --set {side}={numbers}"
                )
            moves[play.player][play.move] += 1
    return moves


def _duel_plays(
    games: list[DurdleGame], base: Settings, seats: list[str], notes: list[str]
) -> dict[str, list[DuelPlay]]:
    duels = [
        game
        for game in games
        if game.whole
        and all(len(round_) == 2 for round_ in game.rounds)
        and len({play.player for round_ in game.rounds for play in round_}) == 2
    ]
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


def _replay(duel: DurdleGame, base: Settings, seats: list[str]) -> dict[str, list[DuelPlay]]:
    """Each play with the lives at which it was made; empty if the rules contradict the log."""
    from sim.durdle.solvers.duel_game import (
        NO_MOVE,
        DuelRules,
        duel_game,  # loads numba
    )

    rules = DuelRules.of(base)
    game, place = duel_game(rules), {move: at for at, move in enumerate(rules.damage.moves)}
    first, second = names = [play.player for play in duel.rounds[0]]
    lives = [base.of(seats.index(who), "life") if who in seats else base["life"] for who in names]
    plays: dict[str, list[DuelPlay]] = {first: [], second: []}
    memory = 0
    for round_ in duel.rounds:
        if min(lives) <= 0:
            return {}
        moves = {play.player: place[play.move] for play in round_}
        for who, seat, own_memory in ((first, 0, memory), (second, 1, game.mirror[memory])):
            barred = None if game.barred[own_memory] == NO_MOVE else int(game.barred[own_memory])
            plays[who].append(DuelPlay(lives[seat], lives[1 - seat], moves[who], barred))
        played = memory, moves[first], moves[second]
        lives = [lives[0] - int(game.my_loss[played]), lives[1] - int(game.their_loss[played])]
        memory = int(game.following[played])
    return {} if duel.finished and min(lives) > 0 else plays


def _mixes_by_skill(base: Settings) -> Floats:
    """[skill, my life, their life, move]"""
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
