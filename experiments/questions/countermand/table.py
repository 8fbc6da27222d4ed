from typing import Any

from experiments.charting import (
    fairness_chart,
    first_player,
    first_share,
    first_wins,
    median_minutes,
    value,
)
from experiments.findings import Finding, Table
from experiments.results import PlayResult
from experiments.study import Study
from experiments.variants import between_equals, difference, is_clear, on_real_table
from experiments.wording import in_100, minutes, points

QUESTION = "How do table size, rows and seating change it? Does a fifth row help?"
GAMES = 30_000
SIZES = [(90, 45), (105, 52), (120, 60), (140, 70), (160, 80), (180, 90)]  # cm
FIFTH_ROWS = {
    "a fifth row from the same 52 cards": {"cards": 52, "table.rows": 5, "table.layout": "rows"},
    "a fifth row of 13 more cards": {"cards": 65, "table.rows": 5, "table.layout": "rows"},
}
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
    others = play(
        {f"{rows} rows": {"table.rows": rows} for rows in (3, 4, 5, 6)}
        | {
            f"sitting {way}": {"table.seating": way, "first": "random"}
            for way in ("opposite", "beside", "corner")
        }
    )
    halves = base.changed({}, forget=["start", "win_at"])
    fifths = play({"four alternating rows": FOUR_ROWS} | FIFTH_ROWS, halves)

    (small_name, small), *_, (large_name, large) = [*sizes.items()] * 2
    text = (
        f"From {small_name} to {large_name}, the first player goes from {first_wins(small)} "
        f"to {first_wins(large)}, and a typical game from {minutes(small.minutes.median)} "
        f"to {minutes(large.minutes.median)}."
    )
    plain = fifths.get("four alternating rows")
    for name in FIFTH_ROWS:
        verdict = (
            _effect(fifths[name], plain) if plain and name in fifths else "does not fit your table"
        )
        text += f" {name.capitalize()} {verdict}."
    rows: list[list[Any]] = [
        [name, first_player(r), r.figure(r.wins[0]), median_minutes(r)]
        for name, r in (sizes | others | fifths).items()
    ]
    notes = []
    for name, result in others.items():
        gap = difference(result.figure(result.wins[0]), result.figure(result.wins[1]))
        if (
            name.startswith("sitting")
            and is_clear(gap)
            and abs(value(gap)) / 2 > study.thresholds.matters
        ):
            notes.append(
                f"When {name}, with the first move by lot, p1's seat wins "
                f"{in_100(result.wins[0].value)}."
            )
    charts = [
        fairness_chart(
            study, title, x_label, list(results), {"between equals": list(results.values())}
        )
        for title, x_label, results in (
            ("The first player's share, by table size", "play area", sizes),
            ("The first player's share, by rows and seating", "change", others | fifths),
        )
    ]
    table = Table("Tables", ["table", "first player wins", "p1 wins", "median minutes"], rows)
    return Finding(text, pictures=list(charts), tables=[table], notes=notes)


def _effect(changed: PlayResult, plain: PlayResult) -> str:
    if not is_clear(difference(first_player(changed), first_player(plain))):
        return "has no detectable effect on fairness"
    nearer = abs(first_share(plain) - 0.5) - abs(first_share(changed) - 0.5)
    return (
        f"moves it {points(nearer)} {'nearer to' if nearer > 0 else 'further from'} even, with "
        f"games of {minutes(changed.minutes.median)} against {minutes(plain.minutes.median)}"
    )
