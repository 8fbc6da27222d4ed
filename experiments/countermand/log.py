"""Logs of Countermand: a line for each turn or each game, and rows of cards against the clock."""

import re
from collections.abc import Iterator
from itertools import groupby

from experiments.core.measurement import LoggedGame
from experiments.countermand.spin_files import check_spins, read_spins
from experiments.fitting.cells import UnreadableError, is_blank, whole, yes_or_no
from experiments.fitting.log import EVERY_LOG, OTHER_UNITS, Log, Record, likeness
from experiments.fitting.options import NEAR_MOVE, DoubtChoice
from experiments.fitting.records import LoggedTurn, TimedRow, TimedSpin
from sim.config.values import Number
from sim.errors import quoted

MOVE = Number(1, 300, "cm")
QUICKEST_CARD, SLOWEST_CARD = 0.05, 15  # seconds
# The measure that each counted column gives, as so many a turn.
COUNTED = {"flips": "flips_a_turn", "caught": "caught_share", "sudden": "unwarned_share"}

_RESULTS = ("winner", "minutes", "turns")
_ONE_HAND, _TWO_HANDS = ("1", "one", "single", "strong", "right", "left"), ("2", "two", "both")
_FIRST = ("first", "first player", "1st")
_NOT_FIRST = ("second", "second player", "2nd", "draw", "tie")


def is_own(log: Log) -> bool:
    """Whether the header is that of a log of turns, or of timed rows."""
    found = log.headed.keys()
    counts = found & {"cards", "flips", "caught"} or {"row", "hands"} <= found
    return len(found) > 1 and bool(counts)


def read(log: Log) -> tuple[str, int]:
    """Add the log to its playtest. Return what one record is called, and how many there are."""
    spins = len(log.playtest.spins)
    if not (is_own(log) or log.has_results):
        found = "spin", read_spins(log)
    elif _holds_timed_rows(log):
        found = "timed row", _read_timed_rows(log)
    elif _has_a_line_a_game(log):
        found = "Countermand game", _read_games(log)
    else:
        found = "Countermand line", _read_turns(log)
    check_spins(log.sheet, log.playtest.spins[spins:])
    return found


def _holds_timed_rows(log: Log) -> bool:
    found = log.headed.keys()
    if log.has_results or "caught" in found:
        return False
    return bool(found & {"row", "hands"}) or ("cards" in found and "spin" not in found)


def _read_timed_rows(log: Log) -> int:
    log.assign("player", "row", "hands", "cards", "seconds")
    log.require("timed rows of cards", "cards", "seconds")
    if "hands" not in log.columns:
        log.sheet.note("there is no Hands column, so every row is read as flipped with one hand.")
    rows = []
    for record in log.records("countermand", carried=("player", "row", "hands", "cards")):
        try:
            row = TimedRow(
                log.playtest.name(record.cell("player")),
                _move(record.cells.get("row", "near"), log.options.far),
                _hands(record.cells.get("hands", "one")),
                whole(record.cell("cards"), "number of cards", least=1),
                log.seconds(record.row, log.columns["seconds"]),
            )
        except UnreadableError as reason:
            log.unreadable(record, record.cell("seconds"), reason)
            continue
        if not QUICKEST_CARD <= row.seconds / row.cards <= SLOWEST_CARD:
            problem = f"{row.cards} cards in {row.seconds:g} s is not a pace at which anyone flips."
            remedy = "Write the seconds that the whole row took."
            raise log.sheet.slip(problem, record.row.line, OTHER_UNITS, remedy)
        rows.append(row)
    log.playtest.timed_rows += rows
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
    if word not in (*_ONE_HAND, *_TWO_HANDS):
        raise UnreadableError(f"{quoted(cell)} is not one hand or two")
    return 1 if word in _ONE_HAND else 2


def _has_a_line_a_game(log: Log) -> bool:
    """Whether the lines are games, and not turns."""
    found = log.headed
    is_counted = bool(found.keys() & COUNTED)
    if "spin" in found:
        return False
    if not is_counted and (log.seats or found.keys() & {"first", "second", "place", "order"}):
        return True  # a turn has one player, with no place
    # Of the lines that are counted or timed, most have a result and a game's number of their own.
    rows = [r for r in log.body if any(r.cell(found.get(role)) for role in (*COUNTED, "seconds"))]
    undecided = ("", "0", "n", "no", "false") if is_counted else ("",)
    decided = [row for row in rows if row.cell(found.get("winner")).lower() not in undecided]
    if {"turns", "first"} <= found.keys():
        decided = rows
    labels = [label for row in rows if (label := row.cell(found.get("game")))[-1:].isdigit()]
    return not rows or (2 * len(decided) > len(rows) and 2 * len(set(labels)) >= len(labels))


