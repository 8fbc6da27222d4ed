"""The commands and their flags. A flag's `dest` is the keyword of the verb that takes it."""

import argparse
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from balancelab.cli import terminal
from experiments.core.wording import capitalised
from sim import VERSION
from sim.errors import InputError, did_you_mean, quoted

SWEEP_FOLDER, REPORT_FOLDER = "balancelab-sweep", "balancelab-report"
WORK_FOLDER = "balancelab-workbench"
GAME_HELP = "countermand, durdle, or a settings file"
STUDIO = (
    'To put your name and address on it, add kit.studio = "..." and kit.address = "..." to your '
    "settings file, or give them with --set."
)

Flag = Callable[[argparse.ArgumentParser], None]  # adds one or more arguments to a parser


def flag(usage: str, purpose: str, **options: Any) -> Flag:
    """`usage` is as the help shows it: `--port N`, a switch such as `--json`, or a word: `GAME`."""
    name, _, metavar = usage.partition(" ")

    def add(parser: argparse.ArgumentParser) -> None:
        if metavar:
            parser.add_argument(name, metavar=metavar, help=purpose, **options)
        elif name.startswith("--"):
            parser.add_argument(name, action="store_true", help=purpose)
        else:
            parser.add_argument(metavar=name, help=purpose, **options)

    return add


def pairs(usage: str, purpose: str, nargs: int | str = "+", **options: Any) -> Flag:
    """A flag that may be repeated, whose KEY=VALUE words make one mapping."""
    return flag(usage, purpose, action=_Pairs, nargs=nargs, default={}, **options)


def with_groups(dest: str, purpose: str) -> Flag:
    """Each use of --with makes a mapping of its own."""
    return flag("--with KEY=VALUE", purpose, action=_Pairs, nargs="+", default=[], dest=dest)


class _Pairs(argparse.Action):
    """Refuses a repeated key, except for --set, where the last value wins."""

    def __call__(self, parser: Any, args: argparse.Namespace, words: Any, name: Any = None) -> None:
        earlier = getattr(args, self.dest)
        found = {} if name == "--with" else dict(earlier)
        for word in words:
            key, equals, value = (part.strip() for part in word.partition("="))
            if not key or not equals:
                raise InputError(f"{name} needs KEY=VALUE, without spaces, and got {quoted(word)}.")
            if key in found and name != "--set":
                raise InputError(f"{name} names {quoted(key)} twice. Give it once.")
            found[key] = value
        setattr(args, self.dest, [*earlier, found] if name == "--with" else found)


def output(purpose: str = "also save the JSON there", metavar: str = "FILE") -> list[Flag]:
    force = flag("--force", "replace files that are in the way")
    return [JSON, flag(f"--out {metavar}", purpose), force]


