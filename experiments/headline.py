"""A played result in a sentence."""

from experiments.results import PlayResult
from experiments.wording import in_100, listed, minutes, plural
from sim.estimates import Rate
from sim.settings import split_key

LEADS_FROM = 0.005  # share of unfinished games from which the answer begins with them


def share_of_games(rate: Rate) -> str:
    if rate.plausible:
        low, high = (round(100 * end) for end in rate.plausible)
        return f"plausibly {low} to {high} games in 100 (best estimate {round(100 * rate.value)})"
    return in_100(rate.value)


def unfinished(result: PlayResult) -> str:
    settings = result.settings
    cap = plural(settings[f"max_{settings.game.turn}s"], settings.game.turn)
    if result.unfinished.value == 1:
        return f"No game finished: all {result.games:,} were unfinished after {cap}."
    return f"Unfinished: {in_100(result.unfinished.value)} had not ended after {cap}."


def headline(result: PlayResult) -> str:
    if result.unfinished.value == 1:
        return unfinished(result)
    sentences = [_who_wins(result)]
    if result.draws.value >= LEADS_FROM:
        sentences.append(f"Draws take {in_100(result.draws.value)}.")
    if result.turns.median is not None:
        turns = plural(round(result.turns.median), result.settings.game.turn)
        sentences.append(f"A typical game takes {minutes(result.minutes.median)} ({turns}).")
    if result.unfinished.value:
        place = 0 if result.unfinished.value >= LEADS_FROM else len(sentences)
        sentences.insert(place, unfinished(result))
    return " ".join(sentences)


def _who_wins(result: PlayResult) -> str:
    wins = result.wins
    if result.first_player:
        first = f"The first player wins {share_of_games(result.first_player)}"
        if result.first_player.value in (wins[0].value, wins[1].value):
            return (
                f"{first} ({'p1' if result.first_player.value == wins[0].value else 'p2'} starts)."
            )
        return f"{first}; p1 wins {in_100(wins[0].value)} and p2 {in_100(wins[1].value)}."
    if len(wins) == 2:
        return f"p1 wins {share_of_games(wins[0])} and p2 wins {share_of_games(wins[1])}."
    return (
        f"p1 wins {share_of_games(wins[0])}, where an even share among {len(wins):,} players "
        f"would be {in_100(1 / len(wins))}."
    )


def caveats(result: PlayResult) -> list[str]:
    """What a reader might otherwise get wrong about this result."""
    settings, notes = result.settings, []
    idle = [
        key for key in settings.given
        if not settings.game.declared[split_key(key)[1]].matters(settings)
    ]  # fmt: skip
    if idle := [key for key in idle if settings.origin(key) == "set"]:
        notes.append(f"With these settings, {listed(idle)} can make no difference.")
    if settings.game.name == "durdle" and settings["targeting"] != "blind":
        seats = range(settings.players)
        if all(settings.of(seat, "target") != "exposed" for seat in seats):
            notes.append(
                "Built-in players use what they have seen before aiming only with target=exposed."
            )
    return notes
