import math

import pytest

import balancelab
from tests.sentences import assert_reads_well


@pytest.mark.parametrize("rules", ["life=4", "life=4 --set players=3"])
def test_variety_is_the_exponential_of_the_entropy_of_its_shares(command, rules):
    data = command(f"solve durdle --json --set {rules}").json
    shares = data["variety"]["shares"]
    assert list(shares) == list(data["mix"])
    assert sum(shares.values()) == pytest.approx(1)
    assert data["variety"]["value"] == pytest.approx(math.prod(p**-p for p in shares.values()))


def test_a_duel_says_whether_its_variety_depends_on_the_mix():
    usual = balancelab.solve("durdle", set={"life": 6})
    unique = balancelab.solve("durdle", set={"quick": "1,2", "durdle": 2, "life": 1})
    assert "depends on which optimal mix" in usual.finding.notes[0]
    assert "so did every other optimal mix" in unique.finding.notes[0]
    for note in usual.finding.notes:
        assert_reads_well(note)


def test_a_cost_is_solved_exactly_and_healing_is_named_and_simulated():
    cost, healing = (
        balancelab.solve("durdle", set={"heal": heal, "life": 4}, games=4000, seed=1, threads=1)
        for heal in ("-(number > 3)", "durdled")
    )
    assert (cost.exact, healing.exact) == (True, False)
    assert "does not model heal=durdled" in " ".join(healing.finding.notes)
    assert healing.gain.low < 0  # `optimal` has adapted, so no deviation clearly beats it
