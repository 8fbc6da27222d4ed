"""Play for five or more, learnt in practice games by a whole table or by one player.

After each batch of games the odds are nudged towards the actions that had an advantage. Quick 5
beats Quick 4 beats Durdle 5 beats Quick 5, so nudging alone goes round in circles; a pull towards
the recent average damps them (magnetic mirror descent), and the later batches are averaged. Where
advantages are too small to measure, sharp players also lean to the mix of their whole table, since
odds that drift on noise can be exploited. There is no proof here: what comes out is judged by what
a counter-strategy gains against it.

An action's *advantage* is the win chance after it, less the win chance before. Waiting for the end
of each game would be noisy, so a running estimate of everyone's chances, the *baseline*, stands in
for part of it (temporal-difference learning). A game stops once those left have a solved game.
"""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats, Ints
from sim.config.settings import Settings
from sim.durdle.kernels import decisions, lookup, targets
from sim.durdle.kernels.alias import AIM_SHIFT, CHOICE_MASK, Cells, alias_cells
from sim.durdle.kernels.kernel import gives_up, remember, remove_the_dead, sit_down
from sim.durdle.kernels.round import play_round
from sim.durdle.kernels.state import Policies, Setup
from sim.durdle.match import Match
from sim.durdle.policy import Plan, Policy, crowd_shape
from sim.durdle.solvers.duel_players import precision_of
from sim.engine.runner import search_runner, solver_threads, with_progress
from sim.jit.compiling import kernel, rare_step, step
from sim.jit.formulas import raise_any_fault
from sim.jit.streams import PLAYERS, SCRIPTS, Stream, draw, open_stream, stream_key

LARGEST_TABLE = 12  # a larger one plays as this one does
MOST_ROUNDS = 400
TRUST = 0.8  # in the baseline, against what really followed
EVEN = 0.5  # what a duel that does not end is worth
ONE = 1 << 24  # chances are summed as whole numbers, so the threads' shares add up exactly
MOST_HITS = 20  # in longer games one move's advantage is lost in noise, so practice shortens them
MOST_THREADS = 6  # each has sums of its own, which one thread must add up
PILOT_GAMES = 24  # at each table, to learn how long a game is
SETTLING = 5.0  # wins that a position must see before its baseline moves freely
IN_USE = 1.5  # times the odds of an action that is only being explored
LONGEST_NUDGE = 0.7
PULL = 0.6  # towards the recent average
FORGETTING = 0.2  # the weight of the latest odds in that average
CONFORMITY = 0.06  # of a usual advantage: the price of a unit of log odds away from the table's mix
SETTLED = 0.35  # the share of the batches after which they are averaged
BORROWED = 10.0  # plays' worth of the advantage in like positions, added to each position's own
SELF_PLAY_SEED, COUNTER_SEED = 1, 2
TABLE_KINDS = (2, 3, 4, 5, 6, 8, 12)  # the most players at each kind that a policy tells apart


class Training(NamedTuple):
    """How long to practise, and how boldly."""

    batches: int
    decisions: int  # in each batch, at all tables together
    levels: int = 20  # the most levels of life that are told apart
    exploration: float = 0.04  # shared among all actions, so that each one's advantage stays known
    pace: float = 4.0  # the first batch's nudge, in log odds, for an advantage of the usual size
    slowing: float = 3.0  # the last batch's pace is 1 / (1 + this) of that
    noisy_from: int = 1  # among fewer players than this, advantages are surer: they conform less


# Exploring moves are dropped at the end. The more of them, the further that upsets the balance.
PERFECT = Training(240, 180_000, exploration=0.012, pace=8.0, slowing=8.0, noisy_from=12)
FALLIBLE = Training(20, 200_000)  # such play settles sooner
COUNTER = Training(150, 700_000)


class Endings(NamedTuple):
    """What is known without playing it out."""

    players: int  # with so many left, or fewer
    values: Floats  # [my life, three others'] -> my chance; 0 is out, and more is the last

    @classmethod
    def of(cls, values: Floats) -> "Endings":
        """From values with an axis for each player."""
        shape = values.shape + (1,) * (4 - values.ndim)
        return cls(values.ndim, np.array(values, order="C").reshape(shape))


