"""Find the rule set to print: the gentlest that passes every check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from experiments.advice.character import character_table
from experiments.advice.check import (
    APPROXIMATE,
    THE_CARD,
    CheckResult,
    check_as_written,
    side_by_side,
    some_faults,
)
from experiments.advice.finals import SIZES, Finals, JudgedRuleSet, with_alternatives
from experiments.advice.house_rules import (
    HouseRule,
    RuleSet,
    house_rules,
    is_a_number,
    own_idea,
    undoings,
    why_barred,
)
from experiments.advice.search import Screening, Search, missed_goals
from experiments.core.baseline import baseline, with_baseline
from experiments.core.findings import Cell, Finding, ResultTable
from experiments.core.games import game_module
from experiments.core.goals import wanted
from experiments.core.session import Study
from experiments.core.wording import capitalised, listed, plural
from sim.config.settings import Settings

# The search always uses the same tables and games, so that its ranking owes nothing to the seed.
SEARCH_SEED = 0
MOST_STEPS = 8
SURVIVORS = {"quick": 1, "normal": 2, "thorough": 6}  # sets given a draft check in a step
NAMES = ("Advised", "Second", "Third")
TIE = (
    "It is a tie: a check lies so near its line that another run could well put another rule set "
    "first."
)


@dataclass(frozen=True)
class AdviseResult:
    """The rule sets worth printing, beside the check of the rules as they stand."""

    command: ClassVar[str] = "advise"

    settings: Settings = field(repr=False)  # as the user gave them
    seed: int
    headline: str
    candidates: list[JudgedRuleSet]  # best first
    by_size: list[JudgedRuleSet]  # the best at each size of change, smallest first
    numbers: str  # whether numbers alone will do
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
        stated = best.changed({key: relied_on[key] for key in relied_on if key not in best.given})
        return with_baseline(stated, baseline(self.settings))


def advise(study: Study, ideas: Sequence[Mapping[str, Any]] = ()) -> AdviseResult:
    """`ideas` are the user's own house rules, as settings, which join the catalogue.

    It follows the settings' `keep`, `only` and `want`.
    """
    settings, game = study.settings, game_module(study.settings.game.name, "house_rules")
    wanted(settings)  # refuses a mistake before the long work
    own = [own_idea(settings, idea) for idea in ideas]
    usual = [*undoings(settings), *house_rules(settings)]
    catalogue = [rule for rule in usual if not why_barred(settings, rule)] + own

    in_full = replace(study, depth="normal", known={}) if study.depth == "quick" else study
    written = check_as_written(in_full.stage(0, 0, "Checking the rules as they stand"))
    searching = replace(study, session=replace(study.session, seed=SEARCH_SEED)).fresh("search")
    finals = Finals(in_full, Screening(searching, game.STAGES), {(): written})
    shown: list[RuleSet] = [()]
    by_size: list[RuleSet] = []
    cards_tried = ""
    headline = written.headline
    if written.failed or missed_goals(written, written.middles, study.thresholds):
        cards, cards_tried = game.searched_numbers(study, written)
        catalogue += [rule for rule in cards if not why_barred(settings, rule)]
        finals.numbers = frozenset(rule for rule in catalogue if is_a_number(settings, rule))
        shown, by_size = _search(study.depth, finals, catalogue, own)

    judged = {rules: finals.candidate(rules) for rules in dict.fromkeys(shown + by_size)}
    candidates, sizes = [judged[rules] for rules in shown], [judged[rules] for rules in by_size]
    if finals.screening.tried:
        moved = study.thresholds.moved_in_words(settings.game.name)
        headline = f"{_headline(candidates, written, bool(catalogue))} {moved}".strip()
    result = AdviseResult(
        settings=settings,
        seed=study.session.seed,
        headline=headline,
        candidates=candidates,
        by_size=sizes,
        numbers=_on_numbers(sizes, cards_tried),
        as_written=written,
        tie=bool(by_size) and finals.is_a_tie(shown[0]),
        searched=max(len(finals.screening.tried), 1),
        games_played=finals.screening.games + sum(each.games for each in finals.results.values()),
        finding=Finding(""),
    )
    return replace(result, finding=_finding(result, _on_ideas(finals.screening, own)))


def _search(
    depth: str, finals: Finals, catalogue: list[HouseRule], own: list[HouseRule]
) -> tuple[list[RuleSet], list[RuleSet]]:
    """The candidates, and the best of each size."""
    screening = finals.screening
    game = game_module(finals.study.settings.game.name, "house_rules")
    screening.play([], screening.last)
    finals.check_in_full(())
    screening.play([(idea,) for idea in own], screening.stage_for(len(own)))
    numbers = [rule for rule in catalogue if rule in finals.numbers]
    if len(numbers) < len(catalogue):
        Search(screening, numbers, survivors=1).run(game.NUMBER_STEPS)

    gentle = Search(screening, catalogue, SURVIVORS[depth])
    gentle.run(MOST_STEPS)
    chosen = [finals.winner(gentle)]
    if finals.results[chosen[0]].failed and (harsher := _passing_at_any_price(finals, gentle)):
        # Having looked further, the search may have found a set within the bounds after all.
        chosen = [*chosen, harsher] if gentle.scores[harsher].missed else [harsher]
    shown = with_alternatives(gentle, chosen)
    if depth == "thorough":
        for rules in shown:
            finals.check_in_full(rules)
    return shown, finals.best_of_each_size(gentle, chosen[0])


def _passing_at_any_price(finals: Finals, gentle: Search) -> RuleSet:
    """Search on without the bounds on character or the designer's goals. Empty if none passes."""
    harsh = replace(gentle, bounded=False, extended={(): gentle.scores[()]})
    harsh.run(MOST_STEPS)
    if harsh.scores[harsh.ranked[0]].failed:
        return ()
    winner = finals.winner(harsh)
    return () if harsh.scores[winner].failed else winner


