from benchmarks.duel_solver import race


def test_both_runners_in_the_race_reach_the_same_values():
    assert race(life=8).disagreement < 1e-9
