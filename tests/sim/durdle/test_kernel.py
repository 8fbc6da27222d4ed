import itertools
import random
import statistics
from collections import Counter
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import balancelab
from sim.durdle.settings import TARGETS
from tests.checks import assert_mean, assert_rate, assert_share
from tests.reference import durdle as reference

READINGS = [
    {"quick_compare": compare, "lower_quick": lower, "match": match}
    for compare in ("target", "mutual", "all_attackers")
    for lower in ("nothing", "backfire")
    for match in ("blocks", "trades")
]


def replays(count, **rules):
    return [balancelab.replay("durdle", n + 1, set=rules, seed=7).told for n in range(count)]


def with_lives(game):
    """Each round, with the lives before it."""
    lives = {f"p{seat}": life for seat, life in enumerate(game.lives, 1)}
    for played in game.rounds:
        yield lives, played
        lives = {move.player: move.life for move in played.moves if move.life}


def test_random_duels_last_the_exact_number_of_rounds():
    moves = list(itertools.product("QD", range(1, 6)))

    @cache
    def rounds(mine, theirs):
        if min(mine, theirs) <= 0:
            return 0
        plays = ({0: (*a, 1), 1: (*b, 0)} for a in moves for b in moves)
        after = [reference.play_round({0: mine, 1: theirs}, play) for play in plays]
        moved = [lives for lives in after if lives != {0: mine, 1: theirs}]
        return (len(after) + sum(rounds(lives[0], lives[1]) for lives in moved)) / len(moved)

    assert rounds(10, 10) == pytest.approx(8.2474, abs=5e-5)
    assert_mean(balancelab.play("durdle", games=4e6, seed=1).turns, rounds(10, 10))


@pytest.mark.parametrize("readings", READINGS, ids=str)
def test_every_round_agrees_with_the_reference(readings):
    for game in replays(12, players=5, **readings):
        for lives, played in with_lives(game):
            plays = {m.player: (m.move[0], int(m.move[1:]), m.target) for m in played.moves}
            expected = reference.play_round(lives, plays, **readings)
            assert {m.player: m.life for m in played.moves} == {
                player: max(life, 0) for player, life in expected.items()
            }


@pytest.mark.parametrize("readings", [READINGS[0], READINGS[-1]], ids=str)
def test_whole_games_agree_with_the_reference(readings):
    rng = random.Random(1)
    games = [reference.play_at_random(rng, 4, 6, **readings) for _ in range(4000)]
    result = balancelab.play("durdle", set={"players": 4, "life": 6, **readings}, games=3e5, seed=1)
    assert_mean(result.turns, [rounds for _, rounds in games])
    assert_share(sum(winner is None for winner, _ in games), len(games), result.draws.value)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("players", [3, 6])
def test_like_players_at_a_round_table_win_equally_often(target, players):
    rules = {"players": players, "target": target, "targeting": "open", "life": 4}
    result = balancelab.play("durdle", set=rules, games=60_000, seed=2)
    for seat in result.wins:
        assert_rate(result, seat, 1 / players)


@settings(max_examples=25)
@given(
    players=st.integers(2, 7),
    readings=st.sampled_from(READINGS),
    strategy=st.sampled_from(["random", "habit", "wary", "avenger", "learner"]),
    no_repeat=st.booleans(),
    stall_rounds=st.sampled_from([None, 1, 3]),
    seed=st.integers(0, 2**63 - 1),
)
def test_lives_never_rise_and_a_replay_is_the_game_that_was_counted(readings, seed, **rules):
    rules |= readings
    game = balancelab.replay("durdle", 1, set=rules, seed=seed).told
    for lives, played in with_lives(game):
        assert [move.player for move in played.moves] == list(lives)
        for move in played.moves:
            assert move.life <= lives[move.player]
            assert move.target is None or move.target in lives.keys() - {move.player}
    counted = balancelab.play("durdle", set=rules, games=1, seed=seed)
    assert counted.turns.mean == game.ending.turns
    assert [seat.value for seat in counted.wins] == [
        game.ending.winner == f"p{n + 1}" for n in range(rules["players"])
    ]


@pytest.mark.parametrize("players", [2, 5])
def test_the_plain_fast_path_plays_the_games_that_replay_tells(players):
    games = replays(40, players=players)
    counted = balancelab.play("durdle", set={"players": players}, games=40, seed=7)
    assert counted.turns.mean == pytest.approx(sum(len(game.rounds) for game in games) / 40)
    assert counted.wins[0].value == sum(game.ending.winner == "p1" for game in games) / 40


