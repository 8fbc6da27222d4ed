"""Which games of which job to play next, and what the finished chunks add up to.

A game depends only on the seed and its number, and tallies add exactly. So chunks may be cut by
the clock and finish in any order, and the result is still the same.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sim.config.effort import FEWEST_GAMES
from sim.engine.estimates import games_for_precision
from sim.engine.jobs import Job, Played
from sim.engine.tally import Tally

# The end of a job is cut ever finer, so that workers finish together, but no finer than this:
SHORTEST_CHUNK_SHARE = 0.02  # of the usual seconds
FEWEST_UNTRIED_GAMES = 64  # while the pace is unknown

Player = Callable[[int, int, float], Played]  # takes the first game, how many, and a time limit


class Cell:
    """One job's progress."""

    def __init__(self, job: Job, player: Player) -> None:
        self.job, self.player = job, player
        self.waiting: list[range] = []  # games that nobody is playing yet
        self.tally: Tally | None = None
        self.games = self.goal = 0
        self.pace: float | None = None  # games a second, on one worker
        self.begun, self.ended = math.inf, 0.0
        self._aim_for(job.effort.games or FEWEST_GAMES)

    def cut(self, seconds: float, sharers: int) -> range:
        """Take the next chunk's games off the waiting list."""
        fair_share = sum(map(len, self.waiting)) / sharers
        if self.pace is None:
            size = math.ceil(max(fair_share, FEWEST_UNTRIED_GAMES))
        else:
            usual = self.pace * seconds
            size = math.ceil(min(usual, max(fair_share, usual * SHORTEST_CHUNK_SHARE)))
        games = self.waiting.pop()
        if size < len(games):
            self.waiting.append(games[size:])
        return games[:size]

    def take(self, asked: range, played: Played) -> None:
        """Add a chunk's result. Games that it had no time for wait again."""
        count, now = played.tally.games, time.perf_counter()
        if count < len(asked):
            self.waiting.append(asked[count:])
        self.tally = self.tally + played.tally if self.tally else played.tally
        self.games += count
        self.pace = count / max(played.seconds, 1e-9)
        self.begun, self.ended = min(self.begun, now - played.seconds), now
        # Precision is judged only at these goals, which no thread count can move.
        if self.games == self.goal and self.job.effort.games is None:
            self._aim_for(games_for_precision(self.tally, self.job.effort.precision))

    def _aim_for(self, goal: int) -> None:
        first = self.job.first_game
        if goal > self.games:
            self.waiting.append(range(first + self.games, first + goal))
        self.goal = goal

    @property
    def played(self) -> Played | None:
        return Played(self.tally, self.ended - self.begun) if self.tally else None

    @property
    def share_done(self) -> float:
        probing = self.job.effort.games is None and self.goal == FEWEST_GAMES
        return 0.0 if probing else self.games / self.goal


class Chunk(NamedTuple):
    job_index: int
    player: Player
    games: range
    seconds: float  # to stop after; inf if the games were counted out to fit

    def play(self) -> Played:
        return self.player(self.games.start, len(self.games), self.seconds)


class Schedule:
    """Hands out chunks of about `seconds`, job after job. It holds no lock of its own."""

    def __init__(
        self,
        jobs: Sequence[Job],
        known: Sequence[Played | None],
        player_of: Callable[[Job], Player],
        workers: int,
        seconds: float,
    ) -> None:
        self._jobs, self._results, self._player_of = jobs, list(known), player_of
        self._workers, self._seconds = workers, seconds
        self._unopened = deque(index for index, played in enumerate(known) if played is None)
        self._open: dict[int, Cell] = {}
        self._newly_finished: list[tuple[Job, Played]] = []

    @property
    def done(self) -> bool:
        return not (self._unopened or self._open)

    @property
    def share_done(self) -> float:
        left = len(self._unopened) + sum(1 - cell.share_done for cell in self._open.values())
        return 1 - left / len(self._jobs)

    def next_chunk(self) -> Chunk | None:
        """None if every game that is known to be needed has been handed out."""
        index = next((index for index, cell in self._open.items() if cell.waiting), None)
        if index is None:
            if not self._unopened:
                return None
            index = self._unopened.popleft()
            self._open[index] = Cell(self._jobs[index], self._player_of(self._jobs[index]))
        cell = self._open[index]
        games = cell.cut(self._seconds, 1 if self._unopened else self._workers)
        return Chunk(index, cell.player, games, self._seconds if cell.pace is None else math.inf)

    def take(self, chunk: Chunk, played: Played) -> Played | None:
        """The whole job's result, if this chunk completes it."""
        cell = self._open[chunk.job_index]
        cell.take(chunk.games, played)
        if cell.games == cell.goal and (whole := cell.played):
            self._results[chunk.job_index] = whole
            self._newly_finished.append((cell.job, whole))
            del self._open[chunk.job_index]
        return self._results[chunk.job_index]

    def pop_finished(self) -> list[tuple[Job, Played]]:
        """The jobs that have been completed since this was last called."""
        finished, self._newly_finished = self._newly_finished, []
        return finished

    def so_far(self) -> list[Played | None]:
        """For each job, whatever has been played of it."""
        results = list(self._results)
        for index, cell in self._open.items():
            results[index] = cell.played
        return results
