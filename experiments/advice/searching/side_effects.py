"""What a change of rules does that no check minds, but that players may."""

from experiments.advice.check import CheckResult
from experiments.advice.judging.phrases import amount
from experiments.core.findings import Figure
from experiments.core.study import Study
from experiments.core.variants import by_lot, difference, is_clear
from experiments.text.charting import of_decided
from experiments.text.wording import minutes, plural
from sim.config.settings import Settings

NOTICEABLY = 1.25  # times longer or shorter
BRIEF_MINUTES = 1  # a game is the worse for being shorter only below this
DUEL = "2 casual players"
EDGE = 0.1  # of the quicker player's speed
EDGE_GAMES = 8_000
LESS_OFTEN = 0.05  # the least fall in that player's share that is worth telling


def side_effects(study: Study, written: CheckResult, changed: CheckResult) -> list[str]:
    """A sentence for each that is worth telling."""
    found = [_pace(written, changed)]
    if written.settings.game.name == "countermand":
        found.append(_luck(study, written.settings, changed.settings))
    else:
        found.append(_hardest_hit(written, changed))
    return [sentence for sentence in found if sentence]


def _pace(written: CheckResult, changed: CheckResult) -> str | None:
    before, now = written.criteria["length"], changed.criteria["length"]
    game, was, becomes = "a game", before.middle, now.middle
    if DUEL in before.groups:
        game, was, becomes = "a duel", before.groups[DUEL].middle, now.groups[DUEL].middle
    if not was or not becomes:
        return None
    if becomes >= NOTICEABLY * was or becomes <= min(was / NOTICEABLY, BRIEF_MINUTES):
        return f"At a middling table {game} takes {minutes(becomes)}, not {minutes(was)}."
    return None


def _hardest_hit(written: CheckResult, changed: CheckResult) -> str | None:
    was, becomes = (each.criteria["knockout"].middle or 0 for each in (written, changed))
    if becomes > was and changed.criteria["knockout"].passed:
        return f"One attack can cost {amount(becomes, 'life')}, not {amount(was, 'life')}."
    return None


def _luck(study: Study, written: Settings, changed: Settings) -> str | None:
    """A rule can make a game fair and short by leaving it to chance."""
    change = difference(*(_quicker_players_share(study, each) for each in (changed, written)))
    if change.value is None or change.value > -LESS_OFTEN or not is_clear(change):
        return None
    return (
        f"Luck counts for more: at your table, a player who flips {EDGE:.0%} faster wins about "
        f"{plural(-100 * change.value, 'game')} in 100 fewer."
    )


def _quicker_players_share(study: Study, settings: Settings) -> Figure:
    equals = by_lot(settings)
    unequal = equals.changed({"p1.flip_time": equals["flip_time"] / (1 + EDGE)})
    (result,) = study.play([unequal], EDGE_GAMES, ranges=False)
    return of_decided(result, result.wins[0])
