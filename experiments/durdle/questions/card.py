"""The numbers are judged by exact best play in a duel, and the life by simulated games."""

from dataclasses import replace
from typing import Any

from experiments.core.findings import CardFace, Chart, Finding, Problem, Series, Table
from experiments.core.play_result import PlayResult
from experiments.core.study import DEPTHS, Study
from experiments.core.variants import label
from experiments.durdle.card_search import (
    Changes,
    Review,
    review,
    rule_sheet,
    search_cards,
    search_rules,
    size_of,
)
from experiments.durdle.life_search import AIM, Ladder, ladder, with_timing_players
from experiments.solving.durdle_solution import exact_share, percent, spelt_out
from experiments.text.charting import median_minutes
from experiments.text.wording import listed, minutes, plural, spelt
from sim.config.settings import Settings
from sim.durdle.rules import Rules, duel_losses
from sim.errors import BeyondSolverError

QUESTION = "Which numbers should be printed, and which starting life?"

TABLES = (2, 4, 8)
GAMES = 40_000  # x 1 / players, to time each finalist


def answer(study: Study) -> Finding:
    try:
        numbers, cures = _numbers(study)
    except BeyondSolverError as limit:
        numbers, cures = Finding(f"The numbers could not be judged. {limit}"), []
    return numbers + _life(study, cures)


def _numbers(study: Study) -> tuple[Finding, list[Changes]]:
    """The finding, and the changes that bring every number alive."""
    live, depth = study.thresholds.live, DEPTHS[study.depth]
    own = review(study.settings, {}, live)
    data: dict[str, Any] = {"dead": own.dead, "stalemate": own.stalemate}
    if own.cured:
        return Finding("Best play in a duel uses every number.", [_use_chart([own])], data=data), []

    rules, cards = search_rules(study.settings, live, depth), search_cards(own, live, depth)
    rule = min((each for each in rules if each.cured), key=_worst_blow, default=None)
    card = max((c for c in cards if c.cured), key=lambda c: c.alive, default=None)
    cures = [cure for cure in (rule, card) if cure]
    flaw = (
        f"Best play in a duel has next to no use for {spelt_out(own.dead, 'or')}."
        if own.dead
        else "Best play in a duel can use every number, but it need never end."
    )
    gift = f"brings all {len(own.most_use)} alive" if own.dead else "mends that"
    by_rule = (
        f"One rule {gift}: {rule_sheet(own.settings, rule.changes)} One round of a duel can then "
        f"cost {_worst_blow(rule)} life, against {_worst_blow(own)} now."
        if rule
        else f"None of {len(rules)} small rule changes {gift} in a duel that must end."
    )
    fix = dict(cures[0].changes) if cures else {}
    if card and not rule:  # a card was judged at a life in proportion to its numbers
        fix["life"] = card.settings["life"]
    problem = Problem(flaw, rule_sheet(own.settings, fix) or None, fix, "live")
    pictures: list[Any] = [_use_chart([own, rule] if rule else [own])]
    if rule:
        title = f"With {label(rule.changes)}, the most that best play uses each number"
        pictures.append(CardFace(title, rule.most_use, rule.dead))
    notes = [
        _other_cards(own, cards, card),
        *(_still_rare(cure, live) for cure in cures),
        f"A number is alive if some optimal mix gives it {percent(live)} or more, at some lives up "
        "to the starting ones. A change under which best play need never end is no cure.",
    ]
    data |= {"rule": rule and dict(rule.changes), "card": card and dict(card.changes)}
    best_by_size = {size_of(each): each for each in reversed(cards)}
    best_by_key = {next(iter(each.changes)): each for each in reversed(rules)}
    tables = [
        _reviews_table("Each rule change at its best", list(best_by_key.values())),
        _reviews_table("The best card found of each size", list(best_by_size.values())),
    ]
    found = Finding(f"{flaw} {by_rule}", pictures, tables, notes, [problem] * bool(own.dead), data)
    return found, [cure.changes for cure in cures]


def _worst_blow(reviewed: Review) -> int:
    return int(duel_losses(Rules.of(reviewed.settings)).max())


def _other_cards(own: Review, cards: list[Review], cured: Review | None) -> str:
    alike = [card for card in cards if size_of(card) == size_of(own)]
    most = max((card.alive for card in alike if not card.stalemate), default=0)
    text = f"Other numbers alone: {plural(len(cards), 'card')} tried."
    if most:
        text += (
            f" The best of the {len(alike)} of this size keeps {most} of {len(own.most_use)} alive."
        )
    if not cured:
        return f"{text} None has every number alive in a duel that must end."
    sheet = rule_sheet(own.settings, cured.changes)
    return f"{text} The largest with every number alive has {cured.alive}: {sheet}"


