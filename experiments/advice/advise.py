"""Find the rule set to print: search, and judge the finalists in full at fresh tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, ClassVar

from experiments.advice.check import (
    APPROXIMATE,
    THE_CARD,
    CheckResult,
    check_as_written,
    side_by_side,
    some_faults,
)
from experiments.advice.finals import Finals, JudgedRuleSet, candidate_of, failures
from experiments.advice.house_rules import house_rules, own_idea, undoings
from experiments.advice.search import RuleSearch
from experiments.core.findings import Finding
from experiments.core.session import Study
from experiments.core.wording import listed, plural
from sim.config.settings import Settings

NAMES = ("Advised", "Second", "Third")
TIE = (
    "It is a tie: a check lies so near its line that another run could well put another of these "
    "rule sets first."
)


def advice_headline(best: JudgedRuleSet, written: CheckResult) -> str:
    """One line that says what to do."""
    if not written.failed:
        return written.headline
    changes = plural(len(best.sentences), "sentence")
    if not best.sentences:
        action = f"no change tried does better than yours, where {some_faults(written.faults)}"
    elif not best.result.failed and failures(best.result, written):
        action = f"changing {changes} may cure it, but no solver vouches for those players"
    elif best.result.failed:
        action = (
            f"nothing tried passes every check. The nearest changes {changes}, and "
            f"{some_faults(best.result.faults)}"
        )
    else:
        action = f"change {changes}, then print"
    if written.call == "measure first":
        return f"Measure first: tell us {listed(written.measure)}. If our guess is right, {action}."
    if not best.result.failed:
        action += f". As it stands, {some_faults(written.faults)}"
    return f"Fix first: {action}."


def idea_in_words(sentence: str, fails: int, failed_before: int) -> str:
    return (
        f'You suggested: "{sentence}" Alone, in the search, it fails {plural(fails, "check")}, '
        f"where your rules fail {failed_before}."
    )


def advice_finding(
    headline: str,
    candidates: Sequence[JudgedRuleSet],
    written: CheckResult,
    tie: bool,
    searched: int,
    games: int,
) -> Finding:
    named = {name: each for name, each in zip(NAMES, candidates, strict=False) if each.sentences}
    columns = {"As it stands": written.criteria} | {n: c.criteria for n, c in named.items()}
    notes = [TIE] if tie else []
    if any(standing.approximate for each in columns.values() for standing in each.values()):
        notes.append(APPROXIMATE)
    method = f"Each column was judged whole, at the same {written.tables:,} buyers' tables."
    if searched > 1:
        method += (
            f" The search tried {plural(searched, 'rule set')} at other tables, so the advice is "
            "the best found."
        )
    notes.append(f"{method} That took {games:,} games.")
    return Finding(headline, tables=[side_by_side(columns)], notes=notes)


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
