"""Quick & Durdle in plain Python, from the rules. It shares no code with the simulator.

A *play* is (side, number, target). Formulas here are Python expressions.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple


class Position(NamedTuple):
    """Whatever no rule looks at stays as it began, so that equal positions compare equal."""

    lives: tuple  # by seat; 0 is out
    last: tuple = ()  # each seat's (side, number)
    quiet: int = 0
    round: int = 1


def worked_out(formula, **names):
    exact = {name: Fraction(value) for name, value in names.items()}
    return math.floor(eval(str(formula), {}, exact))


@dataclass(frozen=True)
class Rules:
    """A field for every rule, named for its key. A rule that is missing here fails the tests."""

    players: int = 2
    life: object = 10
    quick: tuple = (1, 2, 3, 4, 5)
    durdle: tuple = (1, 2, 3, 4, 5)
    targeting: str = "blind"  # changes only what players know
    quick_compare: str = "target"
    lower_quick: str = "nothing"
    match: str = "blocks"
    no_repeat: bool = False
    stall_rounds: int | None = None
    damage_quick: object = None
    damage_miss: object = None
    damage_match: object = None
    damage_back: object = 0
    heal: object = 0
    high_cost: int | None = None
    low_match_bonus: int | None = None
    upset: int | None = None
    better_quick: str = "higher"

    @classmethod
    def of(cls, keys):
        return cls(**{key.replace(".", "_"): value for key, value in keys.items()})

    @property
    def full_life(self):
        return worked_out(self.life, players=self.players)

    def start(self):
        return Position((self.full_life,) * self.players)

    def moves(self, position, seat):
        card = [("Q", n) for n in self.quick] + [("D", n) for n in self.durdle]
        return [move for move in card if not position.last or move != position.last[seat]]

    def after(self, position, plays):
        """`plays` maps each living seat to its play."""
        before = dict(enumerate(position.lives))
        blows = list(self.blows(plays))
        lives = self.attacks(before, plays)
        hurt = lives != before
        for seat, (side, number, _) in plays.items():
            if self.heal and lives[seat] > 0:
                attackers = sum(s == "Q" and target == seat for s, _, target in plays.values())
                names = {"durdled": side == "D", "number": number, "attackers": attackers}
                names["matched"] = (side == "D") * list(plays.values()).count(("Q", number, seat))
                names["dealt"] = sum(harm for by, to, harm in blows if by == seat != to)
                names["taken"] = sum(harm for _, to, harm in blows if to == seat)
                gain = worked_out(self.heal, **names, life=lives[seat], round=position.round)
                lives[seat] = min(lives[seat] + gain, self.full_life)
                hurt = hurt or gain < 0
        quiet = position.quiet + 1 if self.stall_rounds and not hurt else 0
        if quiet == self.stall_rounds:
            lives, quiet = {seat: life - 1 for seat, life in lives.items()}, 0
        return Position(
            tuple(max(life, 0) for life in lives.values()),
            tuple(plays.get(seat, ())[:2] for seat in lives) if self.no_repeat else (),
            quiet,
            position.round + 1 if "round" in str(self.heal) else 1,
        )

    def attacks(self, lives, plays):
        after = dict(lives)
        for _, victim, harm in self.blows(plays):
            after[victim] -= harm
        return after

    def blows(self, plays):
        """Each as (by whom, to whom, how much)."""
        for attacker, (side, number, target) in plays.items():
            if side != "Q":
                continue
            if self.high_cost and number >= self.high_cost:
                yield attacker, attacker, 1
            their_side, theirs, their_target = plays[target]
            facing = their_side == "Q" and their_target == attacker
            incoming = [n for s, n, t in plays.values() if s == "Q" and t == attacker]
            beats_all = all(self.over_quick(number, other) for other in incoming)
            lands = self.quick_compare != "all_attackers" or beats_all
            if their_side == "D" and theirs == number:
                yield target, attacker, self.from_match(number)
                yield attacker, target, number if self.match == "trades" and lands else 0
            elif their_side == "D":
                yield attacker, target, lands * self.damage(self.damage_miss, number, theirs)
                yield target, attacker, self.damage(self.damage_back, number, theirs)
            elif self.quick_compare == "mutual" and not facing:
                yield attacker, target, number
            elif self.over_quick(number, theirs):
                if lands or (facing and self.lower_quick == "backfire"):
                    yield attacker, target, self.over_quick(number, theirs)
            elif self.lower_quick == "backfire" and not facing:
                yield target, attacker, self.over_quick(theirs, number)

    def damage(self, formula, attack, defence):
        if formula is None:
            return attack
        top = max(*self.quick, *self.durdle)
        return max(worked_out(formula, attack=attack, defence=defence, top=top), 0)

    def from_match(self, number):
        higher = [other for other in self.durdle if other > number]
        bonus = (self.low_match_bonus or 0) * len(higher)
        return self.damage(self.damage_match, number, number) + bonus

    def over_quick(self, mine, theirs):
        if self.damage_quick is not None:
            return self.damage(self.damage_quick, mine, theirs)
        ranked = sorted(self.quick, reverse=self.better_quick == "lower")
        worst, best = ranked[0], ranked[-1]
        if self.upset and worst != best and {mine, theirs} == {worst, best}:
            return self.upset if mine == worst else 0
        return abs(mine - theirs) if ranked.index(mine) > ranked.index(theirs) else 0


def play_round(lives, plays, **readings):
    """The lives after the attacks. Both arguments are keyed by player."""
    return Rules(**readings).attacks(lives, plays)


def play_at_random(rng, players, life, **readings):
    """The winner (None for a draw) and the number of rounds."""
    lives, rounds = dict.fromkeys(range(players), life), 0
    while len(lives) > 1:
        plays = {
            me: (rng.choice("QD"), rng.randint(1, 5), rng.choice([p for p in lives if p != me]))
            for me in lives
        }
        lives = {p: left for p, left in play_round(lives, plays, **readings).items() if left > 0}
        rounds += 1
    return next(iter(lives), None), rounds
