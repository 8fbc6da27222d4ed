"""What a Countermand strategy may see, each time that a hand is about to touch a card."""

import math

from sim.countermand.kernels.state import SIGHT
from sim.jit.script import View, ViewType, behind, expose


class Turn(View):
    @property
    def me(self) -> int:
        """My seat: 0 or 1."""
        return behind(self).me

    @property
    def number(self) -> int:
        """This turn's number in the game, from 1."""
        return behind(self).number

    @property
    def cards(self) -> int:
        """Cards on the table."""
        return behind(self).cards

    @property
    def held(self) -> int:
        """Cards that I held when the coin was spun."""
        return behind(self).held

    @property
    def flips(self) -> int:
        """Flips that I have begun in this turn."""
        return behind(self).flips

    @property
    def needed(self) -> int:
        """Further flips that would win, after giving back; more than are left if none would."""
        sight = behind(self)
        return max(sight.flips_to_win - sight.flips, 0)

    @property
    def win_at(self) -> int:
        """Cards that win in this turn."""
        return behind(self).win_at

    @property
    def penalty(self) -> int:
        """Cards that I lose if the coin stops now and catches me, after my flips so far."""
        return behind(self).penalty

    @property
    def give_back(self) -> int:
        """Cards that I must turn back, caught or not, after my flips so far."""
        return behind(self).give_back

    @property
    def seconds(self) -> float:
        """Time since the spin."""
        return behind(self).seconds

    @property
    def flip_time(self) -> float:
        """My time for one near card."""
        return behind(self).flip_time

    @property
    def rattling(self) -> bool:
        """Whether I can hear the coin rattle."""
        return behind(self).time_left < math.inf

    @property
    def time_left(self) -> float:
        """My guess, from the rattle, at the seconds left; infinite until I hear one."""
        return behind(self).time_left

    @property
    def last_spin(self) -> float:
        """How long the turn before this one lasted; 0 in the first turn."""
        return behind(self).last_spin

    @property
    def was_caught(self) -> bool:
        """Whether I was caught in my last turn."""
        return behind(self).was_caught

    @property
    def caught_before(self) -> int:
        """How many of my earlier turns ended caught."""
        return behind(self).caught_before


class TurnType(ViewType):
    pass


expose(Turn, TurnType)
TURN = TurnType("Turn", SIGHT)
