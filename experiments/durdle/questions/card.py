"""Questions about Quick & Durdle's card: its two sides, its numbers and the starting life."""

import contextlib
from collections.abc import Iterable
from typing import Any, NamedTuple

from experiments.advice.buyers import table_sizes
from experiments.advice.house_rules import house_rules
from experiments.core.findings import Cell, Chart, Figure, Finding, ResultTable
from experiments.core.play_result import PlayResult, figures, median_minutes, summarise
from experiments.core.session import Study
from experiments.core.wording import BEYOND_SOLVER, listed, minutes, plural, spelt
from experiments.durdle.card_search import review, search_cards
from experiments.durdle.solution import named, percent
from sim.config.settings import Settings
from sim.durdle.rules import Rules
from sim.durdle.settings import MAX_LIFE
from sim.engine.estimates import rate
from sim.errors import BeyondSolverError, InputError

DECISIONS = 12_000  # games x players, at each size of table
LIVES = (0.4, 0.7, 1, 1.5, 2, 3)  # times the rules' own
QUOTED_SIZES = (2, 4, 8)
BONUSES = range(1, 6)  # for a match on a low number
MOST_CARDS = 8  # in the table of other cards
GOOD_PLAYERS = "Good players use the best play that the lab can find for these rules."


class GoodTable(NamedTuple):
    """Games among good players, at one size of table."""

    result: PlayResult
    use: dict[str, Figure]  # each move's share of all the moves made


def tables_of(settings: Settings, sizes: Iterable[int]) -> dict[int, Settings]:
    """The rules at each size, but for those at which a formula leaves the players no life."""
    tables = {}
    for players in sorted(sizes):
        with contextlib.suppress(InputError):
            tables[players] = settings.seating(players)
    return tables


def good_tables(study: Study) -> dict[int, GoodTable]:
    """At each size that `check` judges, and so with the play that it has solved already."""
    if "good tables" not in study.known:
        tables = tables_of(study.settings, table_sizes(study.settings))
        study.known["good tables"] = {n: _good_table(study, table) for n, table in tables.items()}
    played: dict[int, GoodTable] = study.known["good tables"]
    return played


