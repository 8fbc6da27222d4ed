"""The search and its finals, on a made-up Countermand whose every result is scripted."""

import pytest

from experiments.advice import check, search
from experiments.advice.advise import advise
from experiments.advice.evidence import Evidence, Sample
from experiments.advice.house_rules import HouseRule
from experiments.core.findings import Figure
from experiments.core.goals import Goal, wanted
from experiments.core.measures import ANYTHING, measures_of
from experiments.core.session import Session, Study
from experiments.countermand.measures import FULL
from sim.config.settings_file import load_settings
from sim.errors import InputError

MEASURES = measures_of("countermand")
# By check: its measure, a figure that passes, and one that fails.
CHECKS = {"going_first": ("seat", 0.5, 0.6), "length": ("minutes.median", 3, 20)}
CHARACTER = {"unwarned_cost": 2, "unwarned_blows": 0}

START = HouseRule("start", {"start": 22}, ("going_first",))
ONE_HAND = HouseRule("one hand", {"turn_hands": "if(turn = 1, 1, 2)"}, ("going_first",))
FOUR = HouseRule("penalty", {"penalty": 4}, ("length",))
GROWING = HouseRule("growing", {"penalty": "2 * round"}, ("length",))
STANCE = HouseRule("stance", {"stance": "free"}, ("length",))
GOAL = HouseRule("goal", {"win_at": "max(53 - round, 27)"}, ("length",))
CATALOGUE = [START, ONE_HAND, FOUR, GROWING, STANCE, GOAL]


def usual(rules, full):
    """Either opening is fair. Any of four rules is short, and the two penalties are harsher."""
    return {
        "going_first": 100 * bool(rules & {START, ONE_HAND}),
        "length": 100 * bool(rules & {FOUR, GROWING, STANCE, GOAL}),
        "unwarned_cost": 9 if GROWING in rules else 4 if FOUR in rules else 2,
        "unwarned_blows": 0.5 * (GROWING in rules),
    }


@pytest.fixture
def advised(monkeypatch):
    """A script gives the tables in 100 that pass each check, and the character."""

    def run(script=usual, catalogue=CATALOGUE, depth="normal", ideas=(), **changes):
        def examine(study, settings, budget):
            given = {key: settings.flat()[key] for key in settings.given}.items()
            rules = {rule for rule in catalogue if rule.changes.items() <= given}
            found = CHARACTER | script(rules, budget == FULL)
            evidence = Evidence(budget, [settings] * 100, wanted(settings))
            evidence.beyond_solver = found.get("unsolved", False)
            for name, (measure, good, bad) in CHECKS.items():
                band = MEASURES[measure].check.band(study.thresholds, settings)
                figures = [Figure(good if n < found[name] else bad) for n in range(100)]
                evidence.samples.append(Sample(Goal(MEASURES[measure], *band), figures))
            for name in CHARACTER:
                goal = Goal(MEASURES[name], *ANYTHING)
                evidence.samples.append(Sample(goal, [Figure(found[name])] * 100))
            if "at_short_spins" in found:
                evidence.samples[-2].figures[:15] = [Figure(found["at_short_spins"])] * 15
            return evidence

        monkeypatch.setattr(check, "examine", examine)
        monkeypatch.setattr(search, "examine", examine)
        monkeypatch.setattr("experiments.advice.advise.house_rules", lambda _: catalogue)
        return advise(Study(Session(1), load_settings("countermand", changes), depth), ideas)

    return run


def keys(candidate):
    return set(candidate.set)


def test_character_counts_before_letters(advised):
    """The falling goal has a far longer sentence than the penalty of 4."""
    advice = advised(catalogue=[START, FOUR, GOAL])
    best, second = advice.candidates[:2]
    assert (keys(best), best.call, best.price) == ({"start", "win_at"}, "print", [])
    assert (keys(second), second.call) == ({"start", "penalty"}, "draft")
    assert "A sudden stop costs 4 cards, not 2." in second.costs


def test_a_harm_at_a_few_tables_is_weighed_and_told(advised):
    def script(rules, full):
        return usual(rules, full) | {"at_short_spins": 5 if STANCE in rules else 2}

    assert keys(advised(script, [START, STANCE, GOAL]).candidates[0]) == {"start", "win_at"}
    costs = advised(script, [START, STANCE]).candidates[0].costs
    assert "At some tables, a sudden stop costs 5 cards, not 2." in costs


def test_a_costly_rule_is_exchanged_for_a_gentler_kind(advised):
    """The free stance cures nothing alone, so only an exchange leads to it."""

    def script(rules, full):
        short = FOUR in rules or {ONE_HAND, STANCE} <= rules
        cost = {"unwarned_cost": 2 + 4 * (FOUR in rules), "unwarned_blows": 0.04 * (FOUR in rules)}
        return {"going_first": 100 * (ONE_HAND in rules), "length": 100 * short} | cost

    best = advised(script, [FOUR, ONE_HAND, STANCE], "quick").candidates[0]
    assert keys(best) == {"turn_hands", "stance"}


