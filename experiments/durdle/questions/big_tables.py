"""Questions about crowded Quick & Durdle tables: tactics, stalls and waiting."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from experiments.advice.check import check_as_written
from experiments.core.findings import Cell, Chart, Figure, Finding, ResultTable, remarks_finding
from experiments.core.measures import spread
from experiments.core.play_result import STALL, PlayResult, figures, median_minutes, typical, value
from experiments.core.session import Study
from experiments.core.variants import difference, effect
from experiments.core.wording import in_100, listed, minutes, players_of, points
from experiments.durdle.questions.card import DECISIONS, good_tables, tables_of
from experiments.tournament import Roster, playable
from sim.config.settings import Settings
from sim.durdle.settings import MAX_PLAYERS
from sim.engine.estimates import Rate, rate

PLAIN_ATTACK = {"strategy": f"schemer:{MAX_PLAYERS}", "target": "random"}  # never hides
TACTIC_DECISIONS = 40_000  # games x players
SIZES, TACTIC_SIZES = (2, 3, 4, 8, 12, 25, 50, 100), (4, 8)
USUAL_TABLE = 8  # the answer speaks of tables up to this size, and of the user's own
TACTICS_NOTE = (
    "A tactic is set against plain attack: one of the two highest Quicks, at a random opponent. "
    "People may punish a tactic, or gang up, more than our players do."
)
MOST_UNFINISHED = 0.05  # of a tactic's games, for its gain to be a result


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


def try_tactics(
    study: Study, table: Settings, tactics: Sequence[Tactic] = TACTICS
) -> dict[str, TacticWins]:
    """Each is set against the same attack without it, so that the gain is the tactic's own."""
    plain = {seats: _wins(study, table, seats, {}) for seats in {t.seats for t in tactics}}
    tried = {}
    for name, seats, changes in tactics:
        with_it = _wins(study, table, seats, changes)
        tried[name] = TacticWins(plain[seats], with_it, difference(with_it, plain[seats]))
    return tried


