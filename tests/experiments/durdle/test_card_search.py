import pytest

from experiments.core.thresholds import Thresholds
from experiments.durdle.card_search import Card, live_numbers, review, search_cards
from sim.config.settings_file import load_settings


def durdle(**changes):
    return load_settings("durdle", changes)


def test_at_one_life_three_moves_are_rock_paper_scissors():
    # Q2 beats Q1 beats D2 beats Q2. A third of rounds are ties, so a game has 1.5 rounds.
    card = review(durdle(quick="1,2", durdle="2", life=1))
    assert card.use == pytest.approx(dict.fromkeys(("Q1", "Q2", "D2"), 1 / 3))
    assert (card.variety, card.matches) == pytest.approx((3, 1 / 3))
    assert card.usage.plays.sum() == pytest.approx(2 * 1.5)
    assert live_numbers(card.settings, 0.02) == 3


def test_in_a_stalemate_no_number_is_alive():
    # Against a Durdle that must match, nobody attacks.
    assert live_numbers(durdle(quick="3", durdle="3"), 0.0) == 0


def test_no_card_gives_the_written_rules_enough_variety():
    """A separate trial of 630 cards and lives found 4.2 at the most, and 3.4 for the usual card."""
    cards = search_cards(durdle())
    assert (round(cards.own.variety, 1), round(cards.best[0].variety, 1)) == (3.4, 4.2)
    assert cards.best[0].variety >= review(durdle(quick="2,5,6", durdle="2,5,6", life=7)).variety
    assert "4.2 moves, against 3.4" in cards.in_words(Thresholds())
    assert cards.in_words(Thresholds()).endswith("needs 6.")
    for each in cards.best:
        card = Card.of(durdle(**each.changes))
        assert review(durdle(**each.changes)).variety == pytest.approx(each.variety)
        assert card.life > max(card.quick)


@pytest.mark.parametrize("keep", [["quick"], ["life"], ["quick", "durdle"]])
def test_the_search_changes_nothing_that_is_kept(keep):
    cards = search_cards(durdle(keep=keep), depth=0.1)
    assert cards.best
    assert all(each.changes.keys().isdisjoint(keep) for each in cards.best)
