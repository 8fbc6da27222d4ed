"""Logs of Countermand: a line for each turn or each game, and rows of cards against the clock."""

import contextlib
import re
from collections.abc import Iterator
from itertools import groupby

from experiments.fitting import sheet as headers
from experiments.fitting.cells import UnreadableError, is_blank, mark, whole
from experiments.fitting.log import OTHER_UNITS, LogSheet, Record, likeness
from experiments.fitting.options import FLIP_COLUMNS, NEAR_MOVE
from experiments.fitting.records import LoggedGame, LoggedTurn, TimedRow, TimedSpin
from sim.config.values import Number
from sim.errors import quoted

MOVE = Number(1, 300, "cm")
QUICKEST_CARD, SLOWEST_CARD = 0.05, 15  # seconds

_HANDS = dict.fromkeys(("1", "one", "single", "strong", "right", "left"), 1) | dict.fromkeys(
    ("2", "two", "both"), 2
)


def read_timed_rows(log: LogSheet) -> int:
    sheet = log.sheet
    if "flips" in log.columns:
        log.columns.setdefault("cards", log.columns["flips"])
    log.find_times("seconds")
    log.require("timed rows of cards", FLIP_COLUMNS, "cards", "seconds")
    if "hands" not in log.columns:
        sheet.note("there is no Hands column, so every row is read as flipped with one hand.")
    rows = []
    for record in log.records(carried=("player", "row", "hands", "cards")):
        try:
            row = TimedRow(
                sheet.playtest.name(record["player"]),
                _move(record["row"], sheet.options.far) if "row" in log.columns else NEAR_MOVE,
                _hands(record["hands"]) if "hands" in log.columns else 1,
                whole(record["cards"], "number of cards", least=1),
                log.seconds(record, "seconds"),
            )
        except UnreadableError as reason:
            log.unreadable(record, record["seconds"], reason)
            continue
        if not QUICKEST_CARD <= row.seconds / row.cards <= SLOWEST_CARD:
            raise sheet.doubt(
                f"{row.cards} cards in {row.seconds:g} s is not a pace at which anyone flips.",
                OTHER_UNITS,
                record.row.line,
                remedy="Write the seconds that the whole row took.",
            )
        rows.append(row)
    sheet.playtest.timed_rows += rows
    return len(rows)


def _move(cell: str, far: float) -> float:
    word = cell.lower().removesuffix(" row")
    if word in ("near", "n", "close", "front"):
        return NEAR_MOVE
    if word in ("far", "f", "back"):
        return far
    try:
        # A small bare number is more likely the row's number than its distance.
        return MOVE.read(None if re.fullmatch(r"[0-5]|[0-5][.,]0*", cell) else cell)
    except ValueError:
        raise UnreadableError(f"{quoted(cell)} is not near, far or a distance in cm") from None


def _hands(cell: str) -> int:
    word = re.sub(r"[ -]?hand(s|ed)?$|[.,]0+$", "", cell.lower())
    if word not in _HANDS:
        raise UnreadableError(f"{quoted(cell)} is not one hand or two")
    return _HANDS[word]


_FIRST = ("first", "first player", "1st")
_NOT_FIRST = ("second", "second player", "2nd", "draw", "tie")


def read_countermand_log(log: LogSheet) -> int:
    log.find_times("spin")
    if _times_whole_games(log):
        log.columns["minutes"] = log.columns.pop("spin")
        log.sheet.note("each line is a whole game, so its time is read as the game's length.")
    records = []
    for record in log.records(carried=("game", "player", "coin")):
        if _is_turn(record) or _has_winner(record) or not is_blank(record["minutes"]):
            records.append(record)
        else:
            log.sheet.skip(record.row, "neither a turn nor a result")
    for record in filter(_is_turn, records):
        _read_turn(log, record)
    games = [game for game in _games(log, records) if _is_whole(log, game)]
    _check_names(log, games)
    log.sheet.playtest.games += [_result(log, game) for game in games]
    return len(records) - len(log.sheet.lost)


def _times_whole_games(log: LogSheet) -> bool:
    """A Time or a Duration beside a Winner, in a log with one line for each game."""
    columns = log.columns
    if "spin" not in columns or "winner" not in columns or {"flips", "caught"} & set(columns):
        return False
    heading = log.header.cell(columns["spin"])
    timed = [row for row in log.body if row.cell(columns["spin"]) and len(row.filled) > 2]
    games = [row.cell(columns["game"]) if "game" in columns else row.line for row in timed]
    return (
        "minutes" not in columns
        and headers.role(heading) != "spin"
        and len(set(games)) == len(games)
        and all(row.cell(columns["winner"]) for row in timed)
    )


