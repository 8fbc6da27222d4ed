"""Each other reading of an unclear rule is put to every criterion, at buyers' tables.

A reading is harmless only if it moves none of them, under the rules as they stand or as advised.
"""

from typing import NamedTuple

from experiments.advice.check import draft_budget
from experiments.advice.evidence import examine
from experiments.compare import Shift, shifts
from experiments.core.findings import Chart, Finding, ResultTable, Series
from experiments.core.session import Study
from experiments.core.wording import capitalised, listed, plural, points
from experiments.report.verdict import advice_for
from sim.config.declaration import Setting
from sim.config.settings import Settings

QUESTION = "Which unclear rules matter?"
MOST_NAMED = 3


class OtherReading(NamedTuple):
    """One reading that the designer did not choose, and what it would change."""

    setting: Setting
    sentence: str
    shifts: list[Shift]  # the largest first

    @property
    def size(self) -> float:
        return self.shifts[0].size

    @property
    def outcome(self) -> str:
        if self.size >= 1:
            return capitalised(str(self.shifts[0]))
        blurred = any(shift.is_blurred for shift in self.shifts)
        return "Too few games to tell" if blurred else "Harmless"


def answer(study: Study) -> Finding:
    settings = study.settings
    readings = [s for s in settings.game.declared.values() if s.reading and s.matters(settings)]
    tried = _tried(study, settings, readings)
    readings = [s for s in readings if any(each.setting is s for each in tried)]  # else overruled
    unmoved = [s for s in readings if all(each.size < 1 for each in tried if each.setting is s)]
    if unmoved and (advised := advice_for(study).candidates[0]).sentences:
        tried += _tried(study, advised.result.settings, unmoved)
    tried.sort(key=lambda each: -each.size)

    matter = list(dict.fromkeys(each.setting for each in tried if each.size >= 1))
    doubted = {each.setting for each in tried if each.outcome != "Harmless"}
    harmless = [s for s in readings if s not in doubted]
    unknown = [s for s in readings if s not in matter and s not in harmless]
    shown = list({each.sentence: each for each in _least_telling_first(tried)}.values())
    shown.sort(key=lambda each: -each.size)
    notes = [
        "A reading matters if it turns a check over, or clearly moves a share by "
        f"{points(study.thresholds.matters)} or any other figure by {study.thresholds.longer:.0%}, "
        "under the rules as they stand or as advised."
    ]
    if harmless:
        notes.insert(0, f"Harmless either way: {_named(harmless)}.")
    return Finding(
        _in_words(len(readings), matter, unknown),
        pictures=list(_charts([each for each in shown if each.size >= 1])),
        tables=[
            ResultTable(
                "Other readings, against yours",
                ["If the rule were", "The largest change"],
                [[each.sentence, each.outcome] for each in shown],
            ),
            ResultTable(
                "Sentences to print, for the readings simulated",
                ["Setting", "Sentence"],
                [
                    [s.key, settings.sentence(s.key) or "Lay the cards as drawn."]
                    for s in (*matter, *unknown, *harmless)
                ],
            ),
        ],
        notes=notes,
        data={
            "matter": [setting.key for setting in matter],
            "harmless": [setting.key for setting in harmless],
            "unknown": [setting.key for setting in unknown],
        },
    )


def _tried(study: Study, settings: Settings, readings: list[Setting]) -> list[OtherReading]:
    changes = [{s.key: each} for s in readings for each in s.options if each != settings[s.key]]
    base = examine(study, settings, draft_budget(study))
    tried = []
    for change, other in study.possible(changes, settings):
        (key,) = change
        moved = shifts(base, examine(study, other, draft_budget(study)), study.thresholds)
        setting = settings.game.declared[key]
        tried.append(OtherReading(setting, other.sentence(key) or setting.help, moved))
    return tried


def _least_telling_first(tried: list[OtherReading]) -> list[OtherReading]:
    return sorted(tried, key=lambda each: (each.outcome != "Harmless", each.size))


def _named(readings: list[Setting]) -> str:
    return "; ".join(setting.help.partition(";")[0] for setting in readings)


def _in_words(count: int, matter: list[Setting], unknown: list[Setting]) -> str:
    sentences = []
    if matter:
        sentences.append(
            f"Of {plural(count, 'unclear rule')}, {len(matter)} can change the game, so print "
            f"which you mean. Above all: {_named(matter[:MOST_NAMED])}."
        )
    if unknown:
        which = listed([setting.help.partition(";")[0] for setting in unknown[:MOST_NAMED]])
        sentences.append(
            f"Too few games were played to tell for {len(unknown)} of the {count}, such as {which}."
        )
    return " ".join(sentences) or f"None of the {count} unclear rules changes any check."


def _charts(mattering: list[OtherReading]) -> list[Chart]:
    """Shares are in points, and so cannot be drawn beside other figures."""
    drawn = [each for each in mattering if each.shifts[0].measure.unit in ("share", "points")]
    if not drawn:
        return []
    names = [f"{each.sentence} ({each.shifts[0].measure.about})" for each in drawn]
    series = [Series("change", [each.shifts[0].change for each in drawn])]
    return [Chart("bars", "What another reading does", "reading", "change (points)", names, series)]
