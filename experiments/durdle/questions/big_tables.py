"""A few players try tactics on each crowd. Then whole tables of that crowd play, up to 100."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from experiments.core.findings import Chart, Figure, Finding, Problem, Table
from experiments.core.play_result import STALL, PlayResult
from experiments.core.study import Study
from experiments.core.variants import is_clear
from experiments.durdle.tactics import TACTICS, try_tactics
from experiments.text.charting import median_minutes, series, value
from experiments.text.wording import in_100, listed, minutes, points
from experiments.tournament.rosters import playable
from sim.config.settings import Settings

QUESTION = (
    "Does hiding or ganging up beat playing? How often does a table stall, and how long does the "
    "first player out wait?"
)

SIZES, TACTIC_SIZES = (2, 3, 4, 8, 12, 25, 50, 100), (4, 8)
USUAL_TABLE = 8  # the verdict weighs tables up to this size, and the user's own
GAMES = 24_000  # x 1 / players
STALL_RULES = (5, 3, 2, 1)  # the mildest first


def answer(study: Study) -> Finding:
    settings = study.settings
    crowds = playable(
        study.session, settings.seating(2), [settings["strategy"], "human", "optimal"]
    )
    found = _tactics(study, crowds.entrants) + _whole_tables(study, crowds.entrants)
    return replace(found, notes=found.notes + crowds.notes)


def _table(settings: Settings, players: int, crowd: Any) -> Settings:
    return settings.seating(players).for_all({"strategy": crowd})


def _tactics(study: Study, crowds: dict[str, Any]) -> Finding:
    own = [study.settings.players] * (2 < study.settings.players <= SIZES[-1])
    trials = {
        f"{players} players, {name}": try_tactics(study, _table(study.settings, players, crowd))
        for players in sorted({*TACTIC_SIZES, *own})
        for name, crowd in crowds.items()
    }
    names = [tactic.name for tactic in TACTICS]
    gains = {name: [each[name].gain for each in trials.values()] for name in names}
    chart = Chart(
        "bars",
        "What each tactic gains over plain attack",
        "table",
        "gain in wins, for each who takes part (points)",
        list(trials),
        [series(name, gains[name]) for name in names],
    )
    rows: list[list[Any]] = [[name, at, *trials[at][name]] for name in names for at in trials]
    table = Table("Tactics", ["tactic", "table", "wins without", "wins with", "gain"], rows)
    note = (
        "Plain attack is one of the two highest Quicks, at a random opponent. A hider plays one of "
        "the two highest Durdles, and attacks once two are left. Allies spare each other and "
        "attack the strongest outsider. The rest of the table does not punish a tactic as people "
        "might, and `optimal` is the best found above three players."
    )
    effects = [f"{name} {_effect(gains[name])}" for name in names]
    text = f"Compared with plain attack, {'; '.join(effects)}."
    data = {"gains": {n: {at: trials[at][n].gain.value for at in trials} for n in names}}
    return Finding(text, [chart], [table], [note], data=data)


def _effect(gains: list[Figure]) -> str:
    clear = [0.0, *(value(gain) for gain in gains if is_clear(gain))]
    ends = {"gains": max(clear), "loses": -min(clear)}
    found = [f"{verb} up to {points(size)}" for verb, size in ends.items() if size > 0]
    return " or ".join(found) + ", by table" * (len(found) > 1) or "has no detectable effect"


def _whole_tables(study: Study, crowds: dict[str, Any]) -> Finding:
    sizes = sorted({*SIZES, study.settings.players})
    played = {
        name: [_play(study, _table(study.settings, n, crowd)) for n in sizes]
        for name, crowd in crowds.items()
    }
    cells = [(name, result) for name, results in played.items() for result in results]
    weighed = {*range(USUAL_TABLE + 1), study.settings.players}
    usual = [(name, result) for name, result in cells if result.settings.players in weighed]
    stalls = max(cells, key=lambda cell: value(_stalled(cell[1])))
    waits = [
        max((c for c in cells if c[1].settings.players == n), key=lambda c: value(_wait(c[1])))
        for n in (USUAL_TABLE, SIZES[-1])
    ]
    text = (
        f"At worst, {in_100(value(_stalled(stalls[1])))} stall for {STALL} rounds or more "
        f"({_who(*stalls)}), and the first player out waits a mean of "
        + listed([f"{_mean_wait(result)} ({_who(name, result)})" for name, result in waits])
        + "."
    )

    def chart(title: str, y_label: str, figure: Callable[[PlayResult], Figure]) -> Chart:
        lines = [series(name, map(figure, results)) for name, results in played.items()]
        return Chart("lines", title, "players", y_label, sizes, lines)

    charts: list[Any] = [
        chart("How long the first player out waits", "mean minutes", _wait),
        chart(f"Games with {STALL} rounds in a row without damage", "games (%)", _stalled),
    ]
    rows: list[list[Any]] = [
        [name, r.settings.players, median_minutes(r), _wait(r), _stalled(r), r.figure(r.unfinished)]
        for name, r in cells
    ]
    columns = ["all play", "players", "median minutes", "mean wait", "stalled", "unfinished"]
    problems = _never_ends(study, *max(usual, key=lambda cell: cell[1].unfinished.value))
    data = {
        "sizes": sizes,
        "wait": {name: [_wait(r).value for r in results] for name, results in played.items()},
        "stalled": {name: [_stalled(r).value for r in results] for name, results in played.items()},
    }
    text = " ".join([*(problem.reason for problem in problems), text])
    return Finding(text, charts, [Table("Whole tables", columns, rows)], [], problems, data)


def _never_ends(study: Study, name: str, worst: PlayResult) -> list[Problem]:
    """With the mildest stall rule that ends the games, if there is one."""
    limit = study.thresholds.unfinished
    if worst.unfinished.low <= limit:
        return []
    reason = f"Games do not end: {in_100(worst.unfinished.value)} ({_who(name, worst)})."
    fresh = replace(study, session=study.session.fresh("stall rule"))
    for rounds in STALL_RULES:
        changes = {"stall_rounds": rounds}
        if _play(fresh, worst.settings.changed(changes)).unfinished.value <= limit:
            sentence = worst.settings.game.declared["stall_rounds"].sentence(rounds)
            return [Problem(reason, sentence, changes, "ends")]
    return [Problem(reason, about="ends")]


def _play(study: Study, settings: Settings) -> PlayResult:
    return study.play([settings], GAMES // settings.players, ranges=False)[0]


def _wait(result: PlayResult) -> Figure:
    return result.figure(result.first_out_wait)


def _mean_wait(result: PlayResult) -> str:
    return minutes(_wait(result).value) + " or more" * (result.unfinished.value > 0)


def _stalled(result: PlayResult) -> Figure:
    return result.figure(result.stalled)


def _who(name: str, result: PlayResult) -> str:
    return f"{result.settings.players:,} playing {name}"
