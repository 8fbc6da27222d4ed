import pytest

from experiments.core.session import Session
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.durdle.settings import DURDLE
from sim.durdle.solvers.duel import DuelRules, solve_duel
from sim.durdle.solvers.duel_players import exact_play
from sim.durdle.solvers.solved_play import solved_play
from sim.durdle.solvers.trio import solve_trio, starting_trio
from sim.errors import StrategyError
from strategies.catalogue import BUILT_IN

GAMES = 200_000
NOISE = 0.004  # 3.6 standard errors


def rules(strategy="optimal", **changes):
    return Settings(DURDLE, {"strategy": strategy, **changes})


def play(settings, games=GAMES):
    return Session(1).play(settings, Effort(games))


def score(result):
    """p1's, with draws and unfinished games counting half."""
    return result.wins[0].value + (result.draws.value + result.unfinished.value) / 2


@pytest.mark.parametrize(
    "reading",
    [
        {},
        {"match": "trades"},
        {"no_repeat": True},
        {"stall_rounds": 2},
        {"no_repeat": True, "stall_rounds": 2},
    ],
    ids=str,
)
def test_simulated_duels_match_the_solved_value(reading):
    settings = rules(life=6, **{"p2.life": 3}, **reading)
    solved = solve_duel(settings).values[6, 3, 0]
    assert score(play(settings)) == pytest.approx(solved, abs=NOISE)


def test_it_counts_the_rounds_without_damage():
    # At one life against Durdle 4, Quick 2, 3 or 5 wins. A Durdle buys one more round, not two.
    settings = rules(life=1, stall_rounds=2, **{"p2.life": 2, "p2.strategy": "fixed:D4"})
    first, second = solve_duel(settings).mixes[1, 2]
    winning = [1, 2, 4]
    expected = first[winning].sum() + first[5:].sum() * second[winning].sum()
    assert play(settings).wins[0].value == pytest.approx(expected, abs=NOISE)


EXAMPLES = {"fixed": "fixed:Q5", "mix": "mix:Q4=0.5,Q5=0.4,D5=0.1"}


@pytest.mark.parametrize("name", BUILT_IN["durdle"])
def test_no_built_in_strategy_beats_it_in_a_duel(name):
    settings = rules(**{"p1.strategy": EXAMPLES.get(name, name)})
    assert score(play(settings)) < 0.5 + NOISE


@pytest.mark.parametrize("reading", [{}, {"quick_compare": "all_attackers"}], ids=str)
def test_three_simulated_players_win_as_solved_with_their_targets(reading):
    settings = rules(players=3, life=6, patience=10, **{"p2.life": 2, "p3.life": 4}, **reading)
    values, (a, b, c) = solve_trio(settings).endless.values, starting_trio(settings)
    solved = [values[a, b, c], values[b, c, a], values[c, a, b]]
    assert [wins.value for wins in play(settings).wins] == pytest.approx(solved, abs=NOISE)


def test_at_a_larger_table_a_target_rule_overrules_the_solved_targets():
    def wins(target):
        return play(rules(players=4, **{"p1.target": target}), 50_000).wins[0]

    assert wins("weakest").high < wins("random").low


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"life": 2_000}, "1,224 lives"),
        ({"stall_rounds": 1_000}, "stall_rounds"),
        ({"players": 3, "life": 4, "no_repeat": True}, "no_repeat=true"),
    ],
    ids=str,
)
@pytest.mark.usefixtures("brief_practice")
def test_past_a_solvers_limit_it_says_why_and_still_beats_random_players(changes, reason):
    settings = rules("random", **{"p1.strategy": "optimal"}, **changes)
    assert reason in solved_play(settings).refusals[0]
    assert play(settings, 2_000).wins[0].low > 1 / settings.players


def test_simulated_humans_match_their_solved_value():
    settings = rules("human:0.6", **{"p2.life": 6})
    solved = exact_play(DuelRules.of(settings), 0.6).values[10, 6, 0]
    assert score(play(settings)) == pytest.approx(solved, abs=NOISE)


@pytest.mark.parametrize("players", [2, 3, 5, 30])
def test_skill_pays_at_any_table_and_none_is_random_play(players):
    def wins(skill):
        changes = {"p1.strategy": "human", "p1.skill": skill, "life": 5}
        return play(rules("random", players=players, **changes), 20_000).wins[0]

    none, some, much = wins(0), wins(0.3), wins(0.6)
    assert none.value == pytest.approx(1 / players, abs=none.high - none.low)
    assert none.high < some.low < some.high < much.low


@pytest.mark.parametrize("line", ["fixed:Q5", "mix:Q4=0.5,Q5=0.5"])
def test_a_human_who_adapts_does_better_against_a_habit(line):
    def wins(adapt):
        return play(rules("human", adapt=adapt, **{"p1.strategy": line}), 20_000).wins[0]

    never, half, always = wins(0), wins(0.5), wins(1)
    assert always.high < half.low < half.high < never.low
    if line == "fixed:Q5":
        assert never.value == pytest.approx(0.81, abs=0.01)
        assert always.high < 0.25


def test_a_human_keeps_to_no_repeat():
    result = play(rules("human:0.9", players=4, life=3, no_repeat=True), 5_000)
    assert sum(wins.value for wins in result.wins) == pytest.approx(1)


def test_a_skill_out_of_range_is_refused():
    with pytest.raises(StrategyError, match="skill cannot be"):
        play(rules("human:7"))
