"""The questions that are put to both games."""

from typing import NamedTuple

from experiments.advice.buyers import BROUGHT, table_sizes
from experiments.advice.check import check_as_written, draft_budget, still_guessed
from experiments.advice.evidence import examine
from experiments.compare import Shift, shifts
from experiments.core.findings import Cell, Chart, Figure, Finding, ResultTable, Series
from experiments.core.measures import spread
from experiments.core.session import Study
from experiments.core.wording import capitalised, plural, points
from experiments.fitting.judge import logged_games
from sim.config.declaration import Setting
from sim.config.settings import Settings

MOST_GUESSES = 5  # on the chart
MOST_READINGS = 3  # in the answer
HARMLESS = "Harmless"


def character(study: Study) -> Finding:
    traits = check_as_written(study).character.values()
    rows: list[list[Cell]] = [[t.title, spread(t.low, t.high, t.unit)] for t in traits]
    rows.append(["Games played", f"{max(trait.games for trait in traits):,}"])
    players = table_sizes(study.settings)[0]
    told = " ".join(trait.sentence for trait in traits)
    return Finding(
        f"For {players} players at a middling buyer's table: {told}",
        tables=[ResultTable("At 9 buyers' tables in 10", ["Measure", "Range"], rows)],
    )


def guesses(study: Study) -> Finding:
    """Ranked from the same buyers' tables that `check` judges."""
    checked = check_as_written(study)
    # Buyers bring their own coin and arms, so measuring the designer's would settle nothing.
    measurable = [
        guess for guess in checked.guesses if len(guess.keys) == 1 and guess.keys[0] not in BROUGHT
    ][:2]
    data = {"measure_next": [*still_guessed(study.settings), *(g.keys[0] for g in measurable)]}
    if not checked.guesses:
        return Finding("Nothing that differs between tables stood out from the noise.", data=data)
    drawn = checked.guesses[:MOST_GUESSES]
    sizes: list[Figure | None] = [
        Figure(guess.steps, guess.low, guess.high, checked.criteria[guess.criterion].games)
        for guess in drawn
    ]
    declared = study.settings.game.declared
    names = [" + ".join(declared[key].label for key in guess.keys) for guess in drawn]
    answer = f"Above all, {' together with '.join(drawn[0].about)}."
    if measurable and measurable[0] is not drawn[0]:
        answer += f" To measure in a playtest: {measurable[0].about[0]}."
    title = "How far each guess moves a check"
    note = (
        "A step is 3 points of a share, or a quarter of any other limit. A guess that is not shown "
        "did not stand out, which does not prove it harmless."
    )
    chart = Chart("bars", title, "guess", "steps", names, [Series("steps", sizes)])
    return Finding(answer, [chart], notes=[note], data=data)


def playtests(study: Study) -> Finding | None:
    if not study.settings.evidence:
        return None
    return logged_games(study.session, study.settings)


def unclear_rules(settings: Settings) -> list[Setting]:
    """Those that the designers' text leaves open, and that play a part under these rules."""
    return [s for s in settings.game.declared.values() if s.reading and s.matters(settings)]


class OtherReading(NamedTuple):
    """One reading that the designer did not choose, and what it would change."""

    setting: Setting
    sentence: str
    shifts: list[Shift]  # the largest first

    @property
    def size(self) -> float:
        """1 or more if it matters."""
        return self.shifts[0].size

    @property
    def outcome(self) -> str:
        if self.size >= 1:
            return capitalised(str(self.shifts[0]))
        blurred = any(shift.is_blurred for shift in self.shifts)
        return "Too few games to tell" if blurred else HARMLESS


def readings(study: Study) -> Finding:
    """Each other reading of an unclear rule is put to every check, at buyers' tables."""
    tried = sorted(_other_readings(study), key=lambda each: -each.size)
    unclear = list(dict.fromkeys(each.setting for each in tried))
    matter = list(dict.fromkeys(each.setting for each in tried if each.size >= 1))
    doubted = {each.setting for each in tried if each.outcome != HARMLESS}
    unknown = [setting for setting in unclear if setting in doubted and setting not in matter]

    answer = f"None of the {len(unclear)} unclear rules was seen to change any check."
    if matter:
        named = "; ".join(setting.help.partition(";")[0] for setting in matter[:MOST_READINGS])
        answer = (
            f"Of {plural(len(unclear), 'unclear rule')}, {len(matter)} can change the game, so "
            f"print which you mean. Above all: {named}."
        )
    if unknown:
        answer += f" Too few games were played to tell for {len(unknown)}."
    rows: list[list[Cell]] = [[each.sentence, each.outcome] for each in tried]
    note = (
        "A reading matters if it turns a check over, or clearly moves a share by "
        f"{points(study.thresholds.matters)} or any other figure by {study.thresholds.longer:.0%}."
    )
    return Finding(
        answer,
        tables=[ResultTable("The largest change", ["If the rule were", "Change"], rows)],
        notes=[note],
        data={
            "matter": [setting.key for setting in matter],
            "harmless": [setting.key for setting in unclear if setting not in doubted],
            "unknown": [setting.key for setting in unknown],
        },
    )


def _other_readings(study: Study) -> list[OtherReading]:
    settings, budget = study.settings, draft_budget(study)
    unclear = unclear_rules(settings)
    changes = [{s.key: each} for s in unclear for each in s.options if each != settings[s.key]]
    base, tried = examine(study, settings, budget), []
    for change, other in study.possible(changes):
        (key,) = change
        moved = shifts(base, examine(study, other, budget), study.thresholds)
        tried.append(OtherReading(settings.game.declared[key], other.sentence(key), moved))
    return tried
