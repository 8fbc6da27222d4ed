"""Logs made from known inputs give those inputs back."""

import math

import numpy as np
import pytest

from sim.config.settings_file import load_settings
from sim.durdle.rules import Rules, duel_losses, move_name
from sim.durdle.solvers.duel_players import logit_mixes
from sim.errors import InputError

FLIP_HEADER = "Player,Row,Hands,Cards,Seconds\n"


def columns_of(medians, count=20):
    rng = np.random.default_rng(1)
    rows = rng.lognormal(np.log(list(medians.values())), 0.2, (count, len(medians)))
    return "\n".join([",".join(medians), *(",".join(f"{t:.2f}" for t in row) for row in rows)])


def test_like_spinners_are_pooled(fitted):
    result, settings = fitted(columns_of({"A": 9, "B": 9}))
    assert not result.spinners
    assert settings.origin("p2.spin.median") == "measured"
    assert settings["p1.spin.median"] == settings["p2.spin.median"] == pytest.approx(9, rel=0.05)


@pytest.mark.parametrize(("players", "medians"), [((), [6, 12]), (("b", "a"), [12, 6])])
def test_unlike_spinners_get_their_own_seats(fitted, players, medians):
    _, settings = fitted(columns_of({"A": 6, "B": 12}), players=players)
    assert [settings.of(s, "spin.median") for s in (0, 1)] == pytest.approx(medians, rel=0.08)


@pytest.mark.parametrize(
    "text",
    [
        "Quarter,Poker chip\n9.1,4.4\n8.2,5.3\n9.9,4.1\n",
        "Coin,Spin\nQuarter,9.1\n,8.2\n,9.9\nPoker chip,4.4\n,5.3\n,4.1\n",
        "Quarter\n9.1\n8.2\n9.9\nPoker chip\n4.4\n5.3\n4.1\n",
        "Quarter: 9.1 8.2 9.9\nPoker chip: 4.4 5.3 4.1\n",
    ],
)
def test_coins_are_pooled_only_when_asked(fitted, text):
    with pytest.raises(InputError, match=r'--coin Quarter.*--coin "Poker chip".*--coin all'):
        fitted(text)
    assert fitted(text, coin="poker CHIP")[0].spins.times == [4.4, 5.3, 4.1]
    assert len(fitted(text, coin="all")[0].spins.times) == 6


def test_files_with_unlike_spins_may_be_of_different_coins(fitted):
    with pytest.raises(InputError, match="different coins"):
        fitted("9.1\n8.2\n9.9\n8.8\n", "4.4\n5.3\n4.1\n4.6\n")


def test_flips_worked_by_hand(fitted):
    # From 10 to 40 cm with a 6.35 cm card is log2(13.598 / 4.150) = 1.712 doublings.
    text = FLIP_HEADER + "A,near,1,10,8\nA,far,1,10,9.712\nA,near,2,10,5\nB,near,1,10,11\n"
    result, settings = fitted(text)
    keys = ("p1.flip_time", "p1.distance_cost", "p1.two_hands", "p2.flip_time")
    assert [settings[key] for key in keys] == pytest.approx([0.8, 0.1, 1.6, 1.1], abs=2e-4)
    assert settings.origin("p2.two_hands") == "assumed"
    # One row: Student's t with the guess's two degrees of freedom, 4.303 times 8%.
    assert result.flips[1].flip_time.high == pytest.approx(1.1 * math.exp(0.3442), rel=0.02)


def test_noisy_flips_come_back_within_their_ranges(fitted):
    rng = np.random.default_rng(2)
    truth = {"flip_time": 0.7, "two_hands": 1.4, "distance_cost": 0.12}
    rows = [
        f"A,{row},{hands},10,{10 * (0.7 + 0.12 * far) / gain * rng.lognormal(0, 0.08):.2f}\n"
        for row, far in (("near", 0), ("far", 1.712))
        for hands, gain in ((1, 1), (2, 1.4))
        for _ in range(40)
    ]
    (fit,) = fitted(FLIP_HEADER + "".join(rows))[0].flips
    for key, value in truth.items():
        estimate = getattr(fit, key)
        assert estimate.low < value < estimate.high < 1.3 * estimate.low