def depth(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    for name, purpose in (("quick", "an eighth of the games"), ("thorough", "eight times as many")):
        either.add_argument(
            f"--{name}", dest="depth", action="store_const", const=name, help=purpose
        )


def questions(parser: argparse.ArgumentParser) -> None:
    from experiments.report.questions import questions_of
    from sim.games import GAMES

    keys = ", ".join(dict.fromkeys(key for game in GAMES for key in questions_of(game)))
    flag("--question KEY", f"only: {keys}", action="append", dest="questions")(parser)


def readings(parser: argparse.ArgumentParser) -> None:
    from experiments.fitting.options import CHOICES

    for name, purpose in {
        "distribution": "the shape of the spin times (default: told from the data)",
        "colon": "whether 9:41 is minutes and seconds, or 9.41 seconds",
        "comma": "whether 9,41 is one time or two",
        "times": "whether rising times are each a spin, or running totals",
        "laps": "which laps are spins, if the others are the pauses between them",
        "unit": "what a bare number counts, whatever its heading says",
    }.items():
        parser.add_argument(f"--{name}", type=str.lower, choices=CHOICES[name], help=purpose)


# --set takes one word each time, since GAME may follow it.
SET = pairs("--set KEY=VALUE", "change a setting, as in table.width=48in", nargs=1)
GAME = flag("GAME", GAME_HELP, dest="game")
JSON = flag("--json", "print one JSON object instead")
THREADS = flag("--threads N", "default: one for each core")
THRESHOLDS = pairs(
    "--threshold KEY=VALUE", "move a check's line, as in fair=0.05", dest="thresholds"
)
JUDGING = [THRESHOLDS, flag("--tables N", "buyers' tables to draw; --games is for each"), depth]
RUNNING = [
    flag("--games N", "games to play, as in 50000 or 1e6"),
    flag("--precision P", "or play until rates are within P"),
    flag("--seed SEED", "repeat an earlier run (default: drawn, and shown)"),
    THREADS,
    flag("--scheduler ADDRESS", "play on a Dask cluster"),
]
PLAYING = [GAME, SET, *RUNNING]


class Command:
    """`purpose` is its line in the list of commands. `about` heads its own help if it says more."""

    def __init__(self, purpose: str, *flags: Flag, about: str = "", epilog: str = "") -> None:
        self.purpose, self.flags, self.epilog = purpose, flags, epilog
        self.about = about or f"{capitalised(purpose)}."


COMMANDS = {
    "workbench": Command(
        "open the lab in a browser, with no other command needed",
        flag("GAME", f"{GAME_HELP} to copy in", dest="game", nargs="?"),
        flag("--port N", "0 picks a free one (default: %(default)s)", default=8642),
        flag("--no-browser", "only print the address"),
        flag("--folder FOLDER", f"where the work is kept (default: {WORK_FOLDER})"),
        flag("--seed SEED", "of every run (default: %(default)s)", default=1),
        THREADS,
        about="Open the lab in a browser: try rules, time spins, decide, play, and print.",
    ),
    "advise": Command(
        "find the rule set to print",
        *PLAYING,
        *JUDGING,
        with_groups("ideas", "a rule of your own to try too, with its wording.KEY if any"),
        flag("--keep KEY", "settings that must not change", nargs="+", action="extend"),
        flag("--only numbers", "change numbers, and add no rule"),
        pairs("--want GOAL", "a goal that the advice must meet, as minutes=..3"),
        *output("a settings file for the best rule set, or a .json for all"),
        about="Find the rule set to print: the gentlest that passes at buyers' tables.",
    ),
    "check": Command(
        "judge one rule set, at your table and at buyers'",
        *PLAYING,
        *JUDGING,
        *output(),
        about="Judge one rule set, at your own table and at those of the people who will buy it.",
    ),
    "report": Command(
        "answer the designer's questions, with charts",
        flag("GAME", f"{GAME_HELP} (default: both)", dest="of", nargs="*"),
        SET,
        *RUNNING,
        *JUDGING,
        questions,
        flag("--redraw FILE", "draw a saved report.json; plays nothing"),
        *output(f"the folder to write (default: {REPORT_FOLDER})", "DIR"),
        about="Answer the designer's questions, and write pages, charts and data.",
    ),
    "play": Command("simulate one set of rules", *PLAYING, *output()),
    "sweep": Command(
        "simulate a grid of rule sets",
        pairs("--vary KEY=VALUES", "0,2,4 or 0..6 or 100..160:20 or 1-5;2,4,6"),
        *PLAYING,
        *output(f"a folder, or a .csv file's name (default: {SWEEP_FOLDER})", "DIR"),
        about="Simulate a grid of rule sets, and write a CSV file and a chart.",
    ),
    "compare": Command(
        "put rule sets side by side",
        flag("GAME", GAME_HELP, dest="of", nargs="+"),
        with_groups("variants", "one more rule set: the first, with these changes"),
        THRESHOLDS,
        SET,
        *RUNNING,
        *output(),
    ),
    "replay": Command(
        "tell one game, move by move",
        flag("--game N", "which, from 1", dest="number", default=1),
        *PLAYING,  # so that `play` can be changed to `replay` and the rest left alone
        *output("a .html page to step through, or a .json file"),
        about="Tell one game of a run, move by move, from the kernel that counted it.",
    ),
    "solve": Command(
        "find best play",
        flag("--against STRATEGY", "the best response to this strategy"),
        *PLAYING,
        *output(),
        about="Find best play: exact where that is possible, else the best found.",
    ),
    "tournament": Command(
        "play strategies against each other",
        flag(
            "--strategy NAME",
            "repeat it for each entrant, as in quota:8 or my_bots.py:Sneaky; one alone joins "
            "the usual built-in ones",
            action="append",
            dest="strategies",
        ),
        *PLAYING,
        *output(),
        about="Play strategies against each other, and see which survive if players copy winners.",
    ),
    "tune": Command(
        "search for the smallest rule change that meets your goals",
        pairs("--vary KEY=VALUES", "what may change, as in start=16..26"),
        pairs(
            "--want GOAL",
            "as in first_player=0.49..0.51 or minutes=..5; leave it out for a list of measures",
        ),
        THRESHOLDS,
        flag("--adapt", "players adapt to each rule set"),
        *PLAYING,
        *output("a .toml file for the best rule set, or a .json file for all"),
    ),
    "sensitivity": Command(
        "rank the guessed inputs by how much they matter", *PLAYING, depth, *output()
    ),
    "fit": Command(
        "read stopwatch times and playtest logs",
        flag(
            "FILE",
            "text, CSV, TSV, xlsx, ods or xls; before them, the settings file that you played by",
            dest="files",
            nargs="*",
        ),
        *output("write a settings file, or update the one that is there"),
        flag("--picture FILE", "draw the spins, as .png or .svg"),
        flag("--templates FOLDER", "write blank sheets and examples"),
        pairs("--set KEY=VALUE", "a rule that you played by, as in life=15", nargs=1),
        flag("--players A,B", "who sits at p1, p2, ..."),
        flag("--coin NAME", "the coin to fit; all pools them"),
        flag("--far CM", "the move to a far card (default: 40)"),
        flag("--column NAME_OR_NUMBER", "the column of times, counted from 1; or all"),
        flag(
            "--role ROLE=COLUMN",
            'what a column holds, as in first="Who began?"; or ROLE=none',
            action="append",
        ),
        flag("--strike [FILE:]LINE", "a line to leave out", action="append"),
        flag("--same A=B", "two names for one player; or none"),
        readings,
        *RUNNING,
        about="Read stopwatch times and playtest logs, judge the model by them, and correct it.",
    ),
    "print": Command(
        "make sheets to print",
        pairs(
            "--name SEAT=NAME",
            "put a player's name on the sheets, as in p1=Sam; repeat it for each",
            nargs=1,
            dest="names",
        ),
        *PLAYING,
        *output("the folder to write (default: balancelab-kit)", "DIR"),
        about="Make the rule sheet and the rest of the players' kit as PDFs, in A4 and in Letter.",
        epilog=f"{STUDIO} kit.card_size=eu makes the card 85 x 55 mm. If your printer's two sides "
        "do not line up, kit.drift_right and kit.drift_down move the cards' backs, in mm.",
    ),
    "init": Command(
        "write a commented settings file with every key",
        GAME,
        SET,
        flag("FILE", "default: GAME.toml", dest="file", nargs="?"),
        *output("the same as FILE"),
    ),
    "strategies": Command(
        "list the built-in strategies",
        flag("GAME", "default: both games", dest="game", nargs="?"),
        JSON,
    ),
}


class _FlagParser(argparse.ArgumentParser):
    def format_help(self) -> str:
        return terminal.respelt(super().format_help())

    def error(self, message: str) -> NoReturn:
        flags = [flag for action in self._actions for flag in action.option_strings]
        unknown = message.removeprefix("unrecognized arguments: ").split("=")[0].split()[0]
        hint = did_you_mean(unknown, flags) if unknown.startswith("--") else ""
        raise InputError(f"{message}.{hint} See `{self.prog} --help`.")


def _overview() -> argparse.ArgumentParser:
    parser = _FlagParser(
        prog="balancelab",
        usage="balancelab COMMAND [GAME] [options]",
        description="A balance lab for Countermand and Quick & Durdle.\n\ncommands:\n"
        + "\n".join(f"  {name:13}{command.purpose}" for name, command in COMMANDS.items()),
        epilog="GAME is countermand, durdle or a settings file. Try `balancelab play countermand`,"
        "\nand `balancelab COMMAND --help` for the options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"balancelab {VERSION}")
    return parser


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """The flags of one command, with its name as `command`."""
    if not arguments or arguments[0].startswith("-"):
        _overview().parse_args(arguments or ["--help"])
    name = arguments[0].lower()
    if name not in COMMANDS:
        raise InputError(
            f"There is no command {quoted(name)}.{did_you_mean(name, COMMANDS)} "
            "`balancelab --help` lists them."
        )
    command, prog = COMMANDS[name], terminal.respelt(f"balancelab {name}")
    parser = _FlagParser(prog, description=command.about, epilog=command.epilog, allow_abbrev=False)
    for add in command.flags:
        add(parser)
    return parser.parse_intermixed_args(arguments[1:], argparse.Namespace(command=name))
