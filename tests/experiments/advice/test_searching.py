"""The search and its finals, on a made-up game whose every result is scripted."""

from dataclasses import replace

import pytest

from experiments.advice import check, search
from experiments.advice.advise import advise
from experiments.advice.criteria import Criterion, Sample, TableEvidence, at_least
from experiments.advice.house_rules import HouseRule
from experiments.core.findings import Figure, Finding
from experiments.core.session import Session, Study
from experiments.report.shapes import Section
from experiments.report.verdict import verdict
from sim.config.settings_file import load_settings

CRITERIA = {
    name: Criterion(name, name.title(), f"{name} fails", "", "it is {}", "moves", at_least(1))
    for name in ("variety", "length", "knockout")
}
MISS = HouseRule("miss", {"damage.miss": 2}, "Short.", "", ("variety",))
MATCH = HouseRule("match", {"damage.match": 2}, "Not so short.", "", ("variety",))
LIVES = [
    HouseRule(f"life {life}", {"life": life}, f"{life} life.", "", ("length",), worded=False)
    for life in (9, 8, 7, 6, 5)
]


@pytest.fixture
def scripted(monkeypatch):
    """Takes the catalogue, and tables in 100 that pass each criterion by rules and by use."""

    def study_of(catalogue, script):
        def examine(_, settings, use):
            rules = {rule for rule in catalogue if rule.changes.items() <= given(settings)}
            passing = dict.fromkeys(CRITERIA, 100) | script(rules, use)
            rough = use in ("screen", "heat")
            samples = [
                Sample(CRITERIA[name], [Figure(2 * (n < count)) for n in range(100)], None, rough)
                for name, count in passing.items()
            ]
            return TableEvidence([settings] * 100, samples)

        monkeypatch.setattr(check, "examine", examine)
        monkeypatch.setattr(search, "examine", examine)
        monkeypatch.setattr("experiments.advice.advise.house_rules", lambda _: catalogue)
        return Study(Session(1), load_settings("durdle"))

    return study_of


def given(settings):
    return {key: settings.flat()[key] for key in settings.given}.items()


def variety_by_rule(miss, match):
    def script(rules, _):
        return {"variety": max(miss * (MISS in rules), match * (MATCH in rules))}

    return script


@pytest.mark.parametrize(
    ("miss", "match", "first", "tie"),
    [
        (95, 100, MISS, False),  # the shorter leads, though the other passes by more
        (87, 100, MISS, False),
        (81, 100, MISS, True),
        (79, 100, MATCH, True),
        (73, 100, MATCH, False),
        (100, 80, MISS, False),  # a toss-up that cannot change the lead is no tie
    ],
)
def test_a_tie_is_called_only_if_a_toss_up_decides_the_lead(scripted, miss, match, first, tie):
    advice = advise(scripted([MISS, MATCH], variety_by_rule(miss, match)))
    assert (advice.candidates[0].sentences, advice.tie) == ([first.sentence], tie)
    assert len(advice.candidates) >= 2


def test_of_two_that_are_equally_short_the_sure_one_leads(scripted):
    twin = replace(MATCH, sentence="Brief.")

    def script(rules, _):
        return {"variety": max(81 * (MISS in rules), 100 * (twin in rules))}

    advice = advise(scripted([MISS, twin], script))
    assert (advice.candidates[0].sentences, advice.tie) == (["Brief."], False)


def test_a_fault_that_only_solved_players_show_is_found_once(scripted):
    """Five shorter sets look sound to rough players, and all fail for the same reason."""
    solved = []

    def script(rules, use):
        cures = {MATCH} if use in ("solved_heat", "final") else {MATCH, MISS}
        if use == "solved_heat":
            solved.append(rules)
        return {"variety": 100 * bool(rules & cures), "length": 100 * bool(rules & set(LIVES))}

    advice = advise(scripted([MISS, MATCH, *LIVES], script))
    assert advice.candidates[0].sentences == [MATCH.sentence, LIVES[0].sentence]
    assert sum(MISS in rules for rules in solved) == 1


def test_the_verdict_shows_alternatives_though_the_written_rules_lead(scripted):
    def script(rules, _):
        return {"length": 0} if rules else {"variety": 0}

    study = scripted([MISS, MATCH], script)
    written, *others = verdict(study, []).proposals
    assert written.rules == []
    assert [each.rules[0].replacement for each in others] == [MISS.sentence, MATCH.sentence]


def test_no_reading_is_settled_in_words_that_the_advice_contradicts(scripted):
    study = scripted([MATCH], variety_by_rule(0, 100))
    readings = Section("readings", "", "", Finding("", data={"matter": ["match", "targeting"]}))
    assert verdict(study, [readings]).settle == [study.settings.sentence("targeting")]
