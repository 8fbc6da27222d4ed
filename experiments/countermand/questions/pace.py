from experiments.core.findings import Chart, Finding
from experiments.core.study import Study
from experiments.core.variants import between_equals
from experiments.text.charting import fairness_chart, first_wins, median_minutes, series
from experiments.text.wording import in_100, listed, minutes

QUESTION = "How do the spin time and the flip rate change that?"
GAMES = 12_000
SPINS = (4, 5, 6, 8, 10, 12, 15)  # seconds
FLIP_TIMES = (0.5, 0.8, 1.2)
FLIP_RATES = (50, 60, 75, 90, 105, 120)  # cards a minute with one hand


def answer(study: Study) -> Finding:
    own = between_equals(study.settings)
    # Recorded times have no median to turn, so a curve stands in for them.
    base = own.changed({}, ["spin.distribution", "spin.times"]) if own["spin.times"] else own
    by_spin = {
        f"{flip:g} s a flip": study.play(
            [base.changed({"spin.median": spin, "flip_time": flip}) for spin in SPINS],
            GAMES,
            ranges=False,
        )
        for flip in FLIP_TIMES
    }
    cells = [own.changed({"flip_time": 60 / rate}) for rate in FLIP_RATES]
    by_rate = study.play(cells, GAMES, ranges=False)

    usual = by_spin[f"{FLIP_TIMES[1]:g} s a flip"]
    short, long = usual[0], usual[-1]
    stuck = [
        f"{r.settings['spin.median']:g} s spins with {name} ({in_100(r.unfinished.value)})"
        for name, results in by_spin.items()
        for r in results
        if r.unfinished.value > study.thresholds.unfinished
    ]
    lengths = [series(name, map(median_minutes, results)) for name, results in by_spin.items()]
    return Finding(
        f"At {FLIP_TIMES[1]:g} s a flip, the first player wins {first_wins(short)} with "
        f"{SPINS[0]} s spins and {first_wins(long)} with {SPINS[-1]} s spins, and a typical "
        f"game goes from {minutes(short.minutes.median)} to {minutes(long.minutes.median)}. From "
        f"{FLIP_RATES[0]} to {FLIP_RATES[-1]} flips a minute, it goes from "
        f"{first_wins(by_rate[0])} to {first_wins(by_rate[-1])}.",
        pictures=[
            fairness_chart(
                study,
                "The first player's share, by spin time",
                "typical spin (s)",
                SPINS,
                dict(by_spin),
            ),
            fairness_chart(
                study,
                "The first player's share, by flip rate",
                "near cards a minute, one hand",
                FLIP_RATES,
                {"your coin": by_rate},
            ),
            Chart(
                "lines",
                "A typical game's length, by spin time",
                "typical spin (s)",
                "minutes",
                list(SPINS),
                lengths,
            ),
        ],
        notes=[f"Games go unfinished, and are nobody's win, with {listed(stuck)}."] * bool(stuck),
    )
