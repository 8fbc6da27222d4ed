"""The short answers on a game's one page. They follow the verdict, and add no advice."""

from collections.abc import Sequence
from typing import NamedTuple

from experiments.advice.results import CriterionStanding, Verdict
from experiments.core.measures import spread
from experiments.core.session import Study
from experiments.core.wording import in_100, listed, plural
from experiments.durdle.questions.card_ladder import tables_of
from experiments.durdle.solution import ShareRange, durdle_share, named, percent
from experiments.report.shapes import Section, ShortAnswer, Summary
from experiments.report.verdict import advice_for
from sim.config.formula import Formula
from sim.config.settings import Settings
from sim.durdle.solvers.duel import solve_duel
from sim.durdle.solvers.duel_analysis import duel_usage, optimal_ranges
from sim.durdle.solvers.duel_game import starting_lives
from sim.durdle.solvers.playbook import playbook
from sim.errors import InputError

QUOTED_TABLES = (2, 4, 8)
AT_THE_START = {"turn": 1, "round": 1, "caught_before": 0}  # for a penalty's formula


class Remark(NamedTuple):
    """Something said of a game, and the question and topic that answer it."""

    said: str
    question: str
    topic: str


REMARKS = {
    "countermand": (
        Remark("The spin sets the turn", "pace", "spin"),
        Remark("The play area matters", "table", "area"),
        Remark("Try a fifth row", "table", "fifth_row"),
        Remark("It is a game of risk", "penalty", "risk"),
        Remark("Sudden stops annoy", "luck", "abrupt"),
        Remark("Far cards are hard: make it more accessible", "access", "reach"),
        Remark("One player forgot their side", "luck", "forgetting"),
        Remark("Two hands were a surprise", "access", "two_hands"),
        Remark("Give us set layouts", "layouts", "layouts"),
        Remark("Luck, with some skill", "luck", "skill"),
    ),
    "durdle": (
        Remark("Any number can play", "big_tables", "vast_table"),
        Remark("Defend when the table is after you", "big_tables", "defending"),
        Remark("Answer an attack with one", "big_tables", "striking_back"),
        Remark("If all Durdle, nothing happens", "standoff", "standoff"),
    ),
}


class Advised(NamedTuple):
    """The rules that the verdict would print, and how they stand."""

    settings: Settings
    criteria: dict[str, CriterionStanding]
    changed: bool

    @property
    def rules(self) -> str:
        return "With the changes above" if self.changed else "As written"


def summary(study: Study, verdict: Verdict, sections: Sequence[Section]) -> Summary:
    """Short answers for the advised rules, and an answer to each remark for the written ones."""
    written, game = study.settings, study.settings.game.name
    advised = Advised(written, verdict.criteria, changed=False)
    if verdict.proposals and verdict.proposals[0].rules:
        best = advice_for(study).candidates[0]
        advised = Advised(best.result.settings, best.criteria, changed=True)
    if game == "countermand":
        answers = [_going_first(verdict, advised), _penalty(written, advised)]
    else:
        answers = [_how_often_to_durdle(advised), _life(written, advised)]
    findings = {section.key: section.finding for section in sections}
    remarks = [
        ShortAnswer(said, findings[key].briefs.get(topic, findings[key].answer), key)
        for said, key, topic in REMARKS[game]
        if key in findings
    ]
    return Summary(answers, remarks)


def _between(standing: CriterionStanding | None, noun: str) -> str | None:
    """A share at 9 of buyers' tables in 10, out of 100: '47 to 53 games'."""
    if standing is None or standing.low is None or standing.high is None:
        return None
    low, high = round(100 * standing.low), round(100 * standing.high)
    return plural(high, noun) if low == high else f"{low} to {plural(high, noun)}"


def _going_first(verdict: Verdict, advised: Advised) -> ShortAnswer:
    def stands(criteria: dict[str, CriterionStanding]) -> str:
        wins = _between(criteria.get("going_first"), "game")
        if wins is None:
            return "too few games finish to say who wins."
        fair = in_100(criteria["going_first"].passes.value, "table")
        return (
            f"the first player wins {wins} in 100 at most buyers' tables, and it is fair at {fair}."
        )

    text = f"As written, {stands(verdict.criteria)}"
    if advised.changed:
        text += f" {advised.rules}, {stands(advised.criteria)}"
    return ShortAnswer("Is going first fair?", text, "going_first")


def _penalty(written: Settings, advised: Advised) -> ShortAnswer:
    penalty = advised.settings["penalty"]
    if isinstance(penalty, Formula):
        rule = advised.settings.sentence("penalty") or "It follows your formula."
        text = f"It is not one number. {rule}"
        if set(penalty.names) <= AT_THE_START.keys():
            text = f"Start it at {plural(penalty(**AT_THE_START), 'card')}. {rule}"
    elif penalty == written["penalty"]:
        text = f"Keep it at {plural(penalty, 'card')}."
    else:
        text = f"Make it {plural(penalty, 'card')}."
    stopping = advised.criteria.get("stopping")
    if stopping and (gain := _between(stopping, "point")):
        real = in_100(stopping.passes.value, "table")
        text += (
            f" {advised.rules}, stopping in time is worth {gain} of win chance at most buyers' "
            f"tables, and is a real decision at {real}."
        )
    return ShortAnswer("How big a penalty?", text, "penalty")


def _how_often_to_durdle(advised: Advised) -> ShortAnswer:
    try:
        duel, crowd = advised.settings.seating(2), advised.settings.seating(QUOTED_TABLES[1])
        share = ShareRange(*optimal_ranges(solve_duel(duel)).durdle_share(*starting_lives(duel)))
        all_rounds = float(duel_usage(duel).shares[len(duel["quick"]) :].sum())
        in_a_crowd = durdle_share(named(crowd, playbook(crowd).opening(crowd)))
    except InputError:
        text = f"{advised.rules}, best play is beyond what the lab can solve."
    else:
        text = (
            f"{advised.rules}, best play in a duel Durdles in {percent(all_rounds)} of all rounds, "
            f"and in {share} of first rounds. Among {crowd.players}, the best share found for the "
            f"first round is {percent(in_a_crowd)}."
        )
    return ShortAnswer("How often to Durdle?", text, "best_play")


def _life(written: Settings, advised: Advised) -> ShortAnswer:
    before, lives = (
        {n: table["life"] for n, table in tables_of(settings, QUOTED_TABLES).items()}
        for settings in (written, advised.settings)
    )
    life = str(advised.settings["life"])
    if len(set(lives.values())) > 1:
        life = listed([f"{life} for {players} players" for players, life in lives.items()])
    kept = lives == before and written.is_given("life")
    text = f"Keep it at {life}." if kept else f"Make it {life}."
    if length := advised.criteria.get("length"):
        text += f" {advised.rules}, {_lengths(length)}."
    return ShortAnswer("What starting life?", text, "card")


def _lengths(length: CriterionStanding) -> str:
    middles = [group.middle for group in length.groups.values()] or [length.middle]
    known = [middle for middle in middles if middle is not None]
    if len(known) < len(middles):
        return "most games never finish at some size of table"
    takes = spread(min(known), max(known), "minutes")
    return f"a typical game takes {takes}, by the number of players and their skill"
