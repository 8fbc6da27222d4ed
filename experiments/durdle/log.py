"""Logs of Quick & Durdle: a line for each play, each round or each game."""

import re
from collections.abc import Iterator

from experiments.core.measurement import LoggedGame
from experiments.fitting import roles
from experiments.fitting.cells import UnreadableError, is_blank, whole, yes_or_no
from experiments.fitting.log import EVERY_LOG, Log, Record
from experiments.fitting.records import DurdleGame, Play
from sim.errors import quoted

MOVE = re.compile(r"(?i)(?:(q|quick|orange)|d|durdle|green)[ -]?0*([1-9]\d{0,3})(?:[.,]0+)?")
TALLIED = ("low", "high", "durdles", "matches")


def is_own(log: Log) -> bool:
    """Whether the header is that of a log of moves, or of games with their rounds or moves."""
    found = log.headed.keys()
    if _holds_moves(log) or {"players", "round"} <= found:
        return True
    if log.options.game == "durdle" and found & {"players", "round", "minutes"}:
        return "spin" not in found
    return len(found) > 1 and bool(found & TALLIED)


def _holds_moves(log: Log) -> bool:
    found = log.headed.keys()
    if "side" in found and found & {"number", "round", "target"}:
        return True
    has_moves = any(MOVE.fullmatch(cell) for row in log.rows[:3] for cell in row.cells)
    return "round" in found and "player" not in found and has_moves


def read(log: Log) -> tuple[str, int]:
    """Add the log to its playtest. Return what one record is called, and how many there are."""
    if _holds_moves(log):
        return "Quick & Durdle play", _read_plays(log)
    return "Quick & Durdle game", _read_games(log)


def _read_games(log: Log) -> int:
    """One line for each game. Where the log does not say how many played, that is 0."""
    log.assign(*EVERY_LOG, "minutes", "players", "round", *TALLIED)
    games = []
    for record in log.records("durdle", carried=("players",)):
        rounds = log.count(record, "round") or None
        minutes = log.minutes(record, rounds)
        if not (rounds or minutes):
            log.skip(record.row, "neither rounds nor minutes")
            continue
        seated = sum(bool(seat["player"]) for seat in log.seated(record.row))
        players = log.count(record, "players") or seated
        low, high, durdles, matches = (log.count(record, role, blank=0) for role in TALLIED)
        moves = 2 * (rounds or 0) if players == 2 else 0
        if log.taken.keys() >= {"low", "high", "durdles"}:
            low, high, durdles = low or 0, high or 0, durdles or 0
            moves = low + high + durdles
        # One stroke under Rounds is easily missed, and does little harm.
        if rounds and players and max(moves, durdles or 0) > players * (rounds + 1):
            problem = f"more moves are counted than {players} players make in {rounds} rounds."
            raise log.slip(problem, record.row.line)
        counted = {"durdle_share": durdles, "low_quick_share": low}
        tallies = {name: (n, moves) for name, n in counted.items() if n is not None and moves}
        if matches is not None:
            tallies["matches"] = (matches, 1)
        mark = record.cell("rules") or None
        games.append(LoggedGame(players, rounds, minutes, mark=mark, tallies=tallies))
    if not games and any(column.cells for column in log.columns if column.says in (None, "winner")):
        raise log.which_roles("no column says how many rounds or minutes a game took.")
    log.playtest.games += games
    return len(games)


def _read_plays(log: Log) -> int:
    """One line for each play, or for each round with a column for each player."""
    log.assign(*EVERY_LOG, "minutes", "round", "player", "side", "number", "target")
    if "side" in log.taken:
        log.require("a log of Quick & Durdle", "round", "player")
    games: list[DurdleGame] = []
    last_label, last_round = None, 0
    for record in log.records("durdle", carried=("game", "round", "player", "side")):
        moves, label = list(_written_moves(log, record)), record.cell("game").casefold()
        try:
            number = whole(re.sub(r"(?i)^r(ound)? ?", "", record.cell("round")), "round", least=1)
        except UnreadableError as reason:
            log.skip(record.row, str(reason), is_lost=bool(moves))
            continue
        if label != last_label or (not label and number < last_round):
            games.append(DurdleGame(log.name, mark=record.cell("rules") or None))
        game, last_label, last_round = games[-1], label, number
        game.minutes = log.minutes(record, number) or game.minutes
        if yes_or_no(record.cell("winner")) is not False or not is_blank(record.cell("minutes")):
            game.finished = True
        elif not moves:
            log.skip(record.row, "no side and number")
        for player, move in moves:
            _add_play(log, game, number, record, player, move)
    for game in games:
        if game.rounds and game.is_whole and not log.options.names_are_settled:
            _check_names(log, game)
    log.playtest.durdle_games += [game for game in games if game.rounds]
    return sum(len(game.plays) for game in games)


def _written_moves(log: Log, record: Record) -> Iterator[tuple[str, str]]:
    """Each player on the line, with their move as it is written."""
    if "side" not in log.taken:
        for column in log.columns:
            cell = record.row.cell(column.at)
            is_a_name = column.heading and not roles.role(column.heading)
            if is_a_name and not is_blank(cell) and cell != "out":
                column.role = "side"
                yield column.heading, cell
    elif not is_blank(record.cell("number")):
        yield record.cell("player"), f"{record.cell('side')} {record.cell('number')}"
    elif not is_blank(record.row.cell(log.taken["side"].at)):
        yield record.cell("player"), record.cell("side")


def _add_play(log: Log, game: DurdleGame, number: int, record: Record, who: str, move: str) -> None:
    player, parts = log.playtest.name(who), MOVE.fullmatch(move)
    if not parts or not player:
        game.intact = False
        problem = f"{quoted(move)} is not a side and a number" if player else "no player"
        log.skip(record.row, problem, is_lost=True)
    elif player in game.rounds.setdefault(number, {}):
        raise log.refusal(
            f"{quoted(player)} plays twice in round {number}. Correct the name or the round, or "
            "number the games in a Game column.",
            record.row.line,
        )
    else:
        signed = int(parts[2]) if parts[1] else -int(parts[2])
        target = log.playtest.name(record.cell("target"))
        game.rounds[number][player] = Play(player, signed, record.row.line, target)


def _check_names(log: Log, game: DurdleGame) -> None:
    """Nobody joins a game under way, so a new name in place of an old one is a nickname."""
    for round_ in game.rounds.values():
        absent = [who for who in game.rounds[1] if who not in round_]
        for who, play in round_.items():
            if absent and who not in game.rounds[1]:
                why = f"{quoted(who)} did not play in round 1 of this game."
                raise log.stranger(who, absent, why, play.line)