def _read_games(log: Log) -> int:
    """One line for each game, or for each of its two players."""
    log.assign(*EVERY_LOG, "first", "second", "turns", *COUNTED)
    records = list(log.records("countermand", carried=("game", "first")))
    records = _with_results(log, [_from_seats(log, record) for record in records])
    games = [[record] for record in records]
    if "first" not in log.columns and not log.seats:
        games = _find_first_players(log, records)
    logged = _log_games(log, games, [_totals(log, game[-1]) for game in games])
    if log.rows and not any(g.turns or g.minutes or g.first_won is not None for g in logged):
        if any(len(row.filled) > 2 or len(log.header.filled) < 3 for row in log.rows):
            raise log.which_roles("no column says who went first and won, or how long it took.")
        return 0
    return len(games)


def _from_seats(log: Log, record: Record) -> Record:
    """Work out first, second and winner from columns such as 'Player 2 win'."""
    if not log.seats or "first" in log.columns:
        return record
    seats = [{role: record.row.cell(at) for role, at in seat.items()} for seat in log.seats]
    seats = [seat for seat in seats if seat["player"]]
    for number, seat in enumerate(log.seats, 1):
        for role, column in seat.items():
            if log.filled(column):
                log.taken.setdefault(column, f"{'name' if role == 'player' else role} {number}")
    found = {}
    won = [s["player"] for s in seats if yes_or_no(s.get("winner", s.get("place", "")))]
    if won and "winner" not in log.columns:
        found["winner"] = won[0] if len(won) == 1 else "draw"
    starters = [seat for seat in seats if yes_or_no(seat.get("order", ""))]
    if all(len(seat) == 1 for seat in seats):
        log.sheet.note("player 1 is taken to have gone first.")
        starters = seats[:1]
    if len(starters) == 1 and len(seats) == 2:
        first, second = sorted(seats, key=lambda seat: seat is not starters[0])
        found |= {"first": first["player"], "second": second["player"]}
    return Record(record.row, record.cells | found)


def _find_first_players(log: Log, records: list[Record]) -> list[list[Record]]:
    """Without a First column, a game's first line names who began. One line alone cannot."""
    player = log.headed.get("player")
    games = [list(game) for _, game in groupby(records, lambda r: r.cell("game") or r.row.line)]
    if player is not None and 0 < len(games) <= len(records) / 2:
        log.take("player", player)
        return [[Record(r.row, r.cells | {"player": r.row.cell(player)}) for r in g] for g in games]
    winners = {record.cell("winner").casefold() for record in records}
    unused = [column for column in range(len(log.header.cells)) if column not in log.taken]
    named = [c for c in unused if c == player or _shares_names(log.filled(c), winners)]
    if named and "winner" in log.columns and "first" not in log.options.roles:
        nobody = DoubtChoice("No column says who began", log.options.adding("role", "first=none"))
        raise log.which_column("first", named, nobody)
    return [[record] for record in records]


def _shares_names(cells: list[str], names: set[str]) -> bool:
    return any(cell.casefold() in names and yes_or_no(cell) is None for cell in cells)


def _totals(log: Log, record: Record) -> LoggedGame:
    """The turns and the tallies of a line that is a whole game."""
    turns, tallies = log.count(record, "turns") or None, {}
    for role, measure in COUNTED.items():
        count = log.count(record, role, blank=None if role == "flips" else 0)
        if turns and count is not None:
            if count > turns and role != "flips":
                problem = f"{count} turns are counted as {role}, in a game of {turns} turns."
                raise log.sheet.slip(problem, record.row.line, remedy="Correct that line.")
            tallies[measure] = (count, turns)
        elif count:
            log.sheet.note("flips and catches are left out where a game has no number of Turns.")
    return LoggedGame(2, turns, None, tallies=tallies)


def _read_turns(log: Log) -> int:
    """One line for each turn."""
    log.assign(*EVERY_LOG, "player", "coin", "spin", *COUNTED)
    records = _with_results(log, list(log.records("countermand", ("game", "player", "coin"))))
    games, counts = list(_split_into_games(log, records)), []
    for game in games:
        turns = [_read_turn(log, record) for record in game if _is_turn(record)]
        tallies = {}
        for role, measure in COUNTED.items():
            if known := [getattr(turn, role) for turn in turns if getattr(turn, role) is not None]:
                tallies[measure] = (sum(known), len(known))
        counts.append(LoggedGame(2, len(turns) or None, None, tallies=tallies))
    _log_games(log, games, counts)
    return len(records) - len(log.sheet.lost)


def _with_results(log: Log, records: list[Record]) -> list[Record]:
    """The lines that hold a turn or a result. The others are listed as skipped."""
    kept = []
    for record in records:
        if _is_turn(record) or not all(is_blank(record.cell(r)) for r in _RESULTS):
            kept.append(record)
        else:
            log.sheet.skip(record.row, "neither a turn nor a result")
    return kept


