import pytest

from balancelab.workbench import folder as folder_module
from balancelab.workbench.folder import ConflictError, GameFolder
from sim.config.settings_file import load_settings
from sim.errors import InputError
from sim.games import GAMES

BY_HAND = """\
# Tuesday, kitchen table
game = "countermand"
penalty = 3  # River thought 2 too soft

[spin]  # the poker chip
median = 9
"""


@pytest.fixture
def folder(tmp_path):
    return GameFolder(tmp_path / "work", GAMES["countermand"])


def change(folder, joins=False, **changes):
    folder.change(folder.read().revision, lambda settings: settings.changed(changes), joins)


def penalty(folder):
    return load_settings(folder.path)["penalty"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_comments_survive_a_change_and_the_removal_of_their_key(folder, encoding):
    folder.write(folder.path, BY_HAND.replace("\n", "\r\n").encode(encoding))
    change(folder, penalty=5, start=20)
    assert load_settings(folder.path).given == {"penalty": 5, "start": 20, "spin.median": 9}
    folder.change(folder.read().revision, lambda settings: settings.changed({}, ["penalty"]))
    assert penalty(folder) == 2
    for comment in ("Tuesday, kitchen table", "River thought 2 too soft", "the poker chip"):
        assert f"# {comment}" in folder.path.read_text("utf-8")


def test_an_edit_on_disk_is_not_overwritten_unseen(folder):
    seen = folder.read().revision
    folder.path.write_text(BY_HAND)
    for act in (
        lambda: folder.change(seen, lambda settings: settings.changed({"penalty": 9})),
        lambda: folder.replace(seen, folder.blank),
        lambda: folder.step(seen, "undo"),
    ):
        with pytest.raises(ConflictError):
            act()
    assert folder.path.read_text() == BY_HAND


def test_undo_and_redo_outlive_the_server_and_take_a_drag_as_one_step(folder):
    change(folder, penalty=3)
    change(folder, penalty=4)
    change(folder, penalty=5, joins=True)
    change(folder, penalty=5)  # no change, so no step
    again, seen = GameFolder(folder.root, folder.game), []
    for way in ("undo", "undo", "redo", "redo"):
        again.step(again.read().revision, way)
        seen.append(penalty(again))
    assert seen == [3, 2, 3, 5]
    with pytest.raises(InputError, match="nothing to redo"):
        again.step(again.read().revision, "redo")


def test_only_so_many_steps_are_kept(folder, monkeypatch):
    monkeypatch.setattr(folder_module, "MAX_UNDOS", 3)
    for value in range(3, 9):
        change(folder, penalty=value)
    assert [load_settings(path)["penalty"] for path in folder.history("undo")] == [5, 6, 7]


@pytest.mark.parametrize("text", ["penalty = = 3", 'game = "durdle"'])
def test_a_damaged_file_is_left_alone_and_comes_back_after_a_reset(folder, text):
    folder.write(folder.path, text.encode())
    assert folder.read().settings is None
    with pytest.raises(InputError, match=r"countermand\.toml"):
        change(folder, penalty=3)
    folder.replace(folder.read().revision, folder.blank)
    folder.step(folder.read().revision, "undo")
    assert folder.path.read_text() == text


@pytest.mark.parametrize("name", ["", "a\0b", "x" * 61, "FIRST try"])
def test_a_version_needs_a_new_and_short_name(folder, name):
    folder.keep_version("First try", folder.blank)
    with pytest.raises(InputError, match="name"):
        folder.keep_version(name, b"other")
    assert [path.name for path in folder.root.parent.rglob("*.toml")] == ["First try.toml"]


@pytest.mark.parametrize("name", ["../mine", "a\\b", ".hidden", "v2: 50%25?", "“Zoë” 🎲"])
def test_any_other_name_is_kept_as_typed_and_comes_back_after_removal(folder, name):
    folder.keep_version(name, folder.blank)
    assert folder.version(name).parent == folder.root / "versions/countermand"
    folder.remove(folder.version(name))
    assert (folder.versions(), list(folder.removed("versions"))) == ({}, [name])
    folder.bring_back("versions", name)
    assert list(folder.versions()) == [name]


@pytest.mark.parametrize(("text", "said"), [('{"format": 99}', "Upgrade"), ("[", "damaged")])
def test_a_record_that_cannot_be_read_is_named_and_left_alone(folder, text, said):
    folder.write(path := folder.root / "records/countermand/check.json", text.encode())
    with pytest.raises(InputError, match=said):
        folder.remember("check", begun=True)
    assert path.read_text() == text


def test_links_out_of_the_folder_are_not_followed(folder, tmp_path):
    outside = tmp_path / "outside.toml"
    outside.write_text(BY_HAND)
    folder.keep_version("Mine", folder.blank)
    (folder.root / "versions/countermand/Theirs.toml").symlink_to(outside)
    (folder.root / "countermand.toml").symlink_to(outside)
    assert list(folder.versions()) == ["Mine"]
    with pytest.raises(InputError, match="leads out"):
        folder.read()


def test_a_file_is_brought_in_once_and_later_work_stays(folder, tmp_path):
    (mine := tmp_path / "mine.toml").write_text(BY_HAND)
    folder.bring_in(mine)
    assert penalty(folder) == 3
    change(folder, penalty=7)
    folder.bring_in(mine)
    assert (penalty(folder), list(folder.versions()), mine.read_text()) == (7, ["mine"], BY_HAND)
