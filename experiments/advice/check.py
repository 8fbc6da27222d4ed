"""Judge one complete rule set, at the designer's table and at the buyers'."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from experiments.advice.buyers import marked_mine, variations
from experiments.advice.evidence import PERCENTILES, Evidence, PlayerGroup, Sample, examine, within
from experiments.advice.influences import Divide, divides, influences, numbers_of
from experiments.advice.results import Call, CriterionStanding, GroupStanding, RankedGuess, Trait
from experiments.core.findings import Cell, Figure, Finding, ResultTable, guesses
from experiments.core.games import game_module
from experiments.core.measures import Budget, amount, bare, spread
from experiments.core.session import DEPTHS, Study
from experiments.core.wording import capitalised, in_100, listed, plural
from sim.arrays import Floats
from sim.config.settings import Game, Settings
from sim.engine.estimates import Z95

# What is printed on the card, which only the designer can tell us.
THE_CARD = {
    "life": "the starting life",
    "quick": "the numbers on your card",
    "durdle": "the numbers on your card",
}
TOO_FEW_GAMES = 1 / 8  # of a full check's; with fewer, the searches for strategies are too weak
NEARLY_EVERYWHERE = 0.15  # with fewer passes than this, no kind of table is to blame


@dataclass(frozen=True)
class CheckResult:
    """One rule set's standing on every check, its character, and the call that follows."""

    command: ClassVar[str] = "check"

    settings: Settings = field(repr=False)
    seed: int
    call: Call
    headline: str
    draft: bool  # lighter than a full check, so that a pass is no `print`
    moved: dict[str, float]  # the thresholds that are not at their defaults
    tables: int
    games: int  # in all
    criteria: dict[str, CriterionStanding]
    character: dict[str, Trait]
    middles: dict[str, float | None]  # see `Evidence.middles`
    faults: list[str]  # each failed check in a few words, the worst first
    measure: list[str]  # what is still a guess, though the designer can find it out
    guesses: list[RankedGuess]  # what differs between tables, by how much it matters
    finding: Finding

    @property
    def failed(self) -> list[str]:
        return [name for name, standing in self.criteria.items() if not standing.passed]

    @property
    def may_pass(self) -> bool:
        """Whether more games or tables could turn over every check that it fails."""
        return all(self.criteria[name].close for name in self.failed)


def check(study: Study, settings: Settings, budget: Budget | None = None) -> CheckResult:
    """Play `settings`, which need not be the study's own, and judge them."""
    return judged(study, settings, examine(study, settings, budget or budget_for(study)))


def check_as_written(study: Study) -> CheckResult:
    """Of the study's own settings, worked out once."""
    if "check" not in study.known:
        study.known["check"] = check(study, study.settings)
    result: CheckResult = study.known["check"]
    return result


def _full_budget(settings: Settings, depth: str = "normal") -> Budget:
    """Depth is shared between tables and games."""
    full: Budget = game_module(settings.game.name, "measures").FULL
    times = DEPTHS[depth] ** (1 / 3)
    return replace(full, tables=round(full.tables * times**2), games=round(full.games * times))


def budget_for(study: Study) -> Budget:
    """By the study's depth, unless the user chose the numbers of tables or games."""
    budget = _full_budget(study.settings, study.depth)
    if study.fixed_effort:
        budget = replace(budget, games=study.fixed_effort.most_games, fixed=True)
    return replace(budget, tables=study.tables or budget.tables)


def draft_budget(study: Study) -> Budget:
    """For setting many rule sets side by side: the players of a full check, at fewer tables."""
    return within(study, _full_budget(study.settings, "quick"))


