"""How often to Durdle in a duel, and which numbers best play has no use for."""

from dataclasses import asdict, replace

from experiments.core.charting import of_decided, wins_in_words
from experiments.core.findings import Chart, Finding, ResultTable, Series
from experiments.core.session import Study
from experiments.core.wording import BEYOND_SOLVER
from experiments.durdle.solution import (
    DurdleSolution,
    durdle_share,
    exact_share,
    mix_in_words,
    named,
    percent,
)
from experiments.durdle.solve import solve
from sim.config.settings import Settings
from sim.durdle.solvers.duel import solve_duel
from sim.durdle.solvers.duel_analysis import Die, optimal_ranges
from sim.durdle.solvers.playbook import playbook
from sim.errors import BeyondSolverError

QUESTION = "How often should you Durdle in a duel?"

GAMES = 40_000
TABLES = {"Casual": 0.3, "Middling": 0.5, "Sharp": 0.8}  # by skill
MOST_LIVES_DRAWN = 20


def answer(study: Study) -> Finding:
    duel = study.settings.seating(2)
    try:
        solution = solve(study.session, duel, study.effort(GAMES))
    except BeyondSolverError as refusal:
        return Finding(BEYOND_SOLVER, notes=[str(refusal)], data={"exact": False})
    finding = solution.finding
    by_skill, shares = _by_skill(study, duel)
    notes = [
        f"A casual player opens with a Durdle {percent(shares['Casual'])} of the time, and a sharp "
        f"one {percent(shares['Sharp'])}. Both pick better moves more often, but make mistakes."
    ]
    if solution.die:
        notes.append(_die_against_best_play(study, duel, solution.die))
    return replace(
        finding,
        pictures=[_share_by_lives(duel), *finding.pictures] if solution.exact else [],
        tables=[*finding.tables, by_skill],
        notes=[*finding.notes, *notes],
        data=_data(solution) | {"durdle_share_by_skill": shares},
    )


def _share_by_lives(settings: Settings) -> Chart:
    duel = solve_duel(settings)
    ranges = optimal_ranges(duel)
    lives = range(duel.rules.life, 0, -1 - (duel.rules.life - 1) // MOST_LIVES_DRAWN)[::-1]
    rows = [
        Series(
            f"you have {mine}",
            [exact_share(sum(ranges.durdle_share(mine, theirs)) / 2) for theirs in lives],
        )
        for mine in lives
    ]
    title = "Durdle share in best play, midway between the least and the most"
    return Chart("grid", title, "their life", "Durdle share (%)", list(lives), rows)


def _by_skill(study: Study, duel: Settings) -> tuple[ResultTable, dict[str, float]]:
    """Each table's opening, and how a player from it fares against best play."""
    cells = [_against_best_play(duel, f"human:{skill}") for skill in TABLES.values()]
    results = study.play(cells, GAMES, ranges=False)
    mixes = {name: named(duel, playbook(duel, s).opening(duel)) for name, s in TABLES.items()}
    shares = {name: durdle_share(mix) for name, mix in mixes.items()}
    table = ResultTable(
        "Casual and sharp players",
        [
            "Player",
            "Skill",
            "Opens with a Durdle",
            "Favourite moves",
            "Beats best play, if decided",
        ],
        [
            [
                name,
                skill,
                exact_share(shares[name]),
                _favourites(mixes[name]),
                of_decided(r, r.wins[0]),
            ]
            for (name, skill), r in zip(TABLES.items(), results, strict=True)
        ],
    )
    return table, shares


def _die_against_best_play(study: Study, duel: Settings, die: Die) -> str:
    odds = ",".join(
        f"{move}={die.faces.count(move) / len(die.faces)}" for move in sorted(set(die.faces))
    )
    if duel["no_repeat"] and len(set(die.faces)) == 1:
        return "The die has one move only, which may not be played twice running."
    [result] = study.play([_against_best_play(duel, f"mix:{odds}")], GAMES, ranges=False)
    wins = wins_in_words(result, result.wins[0])
    return f"Against best play, which does not adapt to it, the die wins {wins}."


def _against_best_play(duel: Settings, strategy: str) -> Settings:
    return duel.changed({"p1.strategy": strategy, "p2.strategy": "optimal"})


def _favourites(mix: dict[str, float]) -> str:
    return mix_in_words(dict(sorted(mix.items(), key=lambda item: -item[1])[:3]))


def _data(solution: DurdleSolution) -> dict[str, object]:
    return {
        "exact": solution.exact,
        "mix": solution.mix,
        "durdle_share": asdict(solution.durdle_share),
        "exploitability": solution.exploitability,
        "stalemate": solution.stalemate,
        "dead": solution.dead,
        "die": solution.die and asdict(solution.die) | {"faces": list(solution.die.faces)},
    }
