"""`solve durdle`: exact for two or three players where the rules allow, else the best found."""

import contextlib
from dataclasses import replace
from itertools import groupby

import numpy as np

from experiments.core.findings import CardFace, Finding, ResultTable, in_points
from experiments.core.play_result import PlayResult
from experiments.core.session import GivenStrategy, Session
from experiments.core.wording import in_100, listed, points, spelt
from experiments.durdle.best_found import (
    BestFound,
    Deviation,
    Deviations,
    best_found,
    best_players,
    cost_in_words,
    deviation_in_words,
    gain_in_words,
    in_brief,
    played_variety,
    single_moves,
    stalls,
)
from experiments.durdle.solution import (
    DurdleSolution,
    Mix,
    ShareRange,
    Variety,
    exact_share,
    mix_in_words,
    named,
    only_share,
    proof_in_words,
    spelt_out,
)
from sim.arrays import Floats
from sim.config.effort import Effort
from sim.config.settings import Settings
from sim.config.values import typed
from sim.durdle.policy import Plan
from sim.durdle.settings import starting_lives
from sim.durdle.solvers.duel import (
    PROOF,
    DuelRules,
    best_response,
    duel_game,
    refuse_if_too_large,
    solve_duel,
)
from sim.durdle.solvers.duel_analysis import (
    DURDLE_SIDE,
    FACES,
    Die,
    best_die,
    can_get_stuck,
    can_stall,
    duel_usage,
    optimal_ranges,
    variety_span,
)
from sim.durdle.solvers.solved_play import SolvedPlay, response_among_four, solved_play
from sim.durdle.solvers.trio import solve_trio, starting_trio, trio_shares
from sim.errors import BeyondSolverError

SAME_VARIETY = 0.05  # moves
MOST_LIVES_SHOWN = 12
NEEDS_ODDS = "An exact best response needs fixed odds to counter"
STALEMATE = (
    "Best play need never end: both players can keep to moves that do no damage, and neither "
    "gains by leaving them."
)


def solve(
    session: Session, settings: Settings, effort: Effort, against: GivenStrategy | None = None
) -> DurdleSolution:
    """Best play for everyone, or p1's best response if all the others play `against`."""
    # Past the limit of the plainest duel, a simulated answer would rest on nothing: refuse.
    refuse_if_too_large(settings)
    settings = settings.for_all({"strategy": "optimal" if against is None else against})
    if against is not None:
        try:
            return exact_counter(session, settings, against)
        except BeyondSolverError as refusal:
            return simulated_counter(session, settings, effort, against, str(refusal))
    solution = _best_play(session, settings, effort)
    brief = in_brief(best_players(session, settings, effort))
    note = f"In brief: {' '.join(brief.sentences)} {cost_in_words(brief.gain)}"
    finding = replace(solution.finding, notes=[*solution.finding.notes, note])
    return replace(solution, finding=finding, in_brief=brief)


