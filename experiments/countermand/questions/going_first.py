"""What the first move is worth, and how a shorter first turn or fewer cards would change that."""

from experiments.core.charting import (
    fairness_chart,
    first_player,
    first_wins,
    median_minutes,
    value,
)
from experiments.core.findings import Cell, Finding, Problem, ResultTable
from experiments.core.play_result import LEADS_FROM, PlayResult, unfinished
from experiments.core.session import Study
from experiments.core.variants import are_equals, between_equals, lies_within
from experiments.core.wording import plural
from experiments.countermand.layouts import fairest_start
from experiments.countermand.trials import as_written, try_each, with_curved_spins

QUESTION = "What is going first worth?"
GAMES, CURVE_GAMES = 24_000, 8_000
FIRST_TURNS = (0.2, 0.4, 0.6, 0.8, 1.0)
OTHER_SPINS = (4, 15)  # seconds
MOST_STARTS = 8  # on the chart


def answer(study: Study) -> Finding:
    base = as_written(study)
    equals = base.settings
    starts = try_each(study, equals, {n: {"start": n} for n in _starts(study)}, CURVE_GAMES)
    turns = try_each(study, equals, {s: {"first_turn": s} for s in FIRST_TURNS}, CURVE_GAMES)
    start = min(starts, key=lambda count: _off_even(starts[count]))
    first_turn = min(turns, key=lambda share: _off_even(turns[share]))
    played = {"between equals": base} | _other_players(study)

    fact = f"Between equals the first player wins {first_wins(base)}."
    sentences = [fact]
    if base.unfinished.value >= LEADS_FROM:
        sentences.insert(0, unfinished(base))
    fair = lies_within(first_player(base), study.thresholds.fair_band)
    if fair is None:
        sentences.append("It would take more finished games to say whether that is fair.")
    elif fair:
        sentences.append("That is fair.")
    elif start != equals["start"]:
        sentences.append(_another_start(study, start))
    return Finding(
        " ".join(sentences),
        pictures=[
            fairness_chart(
                study,
                "The first player's share, by starting cards",
                "cards that the first player starts with",
                list(starts),
                {"between equals": starts.values()},
            ),
            fairness_chart(
                study,
                "The first player's share, by length of the first turn",
                "share of the first spin allowed",
                list(turns),
                {"between equals": turns.values()},
            ),
        ],
        tables=[_table(played)],
        notes=[
            *_on_who_starts(played),
            "Nobody can flip for a share of a spin, so the second chart shows only how much of "
            "the first turn would have to go.",
        ],
        problems=[Problem(fact, about="going_first")] if fair is False else [],
        data={
            "first_player": base.first_player,
            "fixes": {"start": start, "first_turn": first_turn},
        },
        briefs={"going_first": fact},
    )


def _starts(study: Study) -> list[int]:
    """From the user's own to the fairest, and a little beyond both."""
    equals = between_equals(study.settings)
    ends = equals["start"], fairest_start(study, equals)["start"]
    low, high = min(ends) - 2, max(ends) + 2
    return sorted({*range(low, high + 1, 1 + (high - low) // MOST_STARTS), *ends})


def _off_even(result: PlayResult) -> float:
    return abs(value(first_player(result)) - 0.5)


def _other_players(study: Study) -> dict[str, PlayResult]:
    equals, cells = between_equals(study.settings), {}
    if not are_equals(study.settings):
        cells["between your two players"] = study.settings
    if equals["table.model"] == "real":
        drawn = equals.changed({"population": "adults"}, forget=["height", "reach", "handedness"])
        cells["drawn adults, shortest first"] = drawn.changed({"first": "shortest"})
        cells["drawn adults, first by lot"] = drawn.changed({"first": "random"})
    return dict(zip(cells, study.play(list(cells.values()), GAMES), strict=True))


def _another_start(study: Study, start: int) -> str:
    """On fresh games, with the user's coin and with two others."""
    fresh, changed = study.fresh("fixes"), between_equals(study.settings).changed({"start": start})
    [own] = fresh.play([changed], GAMES, ranges=False)
    coins = [with_curved_spins(changed).for_all({"spin.median": spin}) for spin in OTHER_SPINS]
    short, long = fresh.play(coins, CURVE_GAMES, ranges=False)
    return (
        f"Starting from {plural(start, 'card')}, they would win {first_wins(own)} with your coin; "
        f"with {OTHER_SPINS[0]} s spins, {first_wins(short)}; and with {OTHER_SPINS[1]} s spins, "
        f"{first_wins(long)}."
    )


def _table(played: dict[str, PlayResult]) -> ResultTable:
    rows: list[list[Cell]] = [
        [name, first_player(result), median_minutes(result)] for name, result in played.items()
    ]
    return ResultTable(
        "Going first", ["players", "first player wins, if decided", "median minutes"], rows
    )


def _on_who_starts(played: dict[str, PlayResult]) -> list[str]:
    if "drawn adults, first by lot" not in played:
        return []
    shortest, by_lot = played["drawn adults, shortest first"], played["drawn adults, first by lot"]
    return [
        f"Among adults drawn at random, the shorter player, going first, wins "
        f"{first_wins(shortest)}. With the first move by lot, whoever has it wins "
        f"{first_wins(by_lot)}. Who starts cannot help two players of one size."
    ]
