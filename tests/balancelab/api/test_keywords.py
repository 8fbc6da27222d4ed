import inspect

import pytest

import balancelab

PUBLIC = {name: getattr(balancelab, name) for name in balancelab.__all__}
# Any other function has no ** to swallow a keyword, so Python itself refuses one.
OPEN_ENDED = [
    name
    for name, value in PUBLIC.items()
    if inspect.isfunction(value) and inspect.getfullargspec(value).varkw
]
ARGUMENTS = {
    "fit": ["spins.txt"],
    "sweep": ["durdle", {"life": [5, 6]}],
    "tune": ["durdle", {"life": [5, 6]}, {"rounds": "3..9"}],
    "compare": ["durdle", "other.toml"],
}


@pytest.mark.parametrize("name", OPEN_ENDED)
def test_a_misspelt_keyword_is_refused_before_anything_is_written(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spins.txt").write_text("9.4\n7.1\n8.8\n")
    (tmp_path / "other.toml").write_text('game = "durdle"\nlife = 5\n')
    with pytest.raises(TypeError, match="unexpected keyword argument 'sead'"):
        PUBLIC[name](*ARGUMENTS.get(name, ["durdle"]), sead=1)
    assert len(list(tmp_path.iterdir())) == 2
