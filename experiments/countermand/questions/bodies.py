from experiments.core.findings import Finding
from experiments.core.study import Study
from experiments.core.variants import between_equals, difference, is_clear, on_real_table
from experiments.countermand.table_map import table_map
from experiments.text.charting import fairness_chart, first_player, value
from experiments.text.wording import in_100, points

QUESTION = "How do reach and handedness change it?"
GAMES = 16_000
REACH_CHANGES = (-15, -10, -5, 0, 5, 10, 15)  # cm
HANDS = [
    ("right", "right"),
    ("left", "right"),
    ("right", "left"),
    ("left", "left"),
    ("both", "right"),
]


def answer(study: Study) -> Finding:
    base = between_equals(on_real_table(study.settings)).changed({"first": "p1"})
    usual = base.of(0, "reach")
    reaches = [round(usual + cm, 1) for cm in REACH_CHANGES if 1 <= usual + cm <= 300]
    by_reach = {
        name: study.play([base.changed({key: reach}) for reach in reaches], GAMES, ranges=False)
        for name, key in (("first player's reach", "p1.reach"), ("both reaches", "reach"))
    }
    cells = [base.changed({"p1.handedness": one, "p2.handedness": two}) for one, two in HANDS]
    by_hand = study.play(cells, 2 * GAMES, ranges=False)

    own = by_reach["first player's reach"]
    lefty, both = (difference(first_player(by_hand[n]), first_player(by_hand[0])) for n in (1, -1))
    hands = [
        f"{who} {'gains' if value(change) > 0 else 'loses'} {points(abs(value(change)))}"
        if is_clear(change)
        else f"{who} has no detectable effect"
        for who, change in (("Being left-handed", lefty), ("being ambidextrous", both))
    ]
    names = [f"{one} against {two}" for one, two in HANDS]
    return Finding(
        f"Against a reach of {usual:.0f} cm, a first player with {reaches[0]:.0f} cm wins "
        f"{in_100(value(first_player(own[0])))}, and one with {reaches[-1]:.0f} cm wins "
        f"{in_100(value(first_player(own[-1])))}. {hands[0]}, and {hands[1]}.",
        pictures=[
            fairness_chart(
                study,
                "The first player's share, by reach",
                "reach from the table's edge (cm)",
                reaches,
                dict(by_reach),
            ),
            table_map(on_real_table(study.settings), "Seconds for one flip from the seat"),
            fairness_chart(
                study,
                "The first player's share, by strong hand",
                "first player against second",
                names,
                {"first player": by_hand},
            ),
        ],
    )
