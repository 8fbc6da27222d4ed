"""A small made-up report with every kind of picture, for the tests of charts and pages."""

from dataclasses import replace
from typing import Any

from balancelab import replay, to_json
from experiments.advice.results import CriterionStanding, RuleChange, ShareOfTables
from experiments.core.findings import (
    CardFace,
    Chart,
    Figure,
    Finding,
    Input,
    ResultTable,
    Series,
    TableMap,
)
from experiments.report.shapes import (
    GameReport,
    Proposal,
    Report,
    Section,
    ShortAnswer,
    Summary,
    Verdict,
)
from sim.countermand.settings import Furniture

NAMES = ['<b>Al & "Bo"</b>', "$x^$", "[red]", "=1+1"]
BREAKOUT = "</script><img src=x onerror=alert(1)> | ![a](http://example.invalid/a.png) `*_x_*`"


def share(value: float, unfinished: float = 0.0) -> Figure:
    return Figure(value, value - 0.012, value + 0.012, 6400, "share", unfinished=unfinished)


def chart(kind: Any, x: list[Any], labels: list[str]) -> Chart:
    def figures(n: int) -> list[Figure | None]:
        return [share(0.48 + 0.2 * (n + 1) / len(labels) / (k + 1)) for k in range(len(x))]

    series = [Series(label, figures(n)) for n, label in enumerate(labels)]
    return Chart(kind, f"A chart of {kind}", "spin (s)", "wins (%)", x, series, (0.47, 0.53))


LENGTH = Chart(
    "lines",
    "Length",
    "penalty (cards)",
    "minutes",
    [0, 2, 4, 8],
    [
        Series(
            "median",
            [
                Figure(3.25, 3.2, 3.3, 900, plausible=(2.5, 4.5)),
                None,
                Figure(9.0, 8.0, None, 900, unfinished=0.45),
                Figure(None, games=900, unfinished=0.75),
            ],
        )
    ],
)
TABLE_MAP = TableMap(
    "Flip times",
    120.0,
    60.0,
    (6.35, 8.89),
    [(15.0 + 30 * column, 15.0 + 30 * row) for row in range(2) for column in range(4)],
    [(60.0, 0.0), (60.0, 60.0)],
    [[1.2, 0.8, 0.8, 1.1, 3.4, 1.3, 1.2, 3.3], [None, 1.4, 1.5, None, 1.2, 0.9, 0.9, 1.3]],
    [
        ["lean", "easy", "easy", "lean", "walk", "lean", "lean", "walk"],
        ["out", "lean", "lean", "out", "lean", "easy", "easy", "lean"],
    ],
    Furniture("rectangle", 120.0, 60.0),
    [],
    [False, False],
)
CARD = CardFace("The card", {"Q1": 0.0, "Q2": 0.4, "Q3": 0.55, "D1": 0.0, "D3": 0.2}, ["Q1", "D1"])
CHARTS = [
    chart("lines", [4, 6, 8, 11, 15], NAMES),
    chart("bars", NAMES, ["one hand", "two hands"]),
    chart("grid", list(range(1, 11)), NAMES),
    LENGTH,
]


def standing(passes: float) -> CriterionStanding:
    share = ShareOfTables(passes, passes - 0.03, passes + 0.07)
    said = f"Going first is fair at {100 * passes:.0f} tables in 100."
    return CriterionStanding(
        "Going first is fair", passes > 0.8, share, 0.48, 0.5, 0.6, "share", 900, said
    )


RULE = RuleChange("Use both hands.", NAMES[3], "Sam flips 6 cards, and turns back 3.")
ADVICE = Proposal(
    {"start": 22},
    [RULE],
    ["It is fairer."],
    ["It is longer."],
    "print",
    {"fair": standing(0.9)},
    "K7M2Q",
    "One sentence",
    False,
    True,
    "Passes every check.",
)
OTHER = replace(
    ADVICE,
    rules=[replace(RULE, replacement="Stand up.")],
    call="fix first",
    criteria={"fair": standing(0.7)},
    mark="B4X9Z",
    enough=False,
    outcome="Falls short: going first is not fair.",
)
VERDICT = Verdict(
    call="fix first",
    headline="Going first is not fair, and games run long.",
    reasons=NAMES[:3],
    wording=NAMES[3:],
    changes={"start": 22},
    thresholds={"fair": "0.03: near"},
    tables=128,
    criteria={"fair": standing(0.04)},
    proposals=[ADVICE, OTHER],
    by_size=[replace(OTHER, size="Numbers alone", mark="C5Y8T"), ADVICE],
    settle=["Sit facing each other."],
    measure=["the starting life"],
    confirm=["Start with 10 life."],
    notes=NAMES[:3],
)
SUMMARY = Summary(
    [ShortAnswer("How big a penalty?", "Keep it at 2 cards.", "charts", "Raise it.")],
    [ShortAnswer("Try a fifth row.", "It changes little.", "paired")],
)


def paired(spins: list[int], wins: float) -> Finding:
    """One rule set's answer to a question that is put to both."""
    line = Chart("lines", "By coin", "spin (s)", "wins (%)", spins, [Series("wins", [])])
    line.series[0].figures.extend([share(wins)] * len(spins))
    column = ResultTable("Lengths", ["Rows", "Minutes"], [[f"{n} rows", n * wins] for n in spins])
    return Finding(f"It wins {wins:.0%}.", [line], [column], ["For both.", f"Only at {wins}."])


def report_json() -> dict[str, Any]:
    table = ResultTable(
        BREAKOUT, ["who", *NAMES], [[name, share(0.25), 3, None, name] for name in NAMES]
    )
    findings = {
        "charts": Finding(BREAKOUT, [*CHARTS], [table], NAMES),
        "things": Finding("Two more pictures.", [TABLE_MAP, CARD]),
        "words": Finding("No picture at all."),
    }
    sections = [Section(key, f"And {key}?", f"run {BREAKOUT}", f) for key, f in findings.items()]
    sections.append(Section("paired", "And both?", "run", paired([4, 8], 0.6), paired([5, 8], 0.5)))
    inputs = [Input("p1.strategy", name, "set", "who plays", None) for name in NAMES]
    inputs.append(Input("spin.median", "8 s", "assumed", "a typical spin", "4 s to 15 s"))
    recorded = [to_json(replay(game, seed=1)) for game in ("countermand", "durdle")]
    recorded[1]["strategies"][0] = BREAKOUT
    first = GameReport(
        "countermand", "Countermand", "W3N8R", VERDICT, sections, inputs, {}, recorded[0], SUMMARY
    )
    second = replace(first, game="durdle", title="Quick & Durdle", sections=sections[2:3])
    games = [first, replace(second, replay=recorded[1])]
    return to_json(Report(7, "quick", "balancelab report --seed 7", games))
