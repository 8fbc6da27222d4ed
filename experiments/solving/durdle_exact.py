"""Best play for two or three, with its proof."""

import contextlib
from dataclasses import replace
from itertools import groupby

import numpy as np

from experiments.core.findings import CardFace, Finding, Problem, ResultTable
from experiments.solving.durdle_solution import (
    DurdleSolution,
    ShareRange,
    Variety,
    exact_share,
    mix_in_words,
    named,
    only_share,
    proof_in_words,
    spelt_out,
)
from experiments.text.wording import in_100, listed, points, spelt
from sim.config.settings import Settings
from sim.durdle.solvers.duel.best_play import PROOF, solve_duel
from sim.durdle.solvers.duel.die import FACES, Die, best_die
from sim.durdle.solvers.duel.game import starting_lives
from sim.durdle.solvers.duel.ranges import DURDLE_SIDE, optimal_ranges
from sim.durdle.solvers.duel.stalemate import can_stall
from sim.durdle.solvers.duel.usage import duel_usage, variety_span
from sim.durdle.solvers.trio.best_play import solve_trio, starting_trio
from sim.durdle.solvers.trio.usage import trio_shares
from sim.errors import BeyondSolverError

SAME_VARIETY = 0.05  # moves
STALEMATE = (
    "Best play need never end: both players can keep to moves that do no damage, and neither "
    "gains by leaving them."
)


def solved_duel(settings: Settings, seed: int) -> DurdleSolution:
    duel = solve_duel(settings)
    ranges = optimal_ranges(duel)
    mine, theirs = starting_lives(settings)
    start = (mine, theirs, 0)
    value, mix = float(duel.values[start]), named(settings, duel.mixes[start])
    low, high = (named(settings, end[start][:DURDLE_SIDE]) for end in (ranges.low, ranges.high))
    share = ShareRange(*ranges.durdle_share(mine, theirs))
    stalemate = can_stall(duel, mine, theirs)

    variety = Variety.of(named(settings, duel_usage(settings).shares))
    if span := variety_span(duel, settings):
        variety = replace(variety, least=span[0], most=span[1])

    opening = f"At {_lives(mine)} against {theirs}, best play Durdles in {share} of first rounds"
    if stalemate:
        answer = f"{STALEMATE} {opening}, and p1 scores {value:.0%}, with endless play as half."
    else:
        answer = f"{opening}, and p1 wins {in_100(value)}."
    answer += f" One optimal mix is {mix_in_words(mix)}."
    notes = [_duel_variety_in_words(variety)]
    if ranges.dead:
        notes.append(
            f"No optimal mix uses {spelt_out(ranges.dead, 'or')}, at any lives up to "
            f"{duel.rules.life}."
        )
    if idle := [move for move in mix if not mix[move] and move not in ranges.dead]:
        notes.append(
            f"This mix leaves out {spelt_out(idle)}, which best play does use: in another mix, or "
            "later in the game."
        )
    die = None
    with contextlib.suppress(BeyondSolverError):
        die = best_die(settings)
        notes.append(_die_in_words(die, settings["no_repeat"]))
    notes.append(f"{proof_in_words(duel.exploitability)} A draw or endless play counts half.")
    columns = (mix, low, high, ranges.most_use, variety.shares)
    table = ResultTable(
        "p1's first round, its range over all optimal mixes, and each move's share of a game",
        ["Move", "This mix", "Least", "Most", "Most at any lives", "Whole game"],
        [[spelt(move), *(exact_share(of[move]) for of in columns)] for move in mix],
    )
    card = CardFace("The most that best play uses each number", ranges.most_use, ranges.dead)
    problems = [Problem(STALEMATE)] if stalemate else []
    return DurdleSolution(
        settings=settings,
        seed=seed,
        exact=True,
        exploitability=duel.exploitability,
        finding=Finding(answer, [card], [table], notes, problems),
        wins=[value, 1 - value],
        mix=mix,
        durdle_share=share,
        stalemate=stalemate,
        variety=variety,
        ranges={move: ShareRange(low[move], high[move]) for move in mix},
        dead=ranges.dead,
        die=die,
    )


def solved_trio(settings: Settings, seed: int) -> DurdleSolution:
    trio = solve_trio(settings)
    lives = starting_trio(settings)
    mix, wins = named(settings, trio.move_mix(lives)), trio.wins(lives)
    abandoned, patient_gain = trio.abandoned(lives), trio.patient_gain(lives)
    stalemate = bool(trio.never_ends(lives) > PROOF)
    variety = Variety.of(named(settings, trio_shares(settings)))

    answer = (
        f"Among three at {listed(lives)} lives, p1 opens with {mix_in_words(mix)}, and wins "
        f"{in_100(wins[0])}. This is one equilibrium, and there may be others."
    )
    notes = [
        f"{variety}. Another equilibrium may use more or fewer.",
        f"The table is taken to get bored: while three live, a round without damage ends the game "
        f"with no winner one time in {trio.patience:,g} (`patience`). That happens to "
        f"{in_100(abandoned)}.",
        f"At a table that never gives up, the best counter-strategy gains {points(patient_gain)}.",
    ]
    if stalemate:
        notes.append(f"There, {in_100(trio.never_ends(lives))} would never end.")
    notes.append(
        f"For a table that gets bored, this is proved. {proof_in_words(trio.exploitability)}"
    )
    at_p2, at_p3 = (
        np.bincount(trio.game.move, np.where(trio.game.aim == aim, trio.mixes[lives], 0))
        for aim in (1, 2)
    )
    tables = [
        ResultTable(
            "p1's first round",
            ["Move", "Chance", "Aimed at p2", "Aimed at p3", "Whole game"],
            [
                [spelt(move), *map(exact_share, [*shares, variety.shares[move]])]
                for move, *shares in zip(mix, mix.values(), at_p2, at_p3, strict=True)
            ],
        ),
        ResultTable(
            "Who wins",
            ["Player", "Life", "Wins"],
            [[f"p{seat + 1}", lives[seat], exact_share(wins[seat])] for seat in range(3)],
        ),
    ]
    return DurdleSolution(
        settings=settings,
        seed=seed,
        exact=True,
        exploitability=trio.exploitability,
        finding=Finding(answer, tables=tables, notes=notes),
        wins=wins,
        mix=mix,
        durdle_share=only_share(mix),
        stalemate=stalemate,
        variety=variety,
        abandoned=abandoned,
        patient_gain=patient_gain,
    )


def _duel_variety_in_words(variety: Variety) -> str:
    if variety.least is None or variety.most is None:
        return f"{variety}. Another optimal mix may use more or fewer."
    if variety.most - variety.least < SAME_VARIETY:
        return f"{variety}, and so did every other optimal mix tried."
    return (
        f"{variety}. That depends on which optimal mix is taken: those tried use from "
        f"{variety.least:.1f} to {variety.most:.1f}."
    )


def _lives(count: int) -> str:
    return "1 life" if count == 1 else f"{count:,} lives"


def _die_in_words(die: Die, no_repeat: bool) -> str:
    rolls = []
    for move, faces in groupby(range(FACES), lambda face: die.faces[face]):
        first, *rest = (face + 1 for face in faces)
        shown = f"{first}-{rest[-1]}" if rest else first
        rolls.append(f"{spelt(move)} on {shown}")
    again = " Roll again for a move that you have just played." if no_repeat else ""
    best = "best" if die.proven else "best found"
    return (
        f"The {best} use of one ordinary die is {listed(rolls)}."
        f"{again} An opponent who knows the die and counters it perfectly holds it to "
        f"{in_100(die.wins)}, so it gives up {points(die.gives_up)}."
    )
