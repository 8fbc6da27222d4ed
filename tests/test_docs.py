import re
import shlex
import shutil
from pathlib import Path

import openpyxl
import pytest

from balancelab.cli.commands import carry_out
from balancelab.cli.flags import parse
from docs import make_reference
from sim.config.settings_file import load_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_reference_is_what_the_code_declares():
    assert make_reference.PAGE.read_text("utf-8") == make_reference.page(), make_reference.__doc__


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


LAB = re.compile(r"(?:balancelab|(?:python3?|py) (?:run\.py|-m balancelab)) (.+)")
SPINS = "9.4 7.8 1.2 10.6 8.8 9.9 7.1 8.3 11.2 9.0 6.9 8.6".replace(" ", "\n")
# Each goes only to the commands that have that flag. Whole reports are tested elsewhere.
CHEAP = {"games": 50, "precision": None, "seed": 1, "threads": 1, "tables": 8, "depth": "quick"}
CHEAP_TO_JUDGE = {"countermand": {"table.model": "even"}, "durdle": {"buyers.players": "2"}}


def commands_in(page):
    """The words after the lab's name, from each line of a code block."""
    blocks = re.findall(
        r"^ *```.*?\n(.*?)^ *```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    found = (LAB.fullmatch(line.strip()) for line in lines)
    return [shlex.split(each[1], comments=True) for each in found if each]


@pytest.mark.parametrize("page", ["README.md", "docs/guide.md"])
def test_the_commands_work_in_order_for_a_reader_who_has_timed_a_coin(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("spins.txt").write_text(SPINS)
    tallied = openpyxl.Workbook()
    tallied.active.append(["Game", "First player", "Winner", "Minutes"])
    for game in range(1, 7):
        tallied.active.append([game, "p1", f"p{1 + game % 2}", 3 + game])
    tallied.save("games.xlsx")
    shutil.copytree(ROOT / "examples", "examples")
    commands = [words for words in commands_in(ROOT / page) if words[0] != "test"]
    assert len(commands) >= 3
    for words in commands:
        print("balancelab", *words)
        if "--help" in words:
            continue
        args = parse(words)
        if args.command == "workbench":  # it would serve until stopped, so its flags are enough
            continue
        vars(args).update({flag: value for flag, value in CHEAP.items() if flag in args})
        if args.command == "report":
            args.questions = args.questions or ["playtests"]
        if args.command in ("advise", "check", "compare"):
            game = load_settings(args.game if "game" in args else args.of[0]).game
            args.set = args.set | CHEAP_TO_JUDGE[game.name]
        carry_out(args)
