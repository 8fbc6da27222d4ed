"""The house rules that `advise` tries for Quick & Durdle, and how it screens them."""

from experiments.advice.buyers import table_sizes
from experiments.advice.check import CheckResult
from experiments.advice.evidence import Evidence, Sample
from experiments.advice.house_rules import HouseRule, of_a_kind
from experiments.advice.search import Stage
from experiments.core.goals import Goal
from experiments.core.measures import Budget, measures_of, play_at
from experiments.core.session import DEPTHS, Study
from experiments.durdle.card_search import review, search_cards
from sim.config.settings import Settings
from sim.errors import BeyondSolverError

NUMBERS = ("life", "quick", "durdle")
NUMBER_STEPS = 1  # of the search for numbers alone, since a card comes with its life
MOVES = ("variety", "brainless", "both_sides", "draws")
STANDOFFS = ("ends", "stalls", "abandoned")
PACE = ("length", "long_games", "wait", "own_table")


def catalogue(settings: Settings) -> list[HouseRule]:
    """Their numbers follow the designer's card."""
    # A longer count has no solver for three players, so it could never be shown to cure anything.
    stalling = of_a_kind("A cost for stalling", "stall_rounds", [1], (*STANDOFFS, *PACE))
    return [*_against_durdles(settings), *_between_quicks(settings), *stalling, *_lives(settings)]


def searched_numbers(study: Study, given: CheckResult) -> tuple[list[HouseRule], str]:
    """The card search's finalists, and a sentence on what it found."""
    helps = (*MOVES, "knockout")
    if given.failed and set(given.failed).isdisjoint(helps):
        return [], ""
    try:
        cards = search_cards(study.settings, DEPTHS[study.depth])
    except BeyondSolverError:
        return [], "No other card was tried, since these rules are beyond the duel solver."
    rules = [HouseRule("Other numbers", card.changes, helps) for card in cards.best]
    return rules, cards.in_words(study.thresholds)


def _against_durdles(settings: Settings) -> list[HouseRule]:
    little = [damage for damage in (1, 2, 3) if damage < settings["quick"][-1]]
    more = ["attack + 2", "2 * attack", "3 * attack"]
    near = [f"if(abs(attack - defence) = 1, {damage}, 0)" for damage in (1, 2, "attack")]
    return [
        *of_a_kind("A miss deals the difference", "damage.miss", ["abs(attack - defence)"], MOVES),
        *of_a_kind("A miss deals the lower number", "damage.miss", ["min(attack, defence)"], MOVES),
        *of_a_kind("A miss deals little", "damage.miss", little, MOVES),
        *of_a_kind("A match deals more", "damage.match", more, (*MOVES, *PACE)),
        *of_a_kind("A match heals", "heal", ["matched", "2 * matched"], MOVES),
        *of_a_kind("A near match reflects", "damage.back", near, (*MOVES, *PACE)),
    ]


def _between_quicks(settings: Settings) -> list[HouseRule]:
    quick = settings["quick"]
    if not any(number + 1 in quick for number in quick):
        return []
    formulas = [
        f"if(defence - attack = 1, {damage}, if(attack - defence = 1, 0, attack - defence))"
        for damage in ("attack", quick[-1], quick[-1] + 2)
    ]
    return of_a_kind("One lower wins", "damage.quick", formulas, (*MOVES, *STANDOFFS, *PACE))


def _lives(settings: Settings) -> list[HouseRule]:
    usual, top = settings.seating(2)["life"], settings["quick"][-1]
    lives = sorted({top + 1, top + 3, 2 * top, 2 * top + 2, 3 * top + 1, 4 * top})
    less, more = [life for life in lives if life < usual], [life for life in lives if life > usual]
    by_table = [f"if(players < {size}, {usual}, {life})" for size in (4, 6) for life in less[:3]]
    return [
        *of_a_kind("Another starting life", "life", less, PACE),
        *of_a_kind("Another starting life", "life", more, ("knockout", *MOVES)),
        *of_a_kind("Less life at a full table", "life", by_table, PACE),
    ]


def _pace_of_a_crowd(study: Study, settings: Settings, evidence: Evidence) -> None:
    """Add an estimate for the largest table, where everyone mixes their moves as in a duel."""
    size = table_sizes(settings)[-1]
    if size <= 3:
        return
    try:
        use = review(settings.changed({"life": settings.seating(size)["life"]})).use
        strategy = "mix:" + ",".join(f"{move}={share:.6f}" for move, share in use.items())
    except BeyondSolverError:
        strategy = "random"
    tables = [table.changed({"players": size, "strategy": strategy}) for table in evidence.tables]
    games = max(2 * evidence.budget.games // size, 1)
    evidence.games += games * len(tables)
    played = play_at(study.session, tables, games)
    for measure in measures_of("durdle").values():
        if measure.check and measure.read and measure.check.name in PACE:
            goal = Goal(measure, *measure.check.band(study.thresholds, settings))
            evidence.samples.append(Sample(goal, list(map(measure.read, played)), approximate=True))


# A duel is solved in milliseconds and three players in under a second, but a crowd takes several.
STAGES = (
    Stage(Budget(8, 200, adapts=False, sizes=(), own=False), add_estimates=_pace_of_a_crowd),
    Stage(Budget(8, 400, adapts=False, sizes=(3,), own=False), 7, _pace_of_a_crowd),
    Stage(Budget(32, 400), most_sets=2),
)
