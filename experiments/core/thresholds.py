"""The values at which verdicts turn. `--threshold KEY=VALUE` moves them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

from experiments.core.wording import listed
from sim.config.declaration import Setting
from sim.config.values import Number, typed, word
from sim.errors import InputError, did_you_mean, quoted


def _threshold(default: float, most: float, meaning: str, game: str | None = None) -> Any:
    """A field that also says how its value is read, what it means, and which game uses it."""
    setting = Setting("", default, Number(0, most, "share" if most <= 1 else ""), "set", meaning)
    return field(default=default, metadata={"setting": setting, "game": game})


_both = _threshold
_countermand = partial(_threshold, game="countermand")
_durdle = partial(_threshold, game="durdle")


@dataclass(frozen=True)
class Thresholds:
    tables: float = _both(0.8, 1, "a check passes if it holds at this share of buyers' tables")
    unfinished: float = _both(0.01, 1, "the most games that may go unfinished")
    countermand_minutes: float = _countermand(10, 1e6, "the most minutes for a typical game")
    durdle_minutes: float = _durdle(5, 1e6, "the most minutes for a typical game")
    long_games: float = _both(2, 1e6, "9 games in 10 must end within this many times that limit")
    draws: float = _both(0.1, 1, "the most games that may be drawn")
    first_turn_wins: float = _both(0.05, 1, "the most games that may end in their very first turn")

    fair: float = _countermand(0.03, 0.5, "a seat is fair within this much of an even share")
    handicap: float = _countermand(0.05, 0.5, "a handicap works if it comes this near to even")
    shorter_player: float = _countermand(0.4, 1, "the least that a player 20 cm shorter must win")
    stopping: float = _countermand(0.05, 0.5, "stopping is a real decision if it gains this much")
    skill: float = _countermand(0.55, 1, "the least that a player 10% faster must win")
    brainless_wins: float = _countermand(0.45, 1, "the most that a player with no skill may win")

    stalled: float = _durdle(0.1, 1, "the most games that may stall")
    abandoned: float = _durdle(0.05, 1, "the most games that three sharp players may abandon")
    wait: float = _durdle(3, 1e6, "the most minutes that the first player out may wait, on average")
    variety: float = _durdle(6, 200, "the fewest moves of 10 that sharp players must really use")
    both_sides: float = _durdle(0.05, 0.5, "the least share of a sharp duel's moves on each side")
    brainless: float = _durdle(0.05, 0.5, "the most that a fixed move may gain over an even share")
    live: float = _durdle(0.02, 1, "a number is alive if best play can use it this often")

    # Bounds on character, which bind advice only.
    skill_edge: float = _countermand(0.75, 1, "advice keeps this share of a faster player's lead")
    unwarned_blows: float = _countermand(
        0.05, 1, "advice lets one sudden stop cost a fifth of the cards in this share of games"
    )
    penalty_endings: float = _countermand(
        0.1, 1, "advice lets this share of games end on the loser's own penalty"
    )
    matches: float = _durdle(0.5, 1, "advice keeps this share of the matches in a sharp duel")
    hardest_quick: float = _durdle(1, 1e6, "advice lets a Quick deal this many times the highest")

    matters: float = _both(0.02, 1, "a reading matters if it moves a win share this much")
    longer: float = _both(0.15, 1, "or if it changes the length by this share")

    @classmethod
    def declared(cls, game: str | None = None) -> dict[str, Setting]:
        """Those that `game` uses, or else all of them."""
        return {
            each.name: each.metadata["setting"]
            for each in fields(cls)
            if game is None or each.metadata["game"] in (None, game)
        }

    @classmethod
    def read(cls, given: Mapping[str, object]) -> "Thresholds":
        known = cls.declared()
        for key in given:
            if word(key) not in known:
                raise InputError(
                    f"There is no threshold {quoted(key)}.{did_you_mean(word(key), known)} "
                    f"They are: {', '.join(known)}."
                )
        return cls(**{word(key): known[word(key)].read(v, key) for key, v in given.items()})

    def moved(self, game: str) -> dict[str, float]:
        """Those of the game that are not at their defaults."""
        return {
            key: getattr(self, key)
            for key, setting in self.declared(game).items()
            if getattr(self, key) != setting.default
        }

    def moved_in_words(self, game: str) -> str:
        """A sentence for any verdict, or nothing if no threshold was moved."""
        usual = self.declared()
        named = [f"{k} from {usual[k].default:g} to {v:g}" for k, v in self.moved(game).items()]
        noun = "thresholds" if len(named) > 1 else "threshold"
        return f"You moved the {noun} {listed(named)}." if named else ""

    def described(self) -> dict[str, str]:
        return {
            key: f"{typed(float(getattr(self, key)))}: {setting.help}"
            for key, setting in self.declared().items()
        }

    @property
    def fair_band(self) -> tuple[float, float]:
        return 0.5 - self.fair, 0.5 + self.fair