def _good_table(study: Study, table: Settings) -> GoodTable:
    table = table.for_all({"strategy": "optimal"})
    [tally] = study.session.tallies([table], study.effort(max(DECISIONS // table.players, 1)))
    result = summarise(table, study.session.seed, tally)
    counts = tally.moves_played(len(Rules.of(table).moves))
    # One game's moves are not independent, so each interval is as wide as for one move a game.
    shares = named(table, counts / counts.sum())
    use = {move: rate(round(share * tally.games), tally.games) for move, share in shares.items()}
    return GoodTable(result, {move: result.figure(share) for move, share in use.items()})


def how_often(study: Study) -> Finding:
    played = {players: table.result for players, table in good_tables(study).items()}
    shares = {players: result.figure(result.durdle_share) for players, result in played.items()}
    (fewest, first), *others = ((n, share.value or 0) for n, share in shares.items())
    clauses = [f"{plural(100 * first, 'round')} in 100 with {fewest} players"]
    clauses += [f"{100 * share:.0f} with {players}" for players, share in others]
    title, y_label = "Durdles over a whole game", "Durdles (% of good players' moves)"
    return Finding(
        f"Over a whole game, good players Durdle in {listed(clauses)}.",
        [Chart.of(title, "players", y_label, {"good players": shares})],
        notes=[GOOD_PLAYERS],
        data={"durdle_share": {str(players): share.value for players, share in shares.items()}},
    )


def numbers(study: Study) -> Finding:
    """A number earns its place if good players use it at any size of table."""
    tables, live = good_tables(study).values(), study.thresholds.live
    most = {
        move: max((table.use[move] for table in tables), key=lambda share: share.value or 0)
        for move in next(iter(tables)).use
    }
    idle = [move for move, share in most.items() if (share.value or 0) < live]
    answer = f"All {len(most)} do: good players have a use for every number."
    if idle:
        answer = (
            f"{len(most) - len(idle)} of the {len(most)}. Good players hardly use {_runs(idle)}."
        )
    title = "Each number, at the table that uses it most"
    line = {spelt(move): share for move, share in most.items()}
    return Finding(
        answer,
        [Chart.of(title, "move", "good players' moves (%)", {"moves": line})],
        notes=[
            f"A number earns its place if it makes {percent(live)} of a game's moves at some size "
            "of table. The check on variety asks for more: an even spread, at every size."
        ],
        data={"idle": idle},
    )


def _runs(moves: list[str]) -> str:
    """'Quick 1 or 2, nor Durdle 1, 2 or 3'."""
    sides: dict[str, list[str]] = {}
    for side, number in map(str.split, map(spelt, moves)):
        sides.setdefault(side, []).append(number)
    return ", nor ".join(f"{side} {listed(printed, 'or')}" for side, printed in sides.items())


def other_cards(study: Study) -> Finding:
    """What other numbers, or one house rule, would do for a duel."""
    settings, live = study.settings, study.thresholds.live
    try:
        found = search_cards(settings)
    except BeyondSolverError as refusal:
        return Finding(BEYOND_SOLVER, notes=[refusal.cause])
    cure = _one_rule_cure(settings, live) if found.own.dead(live) else None
    notes = ["These are exact figures for a duel. Only `advise` judges a card at every table."]
    if cure:
        rule = settings.changed(cure).sentence(*cure)
        notes.append(f'One rule alone would give a duel some use for every number: "{rule}"')
    rows: list[list[Cell]] = []
    for each in (found.own, *found.best[:MOST_CARDS]):
        card = each.settings.sentence("quick", "durdle", "life")
        rows.append([card, Figure(each.variety), Figure(each.matches)])
    columns = ["Card", "Moves really used", "Matches a game"]
    return Finding(
        found.in_words(study.thresholds),
        tables=[ResultTable("This card, and then the best found for a duel", columns, rows)],
        notes=notes,
        data={
            "dead": found.own.dead(live),
            "stalemate": found.own.stalemate,
            "rule": cure,
            "card": found.best[0].changes if found.best else None,
            "life": settings["life"],
            "life_by_players": {
                str(n): table["life"] for n, table in tables_of(settings, QUOTED_SIZES).items()
            },
        },
    )


def _one_rule_cure(settings: Settings, live: float) -> dict[str, Any] | None:
    """Of the single rules that leave a duel no dead number, the one with the most varied play."""
    rules = [dict(rule.changes) for rule in house_rules(settings)]
    rules += [{"low_match_bonus": bonus} for bonus in BONUSES]
    cures = []
    for changes in rules:
        with contextlib.suppress(InputError):
            duel = review(settings.changed(changes))
            if not duel.stalemate and not duel.dead(live):
                cures.append((duel.variety, changes))
    return max(cures, key=lambda cure: cure[0])[1] if cures else None


def life(study: Study) -> Finding:
    """The rules' own life is the one answer, since `advise` chose it or let it stand."""
    played = {players: table.result for players, table in good_tables(study).items()}
    quoted = [n for n in played if n in QUOTED_SIZES] or list(played)
    takes = [f"{minutes(played[n].minutes.median)} with {n}" for n in quoted]
    takes[0] += " players"
    title = "A typical game among good players"
    return Finding(
        f"{study.settings.sentence('life')} Among good players at your pace, a typical game then "
        f"takes {listed(takes)}.",
        [Chart.of(title, "players", "minutes", {"minutes": figures(median_minutes, played)})],
    )


def other_lives(study: Study) -> Finding:
    """Among random players, since good ones would need a solution for each life."""
    own = study.settings.seating(2).for_all({"strategy": "random"})
    lives = sorted({min(max(round(own["life"] * times), 1), MAX_LIFE) for times in LIVES})
    lines = {}
    for players in QUOTED_SIZES:
        cells = [own.for_all({"life": each}).seating(players) for each in lives]
        played = study.play(cells, DECISIONS // players, ranges=False)
        lines[f"{players} players"] = dict(zip(lives, map(median_minutes, played), strict=True))
    title = "A typical game among random players, by starting life"
    return Finding("", [Chart.of(title, "starting life", "minutes", lines)])
