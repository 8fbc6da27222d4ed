"""A log of Countermand: a line for each turn, or a line for each game."""

from collections.abc import Iterator
from itertools import groupby

from experiments.fitting.readers.logs.log import (
    Log,
    Record,
    UnreadableError,
    is_blank,
    mark,
    timed,
    whole,
)
from experiments.fitting.records import LoggedGame, LoggedTurn, Spin
from sim.errors import quoted


def read_countermand_log(log: Log) -> int:
    if "seconds" in log.columns:
        log.columns.setdefault("spin", log.columns["seconds"])
    records = []
    for record in log.records(carried=("game", "player", "coin")):
        if _is_turn(record) or _has_winner(record) or not is_blank(record["minutes"]):
            records.append(record)
        else:
            log.sheet.skip(record.row, "neither a turn nor a result")
    for record in filter(_is_turn, records):
        _read_turn(log, record)
    for game in _games(log, records):
        _read_result(log, game)
    return len(records)


def _is_turn(record: Record) -> bool:
    return not all(is_blank(record[role]) for role in ("spin", "flips", "caught"))


def _has_winner(record: Record) -> bool:
    return mark(record["winner"]) is not False


def _read_turn(log: Log, record: Record) -> None:
    """A cell that cannot be read is left out alone: the turn was still played."""
    sheet, playtest = log.sheet, log.sheet.playtest
    player, flips = playtest.name(record["player"]), None
    try:
        if not is_blank(record["spin"]):
            seconds = timed(sheet, record.row, record["spin"], log.unit("spin"))
            coin = playtest.name(record["coin"])
            playtest.spins.append(Spin(seconds, player, coin, sheet.name, record.row.line))
    except UnreadableError as reason:
        sheet.skip(record.row, f"{reason}; the turn counts without it")
    try:
        if not is_blank(record["flips"]):
            flips = whole(record["flips"], "number of flips")
    except UnreadableError as reason:
        sheet.skip(record.row, f"{reason}; the turn counts without it")
    caught = mark(record["caught"]) if "caught" in log.columns else None
    if caught is None and record["caught"]:
        sheet.skip(
            record.row, f"{quoted(record['caught'])} is not yes or no; the turn counts without it"
        )
    playtest.turns.append(LoggedTurn(player, flips, caught))


def _games(log: Log, records: list[Record]) -> Iterator[list[Record]]:
    if any(record["game"] for record in records):
        yield from (list(game) for _, game in groupby(records, lambda r: r["game"].casefold()))
        return
    turns = [record for record in records if _is_turn(record)]
    if len(turns) > 2 and all(map(_has_winner, turns)):
        raise log.sheet.refusal(
            "every turn names a winner, so it is not clear where each game ends. Add a Game "
            "column, or name the winner on the last turn alone."
        )
    game: list[Record] = []
    for record in records:
        game.append(record)
        if _has_winner(record) or ("winner" not in log.columns and log.minutes(record)):
            yield game
            game = []
    if game:
        yield game


def _read_result(log: Log, game: list[Record]) -> None:
    playtest = log.sheet.playtest
    minutes = max(filter(None, map(log.minutes, game)), default=None)
    last = next(filter(_has_winner, reversed(game)), None)
    if last is None and minutes is None:
        if "winner" in log.columns:
            log.sheet.note(
                f"the game from line {game[0].row.line} has no winner, so its turns count but it "
                "is not a whole game."
            )
        return
    turns = sum(map(_is_turn, game)) or None
    if turns is None and game[-1]["turns"].isdecimal() and len(game[-1]["turns"]) < 7:
        turns = int(game[-1]["turns"]) or None
    first_won = _first_won(log, game, last) if last else None
    first = playtest.name(game[0]["player"]) or None
    playtest.games.append(LoggedGame(2, turns, minutes, first, first_won))


def _first_won(log: Log, game: list[Record], last: Record) -> bool | None:
    name = log.sheet.playtest.name
    players = [name(record["player"]) for record in game]
    winner = name(last["winner"])
    if winner.lower() in ("first", "first player", "1st"):
        return True
    if winner.lower() in ("second", "second player", "2nd", "draw", "tie"):
        return False
    if winner not in players and mark(winner):
        winner = name(last["player"])
    if not players[0]:
        return None
    if winner not in players and len(set(players)) > 1:
        log.sheet.skip(last.row, f"the winner {quoted(winner)} did not play; the rest counts")
        return None
    return winner == players[0]
