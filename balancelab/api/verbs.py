"""The verbs of the Python interface, except `fit` and `report`, which have their own modules."""

import inspect
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Unpack

from balancelab.api import Changes, Count, GameOrFile, Running, open_session, open_study
from balancelab.output.files import (
    Folder,
    Place,
    check_file,
    csv_text,
    protecting,
    write_file,
    write_files,
)
from balancelab.output.kit import SHEETS, file_names, read_names
from balancelab.output.serialise import Json, dumps, plain, to_json
from experiments.core.games import game_module
from experiments.core.grid import Vary, as_typed, cells_of, read_axes
from experiments.core.thresholds import Thresholds
from sim.config.annotations import KEEP, ONLY, WANT, wanted_ranges
from sim.config.declaration import Setting
from sim.config.effort import MAX_GAMES, Effort
from sim.config.settings import Settings
from sim.config.settings_file import flatten, load_settings
from sim.config.values import Whole, typed
from sim.config.wording import refuse_stale_sentences
from sim.errors import InputError
from sim.games import GAMES

if TYPE_CHECKING:
    from balancelab.output.kit.sheets import Kit
    from experiments.advice.advise import AdviseResult
    from experiments.advice.check import CheckResult
    from experiments.compare import CompareResult
    from experiments.core.findings import Solution
    from experiments.core.play_result import PlayResult
    from experiments.core.session import GivenStrategy
    from experiments.sensitivity import SensitivityResult
    from experiments.sweep import SweepResult
    from experiments.tournament import TournamentResult
    from experiments.tune import TuneResult
    from sim.countermand.replay import Replay as CountermandReplay
    from sim.durdle.match import Replay as DurdleReplay

GRID_PRECISION = 0.005  # the default of `sweep` and `tune`
PAIRING_GAMES = 20_000  # the default of `tournament`
FULL_GAMES_UP_TO = 8  # players. Games among more are longer, so a tournament plays fewer.
MAX_IDEAS = 50
MAX_RULE_SETS = 20
MOST_SEATS = 12  # that get columns in a sweep's CSV file
SWEEP_SUFFIXES = (".csv", ".png", ".json")

_NUMBER = Setting("game", 1, Whole(1, MAX_GAMES), "limit", "which game of the run")