def _still_rare(cure: Review, live: float) -> str:
    use = cure.usual_use() or {}
    rare = [f"{spelt(move)} ({share:.1%})" for move, share in use.items() if share < live]
    if not rare:
        return f"With {label(cure.changes)}, every number is also in regular use."
    return (
        f"Alive is not the same as common. With {label(cure.changes)}, these still make few of "
        f"the moves in a best-play duel: {listed(rare)}."
    )


def _use_chart(reviews: list[Review]) -> Chart:
    series = [
        Series(label(each.changes), list(map(exact_share, each.most_use.values())))
        for each in reviews
    ]
    title = "The most that best play uses each number, at any lives in a duel"
    return Chart("bars", title, "move", "use (%)", list(map(spelt, reviews[0].most_use)), series)


def _reviews_table(title: str, reviews: list[Review]) -> Table:
    rows: list[list[Any]] = [
        [
            label(each.changes),
            f"{each.alive} of {len(each.most_use)}",
            " ".join(each.dead),
            "need never end" if each.stalemate else "ends",
        ]
        for each in sorted(reviews, key=lambda each: (each.stalemate, len(each.dead), -each.alive))
    ]
    return Table(title, ["change", "alive", "dead", "best play"], rows)


def _life(study: Study, cures: list[Changes]) -> Finding:
    """The best life for the rules as they stand and for each cure, timed on fresh games."""
    settings, longest = study.settings, study.thresholds.durdle_minutes
    fresh = replace(study, session=study.session.fresh("card"))
    options = [with_timing_players(study, settings.for_all(changes)) for changes in [{}, *cures]]
    own = ladder(study, options[0], sorted({*TABLES, settings.players}))
    ladders = [own, *(ladder(study, option, TABLES) for option in options[1:])]
    lives = [each.best_life(TABLES) for each in ladders]
    timed = [
        [_timed(fresh, option.for_all({"life": life}).seating(players)) for players in TABLES]
        for option, life in zip(options, lives, strict=True)
    ]
    rows: list[list[Any]] = [
        [label(changes), life, _best_play(study, option, life), *map(median_minutes, results)]
        for changes, option, life, results in zip([{}, *cures], options, lives, timed, strict=True)
    ]
    columns = [
        "rules",
        "life",
        "best play in a duel",
        *(f"minutes at {players}" for players in TABLES),
    ]
    lengths = [result.minutes.median for result in timed[0]]
    text = (
        f"As the rules stand, {lives[0]} life gives a typical game of "
        f"{listed([minutes(length) for length in lengths])} at {listed(TABLES)} players."
    )
    if any(length is None or length > longest for length in lengths):
        text = f"No starting life keeps every table within {minutes(longest)}. {text}"
    by_table = {players: own.best_life([players]) for players in TABLES}
    note = (
        f"The life is the one that keeps all three tables within {minutes(longest)} and nearest to "
        f"{minutes(AIM * longest)}, from {min(own.results)} to {max(own.results)}. To suit each "
        f"table alone: {listed([f'{life} life for {n}' for n, life in by_table.items()])} players."
    )
    who = listed(sorted({str(o.of(s, "strategy")) for o in options for s in range(o.players)}))
    table = Table(f"The best starting life, and the median game, playing {who}", columns, rows)
    problems = _too_long(fresh, options[0], own)
    data = {"life": lives[0], "life_by_players": {str(n): life for n, life in by_table.items()}}
    return Finding(text, [_length_chart(own)], [table], [note], problems, data)


def _best_play(study: Study, settings: Settings, life: int) -> str:
    """More lives can revive a number, or open the way to a stalemate."""
    try:
        checked = review(settings, {"life": life}, study.thresholds.live)
    except BeyondSolverError:
        return "past the solver's limits"
    return f"{checked.alive} of {len(checked.most_use)} alive" + ", may stall" * checked.stalemate


def _too_long(fresh: Study, settings: Settings, lengths: Ladder) -> list[Problem]:
    """At the user's own table. Games that never end are another question's business."""
    now = _timed(fresh, settings)
    if now.minutes.median is None or (now.minutes.median_interval[0] or 0) <= lengths.longest:
        return []
    changes = {"life": lengths.best_life([settings.players])}
    then = _timed(fresh, settings.for_all(changes)).minutes.median
    reason = (
        f"A typical game among {settings.players} takes {minutes(now.minutes.median)}, and the "
        f"limit is {minutes(lengths.longest)}."
    )
    if then is None or then > lengths.longest:
        return [Problem(reason, about="length")]
    return [Problem(reason, rule_sheet(settings, changes), changes, "length")]


def _length_chart(lengths: Ladder) -> Chart:
    rungs = lengths.results.values()
    series = [Series(f"{n} players", [median_minutes(rung[n]) for rung in rungs]) for n in TABLES]
    lives, band = list(lengths.results), (0.0, lengths.longest)
    title = "The median game, by starting life"
    return Chart("lines", title, "starting life", "minutes", lives, series, band, "short enough")


def _timed(study: Study, settings: Settings) -> PlayResult:
    return study.play([settings], GAMES // settings.players)[0]