def _best_play(session: Session, settings: Settings, effort: Effort) -> DurdleSolution:
    with contextlib.suppress(BeyondSolverError):  # the simulated answer tells the reason
        if settings.players == 2:
            return solved_duel(settings, session.seed)
        if settings.players == 3:
            return solved_trio(settings, session.seed)
    return simulated(session, settings, effort)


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
    if span := variety_span(settings):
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
    return DurdleSolution(
        settings=settings,
        seed=seed,
        exact=True,
        exploitability=duel.exploitability,
        finding=Finding(answer, [card], [table], notes),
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
    at_p2, at_p3 = trio.aimed_mix(lives) * [move.startswith("Q") for move in mix]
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


def simulated(session: Session, settings: Settings, effort: Effort) -> DurdleSolution:
    """`solve`'s answer where there is no proof."""
    found, play = best_found(session, settings, effort), solved_play(settings)
    baseline, best, variety = found.field.baseline, found.deviation, played_variety(found.field)
    answer = (
        f"The best play found for {settings.players:,} players opens with "
        f"{mix_in_words(found.mix)}, and then follows the lives. {deviation_in_words(found)}"
    )
    if stalls(baseline):
        answer += f" But such a table stalls: {in_100(baseline.unfinished.value)} never finished."
    notes = [f"{refusal} So this answer is simulated." for refusal in play.refusals]
    notes.append(
        f"{variety} (95% interval {variety.low:.2f} to {variety.high:.2f}, {variety.games:,} "
        "games). Other play that is as good may use more or fewer."
    )
    notes += _method(settings, play, found)
    tables = [
        ResultTable(
            "The best play found",
            ["Move", "p1's first round", "Whole game"],
            [
                [spelt(move), exact_share(chance), exact_share(variety.shares[move])]
                for move, chance in found.mix.items()
            ],
        ),
        ResultTable(
            "What p1 gains by deviating, on fresh games",
            ["Deviation", "Wins", "Gain"],
            [[best.name, best.result.figure(best.result.wins[0]), in_points(best.gain)]],
        ),
    ]
    patient_gain = None
    if found.exact_gain is not None:
        patient_gain = response_among_four(play, bored=False).outlook.gain(starting_lives(settings))
        notes.append(
            f"At a table that never gives up, the best response gains {points(patient_gain)}."
        )
    solution = _measured(baseline, found.mix, best, Finding(answer, tables=tables, notes=notes))
    if found.exact_gain is not None:
        solution = replace(solution, exploitability=found.exact_gain)
    return replace(solution, variety=variety, patient_gain=patient_gain)


def _method(settings: Settings, play: SolvedPlay, found: BestFound) -> list[str]:
    baseline, notes = found.field.baseline, []
    if settings.players > 2:
        notes.append(
            "The table is taken to get bored: while three or more live, a round without damage "
            f"ends the game with no winner one time in {settings['patience']:,g} (`patience`)."
        )
    notes.append(
        f"Games with no end count as lost: {in_100(baseline.unfinished.value)}, of "
        f"{baseline.games:,} played."
    )
    if play.practice:
        left = {2: "two", 3: "three", 4: "four"}[play.endings.players]
        notes.append(
            f"Until {left} are left, moves and targets were learnt in practice games. They depend "
            "on a player's own life, the leader's, and how many are in."
        )
    if found.exact_gain is None:
        notes.append(
            "Only p1 deviated, and by a search that is not exhaustive, so a cleverer deviation may "
            "gain more."
        )
    return notes


def _measured(result: PlayResult, mix: Mix, best: Deviation, finding: Finding) -> DurdleSolution:
    """A solution whose every figure comes from played games."""
    return DurdleSolution(
        settings=result.settings,
        seed=result.seed,
        exact=False,
        exploitability=max(best.gain.value or 0.0, 0.0),
        finding=finding,
        wins=[wins.value for wins in result.wins],
        mix=mix,
        durdle_share=only_share(mix),
        stalemate=stalls(result),
        games=result.games,
        wins_intervals=[ShareRange(wins.low, wins.high) for wins in result.wins],
        unfinished=result.unfinished,
        gain=best.gain,
        deviation=best.name,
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


def exact_counter(session: Session, settings: Settings, against: GivenStrategy) -> DurdleSolution:
    """`settings` has everyone playing `against`."""
    if settings.players > 2:
        raise BeyondSolverError("An exact best response needs players=2.")
    game = duel_game(DuelRules.of(settings))
    their_mixes = _duel_mixes(session, settings, against)
    response = best_response(game, their_mixes)
    mine, theirs = starting_lives(settings)
    value = float(response.values[mine, theirs, 0])
    gain = max(value - float(solve_duel(settings).values[mine, theirs, 0]), 0.0)
    played = response.moves[..., None] == np.arange(their_mixes.shape[-1])
    mix = named(settings, played[mine, theirs, 0])
    replies = np.array(list(mix))[response.moves[1 : mine + 1, 1 : theirs + 1, 0]].tolist()

    answer = (
        f"Against {typed(against)}, open with {spelt(replies[-1][-1])}. The best response wins "
        f"{in_100(value)}, which is {points(gain)} more than it could against best play."
    )
    notes = ["A draw or endless play counts half. Where several moves tie, one is shown."]
    tables = []
    if len(game.barred) > 1:
        notes.append("The best move also depends on the last rounds; this is for a first round.")
    if len(np.unique(replies)) == 1:
        notes.insert(0, "The same move is best at all lives.")
    else:
        rows, columns = (range(min(life, MOST_LIVES_SHOWN), 0, -1) for life in (mine, theirs))
        tables.append(
            ResultTable(
                "The best move, by your life (rows) and theirs (columns)",
                ["Life", *map(str, columns)],
                [[row, *(replies[row - 1][column - 1] for column in columns)] for row in rows],
            )
        )
    return DurdleSolution(
        settings=settings,
        seed=session.seed,
        exact=True,
        exploitability=gain,
        finding=Finding(answer, tables=tables, notes=notes),
        wins=[value, 1 - value],
        mix=mix,
        durdle_share=only_share(mix),
        stalemate=can_get_stuck(game, played, their_mixes > 0, (mine, theirs, 0)),
        against=typed(against),
        replies=replies,
    )


def simulated_counter(
    session: Session, settings: Settings, effort: Effort, against: GivenStrategy, refusal: str
) -> DurdleSolution:
    field = Deviations(session, settings, effort)
    perfect = session.cast.strategy("durdle", "optimal").plan(settings, 0)
    opening = solved_play(settings).opening(settings)
    candidates = {name: Plan(name, tuple(odds)) for name, odds in single_moves(settings).items()}
    best = field.best_with_any_aim(candidates | {"the `optimal` strategy": perfect})
    wins = best.result.wins[0]
    mix = named(settings, best.plan.odds or opening)
    answer = (
        f"The best counter found to {typed(against)} is {best.name}, which wins "
        f"{in_100(wins.value)}. Over playing {typed(against)} too, it {gain_in_words(best.gain)}."
    )
    notes = [
        f"{refusal} So this answer is simulated: each single move was tried, and `optimal`.",
        f"Unfinished games count as lost: {in_100(best.result.unfinished.value)}.",
    ]
    table = ResultTable(
        "p1, on fresh games",
        ["Strategy", "Wins"],
        [
            [name, result.figure(result.wins[0])]
            for name, result in ((best.name, best.result), (typed(against), field.baseline))
        ],
    )
    return replace(
        _measured(best.result, mix, best, Finding(answer, [], [table], notes)),
        against=typed(against),
    )


def _duel_mixes(session: Session, settings: Settings, against: GivenStrategy) -> Floats:
    """The strategy in p2's seat, as the solvers write one."""
    session.match(settings)  # refuses a strategy that the rules forbid
    plan, rules = session.cast.plans(settings)[1], DuelRules.of(settings)
    game, lives = duel_game(rules), np.arange(rules.life + 1)
    if plan.adapt:
        raise BeyondSolverError(f"{NEEDS_ODDS}, and {typed(against)} adapts.")
    if plan.policy:
        known = np.clip(lives - 1, 0, len(plan.policy.duel) - 1)
        mixes = plan.policy.duel[np.ix_(known, known)].squeeze(axis=3)  # a duel has one aim
        return mixes if mixes.shape[2] > 1 else game.without_barred_moves(mixes[:, :, 0])
    if plan.script and "choose" in plan.script.methods:
        raise BeyondSolverError(f"{NEEDS_ODDS}, and {typed(against)} decides in code.")
    mix = game.without_barred_moves(np.array(plan.odds))
    return np.broadcast_to(mix, (len(lives), len(lives), *mix.shape))
