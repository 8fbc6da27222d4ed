"""Logs of Countermand: a line for each turn or each game, and rows of cards against the clock."""

import re
from itertools import groupby

from experiments.core.measurement import LoggedGame
from experiments.countermand.spin_files import check_spins, read_spins
from experiments.fitting.cells import UnreadableError, is_blank, whole, yes_or_no
from experiments.fitting.log import EVERY_LOG, Log, Record, likeness
from experiments.fitting.options import NEAR_MOVE, DoubtChoice
from experiments.fitting.records import LoggedTurn, TimedRow, TimedSpin
from sim.config.values import Number
from sim.errors import quoted

MOVE = Number(1, 300, "cm")
QUICKEST_CARD, SLOWEST_CARD = 0.05, 15  # seconds
# The measure that each counted column gives, as so many a turn.
COUNTED = {"flips": "flips_a_turn", "caught": "caught_share", "sudden": "unwarned_share"}

Tallies = dict[str, tuple[float, float]]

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
    else:
        found = _read_games(log)
    check_spins(log, log.playtest.spins[spins:])
    return found


def _holds_timed_rows(log: Log) -> bool:
    found = log.headed.keys()
    if log.has_results or "caught" in found:
        return False
    return bool(found & {"row", "hands"}) or ("cards" in found and "spin" not in found)


def _read_timed_rows(log: Log) -> int:
    log.assign("player", "row", "hands", "cards", "seconds")
    log.require("timed rows of cards", "cards", "seconds")
    if "hands" not in log.taken:
        log.note("there is no Hands column, so every row is read as flipped with one hand.")
    rows = []
    for record in log.records("countermand", carried=("player", "row", "hands", "cards")):
        try:
            row = TimedRow(
                log.playtest.name(record.cell("player")),
                _move(record.cells.get("row", "near"), log.options.far_move),
                _hands(record.cells.get("hands", "one")),
                whole(record.cell("cards"), "number of cards", least=1),
                log.seconds(record.row, log.taken["seconds"]),
            )
        except UnreadableError as reason:
            log.skip(record.row, str(reason), is_lost=not is_blank(record.cell("seconds")))
            continue
        if not QUICKEST_CARD <= row.seconds / row.cards <= SLOWEST_CARD:
            problem = f"{row.cards} cards in {row.seconds:g} s is not a pace at which anyone flips."
            units = log.taken["seconds"].other_units(record.cell("seconds"))
            raise log.slip(problem, record.row.line, units, "Write the whole row's seconds.")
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


class _Game:
    """The lines of one game, and whom they name. The first of the `players` began."""

    def __init__(self, log: Log, lines: list[Record]) -> None:
        self.lines, name = lines, log.playtest.name
        cells = (line.cell(role) for line in lines for role in ("first", "player", "second"))
        self.players = list(dict.fromkeys(map(name, filter(None, cells))))
        self.first = name(lines[0].cell("first") or lines[0].cell("player")) or None
        results = list(filter(_has_winner, lines))
        self.is_decided = bool(results)
        won = [line for line in results if yes_or_no(line.cell("winner")) is not False]
        last = (won or results or lines)[-1]
        self.winner = name(last.cell("winner")) if results else ""  # or a word for their place
        mark = None if self.winner in ("", *self.players) else yes_or_no(self.winner)
        if mark:
            self.winner = name(last.cell("player") or last.cell("first"))
        elif mark is False:
            self.winner = "second" if len(lines) == 1 and last.cell("first") else ""

    def first_won(self, log: Log) -> bool | None:
        if self.winner.lower() in (*_FIRST, *_NOT_FIRST):
            return self.winner.lower() in _FIRST
        if not self.winner or not self.first:
            return None
        if self.winner not in self.players and len(self.players) > 1:
            reason = f"the winner {quoted(self.winner)} did not play; the rest counts"
            log.skip(self.lines[-1].row, reason)
            return None
        return self.winner == self.first