def test_rows_with_two_hands_alone_lean_on_the_usual_gain(fitted):
    _, settings = fitted(FLIP_HEADER + "A,near,2,10,6\n")
    assert (settings["flip_time"], settings.origin("two_hands")) == (0.9, "assumed")


def duels(skills, games, seed=4):
    settings, rng = load_settings("durdle"), np.random.default_rng(seed)
    rules = Rules.of(settings)
    losses, mixes = duel_losses(rules), [logit_mixes(settings, skill) for skill in skills]
    lines = ["Game,Round,A,B"]
    for game in range(games):
        a, b, number = 10, 10, 0
        while min(a, b) > 0:
            x, y = rng.choice(10, p=mixes[0][a, b]), rng.choice(10, p=mixes[1][b, a])
            a, b, number = a - losses[x, y], b - losses[y, x], number + 1
            lines.append(f"{game},{number},{move_name(rules.moves[x])},{move_name(rules.moves[y])}")
    return "\n".join(lines)


def test_each_players_skill_comes_back(fitted):
    result, settings = fitted(duels((0.27, 0.72), games=150))
    assert [settings["p1.skill"], settings["p2.skill"]] == pytest.approx([0.27, 0.72], abs=0.04)
    skill = result.habits[2].skill
    assert skill.value - 0.03 < skill.low < skill.value < skill.high < skill.value + 0.03


def test_a_duel_is_replayed_under_every_rule_or_not_at_all(fitted):
    log = "Round,A,B,Winner\n1,D1,D2,\n2,D3,Q1,B\n"  # A loses 1 to the Quick, and 2 to the cost
    result, _ = fitted(log, base=load_settings("durdle", {"life": 3, "heal": -1}))
    assert (result.habits[0].duel_plays, result.notes) == (4, [])
    result, _ = fitted(log, base=load_settings("durdle", {"life": 3, "heal": 1}))
    assert result.habits[0].skill is None
    assert result.notes == ["Skill is not fitted. The duel solver does not model heal=1."]


def test_duels_that_outlast_the_rules_say_so(fitted):
    result, _ = fitted(duels((0.5, 0.5), games=3), base=load_settings("durdle", {"life": 2}))
    assert result.habits[0].skill is None
    assert any("--set life=" in note for note in result.notes)


def test_habits_are_the_shares_played(fitted):
    _, settings = fitted("Round,A,B,C\n1,Q4,D1,Q1\n2,Q4,D1,Q1\n3,Q5,D1,Q1\n4,D5,D1,Q1\n")
    assert settings.players == 3
    assert settings["p1.strategy"] == "mix:Q4=0.5,Q5=0.25,D5=0.25"
    assert settings["p2.strategy"] == "mix:D1=1"
    assert "p3.strategy" not in settings.changed({"players": 2}).given


def test_a_number_that_is_not_on_the_card_names_the_fix(fitted):
    with pytest.raises(InputError, match=r"line 2: Q6 .* --set quick=1,2,3,4,5,6"):
        fitted("Round,A,B\n1,Q6,D1\n")


def test_a_second_fit_keeps_other_kinds_and_replaces_its_own(fitted):
    _, settings = fitted(columns_of({"A": 6, "B": 12}))
    _, settings = fitted(FLIP_HEADER + "B,near,1,10,11\n", base=settings)
    assert (settings["p2.flip_time"], settings.origin("p1.flip_time")) == (1.1, "assumed")
    assert settings.origin("p1.spin.median") == "measured"
    _, settings = fitted("9\n4\n", base=settings)
    assert (settings["p1.spin.median"], settings["p2.flip_time"]) == (6, 1.1)
    assert "p1.spin.median" not in settings.given