def judged(study: Study, settings: Settings, evidence: Evidence) -> CheckResult:
    """The call that follows from games already played."""
    causes = numbers_of(evidence.tables, variations(settings))
    criteria = standings(evidence, study.thresholds.tables, causes)
    failed = [name for name, standing in criteria.items() if not standing.passed]
    failed.sort(key=lambda name: (criteria[name].close, round(criteria[name].passes.value, 1)))
    fault_of = {c.name: c.fault for sample in evidence.samples if (c := sample.measure.check)}
    unknown = [THE_CARD.get(k) or guess_in_words(settings.game, k) for k in still_guessed(settings)]
    measure = list(dict.fromkeys(unknown))
    draft = _is_draft(study, settings, evidence.budget, criteria)
    call: Call = "draft" if draft else "print"
    if failed:
        call = "measure first" if measure else "fix first"
    result = CheckResult(
        settings=settings,
        seed=study.session.seed,
        call=call,
        headline="",
        draft=draft,
        moved=study.thresholds.moved(settings.game.name),
        tables=len(evidence.tables),
        games=evidence.games,
        criteria=criteria,
        character=_traits(evidence),
        middles=evidence.middles,
        faults=[fault_of[name] for name in failed],
        measure=measure,
        guesses=_ranked_guesses(settings, evidence, causes),
        finding=Finding(""),
    )
    moved = study.thresholds.moved_in_words(settings.game.name)
    headline = f"{_headline(result)} {moved}".strip()
    finding = _finding(headline, result, evidence, study.thresholds.tables)
    return replace(result, headline=headline, finding=finding)


def _is_draft(
    study: Study, settings: Settings, budget: Budget, criteria: Mapping[str, CriterionStanding]
) -> bool:
    """The user's own numbers of tables and games make a full check if they decide every check."""
    full = _full_budget(settings)
    if not budget.adapts or not budget.own or budget.sizes is not None:
        return True
    if budget.tables >= full.tables and budget.games >= full.games:
        return False
    if study.depth == "quick" or budget != budget_for(study):
        return True
    too_few = budget.games < TOO_FEW_GAMES * full.games
    return too_few or any(standing.close for standing in criteria.values())


def still_guessed(settings: Settings) -> list[str]:
    """The keys that the designer can find out. The other guesses differ between buyers."""
    mine, guessed = marked_mine(settings), [setting.key for setting in guesses(settings)]
    if {"spin.times", "spin.distribution"} & set(mine):  # either stands for the whole coin
        mine.append("spin.median")
    return [key for key in guessed if key in THE_CARD or key in mine]


def _traits(evidence: Evidence) -> dict[str, Trait]:
    """For the fewest players that buyers have."""
    found = {}
    for name, (sample, *_) in evidence.by_measure().items():
        if (measure := sample.measure).character:
            low, middle, high = map(sample.percentile, PERCENTILES)
            title, sentence = capitalised(measure.about), capitalised(measure.in_words(middle))
            own = evidence.own.get(name)
            found[name] = Trait(
                title, measure.unit, low, middle, high, sample.games, f"{sentence}.", own
            )
    return found


def _ranked_guesses(
    settings: Settings, evidence: Evidence, causes: dict[str, Floats]
) -> list[RankedGuess]:
    """Each by the check that it moves most. Only movement near a pass line counts."""
    found: dict[tuple[str, ...], RankedGuess] = {}
    for name, samples in evidence.checks().items():
        sample = max(samples, key=lambda sample: sample.mean_margin)
        margins = np.array(sample.margins, float)
        for keys, steps, error in influences(_at_tables_played(causes, sample), margins):
            if keys not in found or steps > found[keys].steps:
                about = [guess_in_words(settings.game, key) for key in keys]
                low, high = steps - Z95 * error, steps + Z95 * error
                found[keys] = RankedGuess(list(keys), about, name, steps, low, high)
    return sorted(found.values(), key=lambda guess: -guess.steps)


def standings(
    evidence: Evidence, needed: float, causes: dict[str, Floats]
) -> dict[str, CriterionStanding]:
    """`needed` is the share of tables that must pass, and `causes` what differs between them."""
    return {
        name: _standing(evidence, samples, needed, causes)
        for name, samples in evidence.checks().items()
    }


def _at_tables_played(causes: dict[str, Floats], sample: Sample) -> dict[str, Floats]:
    """A sample that a first look decided has only the first of the tables."""
    columns = {key: column[: len(sample.figures)] for key, column in causes.items()}
    return {key: column for key, column in columns.items() if np.ptp(column)}


