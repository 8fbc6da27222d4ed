"""What a program written against balancelab can depend on, as flat sets of names.

`surface.json` holds those sets as they were released. It only ever grows.
"""

import dataclasses
import inspect
import re

import balancelab

GAMES = ("countermand", "durdle")
SMALL = "--games 200 --seed 1 --json"
JSON_RUNS = [
    f"play countermand {SMALL}",
    f"play durdle --set players=3 {SMALL}",
    f"sweep durdle --vary life=4,5 {SMALL}",
    f"compare countermand --with penalty=4 {SMALL}",
    "replay countermand --seed 1 --json",
    "replay durdle --seed 1 --json",
    f"solve countermand --set table.model=even --set cards=12 {SMALL}",
    f"solve countermand --set cards=12 {SMALL}",
    f"solve durdle --set life=4 {SMALL}",
    f"solve durdle --set life=4 --against fixed:Q5 {SMALL}",
    f"solve durdle --set life=2 --set players=3 {SMALL}",
    f"solve durdle --set life=2 --set players=4 {SMALL}",
    f"tournament durdle --strategy random --strategy fixed:Q5 {SMALL}",
    f"tune durdle --vary life=4,5 --want minutes.median=..5 {SMALL}",
    f"sensitivity durdle {SMALL}",
    "strategies --json",
]


def python_names():
    """Each public name, each argument of a function, and each member of a class."""
    names = set()
    for name in balancelab.__all__:
        names.add(name)
        thing = getattr(balancelab, name)
        if inspect.isclass(thing):
            members = [member for member in dir(thing) if not member.startswith("_")]
            if dataclasses.is_dataclass(thing):
                members += [field.name for field in dataclasses.fields(thing)]
            if not issubclass(thing, Exception):
                names |= {f"{name}.{member}" for member in members}
        elif callable(thing):
            for place, argument in enumerate(inspect.signature(thing).parameters.values()):
                if argument.kind in (argument.POSITIONAL_OR_KEYWORD, argument.KEYWORD_ONLY):
                    names.add(f"{name}({argument.name}=)")
                if argument.kind is argument.POSITIONAL_OR_KEYWORD:
                    names.add(f"{name}({argument.name} at {place})")
    return names


def flags(help_text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", help_text.partition("options:")[2]))


def fields(data, above=""):
    """Every path to a field. The items of a list share one path."""
    if isinstance(data, list):
        return {path for item in data for path in fields(item, f"{above}[]")}
    if not isinstance(data, dict):
        return set()
    paths = set()
    for key, value in data.items():
        paths.add(f"{above}.{key}")
        # Below these, keys are settings, moves or players, and depend on the figures.
        if key not in ("settings", "origins", "set", "changes", "mix"):
            paths |= fields(value, f"{above}.{key}")
    return paths


def report_fields(report):
    """The fields of a whole report, and the named results of each of its questions."""
    paths = {path for path in fields(report) if ".data." not in path}
    for game in report["reports"]:
        for section in game["sections"]:
            question = f"{game['game']} {section['key']}"
            paths |= {question} | {f"{question} {name}" for name in section["finding"]["data"]}
    return paths
