"""What abrupt stops and forgetting cost, and what a small edge in skill is worth."""

from experiments.core.charting import of_decided, series, wins_in_words
from experiments.core.findings import Cell, Chart, Figure, Finding, ResultTable
from experiments.core.play_result import PlayResult
from experiments.core.session import Study
from experiments.core.variants import by_lot, difference, effect, effect_in_words, on_real_table
from experiments.core.wording import in_100, plural
from experiments.countermand.trials import try_each
from sim.config.settings import Settings

QUESTION = "What do abrupt stops and forgetting cost? How much is skill, and how much luck?"
GAMES = 10_000
EDGES, QUOTED_EDGE = (2, 5, 10, 20), 10  # per cent
FORGETS, QUOTED_FORGET = (0.02, 0.05, 0.1), 0.02
FEW_CATCHES = 0.1  # in a game


def answer(study: Study) -> Finding:
    base = by_lot(on_real_table(study.settings))
    [usual] = study.play([base], 2 * GAMES, ranges=False)
    return _abrupt_stops(study, usual) + _forgetting(study, usual) + _skill(study, usual)


def _p1_share(result: PlayResult) -> Figure:
    return of_decided(result, result.wins[0])


def _catches(result: PlayResult) -> Figure:
    return result.figure(result.catches)


def _abrupt_stops(study: Study, usual: PlayResult) -> Finding:
    own = usual.settings["spin.abrupt"]
    others = {share: {"spin.abrupt": share} for share in (0, 0.3, 0.5) if share != own}
    stops = dict(sorted((try_each(study, usual.settings, others, GAMES) | {own: usual}).items()))
    extra = difference(_catches(usual), _catches(stops[0]))
    if own == 0:
        text = "Your coin never stops without warning."
    elif extra.unfinished > study.thresholds.unfinished or effect(extra, FEW_CATCHES) == "unknown":
        text = "What abrupt stops cost cannot be judged from so few finished games."
    elif effect(extra, FEW_CATCHES) == "small":
        text = "Abrupt stops make next to no difference to how often players are caught."
    else:
        with_them, without = (_catches(result).value or 0 for result in (usual, stops[0]))
        text = (
            f"A game has {plural(with_them, 'catch', 1)}. If the coin always rattled before it "
            f"stopped, it would have {without:.1f}."
        )
    rows: list[list[Cell]] = [[f"{share:.0%}", _catches(r)] for share, r in stops.items()]
    table = ResultTable("Abrupt stops", ["stops without warning", "catches a game"], rows)
    return Finding(text, tables=[table], briefs={"abrupt": text})


def _forgetting(study: Study, usual: PlayResult) -> Finding:
    """On top of what both players forget already."""
    already = usual.settings["forget"]
    options = {chance: {"p1.forget": min(already + chance, 1)} for chance in FORGETS}
    played = try_each(study, usual.settings, options, GAMES)
    change = difference(_p1_share(played[QUOTED_FORGET]), _p1_share(usual))
    text = (
        f"Forgetting one's side in 1 turn in {1 / QUOTED_FORGET:.0f} "
        f"{effect_in_words(change, study.thresholds.matters, down='costs')}."
    )
    rows: list[list[Cell]] = [[in_100(c, "turn"), _p1_share(r)] for c, r in played.items()]
    table = ResultTable("Forgetting", ["forgets in", "wins, if decided"], rows)
    return Finding(text, tables=[table], briefs={"forgetting": text})


def _skill(study: Study, usual: PlayResult) -> Finding:
    base = usual.settings
    quicker = {edge: {"p1.flip_time": base["flip_time"] / (1 + edge / 100)} for edge in EDGES}
    longer = {edge: _spins_longer(base, 1 + edge / 100) for edge in EDGES}
    played = {
        "flips faster": {0: usual} | try_each(study, base, quicker, GAMES),
        "spins longer": {0: usual} | try_each(study, base, longer, GAMES // 2),
    }
    edges = [0, *EDGES]
    lines = [
        series(name, (_p1_share(results[edge]) if edge in results else None for edge in edges))
        for name, results in played.items()
    ]
    title, band = "What a small edge in skill is worth", study.thresholds.fair_band
    wins = "wins (% of decided games)"
    chart = Chart("lines", title, "edge over the opponent (%)", wins, edges, lines, band)
    skilled = played["flips faster"].get(QUOTED_EDGE)
    if skilled is None:
        return Finding("Nobody can flip faster than your players.", [chart])
    text = (
        f"A player who flips {QUOTED_EDGE}% faster wins {wins_in_words(skilled, skilled.wins[0])}."
    )
    return Finding(text, [chart], briefs={"skill": text})


def _spins_longer(settings: Settings, factor: float) -> dict[str, object]:
    times = [factor * time for time in settings["spin.times"]]
    return {"p1.spin.median": factor * settings["spin.median"], "p1.spin.times": times}
