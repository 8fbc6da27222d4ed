"""The first player's share with a longer or shorter arm, and with either strong hand."""

from experiments.core.charting import fairness_chart, first_player, first_wins
from experiments.core.findings import Finding
from experiments.core.session import Study
from experiments.core.variants import between_equals, difference, effect_in_words, on_real_table
from experiments.countermand.trials import table_map, try_each

QUESTION = "How do reach and handedness change it?"
GAMES, HAND_GAMES = 6_000, 24_000
REACH_CHANGES = (-15, -10, -5, 5, 15)  # cm
HANDS = (("right", "right"), ("left", "right"), ("right", "left"), ("both", "right"))


def answer(study: Study) -> Finding:
    base = between_equals(on_real_table(study.settings))
    if base["first"] != "shortest":  # which, between equals, is p1 already
        base = base.changed({"first": "p1"})
    usual = base.of(0, "reach")
    others = [round(usual) + cm for cm in REACH_CHANGES if 1 <= round(usual) + cm <= 300]
    reaches = sorted([round(usual, 1), *others])
    own, both = (
        try_each(study, base, {cm: {key: cm} if cm in others else {} for cm in reaches}, GAMES)
        for key in ("p1.reach", "reach")
    )
    pairs = {f"{a} against {b}": {"p1.handedness": a, "p2.handedness": b} for a, b in HANDS}
    by_hand = try_each(study, base, pairs, HAND_GAMES)

    def effect_of(hand: str) -> str:
        after, before = by_hand[f"{hand} against right"], by_hand["right against right"]
        change = difference(first_player(after), first_player(before))
        return effect_in_words(change, study.thresholds.matters)

    return Finding(
        f"Against a reach of {usual:.0f} cm, a first player with {reaches[0]:.0f} cm wins "
        f"{first_wins(own[reaches[0]])}, and one with {reaches[-1]:.0f} cm wins "
        f"{first_wins(own[reaches[-1]])}. Being left-handed {effect_of('left')}, and being "
        f"ambidextrous {effect_of('both')}.",
        pictures=[
            fairness_chart(
                study,
                "The first player's share, by reach",
                "reach from the table's edge (cm)",
                reaches,
                {"first player's reach": own.values(), "both reaches": both.values()},
            ),
            table_map(on_real_table(study.settings), "Seconds for one flip"),
            fairness_chart(
                study,
                "The first player's share, by strong hand",
                "first against second",
                list(by_hand),
                {"first player": by_hand.values()},
            ),
        ],
    )
