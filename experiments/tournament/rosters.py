"""Who plays in a tournament."""

from collections.abc import Iterable
from typing import NamedTuple

from experiments.core.session import GivenStrategy, Session
from sim.config.settings import Settings
from sim.errors import InputError

MOST_STRATEGIES = 30
TWO_HANDS = 1.5  # roughly the cards of two hands, for each of one


class Roster(NamedTuple):
    entrants: dict[str, GivenStrategy]  # each one's `strategy` setting, by name
    left_out: dict[str, str]  # and why

    @property
    def notes(self) -> list[str]:
        return [f"{name} was left out. {why}" for name, why in self.left_out.items()]


def roster(session: Session, settings: Settings, named: Iterable[GivenStrategy] = ()) -> Roster:
    """The strategies named, which must all be able to play. A lone one joins the usual ones."""
    chosen = _by_name(session, settings, named)
    if len(chosen) > MOST_STRATEGIES:
        raise InputError(
            f"A tournament takes {MOST_STRATEGIES} strategies at most, not {len(chosen):,}. To "
            "try many values against one opponent, sweep p1.strategy instead."
        )
    for strategy in chosen.values():
        if why := refusal(session, settings, strategy):
            raise InputError(why)
    if len(chosen) > 1:
        return Roster(chosen, {})
    seated = [settings.of(seat, "strategy") for seat in range(settings.players)]
    usual = playable(session, settings, [*usual_strategies(settings), *seated])
    return usual._replace(entrants=chosen | usual.entrants)


def playable(session: Session, settings: Settings, strategies: Iterable[GivenStrategy]) -> Roster:
    """Those that the rules allow and the solvers can provide. If none, the rules are at fault."""
    named = _by_name(session, settings, strategies)
    refusals = {name: refusal(session, settings, strategy) for name, strategy in named.items()}
    left_out = {name: why for name, why in refusals.items() if why}
    if len(left_out) == len(named):
        raise InputError(next(iter(left_out.values())))
    return Roster({name: named[name] for name in named if name not in left_out}, left_out)


def refusal(session: Session, settings: Settings, strategy: GivenStrategy) -> str | None:
    """Why a table of this strategy cannot be played, if it cannot."""
    try:
        session.match(settings.for_all({"strategy": strategy}))
    except InputError as error:
        return str(error).removeprefix("p1.strategy: ")
    return None


def usual_strategies(settings: Settings) -> list[str]:
    """The built-in strategies that play when the user names none."""
    if settings.game.name == "durdle":
        fixed = [f"Q{n}" for n in settings["quick"][:-3:-1]] + [f"D{settings['durdle'][-1]}"]
        thinking = ["habit", "wary", "avenger", "learner", "human", "optimal"]
        return ["random", *(f"fixed:{move}" for move in fixed), *thinking]
    # Quotas and timers are sized to the spin, from timid to bold.
    real, spin = settings["table.model"] == "real", settings["spin.median"]
    flips = spin / settings["flip_time"] * (TWO_HANDS if real and settings["hands"] == 2 else 1)
    quotas = [f"quota:{max(round(flips * share), 1)}" for share in (0.5, 0.75, 1)]
    if not real:  # a timer is then only a quota, and there is no rattle to hear
        return ["greedy", *quotas, "optimal"]
    timers = [f"timer:{float(f'{spin * share:.2g}'):g}" for share in (0.75, 1)]
    return ["greedy", *quotas, *timers, "listener:0", "listener", "optimal"]


def _by_name(
    session: Session, settings: Settings, strategies: Iterable[GivenStrategy]
) -> dict[str, GivenStrategy]:
    named: dict[str, GivenStrategy] = {}
    for given in strategies:
        strategy = settings.game.declared["strategy"].read(given, "strategy")
        name = str(session.cast.strategy(settings.game.name, strategy))
        while name in named and named[name] != strategy:  # two objects that print alike
            name += "'"
        named[name] = strategy
    return named
