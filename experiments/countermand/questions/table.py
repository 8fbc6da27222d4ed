from typing import Any

from experiments.core.findings import Chart, Finding, Table
from experiments.core.play_result import PlayResult
from experiments.core.study import Study
from experiments.core.variants import between_equals, difference, is_clear, on_real_table
from experiments.text.charting import (
    fairness_chart,
    first_player,
    first_share,
    first_wins,
    median_minutes,
    p1_wins,
    series,
    value,
)
from experiments.text.wording import in_100, listed, minutes, points

QUESTION = "How do table size, rows and seating change it? Does a fifth row help?"
GAMES = 30_000
SIZES = [(90, 45), (105, 52), (120, 60), (140, 70), (160, 80), (180, 90)]  # cm
FIFTH_ROWS = {
    "a fifth row from the same 52 cards": {"cards": 52, "table.rows": 5, "table.layout": "rows"},
    "a fifth row of 13 more cards": {"cards": 65, "table.rows": 5, "table.layout": "rows"},
}
SEATINGS = ("opposite", "beside", "corner")
FOUR_ROWS = {"cards": 52, "table.rows": 4, "table.layout": "rows"}


def answer(study: Study) -> Finding:
    base = between_equals(on_real_table(study.settings))

    def play(options: dict[str, Any], start: Any = base) -> dict[str, PlayResult]:
        cells = {
            name: cell for name, c in options.items() for _, cell in study.possible([c], start)
        }
        return dict(zip(cells, study.play(list(cells.values()), GAMES, ranges=False), strict=True))

    own = (base["table.width"], base["table.depth"])
    sizes = play(
        {
            f"{w:g} x {d:g} cm": {"table.width": w, "table.depth": d}
            for w, d in sorted({*SIZES, own})
        }
    )
    others = play({f"{rows} rows": {"table.rows": rows} for rows in (3, 4, 5, 6)})
    seats = play({way: {"table.seating": way, "first": "random"} for way in SEATINGS})
    halves = base.changed({}, forget=["start", "win_at"])
    fifths = play({"four alternating rows": FOUR_ROWS} | FIFTH_ROWS, halves)

    (small_name, small), *_, (large_name, large) = [*sizes.items()] * 2
    uneven = [
        f"{way} (p1 wins {in_100(result.wins[0].value)}, and p2 {100 * result.wins[1].value:.0f})"
        for way, result in seats.items()
        if is_clear(gap := difference(p1_wins(result), result.figure(result.wins[1])))
        and abs(value(gap)) / 2 > study.thresholds.matters
    ]
    plain = fifths.get("four alternating rows")
    effects = [
        f"{name} {_effect(fifths[name], plain) if plain and name in fifths else 'does not fit'}"
        for name in FIFTH_ROWS
    ]
    text = (
        f"From {small_name} to {large_name}, the first player goes from {first_wins(small)} "
        f"to {first_wins(large)}, and a typical game from {minutes(small.minutes.median)} "
        f"to {minutes(large.minutes.median)}. "
        f"Seatings that favour one player: {listed(uneven) or 'none'}. "
        f"Against four rows, with half the cards each, {'; '.join(effects)}."
    )
    charts = [
        fairness_chart(
            study, title, x_label, list(results), {"between equals": [*results.values()]}
        )
        for title, x_label, results in (
            ("The first player's share, by table size", "play area", sizes),
            ("The first player's share, by rows", "rows", others | fifths),
        )
    ]
    by_seat = [series(f"p{n + 1}", (r.figure(r.wins[n]) for r in seats.values())) for n in (0, 1)]
    band = study.thresholds.fair_band
    charts.append(
        Chart(
            "bars",
            "Each seat, with the first move by lot",
            "seating",
            "wins (%)",
            [*seats],
            by_seat,
            band,
        )
    )
    rows: list[list[Any]] = [
        [name, median_minutes(result)] for name, result in (sizes | others | fifths | seats).items()
    ]
    table = Table("Length, by table", ["table", "median minutes"], rows)
    return Finding(text, pictures=list(charts), tables=[table])


def _effect(changed: PlayResult, plain: PlayResult) -> str:
    if not is_clear(difference(first_player(changed), first_player(plain))):
        return "has no detectable effect on fairness"
    nearer = abs(first_share(plain) - 0.5) - abs(first_share(changed) - 0.5)
    return (
        f"moves it {points(abs(nearer))} {'nearer to' if nearer > 0 else 'further from'} even, "
        f"with games of {minutes(changed.minutes.median)} against {minutes(plain.minutes.median)}"
    )
