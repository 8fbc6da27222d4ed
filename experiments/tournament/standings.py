"""A tournament in words, tables and a chart."""

from experiments.core.findings import Cell, Chart, Figure, Finding, ResultTable, Series
from experiments.text.play_summary import LEADS_FROM
from experiments.text.wording import in_100, listed, plural
from experiments.tournament.replicator import SURVIVES_FROM
from experiments.tournament.rosters import Roster
from experiments.tournament.run import Pairing, StrategyStanding, TournamentResult
from sim.engine.estimates import rate

COLUMNS_AT_A_TIME = 4  # of the matrix, so that a table fits a terminal


def finding(result: TournamentResult) -> Finding:
    stuck = unfinished_pairings(result)
    answer = f"{_best_on_average(result)} {survivors(result)}"
    if stuck and stuck[0].unfinished.value >= LEADS_FROM:
        worst = stuck[0]
        answer = (
            f"Unfinished games in {plural(len(stuck), 'pairing')}: at worst "
            f"{in_100(worst.unfinished.value)} ({worst.strategy} against {worst.against}). {answer}"
        )
    tables = [standings_table(result), *_matrix_tables(result), *undecided_table(result)]
    notes = [_method(result), *Roster({}, result.left_out).notes]
    if "optimal" in result.strategies:
        notes.append(
            "`optimal` is proved only where `balancelab solve` gives an exact answer. Elsewhere it "
            "is the best found."
        )
    return Finding(answer, [matrix_chart(result)], tables, notes)


def survivors(result: TournamentResult) -> str:
    """A sentence on which strategies last when players copy winners."""
    if not any(standing.beats or standing.beaten_by for standing in result.standings):
        return "No strategy detectably beats another, so copying winners removes none."
    alive = [standing for standing in result.standings if standing.survives]
    common = [standing for standing in alive if standing.share.value >= SURVIVES_FROM]
    shares = listed([f"{standing.strategy} ({standing.share.value:.0%})" for standing in common])
    text = f"{shares} survive" if len(common) > 1 else f"{common[0].strategy} takes over"
    if result.cycles:
        text += ", and fashion goes round without ever settling"
    if doubtful := [standing.strategy for standing in alive if standing not in common]:
        text += f"; a few may keep to {listed(doubtful, 'or')}"
    return f"When players copy winners, {text}."


def matrix_chart(result: TournamentResult) -> Chart:
    rows = [Series(row[0].strategy, [p.figure(p.wins) for p in row]) for row in result.matrix]
    return Chart("grid", _matrix_title(result), "against", "wins (%)", result.strategies, rows)


def standings_table(result: TournamentResult) -> ResultTable:
    seats = range(len(result.matrix[0][0].wins_by_seat))
    rows: list[list[Cell]] = [
        [
            standing.strategy,
            *(_average(result, standing.strategy, seat) for seat in seats),
            len(standing.beats),
            len(standing.beaten_by),
            _share_after_copying(standing),
        ]
        for standing in result.standings
    ]
    wins = [f"wins as p{seat + 1}" for seat in seats]
    return ResultTable(
        f"Standings at {result.settings.players:,} players, against all the others",
        ["strategy", *wins, "beats", "beaten by", "share after copying"],
        rows,
    )


def _share_after_copying(standing: StrategyStanding) -> Cell:
    if not standing.survives:
        return "dies out"
    return Figure(standing.share.value, standing.share.low, standing.share.high, style="share")


def unfinished_pairings(result: TournamentResult) -> list[Pairing]:
    """The worst first."""
    stuck = [pairing for pairing in _each_once(result) if pairing.unfinished.value]
    return sorted(stuck, key=lambda pairing: -pairing.unfinished.value)


def undecided_table(result: TournamentResult) -> list[ResultTable]:
    """One table, or none if every game had a winner."""
    rows: list[list[Cell]] = [
        [p.strategy, p.against, p.figure(p.unfinished), p.figure(p.draws)]
        for p in _each_once(result)
        if p.unfinished.value or p.draws.value
    ]
    if not rows:
        return []
    title = f"Games that nobody won, at {result.settings.players:,} players"
    return [ResultTable(title, ["strategy", "against", "unfinished", "draws"], rows)]


def _each_once(result: TournamentResult) -> list[Pairing]:
    if result.settings.players > 2:
        return [pairing for row in result.matrix for pairing in row]
    return [pairing for index, row in enumerate(result.matrix) for pairing in row[index:]]


def _average(result: TournamentResult, strategy: str, seat: int | None = None) -> Figure:
    """Wins against all the others. Pooling unlike pairings makes the interval a little wide."""
    row = [p for p in result.matrix[result.strategies.index(strategy)] if p.against != strategy]
    rates = [p.wins if seat is None else p.wins_by_seat[seat] for p in row]
    games = result.games // (1 if seat is None else len(row[0].wins_by_seat))
    wins = rate(round(games * sum(each.value for each in rates)), games * len(row))
    unfinished = sum(p.unfinished.value for p in row) / len(row)
    return Figure(wins.value, wins.low, wins.high, games * len(row), "share", None, unfinished)


def _best_on_average(result: TournamentResult) -> str:
    averages = {name: _average(result, name) for name in result.strategies}
    best = max(averages.values(), key=lambda figure: figure.value or 0)
    level = [name for name, figure in averages.items() if (figure.high or 0) >= (best.low or 0)]
    players = result.settings.players
    even = f", where an even share is {in_100(1 / players)}" if players > 2 else ""
    who = f"{level[0]} wins"
    if len(level) > 1:
        who = f"{listed(level)} win, within noise of each other,"
    return f"Against the others on average, {who} most often: {in_100(best.value or 0)}{even}."


def _matrix_title(result: TournamentResult) -> str:
    if result.settings.players == 2:
        return "How often each row beats each column in a duel, over both seats"
    others = result.settings.players - 1
    return f"How often each row wins as p1, against {others:,} who all play the column"


def _matrix_tables(result: TournamentResult) -> list[ResultTable]:
    tables = []
    for first in range(0, len(result.strategies), COLUMNS_AT_A_TIME):
        shown = slice(first, first + COLUMNS_AT_A_TIME)
        rows: list[list[Cell]] = [
            [row[0].strategy, *(p.figure(p.wins) for p in row[shown])] for row in result.matrix
        ]
        title = "Continued" if first else _matrix_title(result)
        tables.append(ResultTable(title, ["", *result.strategies[shown]], rows))
    return tables


def _method(result: TournamentResult) -> str:
    beats = "One strategy beats another if it wins more of their games than it loses."
    if result.settings.players > 2:
        beats = (
            "One strategy beats another if, in a field of that other, it wins more than p1 would "
            "by playing along. Tables that mix three or more strategies are not played."
        )
    return (
        f"{beats} A difference that noise could explain counts as none, here and when players "
        "copy winners. The shares after copying are long-run averages from an even start, and hold "
        "for this roster only."
    )
