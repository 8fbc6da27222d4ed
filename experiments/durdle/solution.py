"""What `solve durdle` returns, and best play in sentences that a person can keep in mind."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from experiments.core.findings import Figure, Solution
from experiments.core.wording import listed, spelt
from sim.arrays import Flags, Floats, Ints
from sim.config.settings import Settings
from sim.durdle.kernels import lookup
from sim.durdle.kernels.state import ENTRY
from sim.durdle.match import Match
from sim.durdle.policy import Plan, Policy, crowd_shape
from sim.durdle.rules import Rules, move_name
from sim.durdle.solvers.crowd import LARGEST_TABLE, MOST_HITS
from sim.durdle.solvers.duel_analysis import Die, variety_of
from sim.engine import counting
from sim.engine.estimates import Rate
from strategies.durdle import Optimal

Mix = dict[str, float]
WORTH_SAYING = 0.005
MILLIONTH = 1e-6

# For rules of thumb.
SEED = 1  # fixed, so that the same rules always get the same sentences
WATCHED_GAMES, WATCHED_ROUNDS = 400, 200
TRIAL_GAMES = 10_000  # for each way of aiming
MOST_LEVELS = 20
MOST_MOVES = 5  # in one sentence
PARTS = 10
AIMS = {
    lookup.ANYONE: "anyone",
    lookup.STRONGEST: "whoever has the most life",
    lookup.WEAKEST: "whoever has the least life",
}


@dataclass(frozen=True)
class ShareRange:
    low: float
    high: float

    def __str__(self) -> str:
        low, high = percent(self.low), percent(self.high)
        return low if low == high else f"{low} to {high}"


@dataclass(frozen=True)
class Variety:
    """How many moves are really used over a whole game: exp(entropy) of `shares`."""

    value: float
    shares: Mix  # of all the moves that all the players make
    least: float | None = None  # a duel: the extremes found among other optimal mixes
    most: float | None = None
    low: float | None = None  # simulated: the 95% interval, and the games behind it
    high: float | None = None
    games: int | None = None

    @classmethod
    def of(cls, shares: Mix) -> "Variety":
        return cls(variety_of(shares.values()), shares)

    def __str__(self) -> str:
        return (
            f"Over a whole game this play really uses {self.value:.1f} of the card's "
            f"{len(self.shares)} moves"
        )


@dataclass(frozen=True)
class InBrief:
    """Best play as a person can carry it in their head."""

    sentences: list[str]
    gain: Figure  # of p1 who keeps to them against best play; below 0 for a loss


@dataclass(frozen=True, kw_only=True)
class DurdleSolution(Solution):
    wins: list[float]  # in an exact duel, a draw or endless play counts half
    mix: Mix  # p1's first round, for every move on the card
    durdle_share: ShareRange  # over all optimal mixes of a solved duel; else that of `mix`
    stalemate: bool  # best play need never end; if simulated, most games did not
    variety: Variety | None = None  # not of a counter to one strategy
    in_brief: InBrief | None = None  # nor is this

    # A solved duel.
    ranges: dict[str, ShareRange] | None = None  # of each move in the first round
    dead: list[str] | None = None  # in no optimal mix, at any lives up to the starting ones
    die: Die | None = None

    # Three solved players.
    abandoned: float | None = None
    patient_gain: float | None = None

    # Simulated figures, from so many fresh games.
    games: int | None = None
    wins_intervals: list[ShareRange] | None = None
    unfinished: Rate | None = None
    gain: Figure | None = None  # of the best deviation found; may be below 0 by chance
    deviation: str | None = None

    # A counter to one strategy.
    against: str | None = None
    replies: list[list[str]] | None = None  # [p1's life - 1][p2's life - 1]


def named(settings: Settings, chances: Iterable[float]) -> Mix:
    """A chance for each move of the card, under the move's name."""
    moves = map(move_name, Rules.of(settings).moves)
    return dict(zip(moves, map(float, chances), strict=True))


