import pytest

from experiments.durdle.card_search import (
    review,
    search_cards,
    search_rules,
    size_of,
)
from sim.config.settings_file import load_settings
from sim.durdle.solvers.duel_analysis import duel_usage

LIVE = 0.02


def durdle(**changes):
    return load_settings("durdle", changes)


def test_at_one_life_three_moves_are_rock_paper_scissors():
    # Q2 beats Q1 beats D2 beats Q2. A third of rounds are ties, so a game has 1.5 rounds.
    card = review(durdle(quick="1,2", durdle="2", life=1), {}, LIVE)
    assert card.cured
    assert card.most_use == pytest.approx(dict.fromkeys(("Q1", "Q2", "D2"), 1 / 3))
    assert duel_usage(card.settings).plays == pytest.approx([1, 1, 1])


def test_a_stalemate_is_no_cure():
    # Against a Durdle that must match, nobody attacks.
    card = review(durdle(quick="3", durdle="3"), {}, 0.0)
    assert card.stalemate
    assert not card.cured
    assert card.usual_use() is None


def test_the_rule_found_is_ranked_above_those_that_only_stall():
    best, *others = search_rules(durdle(), LIVE)
    assert min(review(durdle(), best.changes, LIVE).most_use.values()) >= LIVE
    assert not best.stalemate
    assert any(other.stalemate and not other.dead for other in others)


def test_a_cure_is_solved_again_at_the_true_lives():
    assert search_rules(durdle(life=22), LIVE)[0].settings["life"] == 22


def test_the_card_search_trims_dead_numbers_and_keeps_to_its_work():
    own = review(durdle(), {}, LIVE)
    few, more = (search_cards(own, LIVE, depth) for depth in (0.02, 0.1))
    assert 1 < len(few) < len(more)
    kept = set(own.most_use) - set(own.dead)
    assert any(set(card.most_use) == kept for card in few)
    alike = [card for card in more if size_of(card) == (5, 5)]
    assert any(card.settings["quick"] != card.settings["durdle"] for card in alike)
