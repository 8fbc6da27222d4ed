"""An answer to each thing that Countermand's playtesters said."""

from collections.abc import Mapping

from experiments.advice.check import check_as_written
from experiments.core.charting import first_player, median_minutes, p1_share, share_in_words
from experiments.core.findings import Figure, Finding, remarks_finding
from experiments.core.measures import spread
from experiments.core.play_result import PlayResult
from experiments.core.session import Study
from experiments.core.variants import between_equals, by_lot, on_real_table
from experiments.core.wording import listed, minutes
from experiments.countermand.questions.table import AREAS, LAYOUTS_IN_WORDS, by_area, by_rows
from experiments.countermand.trials import SPINS, by_spin, try_each

LESS_REACH = 10  # cm
FORGETS = 50  # once in so many turns
HANDICAPS = "The kit has handicaps for both."
MARKERS = "The kit has a marker for each side."
RULED_OUT = "Your settings rule this out."

Answer = tuple[str, dict[str, Figure]]  # a sentence, and the figures in it by name


def remarks(study: Study) -> Finding:
    checked, base = check_as_written(study), by_lot(on_real_table(study.settings))
    spins = by_spin(study, (SPINS[0], SPINS[-1]))
    areas = by_area(study, (AREAS[0], AREAS[-1]))
    stopping = checked.criteria["stopping"]
    worth = spread(stopping.low, stopping.high, stopping.unit)
    reach = {
        f"with {LESS_REACH} cm less reach": {"p1.reach": max(base.of(0, "reach") - LESS_REACH, 1)},
        "who stays seated": {"p1.mobility": "seated"},
    }
    forget = min(base["forget"] + 1 / FORGETS, 1)
    forgetful = {f"who forgets their side in 1 turn in {FORGETS}": {"p1.forget": forget}}
    sudden = [checked.character[name].sentence for name in ("unwarned_cost", "unwarned_cards")]
    answers = {
        "The spin sets the turn.": _lengths(
            {f"with {s} s spins": r for s, r in spins.items()}, "At your table, a"
        ),
        "The play area matters.": _lengths({f"on {area}": r for area, r in areas.items()}),
        "Try a fifth row.": _lengths({f"with {rows}": r for rows, r in by_rows(study).items()}),
        "It is a game of risk.": (f"At buyers' tables, stopping in time is worth {worth}.", {}),
        "Sudden stops annoy.": (" ".join(sudden), {}),
        "Far cards are hard to reach.": _wins(try_each(study, base, reach), HANDICAPS),
        "One player forgot their side.": _wins(try_each(study, base, forgetful), MARKERS),
        "Two hands were a surprise.": _wins(
            try_each(study, base, {"who uses only one hand": {"p1.hands": 1}}),
            "The kit's rule sheet says how many to use.",
        ),
        "Give us set layouts.": _layouts(study),
        "It is luck, with some skill.": (checked.character["skill_edge"].sentence, {}),
    }
    note = "These games are at your own table, between players who differ only as named."
    return remarks_finding(answers, note)


def _lengths(played: Mapping[str, PlayResult], opening: str = "With your coin, a") -> Answer:
    takes = [f"{minutes(result.minutes.median)} {case}" for case, result in played.items()]
    figures = {f"Minutes {case}": median_minutes(result) for case, result in played.items()}
    return f"{opening} typical game takes {listed(takes)}." if takes else RULED_OUT, figures


def _wins(played: Mapping[str, PlayResult], remedy: str = "") -> Answer:
    shares = {case: p1_share(result) for case, result in played.items()}
    wins = [f"{case} wins {share_in_words(share)}" for case, share in shares.items()]
    figures = {f"Wins of a player {case}": share for case, share in shares.items()}
    return f"A player {', and one '.join(wins)}. {remedy}".strip() if wins else RULED_OUT, figures


def _layouts(study: Study) -> Answer:
    base = between_equals(on_real_table(study.settings))
    sized = {key: base[key] for key in ("cards", "start", "table.rows")}  # a drawn grid sets these
    options = {words: sized | {"table.layout": name} for name, words in LAYOUTS_IN_WORDS.items()}
    shares = {name: first_player(r) for name, r in try_each(study, base, options).items()}
    figures = {f"Going first, with {name}": share for name, share in shares.items()}
    if not (decided := [share.value for share in shares.values() if share.value is not None]):
        return "No game is decided, whatever the layout.", figures
    wins = spread(min(decided), max(decided), "share")
    return f"Over {len(shares)} layouts, going first wins {wins}. The kit draws the best.", figures