@dataclass(frozen=True)
class PracticeRules:
    settings: Settings  # all have the same life
    sizes: list[int]  # of the tables
    endings: Endings
    target: str | None  # a rule that aims for the players

    @classmethod
    def of(
        cls, settings: Settings, sizes: list[int], endings: Endings, target: str | None
    ) -> "PracticeRules":
        life = min(settings["life"], MOST_HITS * max(settings["quick"]))
        return cls(settings.changed({"life": life}).seating(LARGEST_TABLE), sizes, endings, target)


def self_play(rules: PracticeRules, skill: float, training: Training) -> Policy:
    """Short of perfect skill the mixes are logit odds: exp(precision x advantage)."""
    start = _untaught(rules, skill, training.levels)
    if skill == 0:
        return start
    return _learn(Practice(rules, start, None, SELF_PLAY_SEED), training, skill)


def counter(rules: PracticeRules, others: Policy) -> Policy:
    """The crowd mixes that p1 learns against `others`, setting out from theirs if they have any."""
    start = _untaught(rules, 1.0, COUNTER.levels)
    if others.crowd.size:
        start, others = (Policy(crowd=others.crowd, life=others.life) for _ in range(2))
    return _learn(Practice(rules, start, others, COUNTER_SEED), COUNTER, 1.0)


def _untaught(rules: PracticeRules, skill: float, most_levels: int) -> Policy:
    life, prior = rules.settings["life"], _prior(rules, skill)
    shape = crowd_shape(min(life, most_levels), prior.shape[-1])
    return Policy(crowd=np.broadcast_to(prior, shape), life=life)


def _prior(rules: PracticeRules, skill: float) -> Floats:
    """[aim, choice] before any practice. Without skill that is random play at random targets."""
    quicks = len(rules.settings["quick"])
    choices = quicks + len(rules.settings["durdle"])
    odds = np.zeros((lookup.CROWD_AIMS, choices))
    if not rules.target:
        odds[[lookup.WEAKEST, lookup.STRONGEST], :quicks] = skill / lookup.CROWD_AIMS
    odds[lookup.ANYONE] = 1 - odds.sum(axis=0)
    return odds / choices


DECISION = np.dtype([("position", "u4"), ("action", "u2"), ("seat", "u1"), ("alive", "u1")])


class Lesson(NamedTuple):
    """What is learnt, and by whom. Positions count from the first that is not solved."""

    learners: int  # the first so many seats
    first_position: int
    endings: Endings
    # The baseline: a player's chance is their share of the `strength` of all who are in.
    strength: Floats  # [position]
    decided: Floats  # [players in]: the chance that anybody wins


class Sums(NamedTuple):
    """Chances are in units of 1 / ONE."""

    by_action: Ints  # [position, action, advantage or times played]
    by_position: Ints  # [position, baseline or return]
    by_players: Ints  # [players in, rounds or return]
    decisions: Ints  # [players at the start]


class Scratch(NamedTuple):
    states: NDArray[Any]
    trace: NDArray[Any]  # of DECISION: one game's
    returns: Floats  # [seat]: the chance after the round that is being credited


