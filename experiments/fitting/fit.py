"""A playtest and the settings that it was played under -> the same settings, measured."""

from collections import Counter

from experiments.countermand.playtest import fit_countermand
from experiments.durdle.playtest import fit_durdle
from experiments.fitting.evidence import MAX_ENTRIES, MAX_GAMES, Entry, MeasuredTable, evidence_of
from experiments.fitting.options import Options, reworded
from experiments.fitting.records import FitResult, LoggedTurn, Play, Playtest, TimedRow, TimedSpin
from sim.config.settings import Settings, split_key
from sim.config.values import typed
from sim.errors import InputError, did_you_mean, quoted

MAX_PEOPLE = 200


def game_of(playtest: Playtest) -> str:
    """The name of the game that was played."""
    if not playtest.durdle_games:
        return "countermand"
    if playtest.spins or playtest.timed_rows or playtest.turns:
        raise InputError(
            f"{', '.join(source.file for source in playtest.sources)} hold both Countermand and "
            "Quick & Durdle, and a settings file is for one game. Fit each game's files or sheets "
            "in a command of their own."
        )
    return "durdle"


def fit_playtest(playtest: Playtest, base: Settings, options: Options) -> FitResult:
    """Measurements of other kinds in `base` are kept, and those of the same kind replaced."""
    try:
        return _fitted(playtest, base, options)
    except InputError as error:
        files = [source.file for source in playtest.sources]
        named = "" if any(file in str(error) for file in files) else f"{', '.join(files)}: "
        raise reworded(error, named, playtest.skipped_in_words()) from None


def _fitted(playtest: Playtest, base: Settings, options: Options) -> FitResult:
    if game_of(playtest) != base.game.name:
        raise InputError(
            f"The settings are for {base.game.title}, and this is a playtest of the other game. "
            "Fit it into another settings file."
        )
    if len(playtest.games) > MAX_GAMES:
        raise InputError(f"{len(playtest.games):,} games are past the limit of {MAX_GAMES:,}.")
    earlier = evidence_of(base)
    result = FitResult(base, playtest.sources, playtest.skipped, list(playtest.notes))
    if playtest.durdle_games and "players" not in base.given:
        sizes = Counter(len(game.rounds[0]) for game in playtest.durdle_games)
        if (usual := sizes.most_common(1)[0][0]) > 2:
            base = base.changed({"players": usual})
    seats = _seats(playtest, options, earlier, min(base.players, MAX_ENTRIES - 1), result.notes)
    if playtest.durdle_games:
        entries = fit_durdle(playtest, base, seats, result)
    else:
        entries = fit_countermand(playtest, base, options, seats, result)
    if not entries and not playtest.games:
        raise InputError("There is nothing here to fit: no spin times, timed rows or whole games.")
    result.fitted = {key: value for entry in entries for key, value in entry.best().items()}

    kept = [entry for entry in earlier.entries if not _is_replaced(entry, entries)]
    if len(kept) < len(earlier.entries) or (playtest.games and earlier.games):
        result.notes.append(
            "This replaces earlier measurements of the same kind. To use both evenings, give "
            "both files in one command."
        )
    if any(entry.seat is not None and _moved(entry.seat, earlier.seats, seats) for entry in kept):
        raise InputError(
            f"The settings already hold measurements for {', '.join(map(quoted, earlier.seats))}, "
            "in that order. Keep that order in --players, or write to a new file."
        )
    evidence = MeasuredTable(seats, kept + entries, playtest.games or earlier.games)
    result.settings = _measured(base, evidence, kept, result)
    return result


def _seats(
    playtest: Playtest, options: Options, earlier: MeasuredTable, count: int, notes: list[str]
) -> list[str]:
    """Who sits at p1, p2, ...: as asked, else as in the earlier fit, else as first named."""
    plays = (play for game in playtest.durdle_games for round_ in game.rounds for play in round_)
    records: list[TimedRow | TimedSpin | LoggedTurn | Play]
    records = [*playtest.timed_rows, *playtest.spins, *playtest.turns, *plays]
    people = list(dict.fromkeys(record.player for record in records if record.player))
    if len(people) > MAX_PEOPLE:
        raise InputError(
            f"{len(people):,} players are past the limit of {MAX_PEOPLE}. Check that the Player "
            "column holds names."
        )
    before = [playtest.name(who) for who in earlier.seats]
    asked = [playtest.name(who) for who in options.players]
    for who in asked:
        if who not in (*people, *before):
            raise InputError(
                f"--players names {quoted(who)}, who is not in the files."
                f"{did_you_mean(who, people)}"
            )
    if len(set(asked)) < len(asked) or len(asked) > count:
        raise InputError(f"--players takes up to {count} different names, parted by commas.")
    if before and not set(before) & set(people) and not _has_seated_rest(earlier, playtest):
        before = []
    seats = list(dict.fromkeys([*asked, *before, *people]))[:count]
    if set(people) - set(seats):
        notes.append(
            f"The seats go to {', '.join(map(quoted, seats))}. --players NAME,NAME picks others."
        )
    return seats


def _has_seated_rest(earlier: MeasuredTable, playtest: Playtest) -> bool:
    """Whether a player's own earlier measurement will outlive this fit."""
    new = {"spins": playtest.spins, "flips": playtest.timed_rows}
    return any(e.seat is not None and not new.get(e.kind, True) for e in earlier.entries)


def _moved(seat: int, before: list[str], now: list[str]) -> bool:
    """Whether the seat had a player, and now has another."""
    old, new = ("".join(seats[seat : seat + 1]).casefold().split() for seats in (before, now))
    return bool(old) and "".join(old) != "".join(new)


def _is_replaced(old: Entry, new: list[Entry]) -> bool:
    """Flips are timed one player at a time. Every other kind is fitted for the whole table."""
    if old.kind == "flips":
        return any(e.kind == "flips" and e.seat in (None, old.seat) for e in new)
    kind = "habits" if old.kind == "skills" else old.kind  # a skill goes with its habits
    return any(entry.kind == kind for entry in new)


def _measured(
    base: Settings, evidence: MeasuredTable, kept: list[Entry], result: FitResult
) -> Settings:
    """`base` with the fit and its data in it. Adds notes to `result` on the user's own keys."""
    lasting = {key for entry in kept for key in entry.best()}
    values = {key: value for key, value in base.measured.items() if key in lasting}
    given = {
        key: value
        for key, value in base.stated.items()
        if key in lasting or base.origin(key) != "measured"
    }
    for key, value in given.items():
        seat, plain = split_key(key)
        if key in result.fitted and value != result.fitted[key]:
            result.notes.append(f"The fit replaces your own {key} = {typed(value)[:60]}.")
        elif seat is not None and plain in result.fitted and key not in result.fitted | values:
            result.notes.append(f"Your own {key} still wins over the fit.")
    return Settings(base.game, given | result.fitted, evidence.table(values | result.fitted))
