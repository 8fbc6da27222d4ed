"""Each command's result as lines for the terminal: `describe_NAME`, for a result's `command`."""

from collections.abc import Collection, Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from balancelab.api.verbs import InitResult, PrintResult, ReplayResult, StrategiesResult
from balancelab.cli import terminal
from balancelab.cli.flags import STUDIO
from balancelab.cli.terminal import paragraph, spaced
from balancelab.output.kit import studio_line
from balancelab.output.serialise import to_json
from experiments.core.findings import Cell, ResultTable, guesses, inputs
from experiments.core.wording import listed, plural, quoted_for_shell
from sim.config.settings import Settings, split_key
from sim.config.values import typed
from sim.durdle.settings import TARGETS
from sim.games import GAMES

if TYPE_CHECKING:
    from balancelab.api.fit import TemplatesResult
    from balancelab.output.kit.sheets import Kit
    from experiments.advice.advise import AdviseResult
    from experiments.advice.check import CheckResult
    from experiments.advice.finals import JudgedRuleSet
    from experiments.compare import CompareResult
    from experiments.core.findings import Solution
    from experiments.core.play_result import PlayResult
    from experiments.fitting.records import FitResult
    from experiments.report.shapes import GameReport, Report
    from experiments.sensitivity import SensitivityResult
    from experiments.sweep import SweepResult
    from experiments.tournament import TournamentResult
    from experiments.tune import TuneResult

MOST_SEATS_SHOWN = 12
MOST_ROWS_SHOWN = 200
MOST_TIMES_SHOWN = 200
ENOUGH_SPINS = 30


def footer(settings: Settings, seed: int, varied: Collection[str] = ()) -> list[str]:
    """The `varied` keys are left out, since the answer itself shows their values."""
    known = {item.key: item for item in inputs(settings) if item.key not in varied}
    readings = [s.key for s in settings.game.declared.values() if s.reading or s.key == "strategy"]
    groups = {
        "Measured": [key for key, item in known.items() if item.origin == "measured"],
        "Set by you": [key for key, item in known.items() if item.origin == "set"],
        "Assumed, not measured": [s.key for s in guesses(settings) if s.key in known],
        "Assumed readings and play": [
            key for key in readings if key in known and known[key].origin == "assumed"
        ],
    }
    lines = [""]
    for title, keys in groups.items():
        if keys:
            lines += paragraph(f"{title}: {', '.join(f'{k}={known[k].value}' for k in keys)}.")
    return [*lines, f"Repeat this run with --seed {seed}."]


def describe_play(result: "PlayResult") -> list[str]:
    from experiments.core.play_result import caveats, headline

    lines = paragraph(headline(result))
    if result.interrupted:
        lines += [f"Stopped early: this is from the {result.games:,} games played so far."]
    table = ResultTable(result.settings.game.title, ["", "result"], _play_rows(result))
    lines = spaced(lines, terminal.table(table), *map(paragraph, caveats([result.settings])))
    return lines + footer(result.settings, result.seed)


def _play_rows(result: "PlayResult") -> list[list[Cell]]:
    from experiments.core.play_result import STALL

    settings, turns = result.settings, f"{result.settings.game.turn}s"
    seats = list(range(settings.players))
    if settings.players > MOST_SEATS_SHOWN:
        ranked = sorted(seats, key=lambda seat: result.wins[seat].value)
        own = [split_key(key)[0] or 0 for key in settings.given][:MOST_SEATS_SHOWN]
        seats = sorted({0, *own, ranked[0], ranked[-1]})
    mean = "mean, at least" if result.turns.at_least else "mean"
    strategies = {seat: typed(settings.of(seat, "strategy"))[:40] for seat in seats}
    shown = [
        ("first player wins", result.first_player, ""),
        *((f"p{seat + 1} wins ({strategies[seat]})", result.wins[seat], "") for seat in seats),
        ("draws", result.draws, ""),
        ("unfinished", result.unfinished, ""),
        ("minutes, median", result.minutes, "median"),
        (f"minutes, {mean}", result.minutes, "mean"),
        ("minutes, 9 games in 10 within", result.minutes, "p90"),
        (f"{turns}, median", result.turns, "median"),
        (f"{turns}, {mean}", result.turns, "mean"),
        ("flips a game", result.flips, "mean"),
        ("catches a game", result.catches, "mean"),
        ("matches a game", result.matches, "mean"),
        ("Durdles among all moves", result.durdle_share, ""),
        (f"games with {STALL} idle rounds in a row", result.stalled, ""),
    ]
    if result.unwarned_blows:
        from sim.countermand.rules import blow_size

        blow = blow_size(settings["cards"])
        shown += [
            ("catches a game with no warning", result.unwarned_catches, "mean"),
            ("cards a game lost to those stops", result.unwarned_cards, "mean"),
            (f"games where one costs {blow} or more", result.unwarned_blows, ""),
            ("games lost by one's own penalty", result.penalty_endings, ""),
        ]
    if settings.players > 2:
        shown.append(("minutes that the first one out waits", result.first_out_wait, "mean"))
    return [[label, result.figure(of, statistic)] for label, of, statistic in shown if of]


