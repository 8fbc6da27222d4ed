import math
from functools import partial
from types import SimpleNamespace

import pytest

from balancelab.api.verbs import check
from balancelab.workbench import answers, bench, decide, feel, measure, try_a_rule
from experiments.advice.finals import JudgedRuleSet
from experiments.advice.house_rules import HouseRule

LIGHT = {"tables": 2, "games": 100}


@pytest.fixture
def short_runs(monkeypatch, brief_practice):
    """For tests of the pages, in which it does not matter how sharp a figure is."""
    monkeypatch.setattr(try_a_rule, "SHARPER_GAMES", (600, 1_000))
    monkeypatch.setattr(try_a_rule, "MOST_SECONDS", math.inf)
    monkeypatch.setattr(bench, "SETTLING_SECONDS", 0)
    monkeypatch.setattr(answers, "SOLVE_GAMES", 100)
    monkeypatch.setattr(feel, "DEALS", 1)
    monkeypatch.setattr(measure, "GAMES", 200)
    monkeypatch.setattr(decide, "COMPARE_GAMES", 200)
    monkeypatch.setattr(decide, "check", partial(check, **LIGHT))


@pytest.fixture
def advice_asked(monkeypatch):
    """Advice without the search. Gives the settings and the ideas of each request."""
    asked = []

    def offer(settings, changes, size, fails):
        rule = HouseRule(size, changes)
        result = check(settings.changed(changes), seed=1, **LIGHT)
        words = rule.change(settings)
        return JudgedRuleSet(changes, [], [words], ["A gain."], [], size, fails, [], result)

    def advise(settings, ideas, **options):
        asked.append((settings, ideas))
        numbers = offer(settings, {"life": 5}, "Numbers alone", ["numbers go unused"])
        best = offer(settings, {"life": 4, "damage.miss": 2}, "One sentence", [])
        parts = {"headline": "Print this.", "numbers": "No card will do.", "tie": False}
        return SimpleNamespace(candidates=[best], by_size=[numbers, best], **parts)

    monkeypatch.setattr(decide, "advise", advise)
    return asked
