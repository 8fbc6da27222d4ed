"""Players who look every round up in a playbook. They are data, which the kernel reads itself."""

from dataclasses import replace

from sim.config.settings import Settings, seat_key
from sim.config.values import Number
from sim.durdle.policy import Plan
from sim.durdle.solvers.playbook import Playbook, picks_the_exposed, playbook
from strategies.durdle.base import DurdleStrategy


class ByTheBook(DurdleStrategy):
    """It picks its own targets. Among four or more, a `target` other than `random` overrules it."""

    rough = False

    def skill_of(self, settings: Settings, seat: int) -> float:
        raise NotImplementedError

    def playbook(self, settings: Settings, seat: int) -> Playbook:
        return playbook(settings, self.skill_of(settings, seat), self.rough)

    def plan(self, settings: Settings, seat: int) -> Plan:
        told = settings.is_given(seat_key(seat, "target"))
        picky = picks_the_exposed(settings, self.skill_of(settings, seat)) and not told
        policy = self.playbook(settings, seat).policy
        return Plan(str(self), target="exposed" if picky else None, policy=policy)

    def _memory(self) -> dict[str, float]:
        """Without a script there is none, and `rough` is no parameter."""
        return {}


class Optimal(ByTheBook):
    """Plays the solved duel, the equilibrium among three, and the best play found among more."""

    def skill_of(self, settings: Settings, seat: int) -> float:
        return 1.0


class Human(ByTheBook):
    """Picks better moves more often, by a skill from 0 (random) to 1 (perfect), as in human:0.7.
    With `adapt`, it also answers an opponent who keeps to one or two moves.
    """

    parameters = {"skill": Number(0, 1, "share"), "adapt": Number(0, 1, "share")}
    # None leaves it to the player's setting of the same name.
    skill: float | None = None
    adapt: float | None = None

    def skill_of(self, settings: Settings, seat: int) -> float:
        return settings.of(seat, "skill") if self.skill is None else self.skill

    def plan(self, settings: Settings, seat: int) -> Plan:
        adapt = settings.of(seat, "adapt") if self.adapt is None else self.adapt
        return replace(super().plan(settings, seat), adapt=adapt)


class RoughOptimal(Optimal):
    """`optimal` with a rough playbook, for screening many rule sets."""

    rough = True


class RoughHuman(Human):
    """`human` with a rough playbook, for screening many rule sets."""

    rough = True
