"""The `report` verb."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import fields, is_dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from balancelab.api import Changes, Count, GameOrFile, Running, open_study
from balancelab.api.verbs import ReplayResult
from balancelab.output.files import Folder, Place
from balancelab.output.serialise import dumps, to_json
from experiments.core.findings import inputs
from experiments.core.wording import quoted_for_shell
from experiments.report.questions import questions_of
from experiments.report.shapes import GameReport, Report, Section
from sim.config.effort import DEPTH, Effort
from sim.config.settings import Settings, find_key
from sim.config.settings_file import flatten, load_settings
from sim.config.values import typed, word
from sim.errors import InputError, Remedy, did_you_mean, quoted
from sim.files import user_path
from sim.games import GAMES

if TYPE_CHECKING:
    from experiments.core.session import Study
    from sim.engine.runner import Runner

MAIN_FILES = ("report.json", "report.md", "report.html")
DRAWN_FILES = ("charts/*", "data/*", "*-summary.pdf")
# The recorded game: the one of so many whose length is nearest to a few turns.
REPLAY_TRIES, REPLAY_TURNS, REPLAY_MOST_TURNS, REPLAY_MOST_PLAYERS = 20, 9, 60, 12


class Subject(NamedTuple):
    """One game of a report."""

    name: str  # of the game or its settings file, as given
    settings: Settings
    changes: dict[str, Any]


class Assignment(NamedTuple):
    """What to answer about one game."""

    study: "Study"
    keys: list[str]  # of the questions
    words: list[str]  # of the command that asks them again
    whole: bool  # with the advice, and not only the questions


Keep = Callable[[GameReport], None]  # takes a game's answers so far


def report(
    *of: GameOrFile,
    out: Place | None = None,
    depth: str = "normal",
    questions: Sequence[str] = (),
    thresholds: Mapping[str, Any] | None = None,
    force: bool = False,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    tables: Count = None,
    **running: Unpack[Running],
) -> Report:
    """Answer the designer's questions for each game or settings file; by default for both games.

    `depth` is quick, normal or thorough, and `tables` is how many buyers' tables to judge at.
    `questions` are answered alone and in depth, for the rules as given. With `out`, the pages and
    data are written there. The result names files without their folders, so that it can be sent.
    """
    changes, depth = flatten(set or {}), DEPTH.read(depth, "depth")
    subjects = _subjects(of or tuple(GAMES), changes)
    effort = Effort.if_given(games, precision)
    game_names = [subject.settings.game.name for subject in subjects]
    asked, files = _asked(game_names, list(map(word, questions)), depth), _file_names(subjects)
    if out:
        pages = [] if questions else [f"{name}-summary.pdf" for name in game_names]
        Folder(out, force, DRAWN_FILES).check([*MAIN_FILES, *pages])

    first, *others = (subject.settings for subject in subjects)
    job = ("report", [settings.flat() for settings in others], asked)
    with open_study(first, running, effort, thresholds, tables, depth, job, "report") as study:
        session = study.session
        for settings in others:
            session.match(settings)  # refuses a faulty strategy before the long work
        flags = _flags(depth, seed=session.seed, games=games, precision=precision, tables=tables)
        flags += _pairs("--threshold", thresholds or {})
        names = [subject.name for subject in subjects] if of else []
        names += _pairs("--set", changes)
        names += [part for key in questions for part in ("--question", key)]
        assignments, answered = [], dict[str, GameReport]()
        for subject, keys in zip(subjects, asked, strict=True):
            own = replace(study, settings=subject.settings, known={})
            words = _renamed([subject.name, *_pairs("--set", subject.changes), *flags], files)
            assignments.append(Assignment(own, keys, words, whole=not questions))

        def so_far(interrupted: bool) -> Report:
            reports = [answered[name] for name in game_names if name in answered]
            remake = _command(_renamed(names + flags, files))
            return _renamed(Report(session.seed, depth, remake, reports, interrupted), files)

        try:
            whole_machine = running.get("threads") is None and running.get("executor") is None
            _answer_all(assignments, lambda new: answered.update({new.game: new}), whole_machine)
        except KeyboardInterrupt:
            from sim.engine.runner import Interrupted

            raise Interrupted(so_far(interrupted=True)) from None
        result = so_far(interrupted=False)
        if out:
            session.runner.progress(0.0, "Drawing the report")
            write_report(to_json(result), out, force)
    return result


def write_report(data: dict[str, Any], out: Place, force: bool, keep_json: bool = False) -> None:
    """Draw a report's JSON into a folder. `keep_json` leaves the folder's report.json as it is."""
    from balancelab.output.pages.report import report_files

    saved = {} if keep_json else {"report.json": dumps(data) + "\n"}
    Folder(out, force, DRAWN_FILES).write({**saved, **report_files(data)})


def _answer_all(assignments: list[Assignment], keep: Keep, whole_machine: bool) -> None:
    """Given the whole machine, the first of two games is answered in another process meanwhile."""
    from experiments.core.session import Session
    from sim.engine.process import in_another_process

    first, runner = assignments[0], assignments[0].study.session.runner
    settings = first.study.settings
    # A strategy that is an object may hold what cannot be sent, or count on staying here.
    can_be_sent = all(isinstance(settings.of(n, "strategy"), str) for n in range(settings.players))
    with ExitStack() as waiting:
        if len(assignments) > 1 and whole_machine and runner.workers > 1 and can_be_sent:
            alone = replace(first.study, session=Session(first.study.session.seed))
            work = partial(_answer, first._replace(study=alone))
            runner = waiting.enter_context(in_another_process(work, runner, keep))
            assignments = assignments[1:]
        for assignment in assignments:
            _answer(assignment, runner, keep)


def _answer(assignment: Assignment, runner: "Runner", keep: Keep) -> None:
    """Calls `keep` as it goes, so that Ctrl-C leaves the answers so far."""
    from experiments.advice.advise import advise
    from experiments.core.play_result import barred_from_winning
    from experiments.report.verdict import section, studies, summary_of, verdict_of, with_problems

    study, keys, words, whole = assignment
    settings, game = study.settings, study.settings.game

    def at_stage(rules: "Study", stage: str) -> "Study":
        staged = _in_words(runner, f"{game.title}, {stage}")
        return replace(rules, session=replace(rules.session, runner=staged))

    sections: list[Section] = []
    begun = GameReport(
        game=game.name,
        title=game.title,
        mark=settings.mark,
        verdict=None,
        sections=sections,
        inputs=inputs(settings),
        settings=settings.flat(),
        replay=None,
        warning=barred_from_winning(settings),
    )
    keep(begun)
    advice = advise(at_stage(study, "advice")) if whole else None
    given, advised = studies(study, advice) if advice else (study, None)
    for place, key in enumerate(keys, 1):
        stage, command = f"question {place} of {len(keys)}", _command([*words, "--question", key])
        rule_sets = at_stage(given, stage), advised and at_stage(advised, stage)
        in_depth = study.depth == "thorough" or not whole
        sections += filter(None, [section(key, command, *rule_sets, in_depth)])
        keep(begun)
    if advice:
        verdict = verdict_of(study, advice)
        finished = replace(
            begun,
            verdict=verdict,
            sections=with_problems(sections, game.name, verdict),
            summary=summary_of(game.name, sections),
            replay=_recorded(at_stage(advised or given, "recording a game")),
        )
        keep(finished)


def _in_words(runner: "Runner", words: str) -> "Runner":
    """Its progress is told in words alone, since no stage can know how long the rest will take."""

    def progress(_: float, doing: str = "") -> None:
        runner.progress(0.0, f"{words} ({doing.lower()})" if doing else words)

    progress(0.0)
    return replace(runner, progress=progress)


def _recorded(study: "Study") -> dict[str, Any]:
    """A short game that still shows the rules at work."""
    from sim.engine.estimates import amount
    from sim.engine.tally import TURNS

    session, cap = study.session, f"max_{study.settings.game.turn}s"
    settings = study.settings.changed({cap: min(study.settings[cap], REPLAY_MOST_TURNS)})
    if settings.players > REPLAY_MOST_PLAYERS:
        settings = settings.seating(REPLAY_MOST_PLAYERS)
    tallies = [session.tallies([settings], Effort(1), game)[0] for game in range(REPLAY_TRIES)]
    misses = [abs(amount(tally, TURNS).mean - REPLAY_TURNS) for tally in tallies]
    game = misses.index(min(misses))
    return to_json(ReplayResult(settings, session.seed, game + 1, session.replay(settings, game)))


def _subjects(of: Sequence[GameOrFile], changes: dict[str, Any]) -> list[Subject]:
    """With several games, each change goes to those that have its key."""
    if len(of) == 1:
        return [_subject(of[0], changes)]
    games = [load_settings(name).game for name in of]
    if len({game.name for game in games}) < len(games):
        remedy = Remedy("command", "To set two rule sets side by side", "compare")
        raise InputError("A report takes each game once.", remedy=remedy)
    own: list[dict[str, Any]] = [{} for _ in games]
    for key, given in changes.items():
        errors = []
        for game, kept in zip(games, own, strict=True):
            try:
                find_key(game, key)
                kept[key] = given
            except InputError as error:
                errors.append(error)
        if len(errors) == len(games):
            raise max(errors, key=lambda error: "Did you mean" in str(error))
    return list(map(_subject, of, own))


def _subject(game: GameOrFile, changes: dict[str, Any]) -> Subject:
    name = game.game.name if isinstance(game, Settings) else str(game)
    return Subject(name, load_settings(game, changes), changes)


def _file_names(subjects: Sequence[Subject]) -> dict[str, str]:
    """The bare name of each settings or strategy file, by every spelling of its path."""
    values = (str(value) for each in subjects for value in each.settings.flat().values())
    scripts = [file for value in values for file in re.findall(r"([^;]+?\.py):", value, re.I)]
    paths = {
        str(spelling)
        for file in (*(subject.name for subject in subjects), *scripts)
        for spelling in (file, user_path(file), user_path(file).resolve())
    }
    return {path: Path(path).name for path in sorted(paths, key=lambda path: (-len(path), path))}


def _renamed(item: Any, files: Mapping[str, str]) -> Any:
    """Any part of a report, with each file's path replaced by its name."""
    if isinstance(item, str):
        for path, name in files.items():
            item = item.replace(path, name)
    elif isinstance(item, list):
        return [_renamed(part, files) for part in item]
    elif isinstance(item, dict):
        return {_renamed(key, files): _renamed(part, files) for key, part in item.items()}
    elif is_dataclass(item) and not isinstance(item, type):
        return replace(
            item, **{f.name: _renamed(getattr(item, f.name), files) for f in fields(item)}
        )
    return item


def _asked(games: Sequence[str], wanted: Sequence[str], depth: str) -> list[list[str]]:
    """For each game, the keys of its questions. Only a thorough report has the specialists'."""
    listed = list(map(questions_of, games))
    known = list(dict.fromkeys(key for questions in listed for key in questions))
    for key in wanted:
        if key not in known:
            raise InputError(
                f"There is no question {quoted(key)}.{did_you_mean(key, known)} "
                f"They are: {', '.join(known)}."
            )
    if wanted:
        return [[key for key in questions if key in wanted] for questions in listed]
    return [[key for key in each if each[key].usual or depth == "thorough"] for each in listed]


def _flags(depth: str, **options: Count) -> list[str]:
    """The words that give these options on the command line."""
    flags = [] if depth == "normal" else [f"--{depth}"]
    for name, given in options.items():
        if given is not None:
            flags += [f"--{name}", str(given)]
    return flags


def _pairs(flag: str, given: Mapping[str, Any]) -> list[str]:
    return [part for key, value in given.items() for part in (flag, f"{key}={typed(value)}")]


def _command(words: Sequence[str]) -> str:
    return " ".join(map(quoted_for_shell, ["balancelab", "report", *words]))