@pytest.mark.parametrize(
    "rules", [{}, {"players": 5}, {"players": 3, "strategy": "human"}], ids=str
)
def test_matches_and_durdles_are_counted_as_replays_tell_them(rules):
    matches, moves = 0, []
    for played in (played for game in replays(30, **rules) for played in game.rounds):
        shown = {move.player: move.move for move in played.moves}
        matches += sum(shown.get(move.target) == f"D{move.move[1:]}" for move in played.moves)
        moves += [move[0] for move in shown.values()]
    counted = balancelab.play("durdle", set=rules, games=30, seed=7)
    assert counted.matches.mean == pytest.approx(matches / 30)
    assert counted.durdle_share.value == pytest.approx(moves.count("D") / len(moves))


def test_the_interval_of_the_durdle_share_is_as_wide_as_its_spread():
    rules = {"strategy": "mix:Q5=0.2,Q1=0.1,D5=0.7"}
    runs = [balancelab.play("durdle", set=rules, games=300, seed=n, threads=1) for n in range(300)]
    shares = [run.durdle_share for run in runs]
    assert_share(sum(share.low <= 0.7 <= share.high for share in shares), len(shares), 0.95)
    half = statistics.mean(share.high - share.low for share in shares) / 2
    assert half == pytest.approx(1.96 * statistics.stdev(s.value for s in shares), rel=0.12)


@pytest.mark.parametrize("target", ["weakest", "strongest", "neighbour", "last_attacker"])
def test_targets_follow_their_rule(target):
    for game in replays(15, players=6, target=target):
        attackers = {}
        for lives, played in with_lives(game):
            for move in (move for move in played.moves if move.target):
                others = {name: life for name, life in lives.items() if name != move.player}
                place, ring = list(lives).index(move.player), list(lives)
                known = attackers.get(move.player, set())
                allowed = {
                    "weakest": [p for p in others if others[p] == min(others.values())],
                    "strongest": [p for p in others if others[p] == max(others.values())],
                    "neighbour": [ring[place - 1], ring[(place + 1) % len(ring)]],
                    "last_attacker": known if known and known <= others.keys() else others,
                }
                assert move.target in allowed[target]
            for name in lives:
                if now := {move.player for move in played.moves if move.target == name}:
                    attackers[name] = now


@pytest.mark.parametrize(("targeting", "p2_wins"), [("sides", 0), ("open", 1)])
def test_what_is_revealed_decides_the_exposed_target(targeting, p2_wins):
    rules = {
        "players": 3, "targeting": targeting, "p1.target": "exposed", "max_rounds": 1,
        "p1.strategy": "fixed:Q4", "p2.strategy": "fixed:D4", "p3.strategy": "fixed:Q3",
    }  # fmt: skip
    # A Durdle is the better target on average, but this one would match.
    targets = {game.rounds[0].moves[0].target for game in replays(10, **rules)}
    assert targets == {"p3" if p2_wins else "p2"}


def test_no_repeat_draws_from_the_other_moves_in_proportion():
    rules = {"strategy": "mix:D1=0.6,D2=0.3,D3=0.1", "no_repeat": True, "max_rounds": 15}
    histories = [[each.moves[0].move for each in game.rounds] for game in replays(150, **rules)]
    pairs = Counter(pair for moves in histories for pair in itertools.pairwise(moves))
    assert not any(before == after for before, after in pairs)
    assert_share(pairs["D1", "D2"], pairs["D1", "D2"] + pairs["D1", "D3"], 0.75)


def test_a_mix_is_drawn_with_its_odds():
    rules = {"p1.strategy": "mix:Q1=0.07,Q3=0.6,D2=0.33", "p2.strategy": "fixed:D3", "life": 1}
    result = balancelab.play("durdle", set=rules | {"max_rounds": 1}, games=4e5, seed=3)
    for rate, expected in zip([*result.wins, result.unfinished], (0.07, 0.6, 0.33), strict=True):
        assert_rate(result, rate, expected)


@pytest.mark.parametrize("strategy", ["fixed:Q5", "habit:1"])
def test_games_that_cannot_end_are_unfinished_at_the_cap(strategy):
    rules = {"strategy": strategy, "players": 3, "max_rounds": 1e6}
    result = balancelab.play("durdle", set=rules, games=20_000, seed=1)
    assert (result.unfinished.value, result.turns.mean, result.turns.median) == (1, 1e6, None)
    assert result.turns.at_least


def test_a_long_quiet_spell_is_not_taken_for_an_endless_game():
    rules = {"strategy": "mix:D1=0.99,Q2=0.01", "life": 1}
    assert balancelab.play("durdle", set=rules, games=2000, seed=1).unfinished.value == 0


def test_the_limits_can_be_played():
    rules = {"players": 2000, "quick": "9900-9999", "durdle": "9900-9999", "life": 1e6}
    result = balancelab.play("durdle", set=rules | {"max_rounds": 1e6}, games=2, seed=1)
    assert sum(seat.value for seat in result.wins) == 1
    assert result.turns.mean > 1e6 / 9999