def durdle_share(mix: Mapping[str, float]) -> float:
    return min(sum(chance for move, chance in mix.items() if move.startswith("D")), 1.0)


def only_share(mix: Mix) -> ShareRange:
    """The Durdle share of one mix, as a range of no width."""
    return ShareRange(durdle_share(mix), durdle_share(mix))


def exact_share(value: float) -> Figure:
    return Figure(float(value), style="share")


def percent(share: float) -> str:
    if 0 < share < WORTH_SAYING:
        return "under 1%"
    if 1 - WORTH_SAYING < share < 1 - 1e-9:
        return "over 99%"
    return f"{share:.0%}"


def spelt_out(moves: Iterable[str], last: str = "and") -> str:
    return listed([spelt(move) for move in moves], last)


def said(mix: Mix) -> Mix:
    """Without the moves too rare to mention."""
    least = min(WORTH_SAYING, max(mix.values()))
    return {move: chance for move, chance in mix.items() if chance >= least}


def mix_in_words(mix: Mix) -> str:
    """'Quick 4 (52%), Quick 5 (38%) and Durdle 5 (10%)'."""
    return listed([f"{spelt(move)} ({percent(chance)})" for move, chance in said(mix).items()])


def proof_in_words(exploitability: float) -> str:
    games = 10 ** math.floor(-math.log10(max(exploitability, MILLIONTH)))
    return (
        "By a separate calculation, no counter-strategy wins more than 1 extra game in "
        f"{games:,}, from any lives."
    )


class RulesOfThumb(NamedTuple):
    sentences: list[str]
    plan: Plan  # a player who does just what they say


class _Seen(NamedTuple):
    """One item for each move that was watched."""

    choice: Ints
    life: Ints  # before the round
    leads: Flags  # alone
    in_duel: Flags


class _Test(NamedTuple):
    words: str
    passed: Flags  # by each move that was watched
    by_level: Flags  # [my level, the leader's]


def rules_of_thumb(settings: Settings) -> RulesOfThumb:
    """Best play in two or three sentences, for a table of `settings.players` on equal lives.

    The moves of some games of best play are split by one plain test, such as "you have 5 life or
    less". The test that tells them apart best is kept, and each side's mix is rounded to tenths.
    """
    table = settings.for_all({"life": settings["life"]})
    best = Optimal().plan(table, 0)
    life = min(table["life"], MOST_HITS * max(table["quick"]))
    short = table.seating(min(table.players, LARGEST_TABLE))
    short = short.for_all({"life": life, "max_rounds": WATCHED_ROUNDS, "target": "random"})
    best = replace(best, patience=table["patience"])
    seen, moves = _watch(short, best), Rules.of(table).moves
    layout = Policy(crowd=np.zeros(crowd_shape(min(life, MOST_LEVELS), len(moves))), life=life)

    to_split = seen.in_duel if table.players == 2 else ~seen.in_duel
    test = max(_tests(seen, layout), key=lambda each: _log_likelihood(seen, to_split, each.passed))
    then, otherwise, last_two = (
        _in_tenths(seen.choice, among, len(moves))
        for among in (to_split & test.passed, to_split & ~test.passed, seen.in_duel)
    )

    def player(aim: int) -> Plan:
        crowd = np.zeros(layout.crowd.shape)
        crowd[..., aim, :] = np.where(test.by_level[..., None], then, otherwise) / PARTS
        if table.players > 2:
            crowd[lookup.situation(len(test.by_level), 2, 0, 1), ..., aim, :] = last_two / PARTS
        return replace(best, name="rules of thumb", policy=replace(layout, crowd=crowd))

    sentences = [f"Out of every ten rounds, in no set order, play {_mix(moves, otherwise)}."]
    if (then != otherwise).any():
        sentences.append(f"But when {test.words}, play {_mix(moves, then)}.")
    if table.players == 2:
        return RulesOfThumb(sentences, player(lookup.ANYONE))
    aim, whom = lookup.ANYONE, "whoever your number hurts most"
    if not best.target:
        aim = max(AIMS, key=lambda each: _wins(short, player(each), best))
        whom = AIMS[aim]
    sentences[0] = f"{sentences[0].removesuffix('.')}, and attack {whom}."
    sentences.append(f"Once only two are left, whatever the lives, play {_mix(moves, last_two)}.")
    return RulesOfThumb(sentences, player(aim))


