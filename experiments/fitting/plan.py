"""The plan of one evening's playtest: what to do, what to tally, and what the lab expects."""

import math
from dataclasses import dataclass, replace

from experiments.core.baseline import baseline
from experiments.core.findings import Cell, Finding, ResultTable
from experiments.core.games import game_module
from experiments.core.measures import Games
from experiments.core.session import Session
from experiments.core.wording import capitalised, listed
from experiments.fitting.prediction import EVENING, FALSE_ALARMS, SEED, predict, shown
from sim.config.effort import Effort
from sim.config.settings import Settings

MOST_GAMES = 24  # short games show less each, so the plan has more of them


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
    prediction = predict(session, game.as_planned(settings))
    old_rules = baseline(settings)
    old = None
    if old_rules.mark != settings.mark:
        cell = game.cases(game.as_planned(old_rules))[0]
        old = Games(cell, session.tallies([cell], Effort(prediction.games.tally.games))[0])
    needed = max(each.games_to_tell for each in prediction.counts.values() if each.count.is_needed)
    games = min(max(4 * math.ceil(needed / 4), EVENING), MOST_GAMES)  # seats swap every four
    rows: list[list[Cell]] = []
    for expected in prediction.counts.values():
        measure = expected.measure
        assert measure.read
        values = [expected.figure, *([measure.read(old)] if old else [])]
        rows.append(
            [
                capitalised(expected.count.label),
                *map(shown, values),
                expected.limits_in_words(games),
                f"{expected.games_to_tell:,}",
            ]
        )
    rule_sets = [
        f"These rules ({settings.mark})",
        *([f"Old rules ({old_rules.mark})"] if old else []),
    ]
    table = ResultTable(
        "What the lab expects", ["Count", *rule_sets, "Limits", "Games to test it"], rows
    )
    beyond = [e.count.label for e in prediction.counts.values() if e.games_to_tell > games]
    notes = [
        f"{games} games are too few to test {listed(beyond)}, unless the model is far out. "
        * bool(beyond)
        + game.BEYOND_AN_EVENING,
        f"From {prediction.games.tally.games:,} simulated games. A true model leaves the limits on "
        f"at most 1 evening in {1 / FALSE_ALARMS:g}. {game.ALLOWED_FOR}",
    ]
    answer = f"Stop the print run if any count, over all {games} games, is outside its limits."
    steps, columns, starters = game.sheet(settings, names)
    lines = [
        {"Game": str(number), "Rule set": settings.mark} | starters[(number - 1) % len(starters)]
        for number in range(1, games + 1)
    ]
    filled = [[line.get(column, "") for column in columns] for line in lines]
    finding = Finding(answer, tables=[table], notes=notes)
    return Plan(settings.mark, games, steps, columns, filled, finding)
