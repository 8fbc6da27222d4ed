import pytest

from experiments.core.session import Session
from experiments.durdle.by_hand import Decision, play_by_hand, review
from sim.config.settings_file import load_settings
from sim.durdle.solvers.duel import solve_duel
from sim.errors import InputError

SESSION = Session(seed=1)


def game(moves, **changes):
    decisions = [Decision(*move.split("-")) for move in moves.split()]
    return play_by_hand(SESSION, load_settings("durdle", changes), decisions, game=0)


def test_a_duel_worked_by_hand():
    """Against Quick 3: a Quick 5 deals 2, a match sends 3 * 3 back, and a miss costs 3."""
    rules = {"strategy": "fixed:Q3", "damage.match": "3 * attack", "life": 12}
    assert game("", **rules).lives == {"p1": 12, "p2": 12}
    going = game("Q5 D3 D1", **rules)
    assert (going.lives, going.ending) == ({"p1": 9, "p2": 1}, None)
    over = game("Q5 D3 D1 Q4 Q1", **rules)
    assert (over.ending.winner, over.ending.turns, len(over.rounds)) == ("p1", 4, 4)


@pytest.mark.parametrize("rules", [{}, {"no_repeat": True}, {"stall_rounds": 2}])
def test_the_review_gives_the_solved_duel_at_each_position(rules):
    rules = {"life": 6, "strategy": "mix:D1=0.5,D2=0.5", "p2.life": 9} | rules
    settings, played = load_settings("durdle", rules), game("Q4 D5 Q3 D4", **rules)
    reviews, duel = review(settings, played), solve_duel(settings)
    assert [list(each.lives.values()) for each in reviews] == [[6, 9], [6, 5], [6, 5], [6, 2]]
    card, memory = list(played.moves), 0
    for each in reviews:
        mix = dict(zip(card, duel.mixes[(*each.lives.values(), memory)], strict=True))
        assert each.best == pytest.approx({move: mix[move] for move in card if mix[move] > 0.005})
        mine, theirs = (card.index(move.move) for move in each.played.moves)
        memory = duel.game.following[memory, mine, theirs]


def test_earlier_rounds_stay_as_they_were_and_the_bots_do_not_see_the_move():
    moves = ["D1", "D2", "D3"]
    table = {"players": 5, "life": 30, "strategy": "random"}
    longer = game(" ".join([*moves, "D4"]), **table).rounds
    assert game(" ".join(moves), **table).rounds == longer[:3]
    other = game(" ".join([*moves, "Q5-p2"]), **table).rounds[-1]
    assert [(m.move, m.target) for m in other.moves[1:]] == [
        (m.move, m.target) for m in longer[-1].moves[1:]
    ]


@pytest.mark.parametrize(("targeting", "seen"), [("blind", ""), ("sides", "D"), ("open", "D2")])
def test_a_quick_waits_for_its_target_and_sees_what_the_rules_allow(targeting, seen):
    table = {"players": 3, "strategy": "fixed:D2", "targeting": targeting}
    waiting = game("Q4", **table)
    assert (waiting.aiming, waiting.rounds) == ("Q4", [])
    assert waiting.revealed == {"p2": seen, "p3": seen}
    assert game("Q4-p3", **table).lives == {"p1": 10, "p2": 10, "p3": 6}


def test_the_others_play_on_once_the_person_is_out():
    rules = {"players": 3, "p1.life": 1, "life": 20, "strategy": "random", "high_cost": 5}
    over = game("Q5-p2", **rules)
    assert (over.lives["p1"], len(over.rounds)) == (0, 1)
    assert over.ending.winner in ("p2", "p3")
    assert over.ending.turns > 1


def test_a_forbidden_move_is_not_offered_and_not_played():
    assert [move for move, may in game("D2", no_repeat=True).moves.items() if not may] == ["D2"]
    for moves in ("D2 D2", "Q9", "Q1-p1", "Q1-p7"):
        with pytest.raises(InputError, match="new game"):
            game(moves, no_repeat=True, players=3)
