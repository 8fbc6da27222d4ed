"""A log of Quick & Durdle: a line for each player in each round, or a column for each player."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from experiments.fitting.columns import DURDLE_COLUMNS
from experiments.fitting.readers import headers
from experiments.fitting.readers.cells import UnreadableError, is_blank, mark, whole
from experiments.fitting.readers.logs.log import LogSheet, Record
from experiments.fitting.records import DurdleGame, LoggedGame, Play
from sim.errors import quoted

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
            if heading and not headers.role(heading) and not is_blank(cell) and cell != "out":
                yield name(heading), cell
    elif not is_blank(record["number"]):
        yield name(record["player"]), f"{record['side']} {record['number']}"
    elif not is_blank(record.row.cell(log.columns["side"])):
        yield name(record["player"]), record["side"]