def _is_turn(record: Record) -> bool:
    return not all(is_blank(record.cell(role)) for role in ("spin", "flips", "caught"))


def _has_winner(record: Record) -> bool:
    """On a line that is no turn, a no under Won also says who won."""
    if yes_or_no(record.cell("winner")) is False:
        return not (
            is_blank(record.cell("winner")) or ("player" in record.cells and _is_turn(record))
        )
    return True


def _read_turn(log: Log, record: Record) -> LoggedTurn:
    """A cell that cannot be read is left out alone: the turn was still played."""
    sheet, playtest = log.sheet, log.playtest
    player, coin = (playtest.name(record.cell(role)) for role in ("player", "coin"))
    try:
        if not is_blank(record.cell("spin")):
            seconds = log.seconds(record.row, log.columns["spin"])
            playtest.spins.append(TimedSpin(seconds, player, coin, sheet.name, record.row.line))
    except UnreadableError as reason:
        sheet.lose(record.row, f"{reason}; the turn counts without it")
    marks = {r: yes_or_no(record.cell(r)) for r in ("caught", "sudden") if r in log.columns}
    for role in (role for role, mark in marks.items() if mark is None):
        sheet.skip(record.row, f"{quoted(record.cell(role))} is not yes or no; the rest counts")
    playtest.turns.append(LoggedTurn(player, log.count(record, "flips"), **marks))
    return playtest.turns[-1]


def _split_into_games(log: Log, records: list[Record]) -> Iterator[list[Record]]:
    if any(record.cell("game") for record in records):
        yield from (list(game) for _, game in groupby(records, lambda r: r.cell("game").casefold()))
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


def _log_games(log: Log, games: list[list[Record]], counts: list[LoggedGame]) -> list[LoggedGame]:
    """Add each game's result to its `counts`, and the games to the playtest."""
    _check_names(log, games)
    logged = []
    for game, counted in zip(games, counts, strict=True):
        minutes = max(filter(None, (log.minutes(r, counted.turns) for r in game)), default=None)
        finished = bool(minutes) or any(map(_has_winner, game))
        if not finished and "winner" in log.columns:
            line = game[0].row.line
            log.sheet.note(f"the game from line {line} has no winner, so only its turns count.")
        first = next(iter(_players(log, game[:1], ("first", "player"))), None)
        first_won, mark = _first_won(log, game, first), game[0].cell("rules") or None
        if finished or counted.tallies:
            result = (minutes, first, first_won, mark, finished)
            logged.append(LoggedGame(2, counted.turns, *result, counted.tallies))
    log.playtest.games += logged
    return logged


def _players(
    log: Log, game: list[Record], roles: tuple[str, ...] = ("first", "player", "second")
) -> list[str]:
    """Those whom the game's lines name as playing, the first player first."""
    cells = (record.cell(role) for record in game for role in roles)
    return list(dict.fromkeys(log.playtest.name(cell) for cell in cells if cell))


def _named_winner(log: Log, game: list[Record]) -> str:
    """The winner's name or, if the log gives none, a word for their place; else empty."""
    results = list(filter(_has_winner, game))
    if not results:
        return ""
    won = [record for record in results if yes_or_no(record.cell("winner")) is not False]
    last = (won or results)[-1]
    winner = log.playtest.name(last.cell("winner"))
    if winner in _players(log, game) or yes_or_no(winner) is None:
        return winner
    if yes_or_no(winner):
        return log.playtest.name(last.cell("player") or last.cell("first"))
    return "second" if len(game) == 1 and last.cell("first") else ""


def _check_names(log: Log, games: list[list[Record]]) -> None:
    """A nickname would pass for a third player, and its wins for the first player's losses."""
    if log.options.names_are_settled:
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
            is_alike = likeness(winner, players[0]) == 1
            signs = [winner in unknown, len(everyone | unknown) > 2, is_alike]
            if len(players) == 2 or sum(signs) >= 2:
                suspects.append((winner, players, line))
    if suspects:
        name, players, line = max(suspects, key=lambda s: max(likeness(s[0], p) for p in s[1]))
        names = ", ".join(map(quoted, sorted(everyone | unknown)[:8]))
        why = f"who is {quoted(name)}? The game is for two, and this log names {names}."
        raise log.stranger(name, players, why, line)


def _first_won(log: Log, game: list[Record], first: str | None) -> bool | None:
    winner, players = _named_winner(log, game), _players(log, game)
    if winner.lower() in (*_FIRST, *_NOT_FIRST):
        return winner.lower() in _FIRST
    if not winner or not first:
        return None
    if winner not in players and len(players) > 1:
        log.sheet.skip(game[-1].row, f"the winner {quoted(winner)} did not play; the rest counts")
        return None
    return winner == first
