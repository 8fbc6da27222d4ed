"""How often `fit` rejects a true model, and catches a wrong pace, on made-up evenings."""

from collections.abc import Iterator, Mapping

from benchmarks.measuring import Result
from experiments.core.games import game_module
from experiments.core.measurement import LoggedGame
from experiments.core.session import Session
from experiments.fitting.fit import fit_playtest
from experiments.fitting.judge import EVENING, SEED, judgement_of, predict
from experiments.fitting.records import Playtest
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.config.settings_file import load_settings
from sim.engine import tally as counted
from sim.engine.estimates import TICKS_PER_MINUTE, rate
from sim.engine.runner import Runner

EVENINGS, FITTED_EVENINGS = 400, 40
SHORT_GAME: dict[str, object] = {"win_at": 42, "start": 24}
# The rules, the truth's differences from the model, and the least and the most to be rejected.
CASES: Mapping[
    str, tuple[str, dict[str, object], dict[str, object], float | None, float | None]
] = {
    "Countermand, true": ("countermand", {}, {}, None, 0.1),
    "Countermand, unequal players": (
        "countermand",
        {},
        {"p1.flip_time": 0.73, "p2.flip_time": 0.88},
        None,
        0.1,
    ),
    "Countermand, flips 25% slower": ("countermand", {}, {"flip_time": 1.0}, 0.9, None),
    "Countermand, flips 25% quicker": ("countermand", {}, {"flip_time": 0.6}, 0.9, None),
    "A short game, true": ("countermand", SHORT_GAME, {}, None, 0.1),
    "A short game, flips 25% slower": ("countermand", SHORT_GAME, {"flip_time": 1.0}, 0.9, None),
    "A short game, flips 25% quicker": ("countermand", SHORT_GAME, {"flip_time": 0.6}, 0.9, None),
    "Quick & Durdle, true": ("durdle", {"strategy": "human"}, {}, None, 0.1),
    "Quick & Durdle, sharp players": ("durdle", {"strategy": "human"}, {"skill": 0.8}, None, 0.1),
}


def evenings(truth: Settings, count: int) -> Iterator[list[LoggedGame]]:
    """Each game is played alone, on a seed that no prediction uses."""
    session = Session(SEED + 1, Runner(1))
    for first in range(0, count * EVENING, EVENING):
        jobs = [session.job(truth, Effort(1), first + number) for number in range(EVENING)]
        yield [logged(truth, tally) for tally in session.tallies_of(jobs)]


def logged(truth: Settings, tally: counted.Tally) -> LoggedGame:
    """One game's line on the sheet."""

    def total(measure: int) -> float:
        return float(sum(tally.histogram(measure, done).values.sum() for done in (True, False)))

    turns, minutes = round(total(counted.TURNS)), total(counted.TIME) / TICKS_PER_MINUTE
    if truth.game.name == "durdle":
        moves, low = total(counted.MOVES), float(tally.moves_played(10)[:3].sum())
        tallies = {"durdle_share": (total(counted.DURDLES), moves), "low_quick_share": (low, moves)}
        return LoggedGame(
            2, turns, minutes, tallies=tallies | {"matches": (total(counted.MATCHES), 1)}
        )
    measures = {
        "flips_a_turn": counted.FLIPS,
        "caught_share": counted.CATCHES,
        "unwarned_share": counted.UNWARNED_CATCHES,
    }
    tallies = {name: (total(measure), turns) for name, measure in measures.items()}
    first_won = bool(tally.outcomes[counted.FIRST_MOVER_WON])
    return LoggedGame(2, turns, minutes, None, first_won, tallies=tallies)


def _share(what: str, hits: list[bool], least: float | None, most: float | None) -> Result:
    share = rate(sum(hits), len(hits))
    detail = (
        f"{len(hits)} evenings of {EVENING} games; 95% interval {share.low:.1%} to {share.high:.1%}"
    )
    return Result(what, share.value, least, most, detail)


def measure() -> Iterator[Result]:
    session = Session(SEED, Runner(1))
    for name, (game, rules, differences, least, most) in CASES.items():
        model = game_module(game, "playtest").as_played(load_settings(game, rules))
        prediction = predict(session, model)
        played = evenings(model.changed(differences), EVENINGS)
        rejected = [judgement_of(prediction, games).call == "model is off" for games in played]
        yield _share(f"Evenings rejected: {name}", rejected, least, most)

    model = load_settings("countermand", {"first": "random"})
    truth = {"flip_time": 1.0, "spin.abrupt": 0.25, "strategy": 1.0}
    covered: dict[str, list[bool]] = {key: [] for key in truth}
    for games in evenings(model.changed(truth | {"strategy": "listener:1"}), FITTED_EVENINGS):
        result = fit_playtest(Playtest(games=games), model, session, evenings=1)
        for each in result.corrections:
            covered[each.key].append(each.after.low <= truth[each.key] <= each.after.high)
    for key, hits in covered.items():
        yield _share(f"Evenings whose 95% range covers the true {key}", hits, 0.85, None)