def _is_turn(record: Record) -> bool:
    return not all(is_blank(record[role]) for role in ("spin", "flips", "caught"))


def _has_winner(record: Record) -> bool:
    """On a line that is a whole game, a no under Won also says who won."""
    if mark(record["winner"]) is False:
        return not (is_blank(record["winner"]) or _is_turn(record))
    return True


def _read_turn(log: LogSheet, record: Record) -> None:
    """A cell that cannot be read is left out alone: the turn was still played."""
    sheet, playtest = log.sheet, log.sheet.playtest
    player, flips = playtest.name(record["player"]), None
    try:
        if not is_blank(record["spin"]):
            seconds = log.seconds(record, "spin")
            coin = playtest.name(record["coin"])
            playtest.spins.append(TimedSpin(seconds, player, coin, sheet.name, record.row.line))
    except UnreadableError as reason:
        sheet.lose(record.row, f"{reason}; the turn counts without it")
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


def _games(log: LogSheet, records: list[Record]) -> Iterator[list[Record]]:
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


def _is_whole(log: LogSheet, game: list[Record]) -> bool:
    if any(_has_winner(record) or log.minutes(record) for record in game):
        return True
    if "winner" in log.columns:
        log.sheet.note(
            f"the game from line {game[0].row.line} has no winner, so its turns count but it is "
            "not a whole game."
        )
    return False


def _players(log: LogSheet, game: list[Record]) -> list[str]:
    """Those whom the game's lines name as playing, the first player first."""
    cells = (record[role] for record in game for role in ("player", "opponent"))
    return list(dict.fromkeys(log.sheet.playtest.name(cell) for cell in cells if cell))


def _named_winner(log: LogSheet, game: list[Record]) -> str:
    """The winner's name or, if the log gives none, a word for their place; else empty."""
    results = list(filter(_has_winner, game))
    if not results:
        return ""
    last = next((r for r in reversed(results) if mark(r["winner"]) is not False), results[-1])
    winner = log.sheet.playtest.name(last["winner"])
    if winner in _players(log, game) or mark(winner) is None:
        return winner
    if mark(winner):
        return log.sheet.playtest.name(last["player"])
    return "second" if len(game) == 1 else ""


def _check_names(log: LogSheet, games: list[list[Record]]) -> None:
    """A nickname would pass for a third player, and its wins for the first player's losses."""
    if log.sheet.options.names_are_settled:
        return
    everyone = {who for game in games for who in _players(log, game)}
    winners = [_named_winner(log, game) for game in games]
    unknown = {who for who in winners if who.lower() not in ("", *_FIRST, *_NOT_FIRST)} - everyone
    suspects = []
    for game, winner in zip(games, winners, strict=True):
        players, line = _players(log, game), game[-1].row.line
        if len(players) > 2:
            suspects.append((players[2], players[:2], line))
        elif players and winner not in players and (winner in unknown or winner in everyone):
            # A log of first players alone names each opponent only when they win.
            signs = [
                winner in unknown,
                len(everyone | unknown) > 2,
                likeness(winner, players[0]) == 1,
            ]
            if len(players) == 2 or sum(signs) >= 2:
                suspects.append((winner, players, line))
    if suspects:
        name, players, line = max(suspects, key=lambda s: max(likeness(s[0], p) for p in s[1]))
        names = ", ".join(map(quoted, sorted(everyone | unknown)[:8]))
        why = f"who is {quoted(name)}? The game is for two, and this log names {names}."
        raise log.stranger(name, players, why, line)


def _result(log: LogSheet, game: list[Record]) -> LoggedGame:
    turns = sum(map(_is_turn, game)) or None
    if turns is None:
        with contextlib.suppress(UnreadableError):
            turns = whole(game[-1]["turns"], "number of turns", least=1)
    minutes = max(filter(None, (log.minutes(record, turns) for record in game)), default=None)
    first = log.sheet.playtest.name(game[0]["player"]) or None
    return LoggedGame(2, turns, minutes, first, _first_won(log, game, first))


def _first_won(log: LogSheet, game: list[Record], first: str | None) -> bool | None:
    winner, players = _named_winner(log, game), _players(log, game)
    if winner.lower() in (*_FIRST, *_NOT_FIRST):
        return winner.lower() in _FIRST
    if not winner or not first:
        return None
    if winner not in players and len(players) > 1:
        log.sheet.skip(game[-1].row, f"the winner {quoted(winner)} did not play; the rest counts")
        return None
    return winner == first