def _standing(
    evidence: Evidence, samples: Sequence[Sample], needed: float, causes: dict[str, Floats]
) -> CriterionStanding:
    """Each group of players must pass by itself, so the worst one speaks for a check."""
    worst = min(samples, key=lambda sample: (sample.passes.value, -sample.mean_margin))
    measure, passes = worst.measure, worst.passes
    passed, own, fails_with = passes.value >= needed, evidence.own.get(measure.name), None
    if len(worst.figures) > 1 and NEARLY_EVERYWHERE <= passes.value < 1:
        blamed = divides(_at_tables_played(causes, worst), np.array(worst.margins) > 0)
        fails_with = _tables_beyond(evidence.tables[0].game, blamed) or None

    sentences = [] if measure.unit == "faults" else _standing_in_words(worst, passed, fails_with)
    if worst.detail:
        sentences.append(worst.detail)
    failing = [sample for sample in samples if sample.passes.value < needed]
    if others := [sample.group for sample in failing if sample.group and sample is not worst]:
        sentences.append(f"It also fails with {groups_in_words(others)}.")
    if own and passed and worst.goal.miss(own.value):
        sentences.append("But it fails at your own table.")
    least, most = (min(getattr(s.passes, end) for s in samples) for end in ("low", "high"))
    low, middle, high = map(worst.percentile, PERCENTILES)
    groups = {
        str(sample.group): GroupStanding(sample.passes, sample.percentile(0.5), sample.approximate)
        for sample in samples
        if sample.group
    }
    return CriterionStanding(
        title=measure.check.title if measure.check else measure.about,
        passed=passed,
        passes=passes,
        low=low,
        middle=middle,
        high=high,
        unit=measure.unit,
        games=worst.games,
        sentence=" ".join(sentences),
        own=own,
        fails_with=fails_with,
        close=least < needed <= most,
        approximate=any(sample.approximate for sample in samples),
        groups=groups,
        unfinished=max(float(np.mean([f.unfinished for f in s.figures])) for s in samples),
    )


# Tables on the low side of a line, then on the high side.
_BEYOND = {
    "spin.median": ("coins that spin under {} s", "coins that spin over {} s"),
    "spin.spread": ("very regular spins", "very uneven spins"),
    "flip_time": ("players who flip a card in under {} s", "players who need over {} s a card"),
    "table.depth": ("cards spread under {} cm deep", "cards spread over {} cm deep"),
    "table.width": ("cards spread under {} cm wide", "cards spread over {} cm wide"),
    "furniture.depth": ("tables under {} cm deep", "tables over {} cm deep"),
    "furniture.width": ("tables under {} cm wide", "tables over {} cm wide"),
    "height": ("players under {} cm tall", "players over {} cm tall"),
    "search_time": ("players who spot a card at once", "players who are slow to spot a card"),
    "two_hands": ("players who gain little from a second hand", "players deft with both hands"),
    "spin.rattle": ("coins that stop with little warning", "coins that rattle long"),
    "spin.duds": ("few failed spins", "many failed spins"),
    "spin.dud_time": ("failed spins that stop at once", "failed spins that last a moment"),
    "spin.abrupt": ("coins that seldom stop dead", "coins that often stop dead"),
    "pause": ("pauses of under {} s between turns", "pauses of over {} s between turns"),
    "adapt": ("players slow to answer a habit", "players quick to answer a habit"),
    "player_seconds": ("quick tables", "tables where each player slows a round"),
    "skill": ("careless players", "careful players"),
    "patience": ("players who soon give up a standoff", "players who sit out long standoffs"),
    "round_seconds": ("rounds quicker than {} s", "rounds slower than {} s"),
}
# Where the declaration's help names a strategy.
_ABOUT = {"skill": "how skilled the players are", "adapt": "how readily players answer a habit"}


def guess_in_words(game: Game, key: str) -> str:
    """'how long a typical spin lasts'."""
    return _ABOUT.get(key) or game.declared[key].help.partition(" (")[0].partition(";")[0]


