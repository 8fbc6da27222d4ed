"""The `report` verb."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from balancelab.api.running import Changes, Count, GameOrFile, Running, open_session
from balancelab.output.files import Folder, Place
from balancelab.output.serialise import dumps, to_json
from experiments.core.findings import inputs
from experiments.core.thresholds import Thresholds
from experiments.core.wording import quoted_for_shell
from experiments.report.registry import QUESTIONS, ask, question_files
from experiments.report.shapes import GameReport, Report, Section
from sim.config.effort import DEPTH, TABLES, Effort
from sim.config.settings import Settings, find_key
from sim.config.settings_file import flatten, load_settings
from sim.config.values import typed, word
from sim.errors import InputError, did_you_mean, quoted
from sim.games import GAMES

if TYPE_CHECKING:
    from experiments.core.session import Study

MAIN_FILES = ("report.json", "report.md", "report.html")
DRAWN_FILES = ("charts/*", "data/*", "*-summary.pdf")
ADVICE_SECONDS = 30
DRAWING_SECONDS = 10  # roughly, as for each question in the registry
# The recorded game: the one of so many whose length is nearest to a few turns.
REPLAY_TRIES, REPLAY_TURNS, REPLAY_MOST_TURNS, REPLAY_MOST_PLAYERS = 20, 9, 60, 12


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
    With `out`, the pages and data are written there.
    """
    subjects = _subjects(of or tuple(GAMES), flatten(set or {}))
    depth, lines = DEPTH.read(depth, "depth"), Thresholds.read(thresholds or {})
    effort = Effort.if_given(games, precision)
    count = None if tables is None else TABLES.read(tables, "tables")
    asked = _asked([settings for _, settings, _ in subjects], list(map(word, questions)))
    if out:
        pages = [] if questions else [f"{each.game.name}-summary.pdf" for _, each, _ in subjects]
        Folder(out, force, DRAWN_FILES).check([*MAIN_FILES, *pages])

    from experiments.core.session import Study

    described = ("report", [settings.flat() for _, settings, _ in subjects], depth, effort, asked)
    with open_session(running, resumable=described, gathers="report") as session:
        flags = _flags(depth, seed=session.seed, games=games, precision=precision, tables=tables)
        flags += _pairs("--threshold", thresholds or {})
        names = [str(name) for name in of] + _pairs("--set", flatten(set or {}))
        names += [part for key in questions for part in ("--question", key)]
        result = Report(session.seed, depth, _command(names + flags), [])
        for _, settings, _ in subjects:
            session.match(settings)  # a faulty strategy is better found at once
        seconds = sum(sum(keys.values()) for keys in asked) + DRAWING_SECONDS
        if not questions:
            seconds += ADVICE_SECONDS * len(subjects)
        clock = _ReportProgress(session.runner.progress, seconds)
        session = replace(session, runner=replace(session.runner, progress=clock.tick))
        try:
            for (name, settings, changes), keys in zip(subjects, asked, strict=True):
                study = Study(session, settings, depth, lines, effort, count)
                words = [name, *_pairs("--set", changes), *flags]
                _answer(result, study, keys, words, clock, whole=not questions)
        except KeyboardInterrupt:
            from sim.engine.runner import Interrupted

            raise Interrupted(replace(result, interrupted=True)) from None
        if out:
            clock.begin("Drawing", 0)
            write_report(to_json(result), out, force)
    return result


def write_report(data: dict[str, Any], out: Place, force: bool, keep_json: bool = False) -> None:
    """Draw a report's JSON into a folder. `keep_json` leaves the folder's report.json as it is."""
    from balancelab.output.pages import report_files

    saved = {} if keep_json else {"report.json": dumps(data) + "\n"}
    Folder(out, force, DRAWN_FILES).write({**saved, **report_files(data)})


