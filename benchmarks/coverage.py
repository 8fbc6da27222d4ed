"""How often do the 95% ranges from a made-up evening of spins cover the truth?

python -m benchmarks.coverage [--evenings N] [--set KEY=VALUE]...
"""

import argparse
from collections.abc import Iterable

import numpy as np

from experiments.core.session import Session
from experiments.fitting.fit import fit_playtest
from experiments.fitting.records import Playtest, TimedSpin
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.config.settings_file import load_settings
from sim.countermand.coin import Coin
from sim.engine.estimates import rate
from sim.engine.runner import Runner

SPINS = (10, 30, 100)
GAMES_FOR_THE_TRUTH = 4_000_000


def evening(truth: Settings, count: int, rng: np.random.Generator) -> Playtest:
    """Spins of the true coin, duds included, to the hundredth as a stopwatch shows them."""
    times = Coin.of(truth, 0).quantiles(rng.random(count))
    duds = rng.uniform(0.01, truth["spin.dud_time"], count)
    times = np.where(rng.random(count) < truth["spin.duds"], duds, times)
    return Playtest(spins=[TimedSpin(time) for time in times.round(2).tolist()])


def covered(ranges: Iterable[tuple[float, float]], truth: float) -> str:
    hits = [low <= truth <= high for low, high in ranges]
    share = rate(sum(hits), len(hits))
    return f"{share.value:.1%} ({share.low:.1%} to {share.high:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evenings", type=int, default=400, help="for each number of spins")
    parser.add_argument("--spins", type=int, nargs="+", default=SPINS, help="in an evening")
    parser.add_argument("--games", type=int, default=6_400, help="an evening; 0 plays none")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    truth = load_settings("countermand", dict(change.split("=", 1) for change in args.set))
    session = Session(args.seed, Runner(args.threads))
    columns = ["Spins", "Median spin", "Spread"]
    if args.games:
        share = session.play(truth, Effort(GAMES_FOR_THE_TRUTH)).first_player
        assert share
        print(f"True first-player share: {share.value:.2%} ({share.low:.2%} to {share.high:.2%})\n")
        columns += ["First-player share", "Simulation's interval alone", "Usual width"]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for count in args.spins:
        rng = np.random.default_rng([args.seed, count])
        medians, spreads, plausible, simulated = [], [], [], []
        for number in range(args.evenings):
            result = fit_playtest(evening(truth, count, rng), truth)
            assert result.spins
            medians.append((result.spins.median.low, result.spins.median.high))
            spreads.append((result.spins.spread.low, result.spins.spread.high))
            if args.games:
                played = session.fresh(f"{count} {number}").play(
                    result.settings, Effort(args.games)
                )
                assert played.first_player and played.first_player.plausible
                plausible.append(played.first_player.plausible)
                simulated.append((played.first_player.low, played.first_player.high))
        row = [covered(medians, truth["spin.median"]), covered(spreads, truth["spin.spread"])]
        if args.games:
            assert share
            width = f"{100 * np.median(np.diff(plausible)):.1f} points"
            row += [covered(plausible, share.value), covered(simulated, share.value), width]
        print(f"| {count} | {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
