"""Logs of Quick & Durdle: a line for each play, each round or each game."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from experiments.core.measurement import LoggedGame
from experiments.fitting import roles
from experiments.fitting.cells import UnreadableError, is_blank, whole, yes_or_no
from experiments.fitting.log import EVERY_LOG, Log, Record
from experiments.fitting.records import DurdleGame, Play
from sim.errors import quoted

MOVE = re.compile(r"(q|quick|orange|d|durdle|green)[ -]?(?:(\d{1,4})(?:[.,]0+)?)?", re.IGNORECASE)
TALLIED = ("low", "high", "durdles", "matches")


@dataclass
class _GameSoFar:
    label: str
    mark: str | None
    rounds: dict[int, dict[str, Play]] = field(default_factory=dict)
    intact: bool = True
    finished: bool = False
    minutes: float | None = None


def is_own(log: Log) -> bool:
    """Whether the header is that of a log of moves, or of games with their moves tallied."""
    return _holds_moves(log) or (len(log.headed) > 1 and bool(log.headed.keys() & TALLIED))


def _holds_moves(log: Log) -> bool:
    found = log.headed.keys()
    if "side" in found and found & {"number", "round", "target"}:
        return True
    moves = (MOVE.fullmatch(cell) for row in log.body[:3] for cell in row.cells)
    return "round" in found and "player" not in found and any(move and move[2] for move in moves)


def read(log: Log) -> tuple[str, int]:
    """Add the log to its playtest. Return what one record is called, and how many there are."""
    if _holds_moves(log):
        return "Quick & Durdle play", _read_plays(log)
    return "Quick & Durdle game", _read_games(log)


def _read_games(log: Log) -> int:
    """One line for each game. Where the log does not say how many played, that is 0."""
    log.assign(*EVERY_LOG, "players", "round", *TALLIED)
    games = []
    for record in log.records("durdle", carried=("players",)):
        rounds = log.count(record, "round") or None
        minutes = log.minutes(record, rounds)
        if not (rounds or minutes):
            log.sheet.skip(record.row, "neither rounds nor minutes")
            continue
        seated = sum(bool(record.row.cell(seat["player"])) for seat in log.seats)
        players = log.count(record, "players") or seated
        low, high, durdles, matches = (log.count(record, role, blank=0) for role in TALLIED)
        moves = 2 * (rounds or 0) if players == 2 else 0
        if log.columns.keys() >= {"low", "high", "durdles"}:
            low, high, durdles = low or 0, high or 0, durdles or 0
            moves = low + high + durdles
        counted = {"durdle_share": durdles, "low_quick_share": low}
        tallies = {name: (n, moves) for name, n in counted.items() if n is not None and moves}
        if matches is not None:
            tallies["matches"] = (matches, 1)
        mark = record.cell("rules") or None
        games.append(LoggedGame(players, rounds, minutes, mark=mark, tallies=tallies))
    if not games and log.filled(log.columns.get("winner")):
        raise log.which_roles("no column says how many rounds or minutes a game took.")
    log.playtest.games += games
    return len(games)


def _read_plays(log: Log) -> int:
    """One line for each play, or for each round with a column for each player."""
    log.assign(*EVERY_LOG, "round", "player", "side", "number", "target")
    if "side" in log.columns:
        log.require("a log of Quick & Durdle", "round", "player")
    games: list[_GameSoFar] = []
    for record in log.records("durdle", carried=("game", "round", "player", "side")):
        try:
            _add(log, games, record)
        except UnreadableError as reason:
            log.unreadable(
                record, record.cell("number") or record.row.cell(log.columns.get("side")), reason
            )
    plays = 0
    for game in games:
        rounds = [list(round_.values()) for round_ in game.rounds.values()]
        if not rounds:
            continue
        is_whole = game.intact and list(game.rounds) == list(range(1, len(rounds) + 1))
        if is_whole:
            _check_names(log, rounds)
        ending = (game.finished, max(game.rounds), game.minutes, game.mark)
        log.playtest.durdle_games.append(DurdleGame(log.sheet.name, rounds, is_whole, *ending))
        plays += sum(map(len, rounds))
    return plays


def _check_names(log: Log, rounds: list[list[Play]]) -> None:
    """Nobody joins a game under way, so a new name in place of an old one is a nickname."""
    if log.options.names_are_settled:
        return
    starters = [play.player for play in rounds[0]]
    for round_ in rounds:
        absent = [who for who in starters if all(play.player != who for play in round_)]
        for play in round_:
            if absent and play.player not in starters:
                why = f"{quoted(play.player)} did not play in round 1 of this game."
                raise log.stranger(play.player, absent, why, play.line)


def _add(log: Log, games: list[_GameSoFar], record: Record) -> None:
    number = whole(re.sub(r"(?i)^r(ound)? ?", "", record.cell("round")), "round's number", least=1)
    label = record.cell("game").casefold()
    if not games or label != games[-1].label or (not label and _goes_back(games[-1], number)):
        games.append(_GameSoFar(label, record.cell("rules") or None))
    game = games[-1]
    game.minutes = log.minutes(record, number) or game.minutes
    result = yes_or_no(record.cell("winner")) is not False or not is_blank(record.cell("minutes"))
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
        target = log.playtest.name(record.cell("target"))
        round_[player] = Play(player, move, record.row.line, target)


def _goes_back(game: _GameSoFar, number: int) -> bool:
    return number < next(reversed(game.rounds), 0)


def _written_moves(log: Log, record: Record) -> Iterator[tuple[str, str]]:
    name = log.playtest.name
    if "side" not in log.columns:
        for column, heading in enumerate(log.header.cells):
            cell = record.row.cell(column)
            if heading and not roles.role(heading) and not is_blank(cell) and cell != "out":
                log.taken[column] = "side"
                yield name(heading), cell
    elif not is_blank(record.cell("number")):
        yield name(record.cell("player")), f"{record.cell('side')} {record.cell('number')}"
    elif not is_blank(record.row.cell(log.columns["side"])):
        yield name(record.cell("player")), record.cell("side")