def _headline(candidates: Sequence[JudgedRuleSet], written: CheckResult, had_rules: bool) -> str:
    """What to do, in a sentence or two."""
    best, *others = candidates
    changes = plural(len(best.rules), "change")
    harsher = [each for each in others if each.price and not each.fails]
    if not had_rules:
        outcome = "the limits that you set allow no change"
    elif not best.rules:
        outcome = "no change tried does better than your rules"
    elif best.fails:
        within = " and keeps the game's character" if harsher and not best.price else ""
        outcome = (
            f"nothing tried passes every check{within}. The nearest makes {changes}, and "
            f"{some_faults(best.fails)}"
        )
    elif best.result.draft:
        outcome = f"with {changes} it passes a lighter check. Run a full one before you print"
    elif best.price:
        outcome = f"with {changes} it passes every check"
    else:
        outcome = f"make {changes}, then print"

    if not written.failed:
        headline = f"Your rules pass every check, but miss your goal. {capitalised(outcome)}."
    elif written.measure:
        headline = (
            f"Measure first: tell us {listed(written.measure)}. If our guess is right, {outcome}."
        )
    else:
        headline = f"Fix first: {outcome}. As it stands, {some_faults(written.faults)}."
    if best.price:
        headline += f" Nothing tried meets your goals. {best.price[0]}"
    elif harsher and best.fails:
        headline += " The second choice passes every check, at a price."
    return headline


def _on_numbers(by_size: Sequence[JudgedRuleSet], cards_tried: str) -> str:
    best = next((each for each in by_size if each.size == SIZES[0]), None)
    if best is None:
        return cards_tried
    verdict = "Numbers alone will do."
    if best.fails or best.price:
        lead = "No card will do" if cards_tried else "Numbers alone will not do"
        verdict = f"{lead}: with the best found, {_still_fails(best)}."
    return f"{verdict} {cards_tried}".strip()


def _still_fails(candidate: JudgedRuleSet) -> str:
    prices = [sentence[0].lower() + sentence[1:].partition(";")[0] for sentence in candidate.price]
    return listed(candidate.fails + prices)


def _on_ideas(screening: Screening, own: Sequence[HouseRule]) -> list[str]:
    """How each of the user's own ideas did alone."""
    scores = screening.scores.get(screening.stage_for(len(own)), {})
    return [
        f'You suggested: "{idea.change(screening.study.settings).replacement}" Alone, in the '
        f"search, it fails {plural(len(scores[idea,].failed), 'check')}, where your rules fail "
        f"{len(scores[()].failed)}."
        for idea in own
        if (idea,) in scores
    ]


def _finding(result: AdviseResult, notes: list[str]) -> Finding:
    """Its tables are the checks, the character, and the best of each size."""
    columns = {"As it stands": result.as_written}
    for name, each in zip(NAMES, result.candidates, strict=False):
        if each.rules:
            columns[f"{name} (draft)" if each.result.draft else name] = each.result
    tables = [
        side_by_side({name: each.criteria for name, each in columns.items()}),
        character_table({name: each.character for name, each in columns.items()}),
    ]
    if result.by_size:
        rows: list[list[Cell]] = [
            [each.size, " ".join(each.sentences), outcome(each)] for each in result.by_size
        ]
        tables.append(ResultTable("The best found of each size", ["Size", "Rules", "Result"], rows))

    notes += filter(None, [result.numbers, TIE if result.tie else ""])
    if any(s.approximate for each in columns.values() for s in each.criteria.values()):
        notes.append(APPROXIMATE)
    method = f"Each rule set was judged whole, at {result.as_written.tables:,} buyers' tables."
    if result.searched > 1:
        method += (
            f" The search tried {plural(result.searched, 'rule set')} at other tables, so the "
            "advice is the best found. A draft was judged only at those."
        )
    notes.append(f"{method} That took {result.games_played:,} games.")
    return Finding(result.headline, tables=tables, notes=notes)


def outcome(candidate: JudgedRuleSet) -> str:
    """What it still fails, or else what it costs."""
    draft = " (draft)" if candidate.result.draft else ""
    if candidate.fails or candidate.price:
        return f"Falls short{draft}: {_still_fails(candidate)}."
    return f"Passes every check{draft}. {' '.join(candidate.costs)}"