def _read_games(log: Log) -> tuple[str, int]:
    """A line for each turn, for each game, or for each player of a game."""
    by_turn = not _has_a_line_a_game(log)
    own = ("player", "coin", "spin") if by_turn else ("first", "second", "turns")
    log.assign(*EVERY_LOG, *own, "minutes", *COUNTED)
    records = []
    for record in log.records("countermand", carried=("game", "first", "player", "coin")):
        record = _from_seats(log, record)
        if _is_turn(record) or not all(is_blank(record.cell(role)) for role in _RESULTS):
            records.append(record)
        else:
            log.skip(record.row, "neither a turn nor a result")
    split = _split_into_games if by_turn else _with_first_players
    games = [_Game(log, lines) for lines in split(log, records)]
    _check_names(log, games)
    logged = []
    for game in games:
        turns, tallies = _turns(log, game.lines) if by_turn else _totals(log, game.lines[-1])
        minutes = max(filter(None, (log.minutes(line, turns) for line in game.lines)), default=None)
        finished, start = bool(minutes) or game.is_decided, game.lines[0]
        if not finished and "winner" in log.taken:
            log.note(f"the game from line {start.row.line} has no winner, so only its turns count.")
        if finished or tallies:
            result = (minutes, game.first, game.first_won(log), start.cell("rules") or None)
            logged.append(LoggedGame(2, turns, *result, finished, tallies))
    log.playtest.games += logged
    if by_turn:
        return "Countermand line", len(records) - len(log.lost)
    if any(game.turns or game.minutes or game.first_won is not None for game in logged):
        return "Countermand game", len(games)
    # The kit's sheet has three cells of each line filled in before anyone plays.
    if any(len(row.filled) > 3 or len(log.header.filled) < 5 for row in log.rows):
        raise log.which_roles("no column says who went first and won, or how long it took.")
    return "Countermand game", 0


def _has_a_line_a_game(log: Log) -> bool:
    """Whether the lines are games, and not turns."""
    found = log.headed.keys()
    if "spin" in found:
        return False
    if not found & COUNTED and (log.seats or found & {"first", "second", "place", "order"}):
        return True  # a turn has one player, with no place
    # Of the lines that are counted or timed, most have a result and a game's number of their own.
    lines = [{says: row.cell(c.at).lower() for says, c in log.headed.items()} for row in log.rows]
    lines = [line for line in lines if any(map(line.get, (*COUNTED, "seconds")))]
    undecided = ("", "0", "n", "no", "false") if found & COUNTED else ("",)
    decided = sum(line.get("winner", "") not in undecided for line in lines)
    labels = [line["game"] for line in lines if line.get("game", "")[-1:].isdigit()]
    are_results = not lines or 2 * decided > len(lines) or {"turns", "first"} <= found
    return are_results and 2 * len(set(labels)) >= len(labels)


def _from_seats(log: Log, record: Record) -> Record:
    """Work out first, second and winner from columns such as 'Player 2 win'."""
    if not log.seats or "first" in log.taken or "spin" in log.taken:
        return record
    seats = [seat for seat in log.seated(record.row) if seat["player"]]
    won = [s["player"] for s in seats if yes_or_no(s.get("winner", s.get("place", "")))]
    if won and "winner" not in log.taken:
        record.cells["winner"] = won[0] if len(won) == 1 else "draw"
    starters = [seat for seat in seats if yes_or_no(seat.get("order", ""))]
    if all(len(seat) == 1 for seat in seats):
        log.note("player 1 is taken to have gone first.")
        starters = seats[:1]
    if len(starters) == 1 and len(seats) == 2:
        first, second = sorted(seats, key=lambda seat: seat is not starters[0])
        record.cells.update(first=first["player"], second=second["player"])
    return record


def _is_turn(record: Record) -> bool:
    return not all(is_blank(record.cell(role)) for role in ("spin", "flips", "caught"))


def _has_winner(record: Record) -> bool:
    """On a line that is no turn, a no under Won also says who won."""
    if "player" in record.cells and _is_turn(record):
        return yes_or_no(record.cell("winner")) is not False
    return not is_blank(record.cell("winner"))


def _with_first_players(log: Log, records: list[Record]) -> list[list[Record]]:
    """Without a First column, a game's first line names who began. One line alone cannot."""
    if "first" in log.taken or log.seats:
        return [[record] for record in records]
    player = log.headed.get("player")
    games = [list(game) for _, game in groupby(records, lambda r: r.cell("game") or r.row.line)]
    if player and 0 < len(games) <= len(records) / 2:
        log.take("player", player)
        log.note("the player on a game's first line is taken to have gone first.")
        for record in records:
            record.cells["player"] = record.row.cell(player.at)
        return games
    winners = {r.cell("winner").casefold() for r in records if yes_or_no(r.cell("winner")) is None}
    free = [column for column in log.columns if not column.role]
    named = [c for c in free if c is player or winners & set(map(str.casefold, c.cells))]
    if named and "winner" in log.taken and "first" not in log.options.roles:
        nobody = DoubtChoice("No column says who began", log.options.adding("role", "first=none"))
        raise log.which_column("first", named, nobody)
    return [[record] for record in records]


