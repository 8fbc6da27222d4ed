"""Each game's kit: what has to be measured or solved for it, and its PDF files."""

import logging
from dataclasses import dataclass, field, replace

from balancelab.output.kit import MOST_SEATS, SHEETS, Names, file_names, player_name, studio_line
from balancelab.output.kit.aids import (
    crib,
    handicap_table,
    life_trackers,
    markers,
    own_table,
    set_layouts,
)
from balancelab.output.kit.durdle_card import Card, card_sheets, design_card, single_card, svg_face
from balancelab.output.kit.paper import (
    PAPERS,
    Heading,
    Story,
    can_print,
    document,
    one_page,
    table,
    text,
)
from balancelab.output.kit.rule_sheets import countermand_rules, durdle_rules
from experiments.advice.buyers import table_sizes
from experiments.core.session import Study
from experiments.core.variants import on_real_table
from experiments.core.wording import listed
from experiments.countermand.handicaps import Handicap, handicaps, pair_handicap, too_few_games
from experiments.countermand.layouts import SetLayout, layouts
from experiments.durdle.solution import rules_of_thumb
from experiments.fitting.judge import plan_playtest
from sim.config.annotations import KIT, WORDING
from sim.config.settings import Settings
from sim.config.wording import own_sentences
from sim.countermand.geometry import cannot_win
from sim.durdle.solvers.duel_analysis import Die, best_die
from sim.errors import BeyondSolverError, InputError, quoted

SMALL_TABLES = 3  # sizes on the crib, besides the largest
MOST_MOVES = 16  # on a card whose crib goes past three players
BLANK = "_" * 14  # to write a name on
PRINTABLE = "Latin, Greek and Cyrillic letters can be printed."

Contents = dict[str, Story | Card]  # by sheet

log = logging.getLogger("balancelab")


@dataclass
class Kit:
    """What went into a game's sheets. It becomes the `kit` of the JSON."""

    mark: str  # of the rule set, as printed on every sheet
    sheets: dict[str, str] = field(default_factory=dict)  # the title of each that was made
    notes: list[str] = field(default_factory=list)  # what was left out, and why
    layouts: list[SetLayout] | None = None
    fairest_starts: dict[str, int] | None = None  # by layout
    handicaps: list[Handicap] | None = None
    pair: Handicap | None = None  # for the designer's own two players, if they differ
    cannot_win: str | None = None  # a player at the designer's own table cannot reach enough
    die: Die | None = None
    rules_of_thumb: dict[int, list[str]] | None = None  # by the number of players

    def note(self, words: str) -> None:
        self.notes.append(words)
        log.warning(words)


def make_kit(study: Study, names: Names) -> tuple[Kit, dict[str, bytes]]:
    """What is in the kit, and each file by its path."""
    kit, game = Kit(study.settings.mark), study.settings.game
    if game.name == "countermand":
        kit.cannot_win = cannot_win(study.settings)
    names = _printable_names(names, kit)
    settings = _printable_words(study.settings, kit)
    study = replace(study, settings=settings)
    _note_wording(settings, kit)
    own_sheets = _countermand if game.name == "countermand" else _durdle
    contents = own_sheets(study, names, kit) | {"playtest": _playtest(study, names)}
    kit.sheets = {sheet: title for sheet, title in SHEETS[game.name].items() if sheet in contents}
    files: dict[str, bytes] = {}
    for sheet, title in kit.sheets.items():
        heading = Heading(game.title, title, kit.mark, studio_line(settings))
        content = contents[sheet]
        if not isinstance(content, Card):
            made = [document(heading, size, content) for size in PAPERS.values()]
        elif sheet == "cards":
            made = [card_sheets(content, settings, names, heading, s) for s in PAPERS.values()]
        else:
            faces = [svg_face(content, side, heading) for side in ("quick", "durdle")]
            made = [single_card(content, heading), *faces]
        files |= zip(file_names(game.name, sheet), made, strict=True)
    return kit, files


def _printable_names(names: Names, kit: Kit) -> Names:
    blanks = [seat for seat, name in names.items() if not can_print(name)]
    for seat in blanks:
        kit.note(
            f"The kit's type cannot print the name {quoted(names[seat])}, so p{seat + 1} has a "
            f"line to write it on. {PRINTABLE}"
        )
    return {**names, **dict.fromkeys(blanks, BLANK)}


def _printable_words(settings: Settings, kit: Kit) -> Settings:
    """Without those of the user's sentences that would come out as empty boxes."""
    unprintable = [
        key
        for key, words in settings.annotations.items()
        if key.startswith((WORDING, KIT)) and not can_print(str(words))
    ]
    for key in unprintable:
        kit.note(f"The kit's type cannot print all of {key}, so it is left out. {PRINTABLE}")
    return settings.changed({}, forget=unprintable)


def _note_wording(settings: Settings, kit: Kit) -> None:
    own = own_sentences(settings)
    for key in settings.game.declared:
        words = settings.text(key)
        if key not in own and words.lead_in:
            kit.note(
                f"The lab has no plain sentence for this {key}, so the rule sheet gives "
                f"{'a table' if words.table else 'its exact working'}. You can write your own, "
                f"as {WORDING}{key}."
            )
        elif key in own and own[key].standing == "unknown" and words.sentence:
            kit.note(
                f'Nothing says which rules your sentence "{own[key].words}" was written for, so '
                f'the rule sheet follows it with what the rule does: "{words.sentence}" To have '
                f"yours printed alone, and on any card, {own[key].how_to_confirm(key)}"
            )


