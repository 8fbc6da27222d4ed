"""`sensitivity`, `compare`, and the readings of the rules."""

import balancelab

EVEN = {"table.model": "even"}


def test_sensitivity_ranks_real_effects_and_calls_noise_noise():
    result = balancelab.sensitivity(
        "countermand", set={"table.model": "even"}, games=20_000, seed=1
    )
    effects = {effect.key: effect for effect in result.effects}
    assert result.effects[0].key == "spin.median"
    assert effects["pause"].share is None
    # 4.5 s more between each two of a typical game's 35 or so turns.
    assert 2 < effects["pause"].minutes.value < 3


def test_compare_tells_a_change_from_none():
    variants = [{"start": 22}, {"penalty_per": "hand"}]
    result = balancelab.compare(
        "countermand", variants=variants, set={"table.model": "even"}, seed=1
    )
    change = result.rows[1].against_first["first player wins"]
    assert change.low < 0.49956 - 0.589066 < change.high
    assert "penalty_per=hand, nothing detectable" in result.finding.answer


def test_compare_says_when_its_share_leaves_out_undecided_games():
    variants = [{"start": 20, "max_turns": 20}]
    result = balancelab.compare("countermand", variants=variants, set=EVEN, games=1_000, seed=1)
    assert "less often in the games that are decided" in result.finding.answer


def test_too_few_games_are_not_called_no_effect():
    result = balancelab.sensitivity("countermand", set=EVEN, games=5, seed=1)
    assert "Too few games" in result.finding.answer
    assert "no detectable effect" not in str(result.finding.tables[0].rows)
    compared = balancelab.compare(
        "countermand", variants=[{"start": 25}], set=EVEN, games=5, seed=1
    )
    assert "too few games" in compared.finding.answer


def test_a_long_spin_and_a_quick_hand_matter_together():
    result = balancelab.sensitivity("countermand", set=EVEN, games=4_000, seed=1)
    assert {"spin.median", "flip_time"} in [set(pair.keys) for pair in result.together]
    assert not any("pause" in pair.keys and pair.on == "share" for pair in result.together)


def test_no_two_guesses_move_who_wins_between_seats_that_are_alike():
    result = balancelab.sensitivity("durdle", games=500, seed=1)
    assert [pair for pair in result.together if pair.on == "share"] == []


def test_compare_sees_a_rule_that_only_good_players_care_about():
    result = balancelab.compare(
        "durdle", variants=[{"upset": 5}], set={"buyers.players": 2}, games=2_000, seed=1
    )
    before, after = (row.criteria["variety"].middle for row in result.rows)
    exact = balancelab.solve("durdle", set={"upset": 5}).variety.value
    assert abs(after - exact) < 0.1 < abs(after - before)
    assert "At buyers' tables" in result.finding.answer


def readings(games):
    rules = EVEN | {"cards": 16, "turn_limit": 12}
    report = balancelab.report(
        "countermand",
        questions=["readings"],
        thresholds={"tables": 0},
        set=rules,
        games=games,
        seed=1,
    )
    return report.reports[0].sections[0].finding.data


def test_a_reading_that_moves_any_check_is_not_harmless():
    found = readings(800)
    assert "caught_card" in found["matter"]
    assert "first" in found["harmless"]


def test_too_few_games_make_no_reading_harmless():
    assert readings(10)["harmless"] == []


def test_tune_can_aim_at_buyers_tables():
    rules = EVEN | {"buyers.spin.median": "7.5..8.5", "buyers.flip_time": "mine"}
    result = balancelab.tune(
        "countermand", {"start": "18,22,26"}, {"buyers.going_first": "0.8.."}, set=rules, seed=1
    )
    assert result.met
    assert [each.set["start"] for each in result.candidates if each.met] == [22]
