"""Find the rule set to print: search, then judge the finalists in full at fresh tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from experiments.advice.catalogue import house_rules, own_idea, undoings
from experiments.advice.check import THE_CARD, CheckResult, check, check_as_written
from experiments.advice.searching.candidate import JudgedRuleSet, candidate_of, failures
from experiments.advice.searching.house_rule import joined
from experiments.advice.searching.search import RuleSearch, RuleSet, size_of
from experiments.advice.searching.summary import advice_finding, advice_headline, idea_in_words
from experiments.core.findings import Finding
from experiments.core.study import Study
from sim.config.settings import Settings

SHOWN = 3  # the best, and two alternatives
MOST_FINALISTS = 6


@dataclass(frozen=True)
class AdviseResult:
    command: ClassVar[str] = "advise"

    settings: Settings = field(repr=False)  # as the user gave them
    seed: int
    headline: str
    candidates: list[JudgedRuleSet]  # best first
    as_written: CheckResult
    tie: bool  # another seed could well put another candidate first
    searched: int  # rule sets
    games_played: int
    finding: Finding

    @property
    def advised(self) -> Settings:
        """The best candidate, stating every number and reading that it was judged with."""
        best = self.candidates[0].result.settings
        relied_on = {
            key: best.written(key)
            for key, setting in best.game.declared.items()
            if (setting.reading and setting.matters(best)) or key in (*THE_CARD, "cards")
        }
        return best.changed({key: relied_on[key] for key in relied_on if key not in best.given})


def advise(study: Study, ideas: Sequence[Mapping[str, Any]] = ()) -> AdviseResult:
    settings = study.settings
    own = [own_idea(settings, idea) for idea in ideas]
    written = check_as_written(study.stage(0, 0.1, "Checking the rules as they stand"))
    judged: dict[RuleSet, CheckResult] = {(): written}
    # The search has tables of its own, so those that judge its finalists had no part in choosing.
    search = RuleSearch(
        study.fresh("search").stage(0.1, 0.7, "Searching"),
        [*undoings(settings), *house_rules(settings), *own],
        own,
    )
    if written.failed:
        judged |= _finals(study.stage(0.7, 1, "Judging the finalists"), search, written)

    ranked = sorted(judged, key=lambda rules: _rank(rules, judged[rules], written))
    shown = _different(ranked, judged, written)
    candidates = [candidate_of(rules, judged[rules], written) for rules in shown]
    tie = any(_could_lead(rules, ranked[0], judged, written) for rules in ranked[1:])
    games = search.games + sum(result.games for result in judged.values())
    headline = advice_headline(candidates[0], written)
    searched = len(search.screened) + 1
    finding = advice_finding(headline, candidates, written, tie, searched, games)
    for idea in own:
        if (idea,) in search.heats:
            failed = search.heats[idea,].failed
            finding.notes.insert(0, idea_in_words(idea.sentence, len(failed), len(written.failed)))
    return AdviseResult(
        settings, study.session.seed, headline, candidates, written, tie, searched, games, finding
    )


def _finals(study: Study, search: RuleSearch, written: CheckResult) -> dict[RuleSet, CheckResult]:
    """Until two have passed and there are enough to show. A leader that fails is mended."""
    judged: dict[RuleSet, CheckResult] = {}
    passing: list[RuleSet] = []
    waiting = search.run()
    while waiting and len(judged) < MOST_FINALISTS and (len(judged) < SHOWN or len(passing) < 2):
        rules = waiting.pop(0)
        hopeless = [_keys(other) for other in judged if len(judged[other].failed) > 2]
        has_hopeless_twin = _keys(rules) in hopeless and not set(rules) & set(search.ideas)
        if rules in judged or has_hopeless_twin:
            continue
        if any(set(other) < set(rules) for other in passing):
            continue
        stage = study.parts(MOST_FINALISTS)[len(judged)]
        result = judged[rules] = check(stage, study.settings.changed(joined(rules)))
        if not failures(result, written):
            passing.append(rules)
        elif rules == min(judged, key=lambda each: _rank(each, judged[each], written)):
            waiting = sorted([*search.mend(rules, result.failed), *waiting], key=search.promise)
    return judged


def _keys(rules: RuleSet) -> set[str]:
    return {key for rule in rules for key in rule.changes}


def _rank(rules: RuleSet, result: CheckResult, written: CheckResult) -> tuple[int, ...]:
    return len(failures(result, written)), *size_of(rules)


def _different(
    ranked: Sequence[RuleSet], judged: Mapping[RuleSet, CheckResult], written: CheckResult
) -> list[RuleSet]:
    """The best, and alternatives that are neither the rules as they stand nor a mere addition."""
    shown = [ranked[0]]
    for rules in ranked[1:]:
        failed = set(failures(judged[rules], written))
        adds_nothing = any(
            set(other) < set(rules) and set(failures(judged[other], written)) <= failed
            for other in shown
        )
        if rules and not adds_nothing:
            shown.append(rules)
    return shown[:SHOWN]


def _could_lead(
    rival: RuleSet, best: RuleSet, judged: Mapping[RuleSet, CheckResult], written: CheckResult
) -> bool:
    """Whether the rival would rank first if every narrow result went its way."""
    theirs, ours = judged[rival], judged[best]
    fewest = sum(not theirs.criteria[name].close for name in failures(theirs, written))
    narrow = {name for name, standing in ours.criteria.items() if standing.close}
    most = len(narrow.union(failures(ours, written)))
    return (fewest, *size_of(rival)) < (most, *size_of(best))
