from typing import Any

from experiments.core.findings import Chart, Finding, Table
from experiments.core.study import Study
from experiments.core.variants import by_lot, difference, is_clear, on_real_table
from experiments.text.charting import median_minutes, p1_wins, series, value
from experiments.text.wording import in_100, points

QUESTION = "What do abrupt stops and forgetting cost? How much is skill, and how much luck?"
GAMES = 20_000
EDGES = (0, 2, 5, 10, 20)  # per cent
FORGETS = (0.01, 0.02, 0.05, 0.1)
COMPARED_EDGE = 10


def answer(study: Study) -> Finding:
    base = by_lot(on_real_table(study.settings))

    def play(changes: list[dict[str, Any]]) -> list[Any]:
        return study.play([cell for _, cell in study.possible(changes, base)], GAMES, ranges=False)

    abrupt = base["spin.abrupt"]
    stops = play([{"spin.abrupt": share} for share in sorted({0, abrupt, 0.3, 0.5})])
    usual = next(result for result in stops if result.settings["spin.abrupt"] == abrupt)
    extra = difference(usual.figure(usual.catches), stops[0].figure(stops[0].catches))
    forgets = play([{"p1.forget": chance} for chance in FORGETS])
    faster = play([{"p1.flip_time": base["flip_time"] / (1 + edge / 100)} for edge in EDGES])
    longer = play([_spins_longer(base, 1 + edge / 100) for edge in EDGES])

    lapse = difference(p1_wins(faster[0]), p1_wins(forgets[1]))
    skilled = faster[min(EDGES.index(COMPARED_EDGE), len(faster) - 1)]
    text = (
        f"Abrupt stops cause {value(extra):.1f} of the {usual.catches.mean:.1f} catches in a game. "
        if is_clear(extra)
        else "Abrupt stops have no detectable effect on catches. "
    ) + (
        f"Forgetting one's side in 1 turn in {1 / FORGETS[1]:.0f} "
        f"{f'costs {points(value(lapse))}' if is_clear(lapse) else 'has no detectable effect'}. "
        f"A player who flips {COMPARED_EDGE}% faster wins {in_100(skilled.wins[0].value)}; luck "
        f"hands the slower one {in_100(skilled.wins[1].value)}."
    )
    edges = [
        series(name, map(p1_wins, results))
        for name, results in (("flips faster", faster), ("spins longer", longer))
        if len(results) == len(EDGES)
    ]
    stop_rows: list[list[Any]] = [
        [f"{r.settings['spin.abrupt']:.0%}", r.figure(r.catches), median_minutes(r)] for r in stops
    ]
    forget_rows: list[list[Any]] = [[f"{r.settings['p1.forget']:.0%}", p1_wins(r)] for r in forgets]
    return Finding(
        text,
        pictures=[
            Chart(
                "lines",
                "What a small edge in skill is worth",
                "edge over the opponent (%)",
                "wins (%)",
                list(EDGES),
                edges,
                study.thresholds.fair_band,
            )
        ],
        tables=[
            Table(
                "Abrupt stops",
                ["stops without warning", "catches a game", "median minutes"],
                stop_rows,
            ),
            Table("Forgetting", ["turns forgotten", "the forgetful player wins"], forget_rows),
        ],
    )


def _spins_longer(settings: Any, factor: float) -> dict[str, Any]:
    times = [factor * time for time in settings["spin.times"]]
    return {"p1.spin.median": factor * settings["spin.median"], "p1.spin.times": times}
