"""A Quick & Durdle playtest: what to tally, what it is judged by, and what is fitted to it."""

from collections.abc import Sequence

from experiments.core.measurement import Entry, LoggedGame
from experiments.durdle.habit_fit import HabitSample, SkillSample, fit_habits
from experiments.fitting.plan import Count, Scoresheet
from experiments.fitting.records import Play, Playtest
from sim.config.settings import Settings

MEASUREMENTS = {"habits": HabitSample, "skills": SkillSample}
FROM_COUNTS = tuple(MEASUREMENTS)
BEFORE_JUDGING, AFTER_JUDGING = (), (fit_habits,)  # nothing is timed in this game
COUNTS = (
    Count("durdle_share", "moves that are Durdles", 0.2, is_needed=True),
    Count(
        "low_quick_share",
        "moves that are low Quicks",
        0.2,
        is_tallied=lambda games: bool(games.tally.moves_played(1).any()),
    ),
    Count("matches", "matches a game", 0.5, is_a_game=True),
    Count("turns.median", "rounds in a typical game", 0.5, is_a_game=True),
    Count("minutes.median", "minutes for a typical game", 0.5, is_a_game=True),
)
ALLOWED_FOR = "The limits allow for casual and for sharp players, and for quick and slow rounds."
BEYOND_AN_EVENING = "No evening can show which moves win most: that takes hundreds of games."


def cases(settings: Settings) -> list[Settings]:
    """The settings, then the least and the most of each guess that one evening cannot control."""
    if not settings.is_given("strategy"):
        settings = settings.changed({"strategy": "human"})
    declared = settings.game.declared
    guessed = [
        key for key in ("skill", "round_seconds", "player_seconds") if not settings.is_given(key)
    ]
    ends = [{key: (declared[key].plausible or ())[end] for key in guessed} for end in (0, 1)]
    if "skill" in guessed:  # casual players take the most rounds, so they get the slow clock
        ends[0]["skill"], ends[1]["skill"] = ends[1]["skill"], ends[0]["skill"]
    return [settings, *map(settings.changed, ends)]


def as_played(
    settings: Settings, games: Sequence[LoggedGame] = (), seats: Sequence[str] = ()
) -> Settings:
    """With as many players as the log has. The plan, with no games yet, is for duels."""
    return settings.seating(games[0].players if games else 2)


def scoresheet(settings: Settings, names: tuple[str, str]) -> Scoresheet:
    low = ", ".join(map(str, low_quicks(settings)))
    steps = [
        "Play duels by the rule sheet, after one practice game, while a third person keeps this "
        "page. Nobody goes first and seats do not matter. If you can, change pairs every 4 games.",
        f"Make a stroke for each round, and one for each player's move: under Low Quicks ({low}), "
        "High Quicks (the others) or Durdles.",
        "When a Durdle has the number of the Quick that attacks it, make one under Matches too. "
        "At the end, write who won and the minutes, as 1.5.",
    ]
    tallied = ["Rounds", "Low Quicks", "High Quicks", "Durdles", "Matches"]
    return Scoresheet(steps, ["Players", *tallied], ["2"])


def low_quicks(settings: Settings) -> list[int]:
    """The lower half of the Quick side, as `low_quick_share` counts it."""
    return sorted(settings["quick"])[: (len(settings["quick"]) + 1) // 2]


def logged_games(playtest: Playtest, base: Settings) -> list[LoggedGame]:
    """The games that were tallied, and the tallies of those that were logged play by play."""
    games = [game._replace(players=game.players or base.players) for game in playtest.games]
    low = low_quicks(base)
    for game in playtest.durdle_games:
        plays = game.plays
        tallies = {
            "durdle_share": (sum(play.move < 0 for play in plays), len(plays)),
            "low_quick_share": (sum(play.move in low for play in plays), len(plays)),
        }
        matches = list(map(_matches, game.rounds.values()))
        if game.is_whole and None not in matches:
            tallies["matches"] = (sum(filter(None, matches)), 1)
        players = len({play.player for play in plays})
        ending = (game.mark, game.finished, tallies)
        games.append(LoggedGame(players, max(game.rounds), game.minutes, None, None, *ending))
    return games


def _matches(round_: dict[str, Play]) -> int | None:
    """None if three or more play and a Quick has no known target."""
    if len(round_) == 2:
        return int(sum(play.move for play in round_.values()) == 0)
    quicks = [play for play in round_.values() if play.move > 0]
    if any(play.target not in round_ for play in quicks):
        return None
    return sum(round_[play.target].move == -play.move for play in quicks)


def is_outdated(old: Entry, new: Entry) -> bool:
    """Habits and skills are fitted together, for the whole table."""
    return True