def play(
    game: GameOrFile,
    *,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "PlayResult":
    """Simulate one set of rules. After Ctrl-C, the exception's `gathered` has the games so far."""
    settings, effort = load_settings(game, set or {}), Effort.read(games, precision)
    with open_session(running, gathers="play") as session:
        return session.play(settings, effort)


@dataclass(frozen=True)
class ReplayResult:
    command: ClassVar[str] = "replay"

    settings: Settings = field(repr=False)
    seed: int
    number: int
    told: "CountermandReplay | DurdleReplay"


def replay(
    game: GameOrFile, number: int | str = 1, *, set: Changes = None, seed: int | str | None = None
) -> ReplayResult:
    """Game `number`, counting from 1, of the run that has these settings and this seed."""
    settings, checked = load_settings(game, set or {}), _NUMBER.read(number, "--game")
    with open_session({"seed": seed}) as session:
        return ReplayResult(settings, session.seed, checked, session.replay(settings, checked - 1))


def solve(
    game: GameOrFile,
    *,
    against: "GivenStrategy | None" = None,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "Solution":
    """Best play: exact where that is possible, else the best found.

    With `against`, a strategy, it is the best response to that strategy instead.
    """
    settings, effort = load_settings(game, set or {}), Effort.read(games, precision)
    with open_session(running, ("solve", settings.flat(), str(against), effort)) as session:
        return game_module(settings.game.name, "solve").solve(session, settings, effort, against)


def tournament(
    game: GameOrFile,
    strategies: "Iterable[GivenStrategy] | GivenStrategy | None" = None,
    *,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "TournamentResult":
    """Play `strategies` (names, classes or objects) against each other, `games` for each pairing.

    Without them the usual built-in ones play, and a single strategy joins those.
    """
    settings, effort = load_settings(game, set or {}), Effort.if_given(games, precision)
    if effort is None:
        effort = Effort(PAIRING_GAMES * FULL_GAMES_UP_TO // max(settings.players, FULL_GAMES_UP_TO))
    if isinstance(strategies, Iterable) and not isinstance(strategies, str):
        named = list(strategies)
    else:
        named = [] if strategies is None else [strategies]

    from experiments.tournament import roster, tournament

    command = ("tournament", settings.flat(), list(map(str, named)), effort)
    with open_session(running, resumable=command, gathers="tournament") as session:
        return tournament(session, settings, roster(session, settings, named), effort)


@dataclass(frozen=True)
class ListedStrategy:
    game: str
    name: str
    example: str  # as a `strategy` setting, with its usual values
    description: str


@dataclass(frozen=True)
class StrategiesResult:
    command: ClassVar[str] = "strategies"

    strategies: list[ListedStrategy]


def list_strategies(game: GameOrFile | None = None) -> StrategiesResult:
    """The built-in strategies of one game, or of both."""
    games = [load_settings(game).game.name] if game else list(GAMES)

    from strategies.catalogue import BUILT_IN, built_in

    listed = []
    for each in games:
        for name in BUILT_IN[each]:
            kind = built_in(each, name)
            values = [getattr(kind, key, None) for key in kind.parameters]
            usual = f"{name}:{','.join(typed(v) for v in values if v is not None)}".rstrip(":")
            description = " ".join((inspect.getdoc(kind) or "").split("\n\n")[0].split())
            listed.append(ListedStrategy(each, name, getattr(kind, "example", usual), description))
    return StrategiesResult(listed)


def check(
    game: GameOrFile,
    *,
    thresholds: Mapping[str, Any] | None = None,
    tables: Count = None,
    depth: str = "normal",
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "CheckResult":
    """Judge one rule set, at the designer's table and at `tables` of the buyers'.

    `games` or `precision` is for each table. `depth` is quick, normal or thorough.
    """
    settings, effort = load_settings(game, set or {}), Effort.if_given(games, precision)
    with open_study(settings, running, effort, thresholds, tables, depth) as study:
        from experiments.advice.check import check_as_written

        return check_as_written(study)


def advise(
    game: GameOrFile,
    *,
    ideas: Sequence[Mapping[str, Any]] = (),
    keep: str | Sequence[str] | None = None,
    only: str | None = None,
    want: str | Sequence[str] | Mapping[str, object] | None = None,
    out: Place | None = None,
    force: bool = False,
    thresholds: Mapping[str, Any] | None = None,
    tables: Count = None,
    depth: str = "normal",
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "AdviseResult":
    """Search sets of house rules for the one to print. With `out`, save it as a settings file.

    Each of `ideas` is a rule of the user's own that joins the catalogue, such as
    {"penalty": "1+caught_before", "wording.penalty": "Each catch costs one card more."}.
    `keep` names settings that must not change, and `only="numbers"` adds no rule. `want` has goals
    as `tune` takes them, such as {"minutes": "..3"}. The other arguments are those of `check`.
    """
    settings = _with_wishes(load_settings(game, set or {}), keep, only, want)
    effort = Effort.if_given(games, precision)
    if len(ideas) > MAX_IDEAS:
        raise InputError(f"That is {len(ideas):,} ideas. Try {MAX_IDEAS} at most in one search.")
    own = [flatten(idea) for idea in ideas]
    for idea in own:
        settings.changed(idea)  # refuses a mistake before the long work
    if out:
        check_file(out, force)
    with open_study(settings, running, effort, thresholds, tables, depth, ("advise", own)) as study:
        from balancelab.output.settings_files import save_settings
        from experiments.advice.advise import advise

        result = advise(study, own)
        if out:
            save_settings(out, result.advised, force)
    return result


def _with_wishes(settings: Settings, keep: object, only: object, want: object) -> Settings:
    """`keep` and `want` add to those of a settings file. A goal replaces one on its measure."""
    if only is not None:
        settings = settings.changed({ONLY: only})
    if keep:
        added = settings.changed({KEEP: keep}).annotations[KEEP]
        settings = settings.changed({KEEP: (*settings.annotations.get(KEEP, ()), *added)})
    if want:
        from balancelab.output.settings_files import with_aims
        from experiments.core.goals import read_goals, wanted

        if not isinstance(want, Mapping):
            want = wanted_ranges(Settings(settings.game, {WANT: want}).annotations)
        goals = [*wanted(settings), *read_goals(settings, want)]
        settings = with_aims(settings, dict(str(goal).split("=") for goal in goals))
    return settings


def compare(
    *of: GameOrFile,
    variants: Sequence[Mapping[str, object]] = (),
    thresholds: Mapping[str, object] | None = None,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "CompareResult":
    """Put settings files side by side. Each of `variants` is a set of changes to the first."""
    rule_sets = {str(name): load_settings(name, set or {}) for name in of}
    if of:
        for changes in map(flatten, variants):
            rule_sets[as_typed(changes)] = rule_sets[str(of[0])].changed(changes)
    if not 2 <= len(rule_sets) <= MAX_RULE_SETS:
        raise InputError(
            f"Give 2 to {MAX_RULE_SETS} different rule sets: `compare old.toml new.toml`, or "
            "`compare countermand --with penalty=4`."
        )
    if len({settings.game for settings in rule_sets.values()}) > 1:
        raise InputError("Those are rule sets of different games. Compare one game at a time.")
    first, effort = rule_sets[str(of[0])], Effort.read(games, precision)
    with open_study(first, running, effort, thresholds) as study:
        from experiments.compare import compare

        return compare(study, rule_sets, effort)


def tune(
    game: GameOrFile,
    vary: Vary,
    want: Mapping[str, Any],
    *,
    adapt: bool = False,
    thresholds: Mapping[str, object] | None = None,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "TuneResult":
    """Search `vary` for rules that meet `want`, such as {"first_player": "0.49..0.51"}.

    With `adapt`, everyone plays the best strategy found for each rule set. `games` or
    `precision` is for each finalist. `thresholds` are for the check that the best are given.
    """
    settings = load_settings(game, set or {})
    effort = Effort.read(games, precision, GRID_PRECISION)
    if adapt:
        settings = settings.for_all({"strategy": "optimal"})
    axes, moved = read_axes(settings, vary, effort), Thresholds.read(thresholds or {})
    cells = cells_of(settings, axes)

    from experiments.core.goals import read_goals, with_guards
    from experiments.core.session import Study
    from experiments.tune import tune

    goals = with_guards(settings, read_goals(settings, want))
    described = ("tune", settings.flat(), plain(axes), goals, effort)
    with open_session(running, resumable=described, gathers="tune") as session:
        return tune(Study(session, settings, thresholds=moved), axes, cells, goals, effort)


def sensitivity(
    game: GameOrFile,
    *,
    depth: str = "normal",
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    **running: Unpack[Running],
) -> "SensitivityResult":
    """Take each guessed input over its plausible range, and rank the guesses by their effect."""
    settings, effort = load_settings(game, set or {}), Effort.if_given(games, precision)
    with open_study(settings, running, effort, depth=depth, resumable="sensitivity") as study:
        from experiments.sensitivity import sensitivity

        return sensitivity(study)


def sweep(
    game: GameOrFile,
    vary: Vary,
    *,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    out: Place | None = None,
    force: bool = False,
    **running: Unpack[Running],
) -> "SweepResult":
    """Simulate every combination in `vary`, such as {"penalty": "0..8", "start": [22, 26]}.

    `out` is a folder for sweep.csv, sweep.png and sweep.json, or the name of one such file.
    """
    settings = load_settings(game, set or {})
    effort = Effort.read(games, precision, GRID_PRECISION)
    axes = read_axes(settings, vary, effort)
    cells = cells_of(settings, axes)
    named = _named_files(Path(out)) if out else []
    folder = Folder(out, force) if out and not named else None
    with protecting([game] if isinstance(game, str | os.PathLike) else []):
        for path in named:
            check_file(path, force)
        if folder:
            folder.check(f"sweep{suffix}" for suffix in SWEEP_SUFFIXES)

    from experiments.sweep import sweep

    described = ("sweep", settings.flat(), plain(axes), effort)
    with open_session(running, resumable=described, gathers="sweep") as session:
        result = sweep(session, settings, cells, effort)
        if named:
            paths = write_files({path: _sweep_file(result, path.suffix) for path in named}, force)
        elif folder:
            paths = folder.write({f"sweep{s}": _sweep_file(result, s) for s in SWEEP_SUFFIXES})
        else:
            paths = []
    return replace(result, files=list(map(str, paths)))


def _named_files(out: Path) -> list[Path]:
    """Empty if `out` is a folder. A CSV file brings its chart with it."""
    if out.suffix.lower() == ".csv":
        return [out, out.with_suffix(".png")]
    return [out] if out.suffix.lower() in SWEEP_SUFFIXES else []


def _sweep_file(result: "SweepResult", suffix: str) -> str | bytes:
    if suffix.lower() == ".json":
        return dumps(to_json(result)) + "\n"
    if suffix.lower() == ".png":
        from balancelab.output.charts.pictures import png
        from experiments.sweep import sweep_charts

        return png(sweep_charts(result))
    rows = [_csv_columns(row.set, plain(row.result)) for row in result.rows]
    names = list(dict.fromkeys(name for row in rows for name in row))
    return csv_text([names, *([row.get(name) for name in names] for row in rows)])


def _csv_columns(varied: dict[str, object], played: Json) -> dict[str, object]:
    """One number a column: first_player, first_player.low, minutes.median, ..."""
    seats = played.pop("wins")[:MOST_SEATS]
    wins = {f"p{seat + 1}_wins": rate for seat, rate in enumerate(seats)}
    row: dict[str, object] = {key: _csv_cell(value) for key, value in varied.items()}
    for name, value in flatten({"games": played["games"]} | wins | played).items():
        if isinstance(value, list):
            stem = name.removesuffix("_interval")
            row |= {f"{stem}.low": value[0], f"{stem}.high": value[1]}
        elif name not in ("seconds", "interrupted"):
            row[name.removesuffix(".value")] = value
    return row


def _csv_cell(value: object) -> object:
    """A card's numbers are written out in full, since a spreadsheet takes 1-5 for a date."""
    if isinstance(value, tuple | list):
        return ",".join(map(typed, value))
    return value if type(value) in (int, float) else typed(value)


@dataclass(frozen=True)
class InitResult:
    command: ClassVar[str] = "init"

    settings: Settings = field(repr=False)
    file: str


def init(
    game: GameOrFile, file: Place | None = None, *, set: Changes = None, force: bool = False
) -> InitResult:
    """Write a commented settings file with every key; by default GAME.toml."""
    from balancelab.output.settings_files import settings_text

    settings = load_settings(game, set or {})
    path = write_file(file or f"{settings.game.name}.toml", settings_text(settings), force)
    return InitResult(settings, str(path))


@dataclass(frozen=True)
class PrintResult:
    command: ClassVar[str] = "print"

    settings: Settings = field(repr=False)
    seed: int
    folder: str
    files: list[str]
    kit: "Kit"


def print_kit(
    game: GameOrFile,
    *,
    out: Place = "balancelab-kit",
    names: Mapping[str, str] | None = None,
    set: Changes = None,
    games: Count = None,
    precision: Count = None,
    force: bool = False,
    **running: Unpack[Running],
) -> PrintResult:
    """Write a game's sheets as PDF files, in A4 and Letter. `names` is like {"p1": "Sam"}."""
    settings = load_settings(game, set or {})
    refuse_stale_sentences(settings)
    name = settings.game.name
    by_seat = read_names(names or {}, settings.players)
    effort = Effort.if_given(games, precision)
    folder = Folder(out, force, owns=[f"*/{name}-*"])
    folder.check(file for sheet in SHEETS[name] for file in file_names(name, sheet))

    from balancelab.output.kit.sheets import make_kit
    from experiments.core.session import Study

    with open_session(running) as session:
        kit, files = make_kit(Study(session, settings, fixed_effort=effort), by_seat)
    written = list(map(str, folder.write(files)))
    return PrintResult(settings, session.seed, str(folder.path), written, kit)
