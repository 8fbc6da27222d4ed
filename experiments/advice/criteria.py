"""What a game must do to be printed, and whether a guess or a measurement leaves that in doubt."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from experiments.core.findings import Figure
from experiments.core.play_result import PlayResult
from experiments.core.study import Study
from experiments.core.variants import between_equals
from experiments.sensitivity import swings
from experiments.text.charting import first_score
from experiments.text.wording import in_100, minutes, plural
from sim.config.settings import Settings
from sim.engine.estimates import Rate
from sim.errors import BeyondSolverError


@dataclass(frozen=True)
class Criterion:
    name: str
    band: tuple[float, float]
    figure: Callable[[PlayResult], Figure]
    says: Callable[[float | None], str]

    def passes(self, value: float | None) -> bool:
        return value is not None and self.band[0] <= value <= self.band[1]

    def outcomes(self, figure: Figure) -> set[bool]:
        """Whether it can pass and whether it can fail, within the figure's range."""
        if figure.value is None or figure.low is None:
            return {self.passes(figure.value)}
        low, high = figure.plausible or (figure.low, figure.high or float("inf"))
        across = {True} if low <= self.band[0] and self.band[1] <= high else set()
        return {self.passes(low), self.passes(high)} | across


@dataclass(frozen=True)
class Judgement:
    name: str
    passes: bool  # at the best estimate
    fact: str
    flips_with: list[str]  # the guesses, in words, that turn it over within their ranges
    doubt: str | None  # why the figure itself is too uncertain, if it is


def criteria(study: Study) -> list[Criterion]:
    lines, game = study.thresholds, study.settings.game.name
    longest = getattr(lines, f"{game}_minutes")
    found = [
        Criterion(
            "ends",
            (0, lines.unfinished),
            lambda result: result.figure(result.unfinished),
            lambda share: (
                f"{in_100(share).capitalize()} never end" if share else "Every game ended"
            ),
        ),
        Criterion(
            "length",
            (0, longest),
            lambda result: result.figure(result.minutes, "median"),
            lambda time: f"A typical game takes {minutes(time)}, against a limit of {longest:g}",
        ),
    ]
    if game == "countermand":
        fair = " to ".join(f"{100 * end:g}" for end in lines.fair_band)
        own = Criterion(
            "fair",
            lines.fair_band,
            first_score,
            lambda share: (
                f"Between equals the first player wins {in_100(share or 0)}, where {fair} is fair"
            ),
        )
    else:
        own = Criterion(
            "live",
            (0, 0),
            lambda result: _dead_moves(result.settings, lines.live),
            lambda dead: f"Best play in a duel leaves {plural(round(dead or 0), 'number')} unused",
        )
    return [found[0], own, found[1]]


def _dead_moves(settings: Settings, least: float) -> Figure:
    from experiments.durdle.card_search import live_numbers

    return Figure(len(settings["quick"]) + len(settings["durdle"]) - live_numbers(settings, least))


def judged_settings(settings: Settings) -> Settings:
    return between_equals(settings) if settings.game.name == "countermand" else settings


def judge(study: Study) -> list[Judgement]:
    base, swung = swings(study, judged_settings(study.settings))
    judgements = []
    for criterion in criteria(study):
        try:
            figure = criterion.figure(base)
            passes = criterion.passes(figure.value)
            flips = [
                swing.setting.in_words
                for swing in swung
                if any(
                    _passes_there(study, criterion, end) is (not passes) for _, end in swing.ends
                )
            ]
        except BeyondSolverError:  # the questions that need the solver say so
            continue
        doubt = None
        if len(criterion.outcomes(figure)) > 1:
            doubt = _doubt(base, criterion, figure)
        judgements.append(
            Judgement(criterion.name, passes, criterion.says(figure.value), flips, doubt)
        )
    return judgements


def _passes_there(study: Study, criterion: Criterion, result: PlayResult) -> bool | None:
    """None for a game that is fair only by not ending, or was played too little to tell."""
    figure, lines = criterion.figure(result), study.thresholds
    blurred = (figure.high or 0) - (figure.low or 0) > 2 * lines.fair
    if criterion.name == "fair" and (blurred or result.unfinished.value > lines.unfinished):
        return None
    return criterion.passes(figure.value)


def _doubt(base: PlayResult, criterion: Criterion, figure: Figure) -> str:
    if len(criterion.outcomes(replace(figure, plausible=None))) > 1 or not figure.plausible:
        return "That is too close to the line for so few simulated games to call; play more."
    scale, unit = (100, "in 100") if figure.style == "share" else (1, "minutes")
    low, high = (scale * end for end in figure.plausible)
    advice = more_spins(base.settings, figure, criterion.band)
    return f"Your measurements allow {low:.0f} to {high:.0f} {unit}. {advice}"


def more_spins(settings: Settings, figure: Figure, band: tuple[float, float]) -> str:
    from experiments.fitting.settle import spins_to_settle

    rate = Rate(figure.value or 0, figure.low or 0, figure.high or 0, figure.plausible)
    spins = spins_to_settle(settings, rate, band)
    if not spins:
        return "More spins alone would not settle it."
    return f"About {plural(spins, 'more spin')} would settle it."
