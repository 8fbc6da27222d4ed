"""One entry in the registry makes a measure known to every verb."""

import pytest

import balancelab
from experiments.advice.advise import advise
from experiments.core.games import game_module
from experiments.core.measures import Character, Check, Games, Measure, at_most, measures_of
from experiments.core.session import Session, Study
from experiments.core.thresholds import Thresholds
from experiments.report.verdict import verdict_of
from sim.config.effort import Effort
from sim.config.settings_file import load_settings
from sim.engine.estimates import share_at_least
from sim.engine.tally import TURNS

RULES = {"buyers.players": 2, "damage.miss": "abs(attack-defence)", "stall_rounds": 1}
SMALL = {"set": RULES, "games": 400, "seed": 1}
MARATHONS = Measure(
    "marathons",
    "share",
    "the share of marathons",
    "a marathon is played in {}",
    lambda games: games.share(share_at_least(games.tally, TURNS, 9)),
    check=Check("few_marathons", "Marathons are rare", "it is a slog", lambda *_: at_most(0.1)),
    character=Character(lambda before, after: (after - before) / 0.05),
)


@pytest.fixture
def registered(monkeypatch):
    module = game_module("durdle", "measures")
    monkeypatch.setattr(module, "MEASURES", [*module.MEASURES, MARATHONS])


def test_check_judges_it(registered):
    result = balancelab.check("durdle", tables=8, **SMALL)
    assert result.faults == ["it is a slog"]
    assert result.character["marathons"].middle > 0.1


def test_compare_tells_its_change(registered):
    result = balancelab.compare("durdle", variants=[{"life": 6}], **SMALL)
    assert [row.criteria["few_marathons"].passed for row in result.rows] == [False, True]
    assert any("marathon" in gain for gain in result.rows[1].gains)


@pytest.mark.parametrize("want", [{"marathons": "..5%"}, {"buyers.few_marathons": "80%.."}])
def test_tune_aims_at_it(registered, want):
    result = balancelab.tune("durdle", {"life": "6,10"}, want, **SMALL)
    assert [each.set["life"] for each in result.candidates if each.met] == [6]


def test_sensitivity_ranks_the_guesses_behind_it(registered):
    effects = {
        each.key: each.measures for each in balancelab.sensitivity("durdle", **SMALL).effects
    }
    assert "marathons" in effects["life"]
    assert "marathons" not in effects["round_seconds"]


def test_advise_cures_it_and_the_reports_verdict_shows_that(registered):
    settings = load_settings("durdle", RULES | {"only": "numbers", "keep": "quick durdle"})
    study = Study(Session(1), settings, "normal", Thresholds(brainless=0.5), Effort(400), tables=8)
    verdict = verdict_of(study, advise(study))
    assert not verdict.criteria["few_marathons"].passed
    assert verdict.advice.criteria["few_marathons"].passed


def test_a_playtests_verdict_predicts_it(registered, tmp_path):
    (tmp_path / "rules.toml").write_text('game = "durdle"\n')
    (tmp_path / "log.csv").write_text(
        "Rounds,Durdles,Winner,Minutes\n" + "9,8,A,1\n7,6,B,0.8\n" * 3
    )
    fitted = balancelab.fit([tmp_path / "rules.toml", tmp_path / "log.csv"])
    assert 0.1 < fitted.logged_games.data["predicted"]["marathons"] < 0.9


@pytest.mark.parametrize("game", ["countermand", "durdle"])
def test_every_measure_reads_with_an_interval_and_has_words(game):
    session, settings = Session(1), load_settings(game, {})
    for measure in measures_of(game).values():
        if not measure.read:
            continue
        (table,) = measure.lineup.seat([settings]) if measure.lineup else [settings]
        figure = measure.read(Games(table, session.tallies([table], Effort(60))[0]))
        assert figure.low <= figure.value <= figure.high, measure.name
        assert (figure.games, figure.style == "share") == (60, measure.is_share), measure.name
        assert "{" not in measure.in_words(figure.value)
        assert not measure.character or measure.says.endswith("{}")
