"""What advice must keep of a game's character, and what a change of rules does to it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from experiments.advice.check import CheckResult
from experiments.advice.evidence import HARSH
from experiments.advice.results import Trait
from experiments.core.findings import Cell, ResultTable
from experiments.core.goals import Goal, wanted
from experiments.core.measures import amount, at_most, bare, measures_of
from experiments.core.thresholds import Thresholds
from experiments.core.wording import capitalised

Middles = Mapping[str, float | None]  # as `Evidence.middles`
HARSH_ALLOWANCE = 2  # times the middle table's bound, at the worst table in 5


def bounds(given: CheckResult, thresholds: Thresholds) -> list[Goal]:
    """What advice must keep of the rules as `given`, and the goals that their settings want.

    Such a goal replaces the bound on its measure.
    """
    wants, goals = wanted(given.settings), []
    for name, measure in measures_of(given.settings.game.name).items():
        character, value = measure.character, given.middles.get(name)
        if not character or not character.bound or value is None:
            continue
        if any(goal.name == name for goal in wants):
            continue
        goals.append(Goal(measure, *character.bound(thresholds, value)))
        if (harsh := given.middles.get(name + HARSH)) is not None:
            limit = max(HARSH_ALLOWANCE * goals[-1].high, character.bound(thresholds, harsh)[1])
            there = replace(measure, name=name + HARSH, says=f"at 1 table in 5, {measure.says}")
            goals.append(Goal(there, *at_most(limit)))
    return goals + wants


class Changes(NamedTuple):
    """What one rule set does to the character of another. Only what players would notice."""

    gains: list[str]
    costs: list[str]  # the worst first


def changes(game: str, before: Middles, after: Middles) -> Changes:
    """Each is a sentence such as 'A sudden stop costs 4 cards, not 2.'"""
    told = []
    for name, measure in measures_of(game).items():
        was, now = before.get(name), after.get(name)
        if measure.character and was is not None and now is not None:
            both = f"{amount(now, measure.unit)}, not {bare(was, measure.unit, beside=now)}"
            sentence = capitalised(f"{measure.says.format(both)}.")
            told.append((measure.character.loss(was, now), sentence))
    gains = [sentence for loss, sentence in sorted(told) if loss <= -1]
    costs = [sentence for loss, sentence in sorted(told, reverse=True) if loss >= 1]
    return Changes(gains, costs)


def character_table(columns: Mapping[str, Mapping[str, Trait]]) -> ResultTable:
    """The character of each named rule set, side by side."""
    titles = {name: trait.title for each in columns.values() for name, trait in each.items()}
    rows: list[list[Cell]] = []
    for name, title in titles.items():
        found = [each.get(name) for each in columns.values()]
        rows.append([title, *(amount(t.middle, t.unit) if t else "" for t in found)])
    return ResultTable("What the game is like, at the middle table", ["", *columns], rows)


def nearer_to_failing(given: CheckResult, result: CheckResult, thresholds: Thresholds) -> list[str]:
    """A sentence for each check that still passes, but whose figure is noticeably worse."""
    sentences = []
    for measure in measures_of(result.settings.game.name).values():
        check = measure.check
        if not check or measure.character or not measure.is_share:
            continue
        was, now = given.criteria.get(check.name), result.criteria.get(check.name)
        if was and now and now.passed and was.middle is not None and now.middle is not None:
            goal = Goal(measure, *check.band(thresholds, result.settings))
            if goal.margin(now.middle) - goal.margin(was.middle) >= 1:
                before = bare(was.middle, measure.unit, beside=now.middle)
                where = "at the worst size of table, " if now.groups else ""
                told = f"{where}{measure.in_words(now.middle)}, where it was {before}."
                sentences.append(capitalised(told))
    return sentences
