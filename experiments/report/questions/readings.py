from typing import Any

from experiments.core.findings import Chart, Figure, Finding, Table
from experiments.core.study import Study
from experiments.core.variants import difference, is_clear, label
from experiments.sweep import main_share
from experiments.text.charting import median_minutes, series, value
from experiments.text.wording import listed, plural
from sim.config.settings import Settings

QUESTION = "Which unclear rules matter?"
GAMES = 50_000
# Between like players no reading can move a share, and most need a third player to arise.
DURDLE_PROBE = {"p1.strategy": "habit:0.1,high", "target": "exposed"}
FEWEST_PLAYERS, MOST_PLAYERS = 4, 12


def answer(study: Study) -> Finding:
    base, method = _probe(study.settings)
    readings = [s for s in base.game.declared.values() if s.reading and s.matters(base)]
    tried = study.possible(
        ({s.key: option} for s in readings for option in s.options if option != base[s.key]), base
    )
    plain, *results = study.play([base, *(cell for _, cell in tried)], GAMES, ranges=False)
    name, lines = main_share(plain)[0], study.thresholds
    usual_minutes = value(median_minutes(plain))

    mattering: dict[str, float] = {}
    shares: list[Figure] = []
    rows: list[list[Any]] = []
    for (change, _), result in zip(tried, results, strict=True):
        share = difference(main_share(result)[1], main_share(plain)[1])
        length = difference(median_minutes(result), median_minutes(plain))
        size = max(
            abs(value(share)) / max(lines.matters, 1e-9) * is_clear(share),
            abs(value(length)) / usual_minutes / max(lines.longer, 1e-9) if is_clear(length) else 0,
            abs(result.unfinished.value - plain.unfinished.value) / max(lines.matters, 1e-9),
        )
        if size >= 1:
            key = next(iter(change))
            mattering[key] = max(size, mattering.get(key, 0))
        shares.append(share)
        rows.append([label(change), share, length, "yes" if size >= 1 else "no"])

    ranked = sorted(mattering, key=lambda key: -mattering[key])
    harmless = [s.key for s in readings if s.key not in mattering]
    wording: list[list[Any]] = [
        [key, base.game.declared[key].sentence(base[key]) or "Lay the cards as drawn."]
        for key in (*ranked, *harmless)
    ]
    return Finding(
        f"Of {plural(len(readings), 'unclear rule')}, {len(ranked)} can change the game, "
        f"so print which you mean: {listed(ranked)}."
        if ranked
        else f"None of the {len(readings)} unclear rules changes the game enough to matter.",
        pictures=[
            Chart(
                "bars",
                "What each other reading does",
                "reading",
                f"change in {name} (points)",
                [row[0] for row in rows],
                [series("change", shares)],
                (-lines.matters, lines.matters),
                "harmless",
            )
        ],
        tables=[
            Table(
                "Other readings, against yours",
                ["reading", f"change in {name}", "in median minutes", "matters"],
                rows,
            ),
            Table("Sentences to print, for the readings simulated", ["rule", "sentence"], wording),
        ],
        notes=[f"Harmless either way: {listed(harmless)}."] * bool(harmless) + method,
        data={"matter": ranked, "harmless": harmless},
    )


def _probe(settings: Settings) -> tuple[Settings, list[str]]:
    if settings.game.name != "durdle":
        return settings, []
    players = min(max(settings.players, FEWEST_PLAYERS), MOST_PLAYERS)
    probe = settings.seating(players).changed(DURDLE_PROBE, forget=["strategy", "target"])
    return probe, [
        f"Measured at a table of {players}, where p1 mostly plays high Quicks, the rest play at "
        "random, and all aim by whatever they have been shown."
    ]
