import pytest

import balancelab
from balancelab.output.figures import caption
from experiments.core.findings import guesses
from sim.config.settings_file import load_settings
from tests.checks import assert_share
from tests.sentences import assert_reads_well

SMALL = {"tables": 16, "games": 300, "seed": 1}
EVEN = {"table.model": "even"}
DUELS = {"buyers.players": 2}
CARD = {"life": 10, "quick": "1-5", "durdle": "1-5"}


def alike(rules):
    """Every buyer has the designer's table, and nothing about it is a guess."""
    guessed = guesses(load_settings("countermand", rules))
    return (
        rules | {s.key: s.default for s in guessed} | {f"buyers.{s.key}": "mine" for s in guessed}
    )


def checked(game, rules, **options):
    result = balancelab.check(game, set=rules, **SMALL | options)
    for text in (result.headline, *(each.sentence for each in result.criteria.values())):
        assert_reads_well(text)
    return result


@pytest.mark.parametrize(("start", "exact", "passes"), [(26, 0.589066, 0), (22, 0.49956, 1)])
def test_going_first_agrees_with_the_exact_solution(start, exact, passes):
    result = checked("countermand", alike(EVEN | {"start": start}), games=3_000)
    standing = result.criteria["going_first"]
    assert standing.middle == pytest.approx(exact, abs=0.008)
    assert_share(standing.own.value * 3_000, 3_000, exact)
    assert standing.passes.value == passes


def test_a_start_that_suits_one_coin_fails_with_others_and_says_which():
    rules = alike(EVEN | {"start": 22}) | {"buyers.spin.median": "7..15"}
    result = checked("countermand", rules, tables=32, games=3_000)
    standing = result.criteria["going_first"]
    assert result.call == "fix first"
    assert not standing.passed
    assert standing.fails_with.startswith("coins that spin over")
    assert result.guesses[0].keys == ["spin.median"]


def test_thresholds_move_the_call():
    loose = {"fair": "10%", "stopping": 0, "long_games": 5}
    assert checked("countermand", alike(EVEN), games=3_000).call == "fix first"
    moved = balancelab.check("countermand", set=alike(EVEN), thresholds=loose, seed=1)
    assert (moved.call, moved.moved["fair"]) == ("print", 0.1)
    assert "fair from 0.03 to 0.1" in moved.headline


def test_only_what_the_designer_can_find_out_is_to_be_measured_first():
    assert checked("countermand", EVEN).call == "fix first"
    boxed = checked("countermand", EVEN | {"buyers.spin.median": "mine"})
    assert (boxed.call, boxed.measure) == ("measure first", ["how long a typical spin lasts"])
    made_up, own = checked("durdle", DUELS), checked("durdle", DUELS | CARD)
    assert (made_up.call, own.call) == ("measure first", "fix first")
    assert "the numbers on your card" in made_up.headline


def test_corner_seats_are_not_fair():
    result = checked("countermand", {"table.seating": "corner", "turn_limit": 40})
    assert "seats" in result.failed


def test_without_a_penalty_stopping_is_no_decision():
    standing = checked("countermand", {"penalty": 0, "turn_limit": 20}).criteria["stopping"]
    assert not standing.passed
    assert abs(standing.middle) < 0.04


def test_games_that_never_end_pass_for_nothing():
    result = checked("countermand", EVEN | {"max_turns": 1, "flip_time": 9} | {
        "buyers.flip_time": "mine"
    })  # fmt: skip
    assert {"ends", "length", "going_first", "own_table"} <= set(result.failed)
    assert result.criteria["length"].middle is None
    assert "up to 100.0% unfinished" in caption(result.finding.tables[0])


def test_the_designers_own_players_count():
    rules = {"p2.mobility": "seated", "p2.height": 130, "max_turns": 100}
    standing = checked("countermand", rules).criteria["own_table"]
    assert not standing.passed
    assert "player 2 wins" in standing.sentence


def test_a_lighter_check_is_only_a_draft():
    rules = alike(EVEN)
    loose = {"thresholds": {"fair": "15%", "stopping": 0, "long_games": 5}, "seed": 1}
    for lighter in ({"depth": "quick"}, {"games": 100}, {"tables": 4}):
        result = balancelab.check("countermand", set=rules, **loose | lighter)
        assert (result.call, result.draft, result.failed) == ("draft", True, [])
        assert result.headline.startswith("Draft")


def test_a_drafts_failure_says_when_it_is_too_close_to_call():
    loose = {"fair": "8.5%", "stopping": 0, "long_games": 5}  # the first player wins 58.9%
    result = balancelab.check(
        "countermand", set=alike(EVEN), thresholds=loose, tables=8, games=1_000, seed=2
    )
    assert result.failed == ["going_first"]
    assert "too close to call" in result.headline


def test_a_share_of_a_spin_cannot_be_carried_out():
    assert "playable" in checked("countermand", EVEN | {"first_turn": 0.6}).failed


def test_variety_is_of_moves_really_played_and_a_hit_must_leave_some_life():
    usual = checked("durdle", DUELS).criteria
    assert usual["variety"].middle == pytest.approx(3.37, abs=0.05)  # exact, from `solve`
    assert (usual["knockout"].middle, usual["knockout"].passed) == (5, True)
    bonus = checked("durdle", DUELS | {"low_match_bonus": 4}).criteria
    assert (bonus["knockout"].middle, bonus["knockout"].passed) == (17, False)


def test_a_brainless_strategy_is_found():
    standing = checked("durdle", DUELS | {"durdle": "1", "life": 5}).criteria["brainless"]
    assert not standing.passed
    assert "Quick 5" in standing.sentence


def test_the_result_does_not_depend_on_the_threads(command):
    line = "check countermand --set table.model=even --tables 8 --games 200 --seed 2 --json"
    one, two = (command(line, "--threads", threads).json for threads in "12")
    assert one == two
    assert {"passes", "low", "middle", "high"} <= one["criteria"]["going_first"].keys()
    assert (one["command"], one["tables"]) == ("check", 8)


def test_any_two_moves_may_be_the_strongest_strategy():
    """Where one lower wins, the watchful answer a pair of neighbours with the number below."""
    undercut = "if(defence - attack = 1, 7, if(attack - defence = 1, 0, attack - defence))"
    rules = DUELS | {"damage.quick": undercut, "damage.miss": 2}
    sentence = checked("durdle", rules, games=1_000).criteria["brainless"].sentence
    assert "Quick 2 and Quick 4" in sentence or "Quick 3 and Quick 5" in sentence


@pytest.mark.parametrize("verb", ["check", "advise"])
def test_ctrl_c_says_that_nothing_was_decided(command, monkeypatch, tmp_path, verb):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("experiments.advice.check.examine", interrupt)
    ran = command(f"{verb} countermand --set table.model=even --out final.toml")
    assert (ran.status, ran.out) == (130, "")
    assert "Nothing was decided or written." in ran.err
    assert not (tmp_path / "final.toml").exists()
