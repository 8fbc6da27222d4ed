import itertools

import numpy as np
import pytest
from scipy import stats

import balancelab
from sim.config.settings_file import load_settings
from sim.countermand.plan import Plan
from sim.countermand.solvers import exact as equilibrium
from sim.countermand.solvers.exact import Chain, play_exactly
from sim.countermand.solvers.search import adapt_to_tables
from sim.engine.runner import Runner
from tests.checks import assert_mean, assert_rate

EVEN = {"table.model": "even"}
VARIANTS = [
    {"penalty": 5, "p2.flip_time": 0.75, "first": "random", "spin.distribution": "gamma"},
    {"caught_card": "counts", "win": "clean", "win_at": 45, "first_turn": 0.6, "penalty": 4},
    {"turn_limit": 7, "start": 23, "p1.spin.distribution": "weibull"},
    {"spin.distribution": "empirical", "spin.times": [2.4, 7.1, 8, 13.3], "max_turns": 30},
]


def chain_of(**rules):
    return Chain.of(load_settings("countermand", EVEN | rules))


def quota(flips, cards=52):
    return np.minimum(flips, cards - np.arange(cards + 1))[None]


def test_greedy_play_has_the_published_values():
    exact = play_exactly(chain_of(), (quota(52), quota(52)))
    assert exact.first_player == pytest.approx(0.589066, abs=5e-7)
    assert exact.turns == pytest.approx(47.163, abs=5e-4)


@pytest.mark.parametrize(("penalty", "value"), [(2, 0.588869), (4, 0.573612)])
def test_best_play_has_the_published_values(penalty, value):
    solution = balancelab.solve("countermand", set=EVEN | {"penalty": penalty})
    assert solution.first_player == pytest.approx(value, abs=5e-7)
    assert solution.exact
    assert solution.exploitability < 1e-9
    assert len(solution.quota) == 53


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_simulated_optimal_play_matches_the_solved_values(rules):
    solution = balancelab.solve("countermand", set=EVEN | rules)
    result = balancelab.play(
        "countermand", set=EVEN | rules | {"strategy": "optimal"}, games=4e5, seed=1
    )
    assert solution.exploitability < 1e-9
    assert_rate(result, result.first_player, solution.first_player)
    assert_rate(result, result.wins[0], solution.wins[0])
    assert_rate(result, result.unfinished, solution.unfinished)
    assert_mean(result.turns, solution.turns)
    assert_mean(result.catches, solution.catches)


@pytest.mark.parametrize("rival", ["greedy", "quota:8", "quota:10", "timer:7", "listener"])
def test_no_built_in_strategy_beats_optimal(rival):
    rules = EVEN | {"penalty": 4, "first": "random", "p1.strategy": "optimal", "p2.strategy": rival}
    assert balancelab.play("countermand", set=rules, games=2e5, seed=1).wins[0].low > 0.5


def test_the_solution_is_the_minimax_of_every_pair_of_rules():
    chain = chain_of(cards=4, penalty=1, **{"spin.median": 1.3, "spin.spread": 0.6})
    rules = [np.array([[0, *tries, 0]]) for tries in itertools.product((1, 2, 3), (1, 2), (1,))]
    values = np.array([[play_exactly(chain, (a, b)).p1 for b in rules] for a in rules])
    solved = play_exactly(chain, equilibrium.solve(chain).quotas).p1
    assert solved == pytest.approx(values.min(axis=1).max())
    assert values.max() > solved + 0.01


def test_the_counter_finds_what_a_poor_rule_gives_away():
    chain, greedy = chain_of(penalty=4), quota(52)
    countered = play_exactly(chain, equilibrium.best_quotas(chain, (None, greedy))).p1
    gain = countered - play_exactly(chain, (greedy, greedy)).p1
    assert gain > 0.1
    assert equilibrium.counter_gain(chain, (greedy, greedy), 0) == pytest.approx(gain, abs=1e-8)


def test_a_game_in_which_nobody_dares_to_flip_is_reported_as_unfinished():
    rules = EVEN | {"spin.distribution": "fixed", "spin.median": 0.5}
    solution = balancelab.solve("countermand", set=rules)
    assert solution.unfinished == pytest.approx(1)
    assert solution.finding.answer.startswith("Unfinished")


def test_a_solver_at_its_cap_gives_no_verdict(monkeypatch):
    monkeypatch.setattr(equilibrium, "MOST_STEPS", 1)
    with pytest.raises(balancelab.InputError, match="no verdict"):
        balancelab.solve("countermand", set=EVEN)


def test_too_long_a_turn_limit_is_refused_with_the_limit():
    with pytest.raises(balancelab.InputError, match="2,000"):
        balancelab.solve("countermand", set=EVEN | {"turn_limit": 5000, "max_turns": 9000})


def test_on_the_real_table_a_larger_penalty_makes_players_stop_sooner():
    def nerve(penalty):
        solution = balancelab.solve("countermand", set={"penalty": penalty}, games=20_000, seed=1)
        assert not solution.exact
        assert "optimal" not in solution.finding.answer.lower()
        assert solution.exploitability_interval[0] < 0.02
        return float(solution.strategies[0].split(":")[1].split(",")[0])

    assert nerve(0) > 1.05 > 0.9 > nerve(8)


@pytest.mark.parametrize(("caution", "stake"), [(1, 4), (1, 12), (3, 12)])
def test_a_cautious_player_stops_where_the_risk_outweighs_the_flips(caution, stake):
    """With no rattle, that is where the stake times the coin's hazard equals the rate of flips."""
    spin, times = stats.lognorm(0.3, scale=8), np.linspace(1, 12, 2000)
    lets_go = times[np.argmax(caution * stake * spin.pdf(times) / spin.sf(times) > 1 / 0.8)]
    deadline = Plan("", caution=caution).deadlines(load_settings("countermand", EVEN), 0)[stake]
    assert deadline == pytest.approx(lets_go - 0.8, abs=0.15)


def test_with_a_growing_penalty_and_a_short_coin_counting_beats_every_plain_nerve():
    rules = {"penalty": "1+caught_before", "spin.median": 4.5, "flip_time": 1.2, "first": "random"}
    tables = [load_settings("countermand", rules | {"spin.median": spin}) for spin in (4.4, 4.6)]
    (adapted,) = set(adapt_to_tables(Runner(), tables, seed=1, games=100).strategies)
    assert "caution" in adapted
    for nerve in (0.5, 0.6, 0.7, 0.8):
        players = {"p1.strategy": adapted, "p2.strategy": f"listener:{nerve}"}
        result = balancelab.play("countermand", set=rules | players, games=1500, seed=1)
        assert result.wins[0].low > 0.62
