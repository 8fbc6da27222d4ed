"""The commands that write files to edit or to print: init and print."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING

from balancelab.api.write import USUAL_FOLDER, PrintResult, init, print_kit
from balancelab.cli import flags, terminal
from balancelab.cli.flags import footer
from balancelab.output.kit.names import studio_line
from experiments.core.findings import Cell, ResultTable
from experiments.core.wording import quoted_for_shell

if TYPE_CHECKING:
    from balancelab.output.kit.sheets import Kit


def add_init_arguments(parser: ArgumentParser) -> None:
    flags.add_game(parser)
    parser.add_argument("file", metavar="FILE", nargs="?", help="default: GAME.toml")
    flags.add_output(parser, purpose="the same as FILE")


def run_init(args: Namespace) -> None:
    """Write a commented settings file with every key."""
    result = init(args.game, args.file or args.out, set=flags.changes(args), force=args.force)
    advice = (
        f"Wrote {result.file}. Edit it, then run: balancelab play {quoted_for_shell(result.file)}"
    )
    flags.show(args, result, lambda _: [advice])


STUDIO = (
    'To put your name and address on it, add kit.studio = "..." and kit.address = "..." to your '
    "settings file, or give them with --set."
)


def add_print_arguments(parser: ArgumentParser) -> None:
    flags.add_game(parser)
    parser.add_argument(
        "--name",
        action="append",
        default=[],
        metavar="SEAT=NAME",
        help="put a player's name on the sheets, as in p1=Sam; repeat it for each",
    )
    flags.add_running(parser)
    flags.add_output(parser, "DIR", f"the folder to write (default: {USUAL_FOLDER})")
    parser.epilog = (
        f"{STUDIO} kit.card_size=eu makes the card 85 x 55 mm. If your printer's two sides do "
        "not line up, kit.drift_right and kit.drift_down move the cards' backs, in mm."
    )


def run_print(args: Namespace) -> None:
    """Make the rule sheet and the rest of the players' kit as PDF files, in A4 and in Letter."""
    names, out = flags.pairs(args.name, "--name"), args.out or USUAL_FOLDER
    verb = partial(print_kit, args.game, names=names, out=out, force=args.force)
    flags.answer(args, verb, describe, saves_json=False)


def describe(result: PrintResult) -> list[str]:
    game, kit = result.settings.game, result.kit
    lines = [*terminal.paragraph(kit.cannot_win), ""] if kit.cannot_win else []
    lines += terminal.paragraph(
        f"Wrote the {game.title} kit for rule set {kit.mark} to {result.folder}, in the folders a4 "
        "and letter. Print at actual size (100%)."
    )
    files = [(f"{game.name}-{sheet}.pdf", title) for sheet, title in kit.sheets.items()]
    lines += ["", *terminal.columns(files, header=False)]
    if "card" in kit.sheets:
        from balancelab.output.kit.durdle_card import card_size

        size = card_size(result.settings)
        shop = (
            f"Send a print shop print-shop/{game.name}-card.pdf: front and back, {size.name} with "
            f"{size.bleed:.2g} mm of bleed, in CMYK. Beside it are the faces as SVG, for your own "
            "artwork."
        )
        lines += [
            "",
            *terminal.paragraph(shop if studio_line(result.settings) else f"{shop} {STUDIO}"),
        ]
    if kit.handicaps:
        lines += ["", *terminal.table(_evidence(kit)), *footer(result.settings, result.seed)]
    return lines


def _evidence(kit: "Kit") -> ResultTable:
    """The figures behind the handicaps, which the players' sheets do without."""
    cases = [*(kit.handicaps or []), *filter(None, [kit.pair])]
    rows: list[list[Cell]] = []
    for case in cases:
        helped: Cell = "none helps" if case.needed else "none needed"
        if case.offered:
            helped = case.offered[0].across.wins
        elif case.nearest:
            helped = case.nearest.across.wins
        name = f"{case.name} (not even everywhere)" if case.nearest else case.name
        rows.append([name, case.across.wins, helped])
    title = "Decided games won by the weaker player, at buyers' tables"
    if kit.pair:
        title += " (the last row is at your own)"
    return ResultTable(title, ["player", "with no help", "with the handicap"], rows)
