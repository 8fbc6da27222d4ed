"""From a playtest to corrected settings: measure the inputs, judge the games, and only then fit."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from statistics import mode
from typing import Any

import numpy as np

from experiments.advice.buyers import variations
from experiments.advice.check import check, some_faults
from experiments.core.games import game_module
from experiments.core.measurement import (
    MAX_ENTRIES,
    MAX_GAMES,
    LoggedGame,
    MeasuredTable,
    evidence_of,
    is_mark_of,
    uncorrected,
    with_evidence,
)
from experiments.core.plausible import draw_inputs
from experiments.core.session import Session, Study
from experiments.core.wording import listed
from experiments.fitting.judge import compared, disagreements, judge
from experiments.fitting.records import FitResult, Fitting, Playtest, grouped, spelling_key
from sim.config.annotations import BUYERS, Span
from sim.config.settings import Settings, split_key
from sim.config.values import Number, typed
from sim.errors import InputError, Remedy, did_you_mean, quoted

MAX_PEOPLE = 200
MAX_RULE_SETS = 6
# A measured value is outside a buyers' range if this share of its plausible values is.
SURELY_OUTSIDE, DRAWS = 0.8, 32
CHECK_THE_RULES = "So the advice is in doubt. Check that the settings give the rules you played by."


def fit_playtest(
    playtest: Playtest, base: Settings, session: Session | None = None, evenings: int | None = None
) -> FitResult:
    """Measurements of other kinds in `base` are kept, and those of the same kind replaced.

    Without a `session` no games are simulated, so none are judged and no pace is fitted.
    """
    try:
        return _fitted(playtest, base, session, evenings)
    except InputError as error:
        files = [source.file for source in playtest.sources]
        named = "" if any(file in str(error) for file in files) else f"{', '.join(files)}: "
        raise playtest.with_skipped_lines(error, named) from None


def _fitted(
    playtest: Playtest, base: Settings, session: Session | None, evenings: int | None
) -> FitResult:
    game, earlier = game_module(base.game.name, "playtest"), evidence_of(base)
    every_game = _marked(game.logged_games(playtest, base), base)
    games = [each for each in every_game if each.mark == base.mark]
    players = mode(each.players for each in games) if games else 0
    if players > 2 and "players" not in base.given:
        base = base.changed({"players": players})
    if any(each.tallies and each in earlier.games for each in games):
        base = uncorrected(base)  # these very games have corrected it before
    result = FitResult(base, playtest.sources, playtest.skipped, list(playtest.notes))
    fitting = Fitting(playtest, session, result, games)
    _seat_players(fitting, earlier)
    had = evidence_of(base).entries
    table = MeasuredTable(fitting.seats, had, games or earlier.games)

    _run(game.BEFORE_JUDGING, fitting, table)
    if session and (judged := judge(session, result.settings, games, fitting.seats, evenings)):
        (result.judgement, result.logged_games), result.seed = judged, session.seed
        if len(games) < len(every_game):
            result.logged_games += compared(base, every_game, session.seed)
    _run(game.AFTER_JUDGING, fitting, table)
    if not result.fitted and not games:
        raise InputError("There is nothing here to fit: no spin times, timed rows or whole games.")

    kept = [old for old in had if any(old is entry for entry in table.entries)]
    before, now = (dict(enumerate(map(spelling_key, t.seats))) for t in (earlier, table))
    if any(old.seat in before and before[old.seat] != now.get(old.seat) for old in kept):
        raise InputError(
            f"The settings already hold measurements for {', '.join(map(quoted, earlier.seats))}, "
            "in that order. Write to a new file, or keep that order.",
            remedy=Remedy("option", "To keep it", "players", "NAME,NAME"),
        )
    if (games and earlier.games) or len(kept) < len(had):
        fitting.note(
            "This replaces earlier measurements of the same kind. To use both evenings, give "
            "both files in one command."
        )
    _widen_buyers(result)
    if session and result.judgement and result.judgement.call == "model is off":
        # The corrected model is bound to meet the counts that were fitted, but not the others.
        again = result.corrections and judge(session, result.settings, games, table.seats, evenings)
        if not again:
            result.advice = CHECK_THE_RULES
        elif off := disagreements(again[0].counts):
            result.advice = f"The corrections do not explain it all. {off} {CHECK_THE_RULES}"
    return result


def _marked(games: list[LoggedGame], base: Settings) -> list[LoggedGame]:
    """Give each game its rule set's mark. One with none, or with 'new', was played by `base`."""
    if len(games) > MAX_GAMES:
        raise InputError(f"{len(games):,} games are past the limit of {MAX_GAMES:,}.")
    games = [
        g._replace(mark=base.mark if is_mark_of(g.mark, base) else str(g.mark).upper())
        for g in games
    ]
    marks = list(dict.fromkeys(game.mark for game in games))
    if games and (base.mark not in marks or len(marks) > MAX_RULE_SETS):
        raise InputError(
            f"These games are marked as rule set {listed([quoted(m) for m in marks[:8]])}, and the "
            f"rules to judge them by are {base.mark}. Give the settings file that was printed, "
            f"before the log. Up to {MAX_RULE_SETS - 1} other rule sets can be compared with it.",
            remedy=Remedy("option", "If the marks mean nothing", "role", "rules=none"),
        )
    return games


