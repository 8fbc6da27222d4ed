from experiments.core.findings import Finding, Problem, Table
from experiments.core.play_result import PlayResult
from experiments.core.study import Study
from experiments.core.variants import are_equals, between_equals, label, rule_sentences
from experiments.countermand.layouts import fairest_start
from experiments.text.charting import (
    fairness_chart,
    first_player,
    first_score,
    first_share,
    first_wins,
    median_minutes,
)
from experiments.text.play_summary import LEADS_FROM, share_of_games, unfinished
from experiments.text.wording import in_100, points

QUESTION = "What is going first worth, and what is the simplest fix?"
GAMES, SEARCH_GAMES = 80_000, 16_000
FIRST_TURNS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


def answer(study: Study) -> Finding:
    equals = between_equals(study.settings)
    tables = {"between equals": equals}
    if not are_equals(study.settings):
        tables["between your two players"] = study.settings
    if equals["table.model"] == "real":
        drawn = equals.changed({"population": "adults"}, forget=["height", "reach", "handedness"])
        tables["drawn adults, shortest first"] = drawn.changed({"first": "shortest"})
        tables["drawn adults, first by lot"] = drawn.changed({"first": "random"})
    played = dict(zip(tables, study.play(list(tables.values()), GAMES), strict=True))
    base = played["between equals"]

    ends = equals["start"], fairest_start(study, equals)["start"]
    starts = _curve(study, "start", range(min(ends) - 2, max(ends) + 3), base)
    turns = _curve(study, "first_turn", FIRST_TURNS, base)
    picks = [
        (key, min(curve, key=lambda value: abs(first_share(curve[value]) - 0.5)))
        for key, curve in (("start", starts), ("first_turn", turns))
    ]
    fixed = study.fresh("fixes").play([equals.changed(dict([pick])) for pick in picks], GAMES)
    played |= {label(dict([pick])): result for pick, result in zip(picks, fixed, strict=True)}

    assert base.first_player
    text = f"Between equals the first player wins {share_of_games(base.first_player)}."
    problems = []
    if not _is_fair(study, base):
        works = ((p, r) for p, r in zip(picks, fixed, strict=True) if _is_fair(study, r))
        fix = next(works, None)
        changes = dict([fix[0]]) if fix else {}
        wording = rule_sentences(equals, changes)[0] if fix else None
        problems = [Problem(text, wording, changes, about="fair")]
        text += (
            f" The simplest fix is {label(changes)}, which makes it {first_wins(fix[1])}."
            if fix
            else " No other start or shorter first turn tried makes a fair game that ends."
        )
    return Finding(
        f"{unfinished(base)} " * (base.unfinished.value >= LEADS_FROM) + text,
        pictures=[
            fairness_chart(
                study,
                "The first player's share, by starting cards",
                "cards that the first player starts with",
                list(starts),
                {"between equals": list(starts.values())},
            ),
            fairness_chart(
                study,
                "The first player's share, by length of the first turn",
                "share of the first spin allowed",
                list(turns),
                {"between equals": list(turns.values())},
            ),
        ],
        tables=[
            Table(
                "Going first",
                ["players or fix", "first player wins", "median minutes"],
                [[name, first_player(r), median_minutes(r)] for name, r in played.items()],
            )
        ],
        notes=_on_who_starts(played),
        problems=problems,
        data={"first_player": base.first_player, "fixes": dict(picks)},
    )


def _curve(
    study: Study, key: str, values: range | tuple[float, ...], base: PlayResult
) -> dict[float, PlayResult]:
    cells = [cell for _, cell in study.possible(({key: value} for value in values), base.settings)]
    return {
        result.settings[key]: result for result in study.play(cells, SEARCH_GAMES, ranges=False)
    }


def _is_fair(study: Study, result: PlayResult) -> bool:
    """Unless the games show otherwise."""
    lines, score = study.thresholds, first_score(result)
    off_even = max((score.low or 0) - 0.5, 0.5 - (score.high or 1))
    return off_even <= lines.fair and result.unfinished.value <= lines.unfinished


def _on_who_starts(played: dict[str, PlayResult]) -> list[str]:
    if "drawn adults, first by lot" not in played:
        return []
    shortest, by_lot = (
        first_share(played[f"drawn adults, {who}"]) for who in ("shortest first", "first by lot")
    )
    return [
        f"Among adults drawn at random, the shorter player, going first, wins {in_100(shortest)}. "
        f"With the first move by lot, whoever has it wins {in_100(by_lot)}, so the shorter arm "
        f"{'gives back' if shortest < by_lot else 'adds'} {points(abs(by_lot - shortest))}. "
        "Who starts cannot help two players of one size."
    ]