def test_a_harsher_set_comes_second_with_its_price(advised):
    advice = advised(catalogue=[START, GROWING])
    best, harsher = advice.candidates[:2]
    assert (keys(best), best.fails, best.price) == ({"start"}, ["games run long"], [])
    assert (keys(harsher), harsher.call) == ({"start", "penalty"}, "print")
    assert "50 games in 100" in harsher.price[0]
    assert "at a price" in advice.headline


def test_a_goal_replaces_the_bound_on_its_measure(advised):
    best = advised(catalogue=[START, GROWING], want="unwarned_blows=..60%").candidates[0]
    assert (keys(best), best.call, best.price) == ({"start", "penalty"}, "print", [])


def test_a_goal_is_pursued_though_every_check_passes(advised):
    def script(rules, full):
        return {"going_first": 100, "length": 100, "unwarned_cost": 2 - (STANCE in rules)}

    assert advised(script).candidates[0].set == {}
    assert advised(script, want="unwarned_cost=..1").candidates[0].set == {"stance": "free"}
    hopeless = advised(script, want="unwarned_cost=..0.5")
    assert "Nothing tried meets your goals" in hopeless.headline


@pytest.mark.parametrize("depth", ["quick", "normal"])
def test_the_search_goes_on_when_the_full_check_fails(advised, depth):
    def script(rules, full):
        needed = {STANCE, GOAL} <= rules if full else bool(rules & {STANCE, GOAL})
        return usual(rules, full) | {"length": 100 * needed}

    best = advised(script, [START, STANCE, GOAL], depth).candidates[0]
    assert (keys(best), best.call) == ({"start", "stance", "win_at"}, "print")


def test_the_best_of_each_size_says_what_it_still_fails(advised):
    sizes = advised(catalogue=[START, STANCE]).by_size
    assert [(each.size, keys(each), each.fails) for each in sizes] == [
        ("Numbers alone", {"start"}, ["games run long"]),
        ("One sentence", {"stance"}, ["going first is not fair"]),
        ("Two sentences", {"start", "stance"}, []),
    ]


def test_no_kind_of_rule_is_in_all_three_candidates(advised):
    candidates = advised().candidates
    assert len(candidates) == 3
    assert not set.intersection(*map(keys, candidates))


def test_what_is_kept_never_changes(advised):
    advice = advised(keep=["start", "stance"])
    assert keys(advice.candidates[0]) == {"turn_hands", "win_at"}
    assert not any(keys(each) & {"start", "stance"} for each in advice.candidates + advice.by_size)
    with pytest.raises(InputError, match="changes start, which you asked to keep"):
        advised(keep="start", ideas=[{"start": 20}])


def test_only_numbers_adds_no_rule(advised):
    advice = advised(only="numbers")
    assert advice.candidates[0].set == {"start": 22, "penalty": 4}
    assert advice.numbers == "Numbers alone will do."
    with pytest.raises(InputError, match="adds a rule"):
        advised(only="numbers", ideas=[{"penalty": "1+caught_before"}])


def test_when_nothing_passes_it_says_so(advised):
    advice = advised(catalogue=[START, ONE_HAND])
    assert "nothing tried passes every check" in advice.headline
    assert all(each.call == "fix first" for each in advice.candidates)
    assert advice.candidates[0].costs[0].startswith("Still failing")


def test_with_nothing_left_to_change_it_says_so(advised):
    advice = advised(only="numbers", keep="start penalty")
    assert [each.set for each in advice.candidates] == [{}]
    assert "allow no change" in advice.headline


@pytest.mark.parametrize(("passing", "tie"), [(100, False), (90, False), (81, True), (79, True)])
def test_a_tie_is_called_if_another_seed_could_turn_a_full_check_over(advised, passing, tie):
    def script(rules, full):
        one_hand = (passing if full else 100) * (ONE_HAND in rules)
        fair = max(one_hand, 100 * (START in rules))
        return {"going_first": fair, "length": 100, "unwarned_cost": 2 + 2 * (START in rules)}

    advice = advised(script, [START, ONE_HAND])
    assert advice.tie == tie
    assert keys(advice.candidates[0]) == ({"turn_hands"} if passing > 80 else {"start"})


def test_a_pass_by_players_with_no_solver_cures_nothing(advised):
    def script(rules, full):
        return usual(rules, full) | {"unsolved": STANCE in rules}

    assert keys(advised(script, [START, STANCE, FOUR]).candidates[0]) == {"start", "penalty"}
