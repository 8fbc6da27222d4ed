"""Write docs/reference.md from the declarations in the code: python docs/make_reference.py"""

import inspect
from collections.abc import Iterable, Sequence
from pathlib import Path

import balancelab
from experiments.core.measures import Measure, measures_of
from experiments.core.thresholds import Thresholds
from experiments.report.questions import questions_of
from sim.config.annotations import KIT_KEYS
from sim.config.declaration import Setting
from sim.games import GAMES

PAGE = Path(__file__).with_name("reference.md")
INTRODUCTION = """\
# Reference

`python docs/make_reference.py` writes this page from the code.

A key marked * can be set for one player, as `p2.KEY`. Written plain or as `all.KEY`, it sets
everyone who has no value of their own. An origin is **rule** (the designers' text says so),
**published**, **assumed** (a guess) or **limit** (of the simulation, not of the game). A value
that you give becomes **set**, and one that `fit` writes becomes **measured**.
"""


def table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return f"{title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def setting_row(setting: Setting) -> list[str]:
    ends = " to ".join(map(setting.shown, setting.plausible or ()))
    default = (
        getattr(setting.kind, "name", "")
        if setting.default is None
        else setting.shown(setting.default)
    )
    origin = setting.origin + f", {ends}" * bool(ends)
    return [
        f"`{setting.key}`" + " *" * setting.personal,
        default,
        origin,
        setting.help,
        setting.kind.wanted,
    ]


def measure_row(measure: Measure) -> list[str]:
    check = measure.check
    return [
        ", ".join(f"`{name}`" for name in (measure.name, *measure.aliases)),
        measure.about,
        f"`{check.name}`: {check.title}" if check else "",
        "yes" if measure.character else "",
    ]


def view_rows(view: type) -> Iterable[list[str]]:
    for name, member in inspect.getmembers(view):
        if not name.startswith("_"):
            takes = (
                ""
                if isinstance(member, property)
                else f"({', '.join(list(inspect.signature(member).parameters)[1:])})"
            )
            yield [f"`{view.__name__.lower()}.{name}{takes}`", inspect.getdoc(member) or ""]


def page() -> str:
    parts = [INTRODUCTION]
    for game in GAMES.values():
        parts.append(f"## {game.title}\n")
        columns = ["Key", "Default", "Origin and plausible range", "Meaning", "Values"]
        parts += [
            table(f"### {name}", columns, map(setting_row, group))
            for name, group in game.sections.items()
        ]
        columns = ["Name in a goal", "Meaning", "Check", "Character"]
        measures = map(measure_row, measures_of(game.name).values())
        parts.append(table("### Measures", columns, measures))
        listed = balancelab.list_strategies(game.name).strategies
        parts.append(
            table(
                "### Built-in strategies",
                ["Name", "Play"],
                ([f"`{s.example}`", s.description] for s in listed),
            )
        )
        view = balancelab.Table if game.name == "durdle" else balancelab.Turn
        parts.append(table("### What a strategy can see", ["Name", "Meaning"], view_rows(view)))
        rows = (
            [f"`{key}`", each.text, "always" if each.usual else "with `--thorough`"]
            for key, each in questions_of(game.name).items()
        )
        parts.append(table("### Questions in the report", ["`--question`", "Asks", "Asked"], rows))
    kit_rows = ([f"`{s.key}`", s.help, s.kind.wanted] for s in KIT_KEYS.values())
    parts.append(table("## The printed kit", ["Key", "Meaning", "Values"], kit_rows))
    lines = ([f"`{key}`", *text.split(": ", 1)] for key, text in Thresholds().described().items())
    parts.append(
        table("## Thresholds for verdicts", ["`--threshold`", "Default", "Meaning"], lines)
    )
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