def _tables_beyond(game: Game, divides: Sequence[Divide]) -> str:
    """'coins that spin over 12 s or players under 160 cm tall'."""
    phrases = []
    for divide in divides:
        about = guess_in_words(game, divide.key)
        low, high = _BEYOND.get(divide.key, (f"low values of {about}", f"high values of {about}"))
        line = round(divide.line) if divide.line >= 10 else float(f"{divide.line:.2g}")
        phrases.append((high if divide.above else low).format(f"{line:g}"))
    return " or ".join(phrases)


def groups_in_words(groups: Sequence[PlayerGroup]) -> str:
    """'2 or 4 to 8 sharp players'."""
    kinds = []
    for kind in dict.fromkeys(group.kind for group in groups):
        sizes = sorted(group.players for group in groups if group.kind == kind)
        parts: list[str] = []
        for _, pairs in itertools.groupby(enumerate(sizes), lambda pair: pair[1] - pair[0]):
            run = [size for _, size in pairs]
            if len(run) > 2:
                parts.append(f"{run[0]} to {run[-1]}")
            else:
                parts += map(str, run)
        kinds.append(f"{listed(parts, 'or')} {kind} players")
    return ", and with ".join(kinds)


def _standing_in_words(sample: Sample, passed: bool, fails_with: str | None) -> list[str]:
    """A failure at some tables is told by where it happens, and all else by its figures."""
    measure, passes = sample.measure, sample.passes.value
    low, middle, high = map(sample.percentile, PERCENTILES)
    who = f"with {sample.group}, " if sample.group else ""
    if not passed and fails_with:
        who = f"at tables of {sample.group.players}, with " if sample.group else "with "
        return [
            capitalised(f"{who}{fails_with}, {measure.says.format(_beyond(sample))}."),
            f"That is so at {in_100(1 - passes, 'table')}; at the middle one it is "
            f"{amount(middle, measure.unit)}.",
        ]
    text = who + measure.says.format(spread(low, high, measure.unit))
    if amount(low, measure.unit) != amount(high, measure.unit):
        text += ", depending on the table"
    sentences = [capitalised(f"{text}; {sample.goal.in_words}.")]
    if 0 < passes < 1:
        sentences.append(f"The check passes at {in_100(passes, 'table')}.")
    return sentences


def _beyond(sample: Sample) -> str:
    """Where the failing tables' figures lie: 'over 20 minutes'."""
    (low, high), unit = sample.goal.band, sample.measure.unit
    values = [figure.value for figure in sample.figures if figure.value is not None]
    if min(values, default=low) >= low and high < np.inf:
        return f"over {amount(high, unit)}"
    if max(values, default=high) <= high:
        return f"under {amount(low, unit)}"
    return f"under {bare(low, unit, beside=high)} or over {amount(high, unit)}"


MOST_FAULTS = 3  # in a headline
MOST_GUESSES = 3
APPROXIMATE = "Some players fell back from a solver, so those figures are only a guide."


def some_faults(faults: Sequence[str]) -> str:
    """As many as a headline can hold."""
    named = list(faults)
    if len(named) > MOST_FAULTS:
        named[MOST_FAULTS - 1 :] = [f"{len(named) - MOST_FAULTS + 1} more checks fail"]
    return listed(named)


def _headline(result: CheckResult) -> str:
    faults, guessed = some_faults(result.faults), listed(result.measure)
    if result.failed:
        headline = f"Fix first: at buyers' tables, {faults}."
        if guessed:
            headline = f"Measure first: tell us {guessed}. With our guess, {faults}."
        close = sum(result.criteria[name].close for name in result.failed)
        if result.draft and close:
            which = "that" if close == len(result.failed) else "some of that"
            headline += f" This is only a draft, in which {which} is too close to call."
        return headline
    headline = "Print: these rules pass every check at buyers' tables."
    if result.draft:
        headline = "Draft: these rules pass a lighter check. Run a full one before you print."
    elif close := sum(standing.close for standing in result.criteria.values()):
        headline += f" But {plural(close, 'check')} passed too narrowly for these games to be sure."
    if any(standing.approximate for standing in result.criteria.values()):
        headline += " No solver covers these rules, so better players may find a fault."
    return f"{headline} That rests on our guess at {guessed}." if guessed else headline


