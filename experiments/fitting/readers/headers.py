"""What a column holds, told from its heading."""

import re
from functools import lru_cache

from experiments.fitting.readers.durations import SECONDS_IN
from experiments.fitting.readers.sheet import SheetRow

# fmt: off
_HEADINGS = {
    "player": "player, name, player name, who, spinner, person, tester, mover, first, "
              "first player, went first, starter",
    "opponent": "opponent, second, second player, went second, other player, versus, vs",
    "coin": "coin, coin type, chip, object, token",
    "spin": "spin, spin time, spin length, spin duration",
    "seconds": "time, duration, length, interval, lap time, lap duration, time taken, value, "
               "result",
    "count": "#, no, nr, n, id, index, lap, trial, try, attempt, run, spin no, spin #, "
             "spin number, lap no, lap #, lap number",
    "total": "total, total time, overall, overall time, cumulative, cumulative time, elapsed, "
             "running total",
    "aside": "note, comment, remark, date, day, timestamp, time of day, clock, height, age, "
             "surface, table, average, mean, avg, median, dud, abrupt, life, damage, "
             "start, end, stop",
    "row": "row, reach, distance, position, where, near far, near or far, move cm",
    "hands": "hand, hands used, number of hand",
    "cards": "card, cards in row, number of card",
    "flips": "flip, cards flipped, flipped",
    "caught": "caught, catch, penalty, penalised, penalized",
    "winner": "winner, won, win, who won",
    "minutes": "minute, game length, game time, game duration, game minute",
    "turns": "turn, turn no, turn #, turn number",
    "game": "game, match, game no, game #, game number, game id",
    "round": "round, round no, round #, round number",
    "side": "side, move, play, choice, action, q d, quick durdle, quick or durdle",
    "number": "number, num, value played",
    "target": "target, aim, aimed at, attack, victim",
}
_ROLES = {name: role for role, names in _HEADINGS.items() for name in names.split(", ")}
_SUMMARY = re.compile(
    r"(?:(?:overall|grand) )?(average|avg|mean|median|total|sum|subtotal|count|sd|stdev|std dev|"
    r"standard deviation|mittelwert|durchschnitt|summe|gesamt|moyenne|promedio|min|max|minimum|"
    r"maximum|shortest|longest|fastest|slowest|best|worst)s?(?: (?:spin|time|lap|spin time)s?)?"
)
# fmt: on
_OTHER_UNITS = ("-", "#", "%", "cm", "n", "y/n", "name", "text", "count", "cards")
_VAGUE = ("time", "times", "value", "values", "result", "results")
_NOT_A_TIME = re.compile(r"(?:%|\b(?:cm|mm|inch|inches|g|grams|kg|rpm|hz))[)\]]?$", re.IGNORECASE)
_ALSO_NAMES = ("min", "max", "best")
_BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]")


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:100]).casefold())


@lru_cache(maxsize=4096)
def role(heading: str) -> str | None:
    """'Spin time (s)' is a spin. A heading that the lab does not know has no role."""
    words = _words(_BRACKETS.sub(" ", heading[:100]).strip() or heading)
    if len(words) == 1 and words[0] in SECONDS_IN and words[0] not in ("m", "second"):
        return "minutes" if SECONDS_IN[words[0]] == 60 else "seconds"
    spelt = " ".join(words)
    bare = " ".join(word for word in words if word not in (*SECONDS_IN, "in", "cm"))
    for name in (spelt, spelt.removesuffix("s"), bare, bare.removesuffix("s")):
        if name in _ROLES:
            return _ROLES[name]
    return None


def roles(row: SheetRow) -> dict[str, int]:
    """The first column of each role."""
    found = [(role(cell), column) for column, cell in enumerate(row.cells)]
    return {name: column for name, column in reversed(found) if name}


def unit(heading: str) -> float | None:
    """The seconds that a bare number stands for, if the heading says."""
    words = _words(heading)
    named = role(heading) or len(words) > 1  # a player may be called Min
    return SECONDS_IN.get(words[-1]) if words and named else None


def sureness(heading: str) -> int:
    """How surely a heading names the times: a Spin over a Duration, and that over a Time."""
    if _NOT_A_TIME.search(heading):
        return -1
    if role(heading) == "spin":
        return 3
    if role(heading) == "seconds":
        return 1 if _words(heading)[0] in _VAGUE else 2
    return 2 if role(heading) == "count" and unit(heading) else 0  # Lap (s)


def is_called(heading: str, name: str) -> bool:
    """Whether `name` is this heading, in any letter case and with or without its unit."""
    spellings = (heading, _BRACKETS.sub("", heading))
    return any(name.casefold().split() == spelt.casefold().split() for spelt in spellings)


def is_row_of_units(row: SheetRow) -> bool:
    words = [cell.lower().strip("()[]") for cell in row.filled]
    return all(word in SECONDS_IN or word in _OTHER_UNITS for word in words)


def label(heading: str) -> str:
    """The player or coin that heads a column: 'Player A (s)' without its unit."""
    return re.sub(r" ?[(\[](?:s|secs?|seconds|ms)[)\]]$|:$", "", heading, flags=re.IGNORECASE)


def opens_as_a_summary(text: str) -> bool:
    return bool(_SUMMARY.fullmatch("".join(_words(text)[:1])))


def summary_lines(rows: list[SheetRow]) -> set[int]:
    """The lines that hold an average or the like, and no record."""
    found = {}
    for row in rows:
        for cell in row.filled[:3]:
            if len(cell) < 40 and (word := _SUMMARY.fullmatch(" ".join(_words(label(cell))))):
                found[row.line] = word[1]
                break
            if not cell[0].isdigit() and len(row.filled) > 2:
                break  # a record, perhaps with a remark such as "best" beside it
    words = list(found.values())
    # Max is a player, unless he turns up once and in the company of other summaries.
    players = {word for word in _ALSO_NAMES if words.count(word) > 1 or len(set(words)) == 1}
    return {line for line, word in found.items() if word not in players}
