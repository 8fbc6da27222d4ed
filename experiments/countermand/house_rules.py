"""The house rules that `advise` tries for Countermand, and how it screens them."""

from experiments.advice.check import CheckResult
from experiments.advice.house_rules import HouseRule, of_a_kind
from experiments.advice.search import Stage
from experiments.core.measures import Budget
from experiments.core.session import Study
from sim.config.settings import Settings

NUMBERS = ("start", "penalty")
NUMBER_STEPS = 2  # of the search for numbers alone: one for each
STAGES = (
    Stage(Budget(tables=8, games=300, adapts=False, own=False)),
    Stage(Budget(tables=32, games=500, adapts=False, own=False), most_sets=6),
    Stage(Budget(tables=64, games=1_500, adapts=False), most_sets=2),
)

OPENING = ("going_first", "first_turn_wins")
PACE = ("ends", "length", "long_games", "own_table")
BODIES = ("shorter_player", "seats")
FINGER = 2  # cm


def catalogue(settings: Settings) -> list[HouseRule]:
    """Their numbers follow the designer's cards and penalty."""
    rules = [*_openings(settings), *_penalties(settings), *_endings(settings)]
    if settings["table.model"] == "real":
        rules += _for_the_real_table(settings)
    return rules


def searched_numbers(study: Study, given: CheckResult) -> tuple[list[HouseRule], str]:
    """None, since the few numbers that Countermand has are all in the catalogue."""
    return [], ""


def _openings(settings: Settings) -> list[HouseRule]:
    starts = sorted({round(settings["cards"] * share) for share in (0.46, 0.42, 0.385, 0.35)})
    shares = ("flips / 4", "flips / 3", "flips / 2", "2 * flips / 3")
    return [
        *of_a_kind("Fewer cards for the first player", "start", starts, OPENING),
        *of_a_kind(
            "Turn some back after the first turn",
            "give_back",
            [f"if(turn = 1, {share}, 0)" for share in shares],
            OPENING,
        ),
    ]


def _usual_penalty(settings: Settings) -> int:
    penalty = settings["penalty"]
    return penalty if isinstance(penalty, int) and penalty > 0 else 2


def _penalties(settings: Settings) -> list[HouseRule]:
    usual, helps = _usual_penalty(settings), ("stopping", "skill", "brainless", *BODIES, *PACE)
    first_free = [f"if(caught_before = 0, 0, {cards})" for cards in (usual, 2 * usual)]
    return [
        *of_a_kind("Another penalty", "penalty", [1, 2, 3, 4, 6], helps),
        *of_a_kind("The first catch is free", "penalty", first_free, helps),
        *of_a_kind("A penalty that grows", "penalty", ["1 + caught_before", "2 * round"], helps),
    ]


def _endings(settings: Settings) -> list[HouseRule]:
    cards = settings["cards"]
    majority, helps = cards // 2 + 1, (*PACE, "going_first", "shorter_player")
    falls = {1: "round", 2: "2 * round"}
    at_once = [f"max({cards + fall} - {rounds}, {majority})" for fall, rounds in falls.items()]
    late = [
        f"max(min({cards}, {cards + fall * after} - {rounds}), {majority})"
        for fall, rounds in falls.items()
        for after in (10, 20, 30)
    ]
    return [
        *of_a_kind("A goal that falls", "win_at", late + at_once, helps),
        *of_a_kind("A limit on turns", "turn_limit", [10, 20, 30, 50], helps),
    ]


def _for_the_real_table(settings: Settings) -> list[HouseRule]:
    """The even table has no rattle, no duds and no bodies."""
    usual, helps = _usual_penalty(settings), ("stopping", "skill", *PACE)
    sudden_costs_less = [
        f"if(warned, {warned}, {sudden})"
        for warned in sorted({usual, usual + 1, 2 * usual})
        for sudden in (usual // 2, usual)
        if sudden < warned
    ]
    free_duds = [f"if(dud, 0, {cards})" for cards in (usual, 2 * usual)]
    return [
        *of_a_kind("A stop with no warning costs less", "penalty", sudden_costs_less, helps),
        *of_a_kind("A dud costs nothing", "penalty", free_duds, helps),
        *of_a_kind("Each caught hand pays", "penalty_per", ["hand"], ("stopping", *PACE)),
        *of_a_kind("One hand on the first turn", "turn_hands", ["if(turn = 1, 1, 2)"], OPENING),
        *of_a_kind("Who starts", "first", ["random", "shortest"], ("shorter_player",)),
        *of_a_kind("Stand where you like", "stance", ["free"], (*BODIES, *PACE)),
        *of_a_kind("A tight grid", "table.gap", [FINGER], (*BODIES, *PACE)),
    ]
