"""A few players try tactics on each crowd. Then whole tables of that crowd play, up to 100."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from experiments.core.charting import median_minutes, series, typical, value
from experiments.core.findings import Cell, Chart, Figure, Finding, Problem, ResultTable
from experiments.core.play_result import STALL, PlayResult
from experiments.core.session import Study
from experiments.core.variants import difference, effect, lies_within
from experiments.core.wording import in_100, listed, minutes, players_of, points
from experiments.durdle.questions.card_ladder import tables_of, whole_table
from experiments.tournament import Roster, playable
from sim.config.settings import Settings
from sim.durdle.settings import MAX_PLAYERS
from sim.engine.estimates import Rate, rate

# What table politics are worth in Quick & Durdle.
#
# Each tactic is set against the same attack without it, so the gain is the tactic's own.

PLAIN_ATTACK = {"strategy": f"schemer:{MAX_PLAYERS}", "target": "random"}  # never hides
GAMES = 40_000  # x 1 / players


class Tactic(NamedTuple):
    name: str
    seats: int  # that take part, from p1
    changes: dict[str, str]  # to their plain attack


DEFENDING = Tactic("Durdling when attacked", 1, {"strategy": "wary"})
STRIKING_BACK = Tactic("striking back", 1, {"target": "last_attacker"})
TACTICS = (
    DEFENDING,
    STRIKING_BACK,
    Tactic("hiding until two are left", 1, {"strategy": "schemer:2"}),
    Tactic("picking on the weakest", 1, {"target": "weakest"}),
    Tactic("picking on the strongest", 1, {"target": "strongest"}),
    Tactic("a pact of two", 2, {"strategy": f"schemer:{MAX_PLAYERS},2"}),
)


class TacticWins(NamedTuple):
    """Wins for each player who takes part."""

    without: Figure
    with_it: Figure
    gain: Figure


def try_tactics(study: Study, table: Settings) -> dict[str, TacticWins]:
    plain = {seats: _wins(study, table, seats, {}) for seats in {t.seats for t in TACTICS}}
    tried = {}
    for name, seats, changes in TACTICS:
        with_it = _wins(study, table, seats, changes)
        tried[name] = TacticWins(plain[seats], with_it, difference(with_it, plain[seats]))
    return tried


def _wins(study: Study, table: Settings, seats: int, changes: dict[str, str]) -> Figure:
    own = PLAIN_ATTACK | changes
    cell = table.changed({f"p{seat + 1}.{key}": own[key] for seat in range(seats) for key in own})
    apart = study.fresh(repr(own))
    result = apart.play([cell], GAMES // table.players, ranges=False)[0]
    won = rate(round(sum(wins.value for wins in result.wins[:seats]) * result.games), result.games)
    return result.figure(Rate(won.value / seats, won.low / seats, won.high / seats))


QUESTION = (
    "How often does a table stall, and how long does the first player out wait? Does hiding or "
    "ganging up pay?"
)

SIZES, TACTIC_SIZES = (2, 3, 4, 8, 12, 25, 50, 100), (4, 8)
USUAL_TABLE = 8  # the verdict weighs tables up to this size, and the user's own
NO_GRUDGES = "People may gang up more than our players do."
MOST_UNFINISHED = 0.05  # of a tactic's games, for its gain to be a result


class WholeTable(NamedTuple):
    """A whole table of one kind of player."""

    strategy: str
    result: PlayResult

    def __str__(self) -> str:
        return f"a table of {self.size:,} ({players_of(self.strategy)})"

    @property
    def size(self) -> int:
        return self.result.settings.players

    @property
    def wait(self) -> Figure:
        return self.result.figure(self.result.first_out_wait)

    @property
    def stalled(self) -> Figure:
        return self.result.figure(self.result.stalled)

    @property
    def unfinished(self) -> Figure:
        return self.result.figure(self.result.unfinished)


def answer(study: Study) -> Finding:
    settings = study.settings
    kinds = playable(study.session, settings.seating(2), [settings["strategy"], "human", "optimal"])
    found = _whole_tables(study, kinds) + _tactics(study, kinds)
    return replace(found, notes=found.notes + kinds.notes)


def _table(settings: Settings, players: int, strategy: object) -> Settings:
    return settings.seating(players).for_all({"strategy": strategy})


def _tactics(study: Study, kinds: Roster) -> Finding:
    settings, sizes = study.settings, set(TACTIC_SIZES)
    if 2 < settings.players <= SIZES[-1]:
        sizes.add(settings.players)
    tried = {
        (players, name): try_tactics(study, _table(settings, players, strategy))
        for players in sorted(sizes)
        for name, strategy in kinds.entrants.items()
    }
    labels = {(players, name): f"{players} with {players_of(name)}" for players, name in tried}
    names = [tactic.name for tactic in TACTICS]
    gains = {name: [each[name].gain for each in tried.values()] for name in names}
    chart = Chart(
        "grid",
        "What each tactic gains over plain attack",
        "tactic",
        "gain in wins (points)",
        names,
        [series(labels[at], (each[name].gain for name in names)) for at, each in tried.items()],
    )
    rows: list[list[Cell]] = [
        [name, labels[at], each[name].without, each[name].with_it]
        for name in names
        for at, each in tried.items()
    ]
    columns = ["tactic", "table", "wins without", "wins with"]
    note = (
        "Plain attack is one of the two highest Quicks, at a random opponent. A hider plays one of "
        "the two highest Durdles, and attacks once two are left. Allies spare each other and "
        "attack the strongest outsider; their gain is each one's. The rest of the table does not "
        "punish a tactic as people might. Above three players, expert play is the best found."
    )
    effects = {name: _effect(gains[name], study.thresholds.matters) for name in names}
    by_table = {
        name: {f"{n} players, {kind}": each[name].gain.value for (n, kind), each in tried.items()}
        for name in names
    }
    compared = f"Among {min(sizes)} to {max(sizes)}, compared with plain attack,"
    return Finding(
        _in_one_sentence(compared, effects),
        [chart],
        [ResultTable("Tactics", columns, rows, specialist=True)],
        [note],
        data={"gains": by_table},
        briefs={
            "defending": f"{compared} {DEFENDING.name} {effects[DEFENDING.name]}. {NO_GRUDGES}",
            "striking_back": f"{compared} {STRIKING_BACK.name} {effects[STRIKING_BACK.name]}.",
        },
    )


def _in_one_sentence(opening: str, effects: dict[str, str]) -> str:
    """Tactics with the same effect are named together."""
    alike: dict[str, list[str]] = {}
    for tactic, what in effects.items():
        alike.setdefault(what, []).append(tactic)
    clauses = [f"{listed(tactics, 'or')} {what}" for what, tactics in alike.items()]
    return f"{opening} {'; '.join(clauses)}."


def _effect(gains: list[Figure], matters: float) -> str:
    """Over several tables."""
    judged = [gain for gain in gains if gain.unfinished <= MOST_UNFINISHED]
    clear = [value(gain) for gain in judged if effect(gain, matters) == "clear"]
    if not clear:
        widest = math.ceil(100 * max(max(-(g.low or 0), g.high or 0) for g in gains)) / 100
        if len(judged) == len(gains) and widest <= 2 * matters:
            return f"changes wins by {points(widest)} at most"
        return "cannot be judged from so few finished games"
    up, down = f"gains up to {points(max(clear))}", f"loses up to {points(-min(clear))}"
    if min(clear) < 0 < max(clear):
        return f"{up} at some tables and {down} at others"
    return up if max(clear) > 0 else down


def _whole_tables(study: Study, kinds: Roster) -> Finding:
    settings = study.settings
    sizes = list(tables_of(settings, {*SIZES, settings.players}))
    played = {
        name: [WholeTable(name, whole_table(study, _table(settings, n, strategy))) for n in sizes]
        for name, strategy in kinds.entrants.items()
    }
    crowds = [crowd for each in played.values() for crowd in each]
    usual = [
        crowd for crowd in crowds if crowd.size <= USUAL_TABLE or crowd.size == settings.players
    ]
    stuck = max(usual, key=lambda crowd: value(crowd.unfinished))
    stalls = max(usual, key=lambda crowd: value(crowd.stalled))
    waits = max(usual, key=lambda crowd: value(crowd.wait))
    largest = max(crowds, key=lambda crowd: (crowd.size, crowd.strategy.startswith("human")))

    lines = study.thresholds
    facts = {
        "ends": f"At {stuck}, {in_100(value(stuck.unfinished))} never finished.",
        "stalls": f"At worst, {in_100(value(stalls.stalled))} had {STALL} rounds in a row "
        f"without damage, at {stalls}.",
        "wait": f"At {waits}, {_wait_in_words(waits)}.",
    }
    within = {
        "ends": lies_within(stuck.unfinished, (0, lines.unfinished)),
        "stalls": lies_within(stalls.stalled, (0, lines.stalled)),
        "wait": lies_within(waits.wait, (0, lines.wait)),
    }
    problems = [Problem(facts[name], about=name) for name in facts if within[name] is False]
    if not stuck.unfinished.value:
        del facts["ends"]
    vast = f"At {largest}, {typical(largest.result)} and {_wait_in_words(largest)}."

    def chart(title: str, y_label: str, figure: Callable[[WholeTable], Figure]) -> Chart:
        lines = [series(players_of(name), map(figure, each)) for name, each in played.items()]
        return Chart("lines", title, "players", y_label, sizes, lines, specialist=True)

    rows: list[list[Cell]] = [
        [players_of(c.strategy), c.size, median_minutes(c.result), c.wait, c.stalled, c.unfinished]
        for c in crowds
    ]
    columns = ["table of", "players", "median minutes", "mean wait (minutes)", "stalled"]
    return Finding(
        " ".join(facts.values()),
        [
            chart("How long the first player out waits", "mean minutes", lambda c: c.wait),
            chart(
                f"Games with {STALL} rounds in a row without damage",
                "games (%)",
                lambda c: c.stalled,
            ),
        ],
        [ResultTable("Whole tables", [*columns, "unfinished"], rows, specialist=True)],
        [vast],
        problems,
        data={
            "sizes": sizes,
            "wait": {name: [c.wait.value for c in each] for name, each in played.items()},
            "stalled": {name: [c.stalled.value for c in each] for name, each in played.items()},
        },
        briefs={"vast_table": vast},
    )


def _wait_in_words(crowd: WholeTable) -> str:
    if crowd.unfinished.value == 1:
        return "anyone who is put out waits for ever"
    at_least = "at least " if crowd.unfinished.value else ""
    return f"the first player out waits {at_least}{minutes(crowd.wait.value)} on average"