def _countermand(study: Study, names: Names, kit: Kit) -> Contents:
    settings = study.settings
    contents: Contents = {
        "rules": countermand_rules(settings, names),
        "markers": markers(settings, names),
    }
    if settings["table.model"] == "real":
        contents["table"] = own_table(settings, names)
    if settings["first_turn"] < 1:
        kit.note(
            "Nobody can flip for a share of a spin, as first_turn asks, since nobody knows how "
            "long it will last. Ask for advice, which offers only rules that people can carry out."
        )
    try:
        on_real_table(settings)
    except InputError as error:
        kit.note(f"There are no layouts or handicaps, which need a real table. {error}")
        return contents
    if too_few_games(study):
        kit.note(
            "These are too few games to choose layouts and handicaps for a print run. Print again "
            "with the usual number of games."
        )
    kit.layouts = layouts(study.stage(0, 0, "Trying layouts"))
    kit.fairest_starts = {layout.name: layout.fairest["start"] for layout in kit.layouts}
    if printed := [layout for layout in kit.layouts if layout.printed]:
        contents["layouts"] = set_layouts(printed, names)
    else:
        kit.note("There is no sheet of layouts: none is as fair and quick as the one in the rules.")
    kit.handicaps = handicaps(study.stage(0.15, 0.9, "Trying handicaps"))
    pair = [player_name(names, seat) for seat in (0, 1)]
    kit.pair = pair_handicap(study.stage(0.9, 0.9, "Trying handicaps"), pair)
    contents["handicaps"] = handicap_table(
        kit.handicaps, kit.pair, pair if names or kit.pair else ()
    )
    return contents


def _durdle(study: Study, names: Names, kit: Kit) -> Contents:
    settings, card = study.settings, design_card(study.settings)
    contents: Contents = {
        "rules": durdle_rules(settings, names),
        "cards": card,
        "life": life_trackers(settings, names),
    }
    if card.left_off:
        topics = listed([quoted(topic.rstrip(":"), 60) for topic in card.left_off])
        kit.note(
            f"There is no card for a print shop, because the rules under {topics} do not fit on "
            "it. The cards for a desk printer refer to the rule sheet there. Simplify those "
            "rules, or give them short sentences of your own."
        )
    else:
        contents["card"] = card
    if settings.players > MOST_SEATS:
        kit.note(
            f"There are cards and life trackers for {MOST_SEATS} of the {settings.players:,} "
            "players. Print more copies for the rest."
        )
    kit.rules_of_thumb = _advice(study, kit)
    duel = settings.seating(2)
    try:
        kit.die = best_die(duel)
    except BeyondSolverError as limit:
        kit.note(f"There is no one-die crib. {limit}")
    if kit.rules_of_thumb or kit.die:
        contents["crib"] = crib(kit.rules_of_thumb, duel, kit.die)
    return contents


def _advice(study: Study, kit: Kit) -> dict[int, list[str]]:
    """For the smallest of the buyers' table sizes, where play differs most, and the largest."""
    sizes, advice = table_sizes(study.settings), {}
    sizes = sorted({*sizes[:SMALL_TABLES], sizes[-1]})
    if len(study.settings["quick"] + study.settings["durdle"]) > MOST_MOVES and sizes[-1] > 3:
        sizes = [players for players in sizes if players <= 3]
        kit.note(
            f"The crib stops at three players, since a card of more than {MOST_MOVES} numbers "
            "takes minutes to work out for a larger table."
        )
    for done, players in enumerate(sizes):
        study.session.runner.progress(done / len(sizes), "Working out the crib")
        try:
            advice[players] = rules_of_thumb(study.settings.seating(players)).sentences
        except InputError as error:
            kit.note(f"The crib has nothing for {players:,} players. {error}")
    return advice


# Shares of the page's width. Tallies need room for their strokes, and flips for a number a turn.
LOG_WIDTHS = {"Game": 0.95, "First": 0.8, "Turns": 1.6, "Flips": 4.6}
GAMES_HEIGHT, REMARKS_HEIGHT = 88, 22  # mm
REMARKS = ["Player", "Would you play again?", "Best moment, worst moment, other remarks"]


def _playtest(study: Study, names: Names) -> Story:
    """One page for one evening, headed with the columns that `fit` reads."""
    plan = plan_playtest(study.session, study.settings, (names.get(0, ""), names.get(1, "")))
    finding, (expected,) = plan.finding, plan.finding.tables
    rows = [expected.columns, *([str(cell) for cell in row] for row in expected.rows)]
    widths = [LOG_WIDTHS.get(name, 1.25) for name in plan.columns]
    story = [
        *(text(step, "point") for step in plan.steps),
        table([plan.columns, *plan.rows], widths, GAMES_HEIGHT),
        table([REMARKS, *[["", "yes / maybe / no", ""]] * 2], [1, 1.6, 4], REMARKS_HEIGHT),
        text(finding.answer, "column"),
        table(rows, [2.4, *[1.3] * (len(rows[0]) - 1)]),
        text(finding.notes[0], "cell"),
        text(
            "Afterwards, type the games into a spreadsheet under the same headings, and run "
            '"balancelab fit RULES.toml LOG" with the settings file that you printed this '
            "from. Or drop it into the workbench, with these rules open.",
            "cell",
        ),
        *(text(note, "fine") for note in finding.notes[1:]),
    ]
    return one_page(story)
