"""What a column's heading says that it holds, and how surely."""

import re
from collections.abc import Iterable
from functools import lru_cache

SECONDS_IN = (
    dict.fromkeys(("s", "sec", "secs", "second", "seconds", "sek"), 1.0)
    | dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60.0)
    | dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 0.001)
)

# fmt: off
# Headings that name a role. A plural, a unit, brackets and the letter case make no difference.
_NAMING = {
    "game": "game number, game, match, game no, game #, play id",
    "title": "title, game name, game title",
    "rules": "rule set, ruleset, rules, mark, rules mark",
    "first": "first player, first, went first, goes first, starter, started, starting player, "
             "start player",
    "second": "second player, second, went second, opponent, other player, versus, vs",
    "player": "player, player name, spinner, mover",
    "players": "number of players, players, player count, many players",
    "winner": "winner, won, win",
    "minutes": "minutes, minute, game length, game time, game duration, game minute",
    "turns": "turns, turn, turn no, turn #, turn number, number of turn",
    "flips": "flips, flip, cards flipped, flipped",
    "caught": "caught, catch, catches, penalty, penalties, penalised, penalized",
    "sudden": "sudden stop, sudden, caught with no warning, no warning",
    "spin": "spin time, spin, spin length, spin duration",
    "seconds": "duration, length, interval, lap time, lap duration, time taken, how long",
    "coin": "coin, coin type, chip, object, token",
    "count": "count, tally, freq, frequency, how often, how many, number of spin",
    "row": "row, reach, distance, position, where, near far, near or far, move cm",
    "hands": "hands used, hand, number of hand",
    "cards": "cards in row, card, number of card",
    "round": "round, round no, round #, round number, number of round",
    "side": "side, q d, quick durdle, quick or durdle",
    "number": "number, num, value played",
    "target": "target, aim, aimed at, victim",
    "low": "low quick",
    "high": "high quick",
    "durdles": "durdles",
    "matches": "matches",
}
# Headings that fill a role only if no other column names it.
_LOOSE = {
    "game": "game id",
    "player": "name, who, person, tester",
    "seconds": "time, value, result",
    "side": "move, play, choice, action",
    "target": "attack",
    # No reader takes these, and none may be mistaken for a player's name or for the times.
    "lap": "#, no, nr, n, id, index, lap, trial, try, attempt, run, spin no, spin #, "
           "spin number, lap no, lap #, lap number",
    "total": "total, total time, overall, overall time, cumulative, cumulative time, elapsed, "
             "running total",
    "place": "place, rank, placement, finish",
    "order": "start position, startposition, starting position, turn order",
    "aside": "note, comment, remark, date, day, timestamp, time of day, clock, height, age, "
             "surface, table, average, mean, avg, median, dud, abrupt, life, damage, "
             "start, end, stop",
}
# fmt: on
ROLES = {role: names.split(", ")[0] for role, names in _NAMING.items()}  # for --role, in words
_NAMES = {name: role for role, names in _NAMING.items() for name in names.split(", ")}
_ALL_NAMES = _NAMES | {name: role for role, names in _LOOSE.items() for name in names.split(", ")}
TIMES = ("spin", "seconds")  # the roles of stopwatch readings, the surest first

_BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]")
_OTHER_UNIT = re.compile(r"(?:%|\b(?:cm|mm|inch|inches|g|grams|kg|rpm|hz))[)\]]?$", re.IGNORECASE)
_QUESTION = re.compile(r"(?:who|how|what|which)\b|.*\?", re.IGNORECASE)
_OF_ONE_PLAYER = re.compile(r"(?:player|p) ?(\d\d?)(?: (.+))?")
_SEAT_ROLES = ("player", "order", "place", "winner")


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:100]).casefold())


@lru_cache(maxsize=4096)
def _meaning(heading: str) -> tuple[str | None, bool]:
    """The heading's role, and whether it names that role outright."""
    said = words(_BRACKETS.sub(" ", heading[:100]).strip() or heading)
    if len(said) == 1 and said[0] in SECONDS_IN and said[0] not in ("m", "second"):
        return "minutes" if SECONDS_IN[said[0]] == 60 else "seconds", True
    spelt = " ".join(said)
    bare = " ".join(word for word in said if word not in (*SECONDS_IN, "in", "cm"))
    for name in (spelt, spelt.removesuffix("s"), bare, bare.removesuffix("s")):
        if name in _ALL_NAMES:
            return _ALL_NAMES[name], name in _NAMES
    if _QUESTION.match(heading):  # as a form asks: "Who went first?"
        named = {role for name, role in _NAMES.items() if re.search(rf"\b{name}s?\b", spelt)}
        if len(named := named - {"game", "count", "player"}) == 1:
            return named.pop(), True
    return None, False


def role(heading: str) -> str | None:
    """'Spin time (s)' is a spin. A heading that the lab does not know has no role."""
    found = _meaning(heading)[0]
    if found in (None, "spin", "seconds") and _OTHER_UNIT.search(heading):  # Length (cm)
        return "aside"
    if found == "seconds" and SECONDS_IN.get(words(heading)[-1]) == 60:  # Length (min)
        return "minutes"
    if found == "lap" and SECONDS_IN.get(words(heading)[-1]):  # Lap (s)
        return "seconds"
    return found


def is_loose(heading: str) -> bool:
    return not _meaning(heading)[1]


def named(headings: Iterable[str]) -> set[str]:
    """The roles in a line, by which a header is told from a title or a record."""
    return {found for found in map(role, headings) if found and found != "aside"}


def seat_role(heading: str) -> tuple[int, str] | None:
    """For a heading such as 'Player 2 win', the player's number and the role."""
    parts = _OF_ONE_PLAYER.fullmatch(" ".join(words(heading)))
    found = role(parts[2] or "player") if parts else None
    return (int(parts[1]), found) if parts and found and found in _SEAT_ROLES else None


def unit(heading: str) -> float | None:
    """The seconds that a bare number stands for, if the heading says."""
    said = words(heading)
    is_name = len(said) < 2 and not role(heading)  # a player may be called Min
    return None if is_name or not said else SECONDS_IN.get(said[-1])


def is_called(heading: str, name: str) -> bool:
    """Whether `name` is this heading, in any letter case and with or without its unit."""
    spellings = (heading, _BRACKETS.sub("", heading))
    return any(name.casefold().split() == spelt.casefold().split() for spelt in spellings)


def label(heading: str) -> str:
    """The player or coin that heads a column: 'Player A (s)' without its unit."""
    return re.sub(r" ?[(\[](?:s|secs?|seconds|ms)[)\]]$|:$", "", heading, flags=re.IGNORECASE)
