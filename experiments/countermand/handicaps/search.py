"""The search for a handicap: climb the aids on a few tables, then try the best on fresh ones."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from experiments.advice.shapes import ShareOfTables
from experiments.core.findings import Figure
from experiments.core.study import Study
from experiments.countermand.across_tables import AcrossTables, play_across
from experiments.countermand.handicaps.aids import (
    NOTHING,
    Aid,
    Changes,
    Sides,
    ladder,
    set_ups,
    slow_opening,
)
from experiments.text.charting import value
from sim.config.settings import Settings
from sim.engine.estimates import Z95
from sim.errors import InputError

SEARCH_TABLES, SEARCH_GAMES = 6, 480
TABLES, GAMES = 24, 3_600
SHORTEST, EVENEST, MOST_OFFERED = 2, 2, 2  # finalists of each kind, and those that are kept
NEAR = 1.5  # times the `handicap` threshold: an aid that looks this near to even may be so
FAR_SHORT = 0.25  # after a rung that wins less than this, the next is not worth playing
MORE_UNFINISHED = 0.05  # than between equals

# From the changes, the number of tables and a seed: the two players at each table.
Seating = Callable[[Changes, int, int], list[Settings]]


@dataclass(frozen=True)
class WeakerSide:
    """The weaker player's fortunes over many tables."""

    wins: Figure  # of decided games, at all the tables together
    holds: ShareOfTables  # where the game is within twice the `handicap` threshold of even
    first_turn_wins: Figure  # by either player
    even: bool  # within that threshold over all, and holding at enough of the tables


@dataclass(frozen=True)
class TriedAid:
    aid: Aid
    weaker: WeakerSide
    helps: bool  # the game is nearer to even, is no first-turn lottery, and does not drag

    @property
    def works(self) -> bool:
        return self.helps and self.weaker.even


def too_few_games(study: Study) -> bool:
    """Whether a figure's own doubt fills more than half of the band that a handicap must hit."""
    return Z95 / 2 / math.sqrt(study.effort(GAMES).most_games) > study.thresholds.handicap / 2


class HandicapSearch:
    """For one kind of unequal pair, whom `seating` puts at each table.

    `care` multiplies the tables and games of the screening, and the number of finalists.
    """

    def __init__(self, study: Study, seating: Seating, sides: Sides, care: int = 1) -> None:
        self.study, self.seating = study, seating
        self.sides, self.care = sides, care

    def unhelped(self) -> AcrossTables:
        tables = self.seating({}, TABLES, self.study.session.seed)
        return play_across(self.study, [tables], GAMES)[0]

    def weaker_side(self, outcomes: AcrossTables) -> WeakerSide:
        lines, seat = self.study.thresholds, self.sides.weaker
        wins, holds = outcomes.wins(seat), outcomes.holds(seat, 2 * lines.handicap)
        near = wins.value is not None and abs(wins.value - 0.5) <= lines.handicap
        return WeakerSide(
            wins, holds, outcomes.first_turn_wins, near and holds.value >= lines.tables
        )

    def remedies(
        self, settings: Settings, unhelped: AcrossTables, equals: AcrossTables
    ) -> list[TriedAid]:
        """Those that work, shortest first; or else the nearest. `equals` is the usual game."""
        seat, failed = self.sides.weaker, []
        offered: list[TriedAid] = []
        for finalist in self._finalists(settings, equals):
            # One that only adds to another is no choice.
            if any(set(each.aid.sentences) < set(finalist.sentences) for each in offered):
                continue
            for aid, outcomes in self._play(self.study, [finalist], TABLES, GAMES):
                weaker, off_even = self.weaker_side(outcomes), outcomes.off_even(seat)
                helps = off_even < unhelped.off_even(seat) and self._sound(outcomes, equals)
                if helps and weaker.even:
                    offered.append(TriedAid(aid, weaker, helps))
                else:
                    failed.append(((not helps, off_even), TriedAid(aid, weaker, helps)))
            if len(offered) == MOST_OFFERED:
                break
        if offered or not failed:
            return offered
        return [min(failed, key=lambda each: each[0])[1]]

    def _finalists(self, settings: Settings, equals: AcrossTables) -> list[Aid]:
        """The shortest few that look even, and those that look most even."""
        lines, seat = self.study.thresholds, self.sides.weaker
        screened = []
        for set_up in set_ups(settings, self.sides):
            # Closer cards about double first-turn wins.
            if set_up != NOTHING and 2 * value(equals.first_turn_wins) > lines.first_turn_wins:
                set_up = set_up.plus(slow_opening(settings))
            screened += self._climb(ladder(settings, self.sides, set_up, finely=self.care > 1))
        sound = [(aid, outcomes) for aid, outcomes in screened if self._sound(outcomes, equals)]
        ranked = sorted(sound or screened, key=lambda each: each[1].off_even(seat))
        near = [aid for aid, outcomes in ranked if outcomes.off_even(seat) < NEAR * lines.handicap]
        finalists = sorted(near, key=_length)[: self.care * SHORTEST]
        finalists += [aid for aid, _ in ranked[: self.care * EVENEST] if aid not in finalists]
        return sorted(finalists, key=_length)

    def _climb(self, rungs: list[list[Aid]]) -> list[tuple[Aid, AcrossTables]]:
        """Up to the rung that gives too much help, on games that the finalists will not see."""
        study = self.study.fresh("handicaps")
        screened, place = [], 0
        while place < len(rungs):
            aids = [aid for aid in rungs[place] if aid != NOTHING]
            played = self._play(study, aids, self.care * SEARCH_TABLES, self.care * SEARCH_GAMES)
            screened += played
            shares = [outcomes.wins(self.sides.weaker).value or 0 for _, outcomes in played]
            if shares and min(shares) > 0.5:
                break
            far_short = max(shares, default=0) < FAR_SHORT and place + 3 < len(rungs)
            place += 2 if far_short else 1
        return screened

    def _sound(self, outcomes: AcrossTables, equals: AcrossTables) -> bool:
        """Neither a lottery nor a slog, beyond what the rules make of any game."""
        most = max(self.study.thresholds.first_turn_wins, value(equals.first_turn_wins))
        lottery = value(outcomes.first_turn_wins) > most
        return not lottery and outcomes.unfinished <= equals.unfinished + MORE_UNFINISHED

    def _play(
        self, study: Study, aids: Iterable[Aid], tables: int, games: int
    ) -> list[tuple[Aid, AcrossTables]]:
        possible = []
        for aid in aids:
            try:
                possible.append((aid, self.seating(aid.changes, tables, study.session.seed)))
            except InputError:  # the user's own rules forbid it, as a drawn grid does a head start
                continue
        played = play_across(study, [cells for _, cells in possible], games)
        return [(aid, outcomes) for (aid, _), outcomes in zip(possible, played, strict=True)]


def _length(aid: Aid) -> int:
    return len(aid.text)