def _split_into_games(log: Log, records: list[Record]) -> list[list[Record]]:
    if any(record.cell("game") for record in records):
        return [list(game) for _, game in groupby(records, lambda r: r.cell("game").casefold())]
    turns = list(filter(_is_turn, records))
    if len(turns) > 2 and all(map(_has_winner, turns)):
        raise log.refusal(
            "every turn names a winner, so it is not clear where each game ends. Add a Game "
            "column, or name the winner on the last turn alone."
        )
    games: list[list[Record]] = [[]]
    for record in records:
        games[-1].append(record)
        if _has_winner(record) or ("winner" not in log.taken and log.minutes(record)):
            games.append([])
    return list(filter(None, games))


def _totals(log: Log, record: Record) -> tuple[int | None, Tallies]:
    """The turns and the tallies of a line that is a whole game."""
    turns, tallies = log.count(record, "turns") or None, Tallies()
    for role, measure in COUNTED.items():
        count = log.count(record, role, blank=None if role == "flips" else 0)
        if turns and count is not None:
            if count > turns and role != "flips":
                problem = f"{count} turns are counted as {role}, in a game of {turns} turns."
                raise log.slip(problem, record.row.line)
            tallies[measure] = (count, turns)
        elif count:
            log.note("flips and catches are left out where a game has no number of Turns.")
    return turns, tallies


def _turns(log: Log, records: list[Record]) -> tuple[int | None, Tallies]:
    """The same for a game with a line for each turn."""
    turns, tallies = [_read_turn(log, record) for record in records if _is_turn(record)], Tallies()
    for role, measure in COUNTED.items():
        if known := [getattr(turn, role) for turn in turns if getattr(turn, role) is not None]:
            tallies[measure] = (sum(known), len(known))
    return len(turns) or None, tallies


def _read_turn(log: Log, record: Record) -> LoggedTurn:
    """A cell that cannot be read is left out alone: the turn was still played."""
    player, coin = (log.playtest.name(record.cell(role)) for role in ("player", "coin"))
    try:
        if not is_blank(record.cell("spin")):
            seconds = log.seconds(record.row, log.taken["spin"])
            log.playtest.spins.append(TimedSpin(seconds, player, coin, log.name, record.row.line))
    except UnreadableError as reason:
        log.skip(record.row, f"{reason}; the turn counts without it", is_lost=True)
    marks = {r: yes_or_no(record.cell(r)) for r in ("caught", "sudden") if r in log.taken}
    for role in (role for role, mark in marks.items() if mark is None):
        log.skip(record.row, f"{quoted(record.cell(role))} is not yes or no; the rest counts")
    log.playtest.turns.append(LoggedTurn(player, log.count(record, "flips"), **marks))
    return log.playtest.turns[-1]


def _check_names(log: Log, games: list[_Game]) -> None:
    """A nickname would pass for a third player, and its wins for the first player's losses."""
    everyone = {who for game in games for who in game.players}
    winners = {g.winner for g in games if g.winner.lower() not in ("", *_FIRST, *_NOT_FIRST)}
    suspects = []
    for game in games:
        winner, players, line = game.winner, game.players, game.lines[-1].row.line
        if len(players) > 2:
            suspects.append((players[2], players[:2], line))
        elif players and winner not in players and winner in winners:
            # A log of first players alone names each opponent only when they win.
            is_alike = likeness(winner, players[0]) == 1
            signs = [winner not in everyone, len(everyone | winners) > 2, is_alike]
            if len(players) == 2 or sum(signs) >= 2:
                suspects.append((winner, players, line))
    if suspects and not log.options.names_are_settled:
        name, players, line = max(suspects, key=lambda s: max(likeness(s[0], p) for p in s[1]))
        names = ", ".join(map(quoted, sorted(everyone | winners)[:8]))
        why = f"who is {quoted(name)}? The game is for two, and this log names {names}."
        raise log.stranger(name, players, why, line)