def describe_replay(result: ReplayResult, out: Path | None) -> list[str]:
    from balancelab.output.narration import narrate

    title = result.settings.game.title
    lines = [f"{title}, game {result.number:,} of the run with --seed {result.seed}."]
    for step in narrate(to_json(result)):
        lines += ["", step.heading, *(f"  {line}" for line in step.lines)]
    if out:
        lines.append(f"Wrote {out}.")
    return lines


def describe_tournament(result: "TournamentResult") -> list[str]:
    from experiments.tournament import finding

    lines = []
    if result.interrupted:
        lines += paragraph(
            f"Stopped early, at {result.games:,} games for each pairing. Run the same command "
            "again to go on from here."
        )
    lines += terminal.finding(finding(result))
    seats = [f"p{seat + 1}.strategy" for seat in range(result.settings.players)]
    return lines + footer(result.settings, result.seed, varied=["strategy", *seats])


def describe_strategies(result: StrategiesResult) -> list[str]:
    lines = []
    for game, strategies in groupby(result.strategies, lambda each: each.game):
        lines.append(GAMES[game].title)
        for each in strategies:
            lines += paragraph(each.description, f"  {each.example:27}")
        if game == "durdle":
            lines += paragraph(f"Whom they attack is `target`: {', '.join(TARGETS)}.", "  ")
        lines.append("")
    return [*lines, "Choose one with --set p2.strategy=NAME, or your own with FILE.py:ClassName."]


def describe_solve(result: "Solution") -> list[str]:
    return terminal.finding(result.finding) + footer(result.settings, result.seed, ["strategy"])


def describe_compare(result: "CompareResult") -> list[str]:
    varied = result.rows[0].set
    return terminal.finding(result.finding) + footer(result.settings, result.seed, varied)


def describe_tune(result: "TuneResult") -> list[str]:
    varied = result.candidates[0].set
    return terminal.finding(result.finding) + footer(result.settings, result.seed, varied)


def describe_sensitivity(result: "SensitivityResult") -> list[str]:
    return terminal.finding(result.finding) + footer(result.settings, result.seed)


def describe_sweep(result: "SweepResult") -> list[str]:
    from experiments.core.play_result import caveats
    from experiments.sweep import headline, rows_table

    resume = []
    if result.interrupted:
        resume.append("Stopped early. Run the same command again to go on from here.")
    if not result.rows:
        return resume
    table = rows_table(result.settings.game.title, result.rows[:MOST_ROWS_SHOWN])
    lines = [*paragraph(headline(result)), *resume, "", *terminal.table(table)]
    if len(result.rows) > MOST_ROWS_SHOWN:
        lines.append(f"  ... and {len(result.rows) - MOST_ROWS_SHOWN:,} more rows.")
    lines = spaced(lines, *map(paragraph, caveats([row.result.settings for row in result.rows])))
    if result.files:
        lines += ["", f"Wrote {listed(result.files)}."]
    return lines + footer(result.settings, result.seed, result.rows[0].set)


def describe_check(result: "CheckResult") -> list[str]:
    lines = [*terminal.finding(result.finding), ""]
    if result.failed:
        lines.append("To find rules that pass, run the same with `balancelab advise`.")
    return [*lines, f"Repeat this run with --seed {result.seed}."]