def _finding(headline: str, result: CheckResult, evidence: Evidence, needed: float) -> Finding:
    """Every check and the game's character, with a sentence on each check that fails or nearly."""
    notes = [
        standing.sentence
        for standing in result.criteria.values()
        if not standing.passed or standing.close or "your own table" in standing.sentence
    ]
    if result.guesses:
        named = [" together with ".join(guess.about) for guess in result.guesses[:MOST_GUESSES]]
        notes.append(f"Of all that differs between tables, these matter most: {'; '.join(named)}.")
    method = [
        f"A check passes if it holds at {in_100(needed, 'table')}.",
        f"We drew {result.tables:,} buyers' tables, and played {result.games:,} games.",
        evidence.method,
    ]
    if any(standing.approximate for standing in result.criteria.values()):
        method.append(APPROXIMATE)
    tables = [_checks_table(result), _character_table(result)]
    return Finding(headline, tables=tables, notes=[*notes, " ".join(method)])


def _checks_table(result: CheckResult) -> ResultTable:
    rows: list[list[Cell]] = []
    for standing in result.criteria.values():
        passing: Cell = share_of_tables(standing)
        ends = spread(standing.low, standing.high, standing.unit)
        if standing.unit == "faults":
            passing = ends = ""
        own = amount(standing.own.value, standing.unit) if standing.own else ""
        rows.append([standing.title, _outcome(standing, result.draft), passing, ends, own])
    columns = ["Check", "Result", "Tables that pass", "At 9 tables in 10", "At yours"]
    return ResultTable("Every check", columns, rows)


def _character_table(result: CheckResult) -> ResultTable:
    rows: list[list[Cell]] = []
    for trait in result.character.values():
        ends = spread(trait.low, trait.high, trait.unit)
        if ends == amount(trait.middle, trait.unit):
            ends = "the same"
        own = amount(trait.own.value, trait.unit) if trait.own else ""
        rows.append([trait.sentence, ends, own])
    columns = ["At the middle table", "At 9 tables in 10", "At yours"]
    return ResultTable("What the game is like", columns, rows)


def _outcome(standing: CriterionStanding, draft: bool) -> str:
    word = "passes" if standing.passed else "FAILS"
    if standing.close:
        word += ", too close to call" if draft else ", narrowly"
    return f"{word} (approximate)" if standing.approximate else word


def share_of_tables(standing: CriterionStanding) -> Figure:
    """The share that pass, for a table or a chart."""
    passes = standing.passes
    figure = Figure(passes.value, style="share", unfinished=standing.unfinished)
    if passes.low == passes.high:
        return figure
    return replace(figure, low=passes.low, high=passes.high, games=standing.games or None)


def side_by_side(columns: Mapping[str, Mapping[str, CriterionStanding]]) -> ResultTable:
    """The share of tables that pass each check, for each named rule set."""
    titles = {name: each.title for criteria in columns.values() for name, each in criteria.items()}
    rows: list[list[Cell]] = [
        [title, *(_brief(criteria.get(name)) for criteria in columns.values())]
        for name, title in titles.items()
    ]
    title = "Buyers' tables in 100 that pass, with the 95% interval (x fails, ~ is approximate)"
    return ResultTable(title, ["Check", *columns], rows)


def _brief(standing: CriterionStanding | None) -> str:
    if standing is None:
        return ""
    passes = standing.passes
    text = f"{100 * passes.value:.0f}"
    if passes.low < passes.high:
        text += f" ({100 * passes.low:.0f} to {100 * passes.high:.0f})"
    if standing.unit == "faults":
        text = "yes" if standing.passed else "no"
    if not standing.passed:
        text += " x"
    return f"{text} ~" if standing.approximate else text
