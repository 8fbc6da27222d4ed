"""Find the rule set to print: search, and judge the finalists in full at fresh tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, ClassVar

from experiments.advice.catalogue import house_rules, own_idea, undoings
from experiments.advice.check import THE_CARD, CheckResult, check_as_written
from experiments.advice.searching.candidate import JudgedRuleSet, candidate_of
from experiments.advice.searching.finals import Finals
from experiments.advice.searching.search import RuleSearch
from experiments.advice.searching.summary import advice_finding, advice_headline, idea_in_words
from experiments.core.findings import Finding
from experiments.core.study import Study
from experiments.text.wording import plural
from sim.config.settings import Settings

# The share done as each level begins, and as the last ends. Few searches need all five.
PROGRESS = (0.1, 0.3, 0.7, 0.8, 0.85, 0.9)
SEARCH_ON_TO = 2  # sentences, even if fewer will do, so that there are alternatives


@dataclass(frozen=True)
class AdviseResult:
    """The rule sets worth printing, beside the check of the rules as they stand."""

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
    """`ideas` are the user's own house rules, as settings, which join the catalogue."""
    settings = study.settings
    own = [own_idea(settings, idea) for idea in ideas]
    written = check_as_written(study.stage(0, 0.1, "Checking the rules as they stand"))
    search = RuleSearch([*undoings(settings), *house_rules(settings), *own])
    if written.failed:
        search.begin(study.fresh("search").stage(0.1, 0.1, "Searching"), own)
    finals = Finals(search, written, study.thresholds.tables)
    if written.failed:
        _search(study, finals)

    done = study.stage(1, 1, "Judging the alternatives")
    candidates = [
        candidate_of(done, rules, finals.results[rules], written) for rules in finals.shown()
    ]
    tie, searched = bool(finals.rivals()), max(search.tried, 1)
    games = search.games + sum(result.games for result in finals.results.values())
    headline = advice_headline(candidates[0], written)
    finding = advice_finding(headline, candidates, written, tie, searched, games)
    for idea in own:
        if (idea,) in search.heats:
            failed = finals.results.get((idea,), search.heats[idea,]).failed
            finding.notes.insert(0, idea_in_words(idea.sentence, len(failed), len(written.failed)))
    return AdviseResult(
        settings, study.session.seed, headline, candidates, written, tie, searched, games, finding
    )


def _search(study: Study, finals: Finals) -> None:
    """Level by level, so that a longer set is looked for only if no shorter one will do."""
    search = finals.search
    for sentences, (start, end) in enumerate(pairwise(PROGRESS), start=1):
        level = study.stage(start, end, f"Trying {plural(sentences, 'change')}")
        # The search has tables of its own, so those that judge a finalist did not choose it.
        search.grow(level.fresh("search").stage(0, 0.6, ""))
        finals.challenge(level.stage(0.6, 1, ""))
        if sentences >= SEARCH_ON_TO and finals.is_settled(sentences):
            break
    finals.complete(study.stage(end, 1, "Judging the alternatives"))
