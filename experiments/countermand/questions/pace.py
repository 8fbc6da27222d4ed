"""The same rules with shorter and longer spins, and slower and faster hands."""

from experiments.core.charting import fairness_chart, first_wins, median_minutes, series, typical
from experiments.core.findings import Chart, Finding
from experiments.core.session import Study
from experiments.core.variants import between_equals
from experiments.core.wording import in_100, listed
from experiments.countermand.trials import try_each, with_curved_spins

QUESTION = "How do the spin time and the flip rate change that?"
GAMES = 5_000
SPINS = (4, 6, 8, 11, 15)  # seconds
OTHER_FLIP_TIMES = (0.5, 1.2)
FLIP_RATES = (50, 60, 75, 95, 120)  # cards a minute with one hand


def answer(study: Study) -> Finding:
    equals = between_equals(study.settings)
    curved, own = with_curved_spins(equals), equals["flip_time"]
    by_flip = {
        flip: try_each(
            study, curved, {spin: {"spin.median": spin, "flip_time": flip} for spin in SPINS}, GAMES
        )
        for flip in sorted({own, *OTHER_FLIP_TIMES})
    }
    by_spin = {f"{flip:.3g} s a flip": results.values() for flip, results in by_flip.items()}
    by_rate = try_each(study, equals, {n: {"flip_time": 60 / n} for n in FLIP_RATES}, GAMES)

    short, long = by_flip[own][SPINS[0]], by_flip[own][SPINS[-1]]
    coins = (
        f"With {SPINS[0]} s spins the first player wins {first_wins(short)} and {typical(short)}. "
        f"With {SPINS[-1]} s spins they win {first_wins(long)} and {typical(long)}."
    )
    hands = (
        f"With your coin they win {first_wins(by_rate[FLIP_RATES[0]])} if both flip "
        f"{FLIP_RATES[0]} cards a minute, and {first_wins(by_rate[FLIP_RATES[-1]])} at "
        f"{FLIP_RATES[-1]}."
    )
    stuck = [
        f"{r.settings['spin.median']:g} s spins at {name} ({in_100(r.unfinished.value)})"
        for name, results in by_spin.items()
        for r in results
        if r.unfinished.value > study.thresholds.unfinished
    ]
    lengths = [series(name, map(median_minutes, results)) for name, results in by_spin.items()]
    return Finding(
        f"{coins} {hands}",
        pictures=[
            fairness_chart(
                study, "The first player's share, by spin time", "typical spin (s)", SPINS, by_spin
            ),
            fairness_chart(
                study,
                "The first player's share, by flip rate",
                "near cards a minute, one hand",
                FLIP_RATES,
                {"your coin": by_rate.values()},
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
        notes=[f"Games go unfinished with {listed(stuck)}."] if stuck else [],
        briefs={"spin": coins},
    )
