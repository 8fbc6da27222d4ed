"""Writing results. Windows' refusal to move an open file is played by a stand-in."""

import errno
import os
from pathlib import Path

import pytest

import balancelab
from balancelab import InputError
from balancelab.output.files import MANIFEST, Folder, csv_text, write_file
from sim.jit.cache import cache_folder

OLD = {"page.md": "old page", "charts/a.png": "old a", "charts/b.png": "old b"}
NEW = {"page.md": "new page", "charts/a.png": "new a", "charts/c.png": "new c"}
BOT = Path(__file__).parents[3] / "examples/my_bots.py"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def shown(folder):
    return {name: text for name, text in contents(folder).items() if name != MANIFEST}


@pytest.fixture
def folder(tmp_path):
    Folder(tmp_path).write(OLD)
    return Folder(tmp_path, owns=["charts/*"])


def move_home(monkeypatch, home):
    monkeypatch.setenv("BALANCELAB_CACHE", str(cache_folder("locks").parent))
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))


def hold_open(monkeypatch, name):
    real = os.replace

    def replace(source, target):
        if name in (Path(source).name, Path(target).name):
            raise PermissionError(errno.EACCES, "Access is denied")
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)


def test_the_labs_own_files_are_replaced_until_they_are_edited(folder):
    folder.write(NEW)
    (folder.path / "page.md").write_text("new page, with my notes")
    before = contents(folder.path)
    with pytest.raises(InputError, match=r"page\.md .* edited"):
        folder.write(OLD)
    assert contents(folder.path) == before


def test_stale_files_of_this_kind_go_and_all_others_stay(folder):
    (folder.path / "charts/mine.png").write_text("mine")
    Folder(folder.path).write({"sweep.csv": "another kind"})
    folder.write(NEW)
    assert shown(folder.path) == NEW | {"charts/mine.png": "mine", "sweep.csv": "another kind"}
    Folder(folder.path).write({"sweep.csv": "still known as ours"})


def test_a_stale_file_that_was_edited_goes_only_by_force(folder):
    (folder.path / "charts/b.png").write_text("drawn on")
    with pytest.raises(InputError, match=r"b\.png .* edited"):
        folder.write(NEW)
    Folder(folder.path, force=True, owns=folder.owns).write(NEW)
    assert shown(folder.path) == NEW


@pytest.mark.parametrize("name", ["page.md", "a.png", "b.png"])
def test_a_file_left_open_is_named_and_nothing_changes(folder, monkeypatch, name):
    before = contents(folder.path)
    hold_open(monkeypatch, name)
    with pytest.raises(InputError, match=f"{name}.* close it"):
        folder.write(NEW)
    assert contents(folder.path) == before


def test_a_single_file_left_open_is_named(tmp_path, monkeypatch):
    path = write_file(tmp_path / "one.csv", "old")
    hold_open(monkeypatch, "one.csv")
    with pytest.raises(InputError, match=r"one\.csv.* close it"):
        write_file(path, "new", force=True)
    assert contents(tmp_path) == {"one.csv": "old"}


@pytest.mark.parametrize("failure", [OSError(errno.EIO, "Broken"), KeyboardInterrupt()], ids=repr)
def test_a_failure_at_any_move_undoes_all_and_no_moment_shows_a_mixture(
    folder, monkeypatch, failure
):
    before, real, moves = contents(folder.path), os.replace, 0

    def replace(source, target):
        nonlocal moves
        seen = {(name, text) for name, text in shown(folder.path).items() if name in OLD | NEW}
        assert seen <= OLD.items() or seen <= NEW.items()
        moves += 1
        if moves == fail_at:
            raise failure
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    for fail_at in range(1, 100):  # noqa: B007 (`replace` reads it)
        moves = 0
        try:
            folder.write(NEW)
            break
        except (InputError, KeyboardInterrupt):
            assert contents(folder.path) == before
    assert fail_at > len(OLD) + len(NEW)
    assert shown(folder.path) == NEW


def test_a_csv_file_and_its_chart_are_replaced_together(tmp_path, monkeypatch):
    def sweep(lives):
        balancelab.sweep("durdle", {"life": lives}, games=9, out=tmp_path / "s.csv", force=True)

    (tmp_path / "s.csv").write_text("old")
    (tmp_path / "s.png").write_text("old")
    hold_open(monkeypatch, "s.png")
    with pytest.raises(InputError, match=r"s\.png"):
        sweep("3,4")
    assert contents(tmp_path) == {"s.csv": "old", "s.png": "old"}


@pytest.mark.parametrize(
    "line",
    [
        "play mine.toml --out mine.toml",
        "play mine.toml --out ./link.toml",
        "play ~/mine.toml --out mine.toml",
        "replay mine.toml --out ~/mine.toml",
        "compare durdle mine.toml --out mine.toml",
        "play durdle --set p1.strategy=bot.py:Sneaky --out bot.py",
        "tournament durdle --strategy bot.py:Sneaky --out bot.py",
        "compare durdle --with p1.strategy=bot.py:Sneaky --out bot.py",
        "advise durdle --with p1.strategy=bot.py:Sneaky --out bot.py",
        "tune sweep.json --vary life=1,2 --want minutes=..5 --out sweep.json",
        "sweep sweep.json --vary life=1,2 --out .",
    ],
)
def test_not_even_force_replaces_an_input(command, monkeypatch, line):
    move_home(monkeypatch, Path.cwd())
    for name in ("mine.toml", "sweep.json"):
        Path(name).write_text('game = "durdle"')
    Path("bot.py").write_text(BOT.read_text())
    Path("link.toml").hardlink_to("mine.toml")
    before = contents(Path())
    ran = command(f"{line} --force --games 9")
    assert (ran.status, "is an input of this run" in ran.err) == (2, True)
    assert contents(Path()) == before


def test_a_tilde_is_the_home_folder_unless_it_begins_a_name(command, monkeypatch, tmp_path):
    move_home(monkeypatch, tmp_path / "home")
    for name in ("~/mine.toml", "~/bare", "~draft.toml"):
        assert command(f"init durdle {name} --set life=3").status == 0
        assert command(f"play {name} --games 9 --json").json["settings"]["life"] == 3
    assert contents(tmp_path).keys() == {"home/mine.toml", "home/bare", "~draft.toml"}


@pytest.mark.parametrize("text", ["=1+1", " @a", "-x", "1-5", "3 / 4", "1:30", "1,2", "1,200,300"])
def test_csv_marks_text_that_a_spreadsheet_would_convert(text):
    assert csv_text([[text]]).strip('"\n') == f"'{text}"


def test_csv_leaves_numbers_and_ordinary_text_alone():
    assert csv_text([[-1, "2", "2.5", "2,4,6", "p1 / 4", "120 cm"]]) == (
        '-1,2,2.5,"2,4,6",p1 / 4,120 cm\n'
    )