def _watch(table: Settings, best: Plan) -> _Seen:
    room = WATCHED_GAMES * WATCHED_ROUNDS * table.players
    log = counting.Log(np.zeros(room, ENTRY), np.zeros(1, np.int64))
    match = Match(table, [best] * table.players)
    counting.play(match, counting.Batch(SEED, 0, WATCHED_GAMES), log=log)
    entries = log.entries[: log.used[0]]
    seat, number = entries["seat"], entries["round"]

    life = np.full(len(entries), table["life"])
    for own in (np.flatnonzero(seat == each) for each in range(table.players)):
        life[own[1:]] = entries["life"][own[:-1]]
    life[number == 1] = table["life"]

    opens = np.r_[True, (number[1:] != number[:-1]) | (seat[1:] <= seat[:-1])]
    round_of = np.cumsum(opens) - 1
    on_top = life == np.maximum.reduceat(life, np.flatnonzero(opens))[round_of]
    leads = on_top & (np.bincount(round_of, on_top)[round_of] == 1)
    choice = (entries["move"][:, None] == Rules.of(table).moves).argmax(axis=1)
    return _Seen(choice, life, leads, np.bincount(round_of)[round_of] == 2)


def _tests(seen: _Seen, policy: Policy) -> list[_Test]:
    """Those that `policy`'s levels of life can tell exactly."""
    levels = policy.layout.levels
    mine, leaders = np.indices((levels, levels))
    level_of = np.array([lookup.level(policy.layout, spare) for spare in range(policy.life)])
    tests = []
    for level in range(levels):
        most = int((level_of <= level).sum())
        words = "you have 1 life" if most == 1 else f"you have {most:,} life or less"
        tests.append(_Test(words, seen.life <= most, mine <= level))
    if levels == policy.life:
        tests.append(_Test("you have more life than anyone else", seen.leads, mine > leaders))
    return tests


def _log_likelihood(seen: _Seen, among: Flags, passed: Flags) -> float:
    """Of the moves, if each side of a test has a mix of its own."""
    total = 0.0
    for side in (among & passed, among & ~passed):
        counts = np.unique(seen.choice[side], return_counts=True)[1]
        total += float(counts @ np.log(counts / max(counts.sum(), 1)))
    return total


def _in_tenths(choices: Ints, among: Flags, moves: int) -> Floats:
    """[choice] -> tenths, by largest remainders. If `among` is empty, all the choices stand in."""
    counts = np.bincount(choices[among] if among.any() else choices, minlength=moves)
    counts[np.argsort(-counts, kind="stable")[MOST_MOVES:]] = 0
    exact = PARTS * counts / counts.sum()
    tenths = np.floor(exact)
    tenths[np.argsort(tenths - exact, kind="stable")[: PARTS - int(tenths.sum())]] += 1
    return tenths


def _mix(moves: tuple[int, ...], tenths: Floats) -> str:
    """'Quick 5 five times, Quick 4 four times and Durdle 5 once'."""
    often = ["", "once", "twice"]
    often += [f"{n} times" for n in ("three", "four", "five", "six", "seven", "eight", "nine")]
    often.append("every time")
    played = [choice for choice in np.argsort(-tenths, kind="stable") if tenths[choice]]
    return listed([f"{spelt(move_name(moves[c]))} {often[int(tenths[c])]}" for c in played])


def _wins(table: Settings, player: Plan, others: Plan) -> int:
    match = Match(table, [player] + [others] * (table.players - 1))
    return int(counting.play(match, counting.Batch(SEED, 0, TRIAL_GAMES)).wins[0])