def describe_advise(result: "AdviseResult", out: str | None = None) -> list[str]:
    """The advice in full, each alternative's sentences and costs, and the lighter touches."""
    from experiments.advice.advise import NAMES, outcome

    lines = paragraph(result.headline)
    for name, candidate in zip(NAMES, result.candidates, strict=False):
        if candidate.rules:
            lines += ["", f"{name} (draft):" if candidate.result.draft else f"{name}:"]
            lines += _candidate(candidate, in_full=name == NAMES[0])
    if smaller := [each for each in result.by_size if each is not result.candidates[0]]:
        lines += ["", "The best found with less change:"]
        for candidate in smaller:
            lines += paragraph(" ".join(candidate.sentences), f"  {candidate.size}: ")
            lines += paragraph(outcome(candidate), "    ")
    checks, character = map(terminal.table, result.finding.tables[:2])
    lines = spaced(lines, checks, character, *map(paragraph, result.finding.notes))
    return [*lines, "", *_after_advice(result, out), f"Repeat this run with --seed {result.seed}."]


def _candidate(candidate: "JudgedRuleSet", in_full: bool) -> list[str]:
    lines = []
    for rule in candidate.rules:
        lines += paragraph(f'"{rule.replacement}"', "  - ")
        if in_full:
            lines += paragraph(rule.written, "      Was: ")
        if in_full and rule.example:
            lines += paragraph(rule.example, "      Example: ")
    if in_full and candidate.gains:
        lines += paragraph(" ".join(candidate.gains), "  Gains: ")
    if candidate.price:
        lines += paragraph(" ".join(candidate.price), "  Price: ")
    return lines + paragraph(" ".join(candidate.costs), "  Costs: ")


def _after_advice(result: "AdviseResult", out: str | None) -> list[str]:
    if not out:
        return ["To save the first rule set, add --out final.toml."]
    best, file = result.candidates[0], quoted_for_shell(out)
    if best.fails:
        return [f"Wrote the first rule set to {out}. It is not yet fit to print."]
    if best.result.draft:
        return [f"Wrote the first rule set to {out}, as a draft. Next: balancelab check {file}"]
    lines = [f"Wrote the first rule set to {out}. Next: balancelab print {file}"]
    if guessed := result.as_written.measure:
        lines += paragraph(
            f"That rests on our guess at {listed(guessed)}. If yours differ, set them and run "
            "`balancelab advise` again before you print."
        )
    return lines


def describe_report(result: "Report", out: str = "") -> list[str]:
    """Each game's summary, or its answers where there is none."""
    lines = []
    for game in result.reports:
        lines += _game_summary(game) or _game_answers(game, result.interrupted)
    if result.interrupted:
        lines += ["", "Stopped early, with nothing written. The same command goes on from here."]
    else:
        lines.append("")
        for game in (game for game in result.reports if game.verdict):
            lines.append(f"{game.title} on one page: {Path(out, f'{game.game}-summary.pdf')}")
        lines.append(f"Open {Path(out, 'report.html')} for the evidence and the guessed inputs.")
        lines.append(f"To repeat this run, add --seed {result.seed}.")
    return lines[1:]


def _game_summary(game: "GameReport") -> list[str]:
    from balancelab.output.pages.summary import game_summary, set_flags

    if not (page := game_summary(game)):
        return []
    lines = ["", f"{page.title}: {page.call.upper()}"]
    for part in page.parts:
        if part.title:
            lines.append(f"  {part.title}")
        for item in part.items:
            text = " ".join(filter(None, (item.label, item.text, item.aside)))
            lines += paragraph(text, "    - " if part.title else "  ")
    if game.verdict and game.verdict.changes:
        flags = set_flags(game.verdict.changes)
        lines.append(f"  To check or print the changed game, add: {flags}")
    return lines


def _game_answers(game: "GameReport", in_brief: bool) -> list[str]:
    lines = ["", *paragraph(f"{game.title}: {game.warning}")] if game.warning else []
    for section in game.sections:
        lines += ["", f"{game.title}, your rules ({game.mark}): {section.question}"]
        if in_brief:
            lines += paragraph(section.finding.answer, "  ")
        else:
            lines += terminal.finding(section.finding)
    return lines


def describe_fit(result: "FitResult") -> list[str]:
    """What was read, what it measures, and last the call."""
    blocks = [list(_files_read(result)), list(_spins(result))]
    if result.logged_games:
        blocks += map(terminal.table, result.logged_games.tables)
        blocks += map(paragraph, result.logged_games.notes)
    blocks += map(terminal.table, result.tables)
    if result.habits:
        strategies = terminal.columns([[h.who, h.strategy] for h in result.habits], header=False)
        blocks.append(["As strategies to play against:", *strategies])
    blocks += map(paragraph, result.widened)
    blocks.append([line for note in result.notes for line in paragraph(note, "Note: ")])
    return spaced(*blocks, list(_after_fit(result)), _playtest_call(result))