def _seat_players(fitting: Fitting, earlier: MeasuredTable) -> None:
    """Who sits at p1, p2, ...: as asked, else as in the earlier fit, else as first named."""
    playtest, count = fitting.playtest, min(fitting.result.settings.players, MAX_ENTRIES - 1)
    plays = (play for game in playtest.durdle_games for play in game.plays)
    records: list[Any] = [*playtest.timed_rows, *playtest.spins, *playtest.turns, *plays]
    people = list(filter(None, grouped(records, "player")))
    if len(people) > MAX_PEOPLE:
        raise InputError(
            f"{len(people):,} players are past the limit of {MAX_PEOPLE}. Check that the Player "
            "column holds names."
        )
    before = [playtest.name(who) for who in earlier.seats]
    typed_names = playtest.options.players
    if isinstance(typed_names, str):
        typed_names = typed_names.split(",")
    asked = [playtest.name(who) for who in typed_names if who.strip()]
    for who in asked:
        if who not in (*people, *before):
            raise InputError(
                f"{quoted(who)} is to have a seat, but is not in the files."
                f"{did_you_mean(who, people)}"
            )
    if len(set(asked)) < len(asked) or len(asked) > count:
        raise InputError(f"The seats take up to {count} different names, parted by commas.")
    anew = {"spins": playtest.spins, "flips": playtest.timed_rows}
    is_kept = any(e.seat is not None and not anew.get(e.kind, True) for e in earlier.entries)
    if people and not set(before) & set(people) and not is_kept:
        before = []
    fitting.seats = list(dict.fromkeys([*asked, *before, *people]))[:count]
    if set(people) - set(fitting.seats):
        seated = ", ".join(map(quoted, fitting.seats))
        others = Remedy("option", "To pick others", "players", "NAME,NAME")
        fitting.note(f"The seats go to {seated}.", others)


def _run(
    steps: Iterable[Callable[[Fitting], None]], fitting: Fitting, table: MeasuredTable
) -> None:
    """Put what the steps measure into `table` and the settings, and drop what that outdates."""
    fitting.new = []
    for step in steps:
        step(fitting)
    result, settings, new = fitting.result, fitting.result.settings, fitting.new
    is_outdated = game_module(settings.game.name, "playtest").is_outdated
    kept = [old for old in table.entries if not any(is_outdated(old, entry) for entry in new)]
    fitted = {key: value for entry in new for key, value in entry.best().items()}
    for key, value in settings.given.items():
        if settings.origin(key) == "set" and key in fitted and value != fitted[key]:
            fitting.note(f"The fit replaces your own {key} = {typed(value)[:60]}.")
        elif settings.origin(key) == "set" and key not in fitted and split_key(key)[1] in fitted:
            fitting.note(f"Your own {key} still wins over the fit.")
    table.entries = kept + new
    result.fitted |= fitted
    result.settings = with_evidence(settings, table, fitted)


def _widen_buyers(result: FitResult) -> None:
    """Stretch each buyers' range that the measured people or coin lie outside."""
    settings = result.settings
    ranges = variations(settings)
    drawn = draw_inputs(settings, DRAWS, seed=0)
    for key in result.fitted:
        plain = split_key(key)[1].replace("spin.times", "spin.median")
        span, setting = ranges.get(plain), settings.game.declared[plain]
        if not drawn or not isinstance(span, Span) or not isinstance(setting.kind, Number):
            continue
        values = np.array([np.median(each[key]) for each in drawn])
        if max((values < span.low).mean(), (values > span.high).mean()) >= SURELY_OUTSIDE:
            ends = (min(span.low, values.min()), max(span.high, values.max()))
            ranges[plain] = wide = Span(*(float(f"{end:.3g}") for end in ends))
            result.settings = result.settings.changed({BUYERS + plain: str(wide)})
            measured = setting.shown(float(f"{np.median(settings[key]):.3g}"))
            result.widened.append(
                f"You measured {plain} at {measured}, "
                f"outside the {span.low:g} to {setting.shown(span.high)} that buyers were "
                f"taken to have. Their range is now {wide.low:g} to {setting.shown(wide.high)}."
            )


def recheck(study: Study, result: FitResult) -> None:
    """Say whether the rules still pass at buyers' tables, if the playtest has changed those."""
    is_off = result.judgement and result.judgement.call == "model is off"
    if result.advice or not (result.widened or (is_off and result.corrections)):
        return
    checked = check(study, result.settings)
    if not checked.failed:
        result.advice = (
            "The advice still holds: corrected, the model passes these rules on every check at "
            "buyers' tables. To be sure of the corrections, judge another evening by them."
        )
        return
    result.advice = (
        f"The advice does not hold: corrected, the model fails these rules, since "
        f"{some_faults(checked.faults)}. Ask for advice again, from the corrected settings."
    )
    if result.judgement and result.logged_games and not is_off:
        headline = "Hold the print run: the model is off about the buyers' tables."
        result.judgement = replace(
            result.judgement, call="model is off", headline=headline, more_games=0
        )
        result.logged_games = replace(result.logged_games, answer=headline)