class _ReportProgress:
    """Progress through the whole report, counted in the questions' usual seconds."""

    def __init__(self, progress: Callable[..., None], total: float) -> None:
        self.progress, self.total = progress, total
        self.done, self.next, self.doing = 0.0, 0.0, ""

    def begin(self, doing: str, seconds: float) -> None:
        self.done, self.next, self.doing = self.next, self.next + seconds, doing
        self.tick()

    def tick(self, *_: object) -> None:
        """For a question, whose many runs each count from nothing."""
        self.follow(0)

    def follow(self, share: float, *_: object) -> None:
        """For a part that knows how far along it is."""
        done = self.done + share * (self.next - self.done)
        self.progress(max(done, 0.01) / self.total, self.doing)


def _answer(
    result: Report,
    study: "Study",
    keys: dict[str, float],
    words: list[str],
    clock: _ReportProgress,
    whole: bool,
) -> None:
    """Adds to `result` as it goes, so that Ctrl-C leaves the answers so far."""
    from experiments.core.play_result import barred_from_winning
    from experiments.report.summary import summary
    from experiments.report.verdict import advice_for, verdict

    settings, game = study.settings, study.settings.game
    sections: list[Section] = []
    begun = GameReport(
        game=game.name,
        title=game.title,
        verdict=None,
        sections=sections,
        inputs=inputs(settings),
        settings=settings.flat(),
        replay=None,
        warning=barred_from_winning(settings),
    )
    result.reports.append(begun)
    if whole:
        clock.begin(f"{game.title}, advice", ADVICE_SECONDS)
        runner = replace(study.session.runner, progress=clock.follow)
        advice_for(replace(study, session=replace(study.session, runner=runner)))
    for key, seconds in keys.items():
        clock.begin(f"{game.title}, {key.replace('_', ' ')}", seconds)
        sections += filter(None, [ask(study, key, _command([*words, "--question", key]))])
    if whole:
        call = verdict(study, sections)
        result.reports[-1] = replace(
            begun, verdict=call, summary=summary(study, call, sections), replay=_recorded(study)
        )


def _recorded(study: "Study") -> dict[str, Any]:
    """A short game that still shows the rules at work."""
    from balancelab.api.play import replay_at
    from sim.engine.estimates import amount
    from sim.engine.tally import TURNS

    cap = f"max_{study.settings.game.turn}s"
    settings = study.settings.changed({cap: min(study.settings[cap], REPLAY_MOST_TURNS)})
    if settings.players > REPLAY_MOST_PLAYERS:
        settings = settings.seating(REPLAY_MOST_PLAYERS)
    tallies = [
        study.session.tallies([settings], Effort(1), game)[0] for game in range(REPLAY_TRIES)
    ]
    game = min(
        range(REPLAY_TRIES), key=lambda n: abs(amount(tallies[n], TURNS).mean - REPLAY_TURNS)
    )
    return to_json(replay_at(study.session, settings, game + 1))


def _subjects(
    of: Sequence[GameOrFile], changes: dict[str, Any]
) -> list[tuple[str, Settings, dict[str, Any]]]:
    """With several games, each --set goes to those that have its key."""
    if len(of) == 1:
        return [(str(of[0]), load_settings(of[0], changes), changes)]
    games = [load_settings(name).game for name in of]
    if len({game.name for game in games}) < len(games):
        raise InputError(
            "A report takes each game once. `balancelab compare` sets two side by side."
        )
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
    return [
        (str(name), load_settings(name, kept), kept) for name, kept in zip(of, own, strict=True)
    ]


def _asked(subjects: Sequence[Settings], wanted: Sequence[str]) -> list[dict[str, float]]:
    """For each game, its questions' keys and usual seconds."""
    games = [settings.game.name for settings in subjects]
    known = list(dict.fromkeys(key for game in games for key in question_files(game)))
    for key in wanted:
        if key not in known:
            raise InputError(
                f"There is no question {quoted(key)}.{did_you_mean(key, known)} "
                f"They are: {', '.join(known)}."
            )
    return [
        {
            k: QUESTIONS[game][path]
            for k, path in question_files(game).items()
            if k in (wanted or known)
        }
        for game in games
    ]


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