def _wins(study: Study, table: Settings, seats: int, changes: dict[str, str]) -> Figure:
    own = PLAIN_ATTACK | changes
    cell = table.changed({f"p{seat + 1}.{key}": own[key] for seat in range(seats) for key in own})
    apart = study.fresh(repr(own))
    result = apart.play([cell], TACTIC_DECISIONS // table.players, ranges=False)[0]
    won = rate(round(sum(wins.value for wins in result.wins[:seats]) * result.games), result.games)
    return result.figure(Rate(won.value / seats, won.low / seats, won.high / seats))


def remarks(study: Study) -> Finding:
    """An answer to each thing that the designers say of the game."""
    checked, good = check_as_written(study), good_tables(study)
    crowd = max(tables_of(study.settings, SIZES))
    vast = _whole_table(study, crowd, "random")
    sizes = [size for size in TACTIC_SIZES if size in good]
    tried = {
        size: try_tactics(study, good[size].result.settings, (DEFENDING, STRIKING_BACK))
        for size in sizes
    }

    def worth(tactic: Tactic) -> tuple[str, dict[str, Figure]]:
        gains = {f"Gain from {tactic.name}, among {n}": tried[n][tactic.name].gain for n in sizes}
        if not gains:
            return "Your buyers' tables are too small for that to arise.", {}
        effect = _effect(list(gains.values()), study.thresholds.matters)
        return f"Among {listed(sizes, 'or')} good players, {tactic.name} {effect}.", gains

    stalls = checked.criteria["stalls"]
    answers = {
        "Any number can play.": (
            f"Among {crowd} who pick at random, {typical(vast)} and {_wait_in_words(vast)}.",
            {f"Minutes among {crowd}": median_minutes(vast), "Wait of the first out": _wait(vast)},
        ),
        "The match is the magic.": (checked.character["matches"].sentence, {}),
        "Defend when the table is after you.": worth(DEFENDING),
        "Answer an attack with one.": worth(STRIKING_BACK),
        "If all Durdle, nothing happens.": (
            f"At the worst size of table, {spread(stalls.low, stalls.high, stalls.unit)} go "
            f"{STALL} rounds without damage.",
            {},
        ),
    }
    return remarks_finding(answers, TACTICS_NOTE)


def big_tables(study: Study) -> Finding:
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
    grid = {labels[at]: {name: each[name].gain for name in names} for at, each in tried.items()}
    title = "What each tactic gains over plain attack"
    rows: list[list[Cell]] = [
        [name, labels[at], each[name].without, each[name].with_it]
        for name in names
        for at, each in tried.items()
    ]
    columns = ["Tactic", "Table", "Wins without", "Wins with"]
    note = (
        "A hider plays one of the two highest Durdles, and attacks once two are left. Allies spare "
        "each other and attack the strongest outsider; their gain is each one's."
    )
    effects = {name: _effect(gains[name], study.thresholds.matters) for name in names}
    by_table = {
        name: {f"{n} players, {kind}": each[name].gain.value for (n, kind), each in tried.items()}
        for name in names
    }
    compared = f"Among {min(sizes)} to {max(sizes)}, compared with plain attack,"
    return Finding(
        _in_one_sentence(compared, effects),
        [Chart.of(title, "tactic", "gain in wins (points)", grid, kind="grid")],
        [ResultTable("Tactics", columns, rows)],
        [TACTICS_NOTE, note],
        data={"gains": by_table},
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


def _whole_table(study: Study, players: int, strategy: object) -> PlayResult:
    table = _table(study.settings, players, strategy)
    return study.play([table], max(DECISIONS // players, 1), ranges=False)[0]


def _whole_tables(study: Study, kinds: Roster) -> Finding:
    """Tables at which everyone plays alike."""
    own = study.settings.players
    sizes = list(tables_of(study.settings, {*SIZES, own}))
    played = {
        name: {size: _whole_table(study, size, strategy) for size in sizes}
        for name, strategy in kinds.entrants.items()
    }
    usual = {
        f"a table of {size:,} ({players_of(name)})": result
        for name, results in played.items()
        for size, result in results.items()
        if size <= USUAL_TABLE or size == own
    }
    stuck = max(usual, key=lambda table: usual[table].unfinished.value)
    stalls = max(usual, key=lambda table: value(_stalled(usual[table])))
    waits = max(usual, key=lambda table: value(_wait(usual[table])))
    sentences = [
        f"At worst, {in_100(value(_stalled(usual[stalls])))} had {STALL} rounds in a row without "
        f"damage, at {stalls}.",
        f"At {waits}, {_wait_in_words(usual[waits])}.",
    ]
    if share := usual[stuck].unfinished.value:
        sentences.insert(0, f"At {stuck}, {in_100(share)} never finished.")

    def chart(title: str, y_label: str, figure: Callable[[PlayResult], Figure]) -> Chart:
        lines = {players_of(name): figures(figure, each) for name, each in played.items()}
        return Chart.of(title, "players", y_label, lines)

    def values(figure: Callable[[PlayResult], Figure]) -> dict[str, list[float | None]]:
        return {name: [figure(each[size]).value for size in sizes] for name, each in played.items()}

    return Finding(
        " ".join(sentences),
        [
            chart("A typical game, by size of table", "minutes", median_minutes),
            chart("How long the first player out waits", "mean minutes", _wait),
            chart(f"Games with {STALL} rounds in a row without damage", "games (%)", _stalled),
        ],
        data={"sizes": sizes, "wait": values(_wait), "stalled": values(_stalled)},
    )


def _wait(result: PlayResult) -> Figure:
    return result.figure(result.first_out_wait)


def _stalled(result: PlayResult) -> Figure:
    return result.figure(result.stalled)


def _wait_in_words(result: PlayResult) -> str:
    if result.unfinished.value == 1:
        return "anyone who is put out waits for ever"
    at_least = "at least " if result.unfinished.value else ""
    return f"the first player out waits {at_least}{minutes(_wait(result).value)} on average"
