"""The numbers are judged by exact best play in a duel, and the life by simulated games."""

from experiments.core.charting import median_minutes, typical
from experiments.core.findings import Cell, Chart, Finding, Problem, ResultTable, Series
from experiments.core.play_result import PlayResult
from experiments.core.session import DEPTHS, Study
from experiments.core.variants import label, lies_within
from experiments.core.wording import listed, minutes, players_of, plural, spelt
from experiments.durdle.questions.card_ladder import (
    AIM,
    CardReview,
    Ladder,
    ladder,
    review,
    rule_sheet,
    search_cards,
    search_rules,
    size_of,
    whole_table,
    with_timing_players,
)
from experiments.durdle.solution import exact_share, percent, spelt_out
from sim.durdle.rules import Rules, duel_losses
from sim.errors import BeyondSolverError

QUESTION = "Which numbers are ever worth playing, and what does the starting life change?"

TABLES = (2, 4, 8)
CARD_SEARCH = 0.2  # of the work that the search for other numbers can do


def answer(study: Study) -> Finding:
    try:
        numbers = _numbers(study)
    except BeyondSolverError as limit:
        text = "The numbers could not be judged, since these rules are beyond the solver."
        numbers = Finding(text, notes=[str(limit)])
    return numbers + _life(study)


def _numbers(study: Study) -> Finding:
    live, depth = study.thresholds.live, DEPTHS[study.depth]
    own = review(study.settings, {}, live)
    data = {"dead": own.dead, "stalemate": own.stalemate}
    if own.cured:
        text = "Best play in a duel has some use for every number."
        return Finding(text, [_use_chart(own)], data=data)

    rules = search_rules(study.settings, live, depth)
    cards = search_cards(own, live, CARD_SEARCH * depth)
    rule = min((each for each in rules if each.cured), key=_worst_blow, default=None)
    card = max((each for each in cards if each.cured), key=lambda each: each.alive, default=None)
    if own.dead:
        flaw = f"Best play in a duel has next to no use for {spelt_out(own.dead, 'or')}."
    else:
        flaw = "Best play in a duel can use every number, but it need never end."
    notes = [
        _by_one_rule(own, rule, len(rules)),
        _by_other_numbers(own, card, len(cards)),
        f"A number is alive if best play can give it {percent(live)} or more, at some lives up to "
        "the starting ones. It can be alive and still rare, so the checks count the moves that "
        "are really played.",
    ]
    best_by_size = {size_of(each): each for each in reversed(cards)}
    best_by_key = {next(iter(each.changes)): each for each in reversed(rules)}
    tables = [
        _reviews_table("Each house rule at its best", list(best_by_key.values())),
        _reviews_table("The best card found of each size", list(best_by_size.values())),
    ]
    found = {"rule": rule and dict(rule.changes), "card": card and dict(card.changes)}
    problem = Problem(flaw, about="variety" if own.dead else "ends")
    return Finding(flaw, [_use_chart(own)], tables, notes, [problem], data | found)


def _worst_blow(reviewed: CardReview) -> int:
    return int(duel_losses(Rules.of(reviewed.settings)).max())


def _by_one_rule(own: CardReview, rule: CardReview | None, tried: int) -> str:
    if rule is None:
        return f"Of {plural(tried, 'house rule')} tried, none mends that in a duel that must end."
    text = f'With one house rule, every number is alive: "{rule_sheet(own.settings, rule.changes)}"'
    if own.dead and (use := rule.usual_use()):
        revived = sum(use[move] for move in own.dead)
        text += f" The revived numbers then make {percent(revived)} of a duel's moves."
    return f"{text} One round can cost {_worst_blow(rule)} life, against {_worst_blow(own)} now."


def _by_other_numbers(own: CardReview, card: CardReview | None, tried: int) -> str:
    among = f"Of {plural(tried, 'other card')} tried under the same rules,"
    if card is None:
        return f"{among} none has every number alive in a duel that must end."
    sheet = rule_sheet(own.settings, card.changes)
    return f'{among} the largest with every number alive has {card.alive}: "{sheet}"'


def _use_chart(own: CardReview) -> Chart:
    use = Series("use", list(map(exact_share, own.most_use.values())))
    title = "The most that best play uses each number, at any lives in a duel"
    return Chart("bars", title, "move", "use (%)", list(map(spelt, own.most_use)), [use])


def _reviews_table(title: str, reviews: list[CardReview]) -> ResultTable:
    rows: list[list[Cell]] = [
        [
            label(each.changes),
            f"{each.alive} of {len(each.most_use)}",
            spelt_out(each.dead),
            "need never end" if each.stalemate else "ends",
        ]
        for each in sorted(reviews, key=lambda each: (each.stalemate, len(each.dead), -each.alive))
    ]
    return ResultTable(title, ["change", "alive", "dead", "best play"], rows, specialist=True)


def _life(study: Study) -> Finding:
    settings, longest = with_timing_players(study, study.settings), study.thresholds.durdle_minutes
    lengths = ladder(study, settings, TABLES)
    now = {n: whole_table(study, settings.seating(n)) for n in sorted({*TABLES, settings.players})}
    who = listed(sorted({players_of(settings.of(s, "strategy")) for s in range(settings.players)}))
    text = f"With your starting life, among {who}, {_lengths_in_words(now)}."
    life = lengths.best_life(TABLES)
    by_table = {players: lengths.best_life([players]) for players in TABLES}
    note = (
        f"Of the lives from {min(lengths.results)} to {max(lengths.results)}, {life} brings a "
        f"typical game nearest to {minutes(AIM * longest)} at {listed(TABLES)} players, under the "
        "rules as they stand. Other rules need other lives."
    )
    if not lengths.fits(life):
        note = (
            f"No starting life tried keeps a typical game within {minutes(longest)} at every table."
        )
    problems = []
    if lies_within(median_minutes(now[settings.players]), (0, longest)) is False:
        own = typical(now[settings.players])
        reason = f"Among {settings.players:,}, {own}, against a limit of {minutes(longest)}."
        problems.append(Problem(reason, about="length"))
    data = {"life": life, "life_by_players": {str(n): life for n, life in by_table.items()}}
    return Finding(text, [_length_chart(lengths)], [], [note], problems, data, {"life": text})


def _lengths_in_words(by_size: dict[int, PlayResult]) -> str:
    ended = [
        f"{minutes(r.minutes.median)} with {n:,}"
        for n, r in by_size.items()
        if r.minutes.median is not None
    ]
    endless = [f"{n:,}" for n, result in by_size.items() if result.minutes.median is None]
    clauses = []
    if ended:
        clauses.append(f"a typical game takes {listed(ended)} at the table")
    if endless:
        clauses.append(f"most games never finish with {listed(endless, 'or')}")
    return ", and ".join(clauses)


def _length_chart(lengths: Ladder) -> Chart:
    rungs = lengths.results.values()
    series = [Series(f"{n} players", [median_minutes(rung[n]) for rung in rungs]) for n in TABLES]
    lives, band = list(lengths.results), (0.0, lengths.longest)
    title = "A typical game, by starting life"
    return Chart("lines", title, "starting life", "minutes", lives, series, band, "short enough")
