import subprocess
import sys
from pathlib import Path

import pytest

from sim.config.settings_file import load_settings
from sim.errors import InputError
from sim.files import decode, read_text

TEXT = "Player,Spin (s)\nZo\xeb,9.41\nAnn,7.86\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_each_encoding_and_newline_gives_the_same_text(encoding, newline):
    assert decode(TEXT.replace("\n", newline).encode(encoding), Path("a")) == TEXT


@pytest.mark.parametrize("text", ["", "9", "9.4\n7.8", "9.4\n" * 100_000 + "Zo\xeb\n"], ids=len)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_short_texts_and_late_accents(text, encoding):
    assert decode(text.encode(encoding), Path("a")) == text


@pytest.mark.parametrize("content", [b"%PDF-1.4\n", bytes(range(256)), b"\xff\xfe9\0.\0\x34"])
def test_what_is_not_text_is_refused(content):
    with pytest.raises(InputError, match="not a text file"):
        decode(content, Path("a"))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('game = "durdle"\nkit.studio = "Gry Planszowe Łódź"', "cp1250"),
        ("Jiří;9,4\nZdeněk;8,1\n", "cp1250"),
        ("Иван;9,4\nОльга;8,1\n", "cp1251"),  # noqa: RUF001
    ],
)
def test_another_alphabets_code_page_is_refused_and_not_read_as_western(text, encoding):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        decode(text.encode(encoding), Path("a"))
    assert decode(text.encode(), Path("a")) == text


def test_rich_text_is_named_with_the_way_to_save_plain_text(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('{\\rtf1\\ansi\\cocoartf2761\n\\f0\\fs24 game = "durdle"\\\nlife = 15}')
    with pytest.raises(InputError, match=r"mine\.toml is rich text.*Make Plain Text"):
        load_settings(path)


def test_a_tilde_is_the_home_folder_or_else_part_of_the_name(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules").write_text('game = "durdle"\nlife = 15')
    (tmp_path / "~draft.txt").write_text("9.4")
    assert load_settings("~/rules").given["life"] == 15
    assert read_text(Path("~draft.txt"), 10) == "9.4"


def test_a_named_game_does_not_wait_for_the_detector():
    code = (
        "import sys; from sim.config.settings_file import load_settings; "
        "load_settings('durdle'); sys.exit('chardet' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
