"""The plan of one evening's playtest: what to do, what to tally, and what the lab expects."""

import math
from dataclasses import dataclass, replace
from itertools import cycle
from typing import NamedTuple

from experiments.core.baseline import baseline
from experiments.core.findings import Cell, Finding, ResultTable
from experiments.core.games import game_module
from experiments.core.measures import Games
from experiments.core.session import Session
from experiments.core.wording import capitalised, listed
from experiments.fitting.prediction import EVENING, SEED, predict, shown
from sim.config.effort import Effort
from sim.config.settings import Settings

MOST_GAMES = 24  # short games show less each, so the plan has more of them


class Scoresheet(NamedTuple):
    """A game's own part of the plan."""

    steps: list[str]
    columns: list[str]
    filled_in: list[str]  # the first of those columns, for one game after another


@dataclass(frozen=True)
class Plan:
    mark: str
    games: int
    steps: list[str]
    columns: list[str]  # of the sheet, which `fit` reads back under these headings
    rows: list[list[str]]  # what is filled in beforehand
    finding: Finding  # the expected counts and their limits


def plan_playtest(session: Session, settings: Settings, names: tuple[str, str] = ("", "")) -> Plan:
    """The limits are those by which `fit` judges a full sheet. `names` are the two players'."""
    game, session = game_module(settings.game.name, "playtest"), replace(session, seed=SEED)
    prediction = predict(session, game.as_played(settings))
    old_rules = baseline(settings)
    old = None
    if old_rules.mark != settings.mark:
        cell = game.cases(game.as_played(old_rules))[0]
        old = Games(cell, session.tallies([cell], Effort(prediction.games.tally.games))[0])
    needed = max(each.games_to_tell for each in prediction.counts.values() if each.count.is_needed)
    games = min(max(4 * math.ceil(needed / 4), EVENING), MOST_GAMES)  # seats swap every four
    rows: list[list[Cell]] = []
    for each in prediction.counts.values():
        values = [each.figure, *([each.measure.read(old)] if old and each.measure.read else [])]
        limits = (each.limits_in_words(games), f"{each.games_to_tell:,}")
        rows.append([capitalised(each.count.label), *map(shown, values), *limits])
    rule_sets = [f"These rules ({settings.mark})", f"Old rules ({old_rules.mark})"][: 1 + bool(old)]
    table = ResultTable(
        "What the lab expects", ["Count", *rule_sets, "Limits", "Games needed"], rows
    )
    caution = game.BEYOND_AN_EVENING
    if beyond := listed(
        [e.count.label for e in prediction.counts.values() if e.games_to_tell > games]
    ):
        caution = f"{games} games can show only a large error in {beyond}. {caution}"
    answer = f"Stop the print run if any count, over all {games} games, is outside its limits."
    finding = Finding(answer, tables=[table], notes=[caution, prediction.method])
    sheet = game.scoresheet(settings, names)
    columns = ["Game", "Rule set", *sheet.columns, "Winner", "Minutes"]
    lines = zip(range(1, games + 1), cycle(sheet.filled_in))
    filled = [[str(n), settings.mark, own] + [""] * (len(columns) - 3) for n, own in lines]
    return Plan(settings.mark, games, sheet.steps, columns, filled, finding)