def _files_read(result: "FitResult") -> Iterator[str]:
    sources = {source.file: source for source in result.read}
    for file in dict.fromkeys([*sources, *(line.file for line in result.skipped)]):
        if source := sources.get(file):
            yield f"Read {file}: {plural(source.records, source.kind)}."
            yield from paragraph(source.columns_in_words, "  ")
        else:
            yield f"Found nothing in {file}."
        for line in (line for line in result.skipped if line.file == file):
            yield f"  Skipped line {line.line} ({line.reason}): {line.text}"
    if any(len(source.columns) > 1 for source in result.read):
        yield "If a column was mistaken, add --role ROLE=COLUMN."


def _spins(result: "FitResult") -> Iterator[str]:
    if times := result.spins and result.spins.times:
        first = ", ".join(f"{time:g}" for time in times[:MOST_TIMES_SHOWN])
        rest = "; --json lists the rest" if len(times) > MOST_TIMES_SHOWN else ""
        yield from paragraph(f"Spins in seconds, in order: {first}{rest}.")
        if len(times) < ENOUGH_SPINS:
            yield f"That is few spins: {ENOUGH_SPINS} or more would narrow every answer."


def _after_fit(result: "FitResult") -> Iterator[str]:
    if written := [file for file in (result.settings_file, result.picture) if file]:
        yield f"Wrote {listed(written)}."
    if result.settings_file:
        yield f"Next: balancelab report {quoted_for_shell(result.settings_file)}"
    elif result.fitted:
        yield "To use this, add --out mine.toml, then run: balancelab report mine.toml"


def _playtest_call(result: "FitResult") -> list[str]:
    call = [result.judgement.headline if result.judgement else None, result.advice]
    if result.widened and not result.advice:
        call.append(
            "To see whether the advice still holds, run `balancelab check` on the new file."
        )
    return paragraph(" ".join(filter(None, call))) if any(call) else []


def describe_templates(result: "TemplatesResult") -> list[str]:
    advice = "Fill in a blank sheet, then run: balancelab fit FILE --out mine.toml"
    return ["Wrote:", *(f"  {file}" for file in result.written), advice]


def describe_init(result: InitResult) -> list[str]:
    file = quoted_for_shell(result.file)
    return [f"Wrote {result.file}. Edit it, then run: balancelab play {file}"]


def describe_print(result: PrintResult) -> list[str]:
    game, kit = result.settings.game, result.kit
    lines = [*paragraph(kit.cannot_win), ""] if kit.cannot_win else []
    lines += paragraph(
        f"Wrote the {game.title} kit for rule set {kit.mark} to {result.folder}, in the folders a4 "
        "and letter. Print at actual size (100%)."
    )
    files = [(f"{game.name}-{sheet}.pdf", title) for sheet, title in kit.sheets.items()]
    lines += ["", *terminal.columns(files, header=False)]
    if "card" in kit.sheets:
        from balancelab.output.kit.durdle_card import card_size

        size = card_size(result.settings)
        shop = (
            f"Send a print shop print-shop/{game.name}-card.pdf: front and back, {size.name} with "
            f"{size.bleed:.2g} mm of bleed, in CMYK. Beside it are the faces as SVG, for your own "
            "artwork."
        )
        lines += ["", *paragraph(shop if studio_line(result.settings) else f"{shop} {STUDIO}")]
    if kit.handicaps:
        lines += ["", *terminal.table(_handicaps_table(kit)), *footer(result.settings, result.seed)]
    return lines


def _handicaps_table(kit: "Kit") -> ResultTable:
    """The figures behind the handicaps, which the players' sheets do without."""
    cases = [*(kit.handicaps or []), *filter(None, [kit.pair])]
    rows: list[list[Cell]] = []
    for case in cases:
        helped: Cell = "none helps" if case.needed else "none needed"
        if case.offered:
            helped = case.offered[0].across.wins
        elif case.nearest:
            helped = case.nearest.across.wins
        name = f"{case.name} (not even everywhere)" if case.nearest else case.name
        rows.append([name, case.across.wins, helped])
    title = "Decided games won by the weaker player, at buyers' tables"
    if kit.pair:
        title += " (the last row is at your own)"
    return ResultTable(title, ["player", "with no help", "with the handicap"], rows)
