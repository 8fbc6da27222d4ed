"""Players who look every round up in a solution. They are data, which the kernel reads itself."""

from dataclasses import replace

from sim.config.settings import Settings, seat_key
from sim.config.values import Number
from sim.durdle.policy import Plan
from sim.durdle.solvers.solved_play import own_target_rule, solved_play
from strategies.durdle.base import DurdleStrategy


class SolvedStrategy(DurdleStrategy):
    """It picks its own targets. Among four or more, a `target` other than `random` overrules it."""

    def skill_of(self, settings: Settings, seat: int) -> float:
        raise NotImplementedError

    def plan(self, settings: Settings, seat: int) -> Plan:
        skill, told = self.skill_of(settings, seat), settings.is_given(seat_key(seat, "target"))
        target = None if told else own_target_rule(settings, skill)
        return Plan(str(self), target=target, policy=solved_play(settings, skill).policy)


class Optimal(SolvedStrategy):
    """Plays the solved duel, the equilibrium among three, and the best play found among more."""

    def skill_of(self, settings: Settings, seat: int) -> float:
        return 1.0


class Human(SolvedStrategy):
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
