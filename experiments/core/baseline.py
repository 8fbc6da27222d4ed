"""The baseline: the designer's own game, without the changes that they are trying.

Their card, table, players and measurements are their own game, and a rule is a change. The
exceptions are saved in the settings as `baseline.KEY`: the starting life that advice replaced, or a
rule that they have made their own. So they follow an undo, and go into a version.
"""

from typing import Any

from sim.config.annotations import BASELINE, WORDING, WRITTEN_FOR, is_the_same_for_all_buyers
from sim.config.settings import Game, Settings, split_key
from sim.config.wording import own_sentences
from sim.errors import InputError

_SENTENCES = (WORDING, WRITTEN_FOR)


def is_rule(game: Game, key: str) -> bool:
    """True of a rule or a handicap, and false of the card, the table and the players."""
    seat, plain = split_key(key)
    if seat is not None:
        return plain == "life"
    if key == "mobility":  # for everyone, it is the rule "stay in your seat"
        return True
    setting = game.declared[key]
    return key != "players" and (setting.reading or setting.origin == "rule")


def baseline(settings: Settings) -> Settings:
    saved = {
        key: settings.annotations[BASELINE + key]
        for key in settings.game.declared
        if BASELINE + key in settings.annotations and settings.origin(key) != "measured"
    }
    # Trying a value for everyone replaces what was measured for each player.
    own = {key: value for key, value in settings.measured.items() if split_key(key)[1] in saved}
    own |= _without_rules(settings)
    own = {key: value for key, value in own.items() if key not in saved}
    own |= {key: value for key, value in saved.items() if value is not None}
    # A table may be too small for the usual deck, and then the designer's own deck stays.
    for deck in ((), ("cards", "table.layout")):
        try:
            kept = {key: settings.given[key] for key in deck if key in settings.given}
            return Settings(settings.game, own | kept | settings.annotations, settings.evidence)
        except InputError:
            continue
    return settings


def changed_keys(settings: Settings) -> list[str]:
    """Those whose values differ from the baseline's."""
    own = baseline(settings)
    keys = (key for key in own.given | settings.given if settings.origin(key) != "measured")
    return [key for key in keys if _stated(settings, key) != _stated(own, key)]


def with_baseline(settings: Settings, own: Settings) -> Settings:
    """`settings` as a change to the game `own`. The number of players is the same for both."""
    usual = _without_rules(settings)
    saved = {
        BASELINE + key: own.given.get(key)
        for key in settings.game.declared
        if key != "players" and usual.get(key) != own.given.get(key)
    }
    stated = {key: value for key, value in settings.stated.items() if not key.startswith(BASELINE)}
    return Settings(settings.game, stated | saved, settings.evidence)


def reset(settings: Settings) -> Settings:
    own = _without_sentences_for(changed_keys(settings), baseline(settings))
    return with_baseline(own, own)


def put_back(settings: Settings, key: str) -> Settings:
    """A change goes back to the baseline, and anything else to its measurement or its default."""
    own = baseline(settings)
    is_change = settings.given.get(key) != own.given.get(key)
    kept = {each: value for each, value in settings.stated.items() if each != key}
    if is_change:
        kept |= {each: v for each, v in own.given.items() if key in (each, split_key(each)[1])}
    else:
        kept.pop(BASELINE + key, None)
        if key in settings.measured and settings.origin(key) != "measured":
            kept[key] = settings.measured[key]
    after = _without_sentences_for([key], Settings(settings.game, kept, settings.evidence))
    return with_baseline(after, own) if is_change else after


def reopened(version: Settings, now: Settings) -> Settings:
    """A kept version's rules, at the table of `now`, with its players and measurements.

    Numbers that the version gives the card count as its rules. Where it gives none, the card stays.
    """
    own, tried = baseline(now), changed_keys(version)
    stated = _without_rules(own)
    for key, value in version.given.items():
        is_printed = is_the_same_for_all_buyers(now.game.declared[split_key(key)[1]])
        if version.origin(key) == "measured" and now.evidence:
            continue
        if is_printed or key in tried or key not in stated:
            stated[key] = value
    players = stated.get("players", now.players)
    stated = {key: value for key, value in stated.items() if (split_key(key)[0] or 0) < players}
    notes = {key: value for key, value in now.annotations.items() if not key.startswith(_SENTENCES)}
    evidence = now.evidence or version.evidence
    return with_baseline(Settings(now.game, stated | version.annotations | notes, evidence), own)


def _without_sentences_for(undone: list[str], settings: Settings) -> Settings:
    """The user's sentence goes with the change that it was written for, and otherwise stays."""
    stray = [key for key, own in own_sentences(settings).items() if own.standing != "current"]
    return settings.changed({}, forget=[WORDING + key for key in stray if key in undone])


def _without_rules(settings: Settings) -> dict[str, Any]:
    return {key: value for key, value in settings.given.items() if not is_rule(settings.game, key)}


def _stated(settings: Settings, key: str) -> Any:
    """Unlike `settings[key]`, this does not follow from the other settings."""
    plain = split_key(key)[1]
    return settings.given.get(key, settings.given.get(plain, settings.game.declared[plain].default))
