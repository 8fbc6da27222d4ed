"""Countermand's handicaps, in words that players can use without measuring each other."""

from collections.abc import Sequence

from balancelab.output.kit.paper import Story, table, text
from experiments.countermand.handicaps.cases import Handicap
from experiments.text.wording import capitalised, listed

SHORTER = {10: "about a head shorter", 20: "about two heads shorter, as a child is"}
NOT_NEEDED = "No help is needed."
NOT_FOUND = "Nothing that we tried evens this out reliably."
ALIKE = "Nothing that we know tells these two apart, so use the rows above."


def handicap_table(
    handicaps: Sequence[Handicap], pair: Handicap | None = None, pair_names: Sequence[str] = ()
) -> Story:
    """With `pair_names`, it ends with the designer's own two. `pair` is None if they are alike."""
    story = [
        text("Find the row nearest the player who is at a disadvantage.", "lead"),
        text(
            "Toss the coin for who goes first, unless the handicap says who does. Where a handicap "
            "and the rules differ, follow the handicap. Every third turn means that player's own "
            "third, sixth and ninth turns, and so on."
        ),
    ]
    rows = [["The player", "To even the game"]]
    for case in handicaps:
        first, *others = _ways(case)
        rows += [[_in_players_words(case), first], *(["", other] for other in others)]
    story.append(table(rows, [2, 5]))
    if pair_names:
        ways = _ways(pair) if pair else [ALIKE]
        if pair and not pair.offered:
            ways += [f"This narrows the gap: {way.sentence}" for way in pair.remedies if way.helps]
        story += [text(" against ".join(pair_names), "heading"), *map(text, ways)]
    return story


def _ways(case: Handicap) -> list[str]:
    if not case.needed:
        return [NOT_NEEDED]
    if not case.offered:
        return [NOT_FOUND]
    first, *others = (remedy.sentence for remedy in case.offered)
    return [first, *(f"Or: {other}" for other in others)]


def _in_players_words(case: Handicap) -> str:
    traits = []
    if case.seated:
        traits.append("stays seated")
    if case.hands == 1:
        traits.append("has one hand to use")
    if case.shorter_by:
        traits.append(f"is {SHORTER[round(case.shorter_by)]}")
    return capitalised(listed(traits))
