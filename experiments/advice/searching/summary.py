"""What `advise` found, in sentences and tables."""

from collections.abc import Sequence

from experiments.advice.check import CheckResult
from experiments.advice.judging.summary import APPROXIMATE, side_by_side, some_faults
from experiments.advice.searching.candidate import JudgedRuleSet, failures
from experiments.core.findings import Finding
from experiments.text.wording import listed, plural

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
