"""Numbers in a designer's words."""

from collections.abc import Sequence


def duration(seconds: float) -> str:
    for unit, size in (("year", 31_557_600), ("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 1.5 * size:
            return (
                f"{seconds / size:,.0f} {unit}s"
                if seconds < 1e6 * size
                else f"{seconds / size:.1e} {unit}s"
            )
    return plural(round(seconds), "second")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def in_100(share: float) -> str:
    """'59 games in 100'. The rare is never rounded to nothing, nor the near-certain to all."""
    if 0 < share < 0.00095:
        return "fewer than 1 game in 1,000"
    if 0 < share < 0.0095:
        return f"{plural(round(1000 * share), 'game')} in 1,000"
    if 0.995 <= share < 1:
        return "more than 99 games in 100"
    return f"{plural(round(100 * share), 'game')} in 100"


def points(difference: float) -> str:
    """A difference between two shares: '9.5 points'."""
    return f"{100 * abs(difference):.1f} points"


def minutes(value: float | None) -> str:
    if value is None:
        return "longer than the cap"
    if value < 1:
        return plural(round(60 * value), "second")
    return f"{value:,.{1 if value < 10 else 0}f} minutes"


def listed(items: Sequence[object], last: str = "and") -> str:
    words = list(map(str, items))
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def spelt(move: str) -> str:
    """'Q4' as 'Quick 4'."""
    return {"Q": "Quick", "D": "Durdle"}.get(move[:1], move[:1]) + f" {move[1:]}"
