"""Every idea on docs/formulas.md can be played, and changes the game."""

import re
from pathlib import Path

import pytest

import balancelab
from sim.config.formula import OrFormula
from sim.config.settings_file import load_settings
from sim.games import GAMES

PAGE = (Path(__file__).parents[1] / "docs/formulas.md").read_text("utf-8")
IDEAS = re.findall(r"^\| `([a-z_.]+)=(.+?)` \| (.+) \|$", PAGE, re.MULTILINE)
TABLES = {"countermand": {"strategy": "greedy"}, "durdle": {"players": 4}}


def test_there_are_a_dozen_and_every_key_that_takes_a_formula_has_one():
    declared = [setting for game in GAMES.values() for setting in game.declared.values()]
    assert len(IDEAS) == 12
    assert {key for key, _, _ in IDEAS} == {
        s.key for s in declared if isinstance(s.kind, OrFormula)
    }


@pytest.mark.parametrize(("key", "formula", "sentence"), IDEAS, ids=[idea[1] for idea in IDEAS])
def test_an_idea_changes_the_game(key, formula, sentence):
    game = next(name for name in GAMES if key in GAMES[name].declared)
    rules = TABLES[game] | {key: formula}
    written, changed = (
        balancelab.play(game, set=each, games=300, seed=1, threads=1)
        for each in (TABLES[game], rules)
    )
    assert changed.settings.sentence(key) == sentence
    assert changed.turns.mean != written.turns.mean
    assert changed.unfinished.value == 0


def test_the_settings_file_opens(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1], "utf-8")
    settings = load_settings(path)
    assert settings["damage.match"](attack=4) == 8
    assert "double" in settings.sentence("damage.match")