class Practice:
    """Plays batches of practice games. What they teach depends on the seed alone."""

    def __init__(
        self, rules: PracticeRules, start: Policy, others: Policy | None, seed: int
    ) -> None:
        """p1 learns against `others`, or everyone learns. `start` has only crowd mixes."""
        self.rules, self.start, self.others = rules, start, others
        self.sizes, self.seed, self.games = np.array(rules.sizes), seed, 0
        self.lengths: Floats | None = None  # of a game at each size, in decisions
        own = Plan("", target=rules.target, policy=start, patience=rules.settings["patience"])
        plans = [own] + [replace(own, policy=others or start)] * (LARGEST_TABLE - 1)
        match = Match(rules.settings, plans)
        assert match.policies  # every seat has one
        self.policies = match.policies
        self.setup = match.setup._replace(cells=Cells(*map(np.copy, match.setup.cells)))

        levels, width = start.crowd.shape[1], start.crowd[0, 0, 0].size
        first = lookup.situation(levels, rules.endings.players + 1, 0, 1) * levels**2
        strength = np.indices(start.crowd.shape[:3])[1].ravel()[first:] + 1.0
        learners, tables = 1 if others else LARGEST_TABLE, LARGEST_TABLE + 1
        self.lesson = Lesson(learners, first, rules.endings, strength, np.ones(tables))
        shapes = (len(strength), width, 2), (len(strength), 2), (tables, 2), tables
        self.shares = [
            (
                Scratch(
                    match.new_states(), np.zeros(MOST_ROUNDS * tables, DECISION), np.ones(tables)
                ),
                Sums(*(np.zeros(shape, np.int64) for shape in shapes)),
            )
            for _ in range(min(search_runner().workers, MOST_THREADS))
        ]

    def play(self, mixes: Floats, decisions: int, threads: Executor) -> tuple[Floats, Floats]:
        """About so many decisions, with the learners' `mixes` [position, aim, choice].

        Returns by [position, action] the summed advantages, and how often each was played.
        """
        first = self.lesson.first_position * mixes[0].size
        for cells, new in zip(self.setup.cells, alias_cells(mixes), strict=True):
            cells[first : first + len(new)].view(np.uint8)[:] = new.view(np.uint8)
        if self.lengths is None:
            pilot = self._play_games(np.full(len(self.sizes), PILOT_GAMES), threads)
            self.lengths = pilot.decisions[self.sizes] / PILOT_GAMES
        games = np.ceil(decisions / len(self.sizes) / self.lengths).astype(np.int64)
        sums = self._play_games(games, threads)
        self.lengths = sums.decisions[self.sizes] / games

        expected, got = sums.by_position.T / ONE
        self.lesson.strength[:] *= np.sqrt((got + SETTLING) / (expected + SETTLING))
        rounds, won = sums.by_players.T
        self.lesson.decided[:] = (won / ONE + SETTLING * self.lesson.decided) / (rounds + SETTLING)
        return sums.by_action[..., 0] / ONE, sums.by_action[..., 1].astype(float)

    def _play_games(self, games: Ints, threads: Executor) -> Sums:
        """So many at each size of table, shared among the threads."""
        firsts, count = self.games + games.cumsum() - games, len(self.shares)
        self.games += int(games.sum())

        def play_share(index: int) -> Sums:
            (scratch, sums), start = self.shares[index], games * index // count
            tables = np.c_[self.sizes, firsts + start, games * (index + 1) // count - start]
            for each in sums:
                each.fill(0)
            practise(self.setup, self.policies, self.lesson, tables, self.seed, scratch, sums)
            raise_any_fault()
            return sums

        total, *rest = threads.map(play_share, range(count))
        for sums in rest:
            for whole, part in zip(total, sums, strict=True):
                whole += part
        return total


@kernel
def practise(
    setup: Setup,
    policies: Policies,
    lesson: Lesson,
    tables: Ints,
    seed: int,
    scratch: Scratch,
    sums: Sums,
) -> None:
    """Adds to `sums`. Each row of `tables` is the players, the first game and how many games."""
    state, heals = scratch.states[0], setup.rules.healing.address != 0
    for table in range(len(tables)):
        players, first, games = tables[table, 0], tables[table, 1], tables[table, 2]
        for game in range(first, first + games):
            dice = open_stream(stream_key(seed, game, PLAYERS))
            state.luck[0] = stream_key(seed, game, SCRIPTS)
            sit_down(state, players, not setup.aimed and not setup.remembered, heals)
            alive, used, quiet = players, 0, 0
            for number in range(1, MOST_ROUNDS + 1):
                state.round, state.alive, state.quiet_rounds = number, alive, quiet
                _choose(setup, policies, lesson, state, alive, scratch.trace[used:], dice)
                if setup.aimed:
                    decisions.choose_targets(setup, policies, state, alive, dice)
                played = play_round(setup.rules, state, alive, False, heals, number, quiet)
                used, quiet = used + alive, played.quiet
                if setup.remembered:
                    remember(state, alive, heals)
                alive = remove_the_dead(state, alive, False)
                if alive <= lesson.endings.players or gives_up(
                    policies.boredom, alive, quiet, dice
                ):
                    break
            _score_the_ending(lesson.endings, state, alive, scratch.trace[:used], scratch.returns)
            _credit(lesson, scratch.trace[:used], scratch.returns, sums)
            sums.decisions[players] += used


@step
def _choose(
    setup: Setup,
    policies: Policies,
    lesson: Lesson,
    state: Any,
    alive: int,
    trace: Any,
    dice: Stream,
) -> None:
    """Everyone reads a crowd mix, except an opponent who has a solved duel."""
    targets.rank_both_ends(state, alive)
    width = lookup.CROWD_AIMS * setup.choices
    for place in range(alive):
        seat, (bits, state.tiebreak[place]) = state.seat[place], draw(dice)
        layout = policies.layouts[np.uint64(state.policy[seat])]
        position = lookup.crowd_position_at(policies.first, state, alive, place)
        first, aims = layout.crowd_at + position * width, lookup.CROWD_AIMS
        if alive == 2 and layout.duel_lives:
            in_duel = lookup.duel_position(layout, state.spare[place], state.spare[1 - place])
            memory = lookup.duel_memory(layout, policies.memory_of, state, place)
            first, aims = layout.duel_at + (in_duel * layout.memories + memory) * setup.choices, 1
        action = decisions.from_mix(
            setup.cells, setup.choices, state, seat, first, aims, not state.no_repeat, bits, dice
        )
        state.action[place] = action
        decision = trace[place]
        decision.position = position - lesson.first_position
        decision.seat, decision.alive = seat, alive
    for place in range(alive):
        aim, choice = state.action[place] >> AIM_SHIFT, state.action[place] & CHOICE_MASK
        state.choice[place], trace[place].action = choice, aim * setup.choices + choice
        state.target[place] = targets.at_the_end(state, aim, place, state.tiebreak[place])


@rare_step
def _score_the_ending(
    endings: Endings, state: Any, alive: int, trace: Any, returns: Floats
) -> None:
    """Those who go out last share the win. An unfinished game is lost by all, unless a duel."""
    for seat in range(len(returns)):
        returns[seat] = 0.0
    if alive == 0:
        for back in range(1, trace[-1].alive + 1):
            returns[trace[-back].seat] = 1 / trace[-1].alive
    elif alive <= endings.players:
        top = len(endings.values) - 1
        for place in range(alive):
            second = third = fourth = 0
            for other in range(alive):
                if other != place:
                    second, third, fourth = min(state.spare[other] + 1, top), second, third
            mine = min(state.spare[place] + 1, top)
            returns[state.seat[place]] = endings.values[mine, second, third, fourth]
    elif alive == 2:
        returns[state.seat[0]] = returns[state.seat[1]] = EVEN


@step
def _credit(lesson: Lesson, trace: Any, returns: Floats, sums: Sums) -> None:
    """Goes backwards through one game."""
    end: Any = len(trace)
    while end:
        alive = np.int64(trace[end - 1].alive)
        played, end = trace[end - alive : end], end - alive
        strength = 0.0
        for place in range(alive):
            strength += lesson.strength[played[place].position]
        share, all_got = lesson.decided[alive] / strength, 0
        for place in range(alive):
            decision = played[place]
            position, action, seat = decision.position, decision.action, decision.seat
            baseline = share * lesson.strength[position]
            expected, got = int(baseline * ONE), int(returns[seat] * ONE)
            if seat < lesson.learners:
                sums.by_action[position, action, 0] += got - expected
                sums.by_action[position, action, 1] += 1
            sums.by_position[position, 0] += expected
            sums.by_position[position, 1] += got
            all_got += got
            returns[seat] = TRUST * baseline + (1 - TRUST) * returns[seat]
        sums.by_players[alive, 0] += 1
        sums.by_players[alive, 1] += all_got


def _learn(practice: Practice, training: Training, skill: float) -> Policy:
    """Arrays here are by [action, position], for the actions that the prior allows."""
    shape, first = practice.start.crowd.shape, practice.lesson.first_position
    crowd = practice.start.crowd.reshape(-1, *shape[-2:]).copy()
    mixes, groups = crowd[first:].reshape(len(crowd) - first, -1), _Groups(shape, first)
    prior = _prior(practice.rules, skill).ravel()
    actions = np.flatnonzero(prior)
    prior = prior[actions, None]
    floor = training.exploration * prior
    softness = np.array([1 / precision_of(skill, size) for size in TABLE_KINDS])[groups.table]
    conformity = CONFORMITY * np.minimum(np.divide(TABLE_KINDS, training.noisy_from), 1)
    conforms = skill == 1 and not practice.others

    odds = _shares(np.maximum(mixes.T[actions], floor))
    recent, averaged, usual_size = np.log(odds), np.zeros(odds.shape), np.zeros(len(TABLE_KINDS))
    doing = "Learning a counter-strategy" if practice.others else "Learning play for a crowd"
    with solver_threads() as threads:
        for batch in with_progress(range(training.batches), doing):
            mixes[:, actions] = odds.T
            credit = practice.play(crowd[first:], training.decisions, threads)
            summed, played = (each.T[actions] for each in credit)
            advantages, spread = groups.advantages(summed, played)
            # Advantages shrink as lives and tables grow, so they are scaled by their usual spread.
            usual_size += (spread - usual_size) / (batch + 1)
            log_odds = np.log(odds)
            advantages -= softness * (log_odds - np.log(prior))
            if conforms:
                usual = groups.usual_log_odds(odds, played)
                advantages -= (conformity * usual_size)[groups.table] * (log_odds - usual)
            advantages -= (odds * advantages).sum(axis=0)
            pace = training.pace / (1 + training.slowing * batch / training.batches)
            nudge = advantages / (usual_size[groups.table] / pace + softness + 1e-9)
            recent += FORGETTING * (log_odds - recent)
            odds *= np.exp(nudge.clip(-LONGEST_NUDGE, LONGEST_NUDGE) + PULL * (recent - log_odds))
            odds = _shares(np.maximum(_shares(odds), floor))
            if batch >= training.batches * SETTLED:
                averaged += odds
    odds = _shares(averaged)
    if not softness.any():
        odds = _shares(np.where(odds > IN_USE * floor, odds, 0.0))
    mixes[:, actions] = odds.T
    return replace(practice.start, crowd=crowd.reshape(shape))


def _shares(weights: Floats) -> Floats:
    return weights / weights.sum(axis=0)


class _Groups:
    """Positions in groups, so that one that is seldom met can borrow from its like."""

    def __init__(self, shape: tuple[int, ...], first: int) -> None:
        levels = shape[1]
        kind_of = np.zeros(shape[0], np.int64)
        for kind, alive in enumerate(TABLE_KINDS):
            for least, ties in np.ndindex(levels, lookup.MOST_TIES):
                kind_of[lookup.situation(levels, alive, least, ties + 1)] = kind
        situation, mine, most = np.indices(shape[:3]).reshape(3, -1)[:, first:]
        self.table = kind_of[situation]  # its place in TABLE_KINDS
        # The same kind of table and own life, and likewise behind, level or ahead.
        self.standing = (self.table * levels + mine) * 3 + np.sign(mine - most) + 1
        self.table_of_standing = np.arange(len(TABLE_KINDS) * levels * 3) // (levels * 3)

    def usual_log_odds(self, odds: Floats, played: Floats) -> Floats:
        """Those at each position's kind of table, over all the positions met."""
        visits = played.sum(axis=0) + 1e-9
        usual = _shares(_totals(self.table, visits * odds, len(TABLE_KINDS)) + 1e-300)
        return np.log(usual).take(self.table, axis=1)

    def advantages(self, summed: Floats, played: Floats) -> tuple[Floats, Floats]:
        """The mean advantages, and how far they spread at each kind of table."""
        # An error in a position's baseline shifts all its actions alike, so that is taken out.
        summed = summed - played * (summed.sum(axis=0) / np.maximum(played.sum(axis=0), 1))
        table_of = self.table_of_standing
        alike = [_totals(self.standing, each, len(table_of)) for each in (summed, played)]
        whole = [_totals(table_of, each, len(TABLE_KINDS)) for each in alike]
        by_table = whole[0] / (whole[1] + BORROWED)
        by_standing = (alike[0] + BORROWED * by_table[:, table_of]) / (alike[1] + BORROWED)
        borrowed = BORROWED * by_standing.take(self.standing, axis=1)
        return (summed + borrowed) / (played + BORROWED), by_table.std(axis=0)


def _totals(group: Ints, values: Floats, groups: int) -> Floats:
    return np.array([np.bincount(group, row, groups) for row in values])
