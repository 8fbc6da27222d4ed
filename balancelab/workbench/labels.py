"""Settings in a designer's words. A key that is not listed here is labelled with its own help."""

import re

from experiments.core.wording import capitalised
from sim.config.annotations import BUYERS, WORDING
from sim.config.declaration import Setting
from sim.config.settings import Game, find_key, split_key

# The few that matter, which stand unfolded at the top.
FIRST = {
    "countermand": (
        *("start", "penalty", "spin.median", "flip_time", "table.width", "table.depth"),
        "stance",
    ),
    "durdle": ("players", "life", "strategy", "damage.match", "quick", "durdle"),
}
# The ends of a slider, where the declaration has no plausible range or too narrow a one.
SLIDERS = {
    "penalty": (0, 12),
    "players": (2, 12),
    "life": (1, 30),
    "cards": (10, 104),
    "table.rows": (2, 8),
    "spin.median": (2, 20),
    "table.width": (85, 200),
    "table.depth": (36, 120),
}
LABELS = {
    "cards": "Cards on the table",
    "start": "First player's cards",
    "first": "Who goes first",
    "orientation": "Who picks face up or face down",
    "penalty": "Penalty when caught",
    "give_back": "Cards turned back after a turn",
    "turn_hands": "Hands allowed in a turn",
    "caught_when": "Caught from when",
    "caught_card": "The card in a caught hand",
    "penalty_per": "Penalty for each",
    "penalty_picker": "Who picks the penalty cards",
    "win": "When a win counts",
    "win_at": "Cards needed to win",
    "turn_limit": "Turn limit",
    "first_turn": "Share of the first spin",
    "max_turns": "Give up after so many turns",
    "spin.distribution": "Shape of the spin times",
    "spin.median": "A typical spin",
    "spin.spread": "How much spins vary",
    "spin.times": "Timed spins to draw from",
    "spin.duds": "Dud spins",
    "spin.dud_time": "The longest dud",
    "table.model": "Kind of table",
    "table.width": "Width of the play area",
    "table.depth": "Depth of the play area",
    "table.gap": "Gap between cards",
    "table.rows": "Rows of cards",
    "table.card": "Size of the cards",
    "table.layout": "Starting layout",
    "table.seating": "Seating",
    "furniture.width": "Width of the table",
    "furniture.depth": "Depth of the table",
    "furniture.shape": "Shape of the table",
    "stance": "Sitting or standing",
    "strategy": "How they play",
    "flip_time": "Time to flip a card",
    "search_time": "Time to find the last card",
    "form": "Good and bad days",
    "population": "Draw the players at random from",
    "height": "Height",
    "reach": "Reach",
    "mobility": "Getting about",
    "players": "Players",
    "life": "Starting life",
    "quick": "The Quick numbers",
    "durdle": "The Durdle numbers",
    "damage.quick": "Damage from Quick to Quick",
    "damage.miss": "Damage to a Durdle that misses",
    "damage.match": "Damage from a match",
    "heal": "Life gained after a round",
    "targeting": "Picking a target",
    "quick_compare": "Which Quicks to beat",
    "lower_quick": "Attacking a better Quick",
    "match": "A matching Durdle",
    "no_repeat": "No move twice running",
    "stall_rounds": "Idle rounds that cost a life",
    "high_cost": "Quicks that cost a life, from",
    "low_match_bonus": "Bonus for a low match",
    "upset": "Worst Quick beats best, for",
    "better_quick": "The better Quick",
    "target": "Whom they attack",
    "skill": "Skill of ordinary players",
    "adapt": "How readily they adapt",
    "patience": "Patience of three experts",
    "round_seconds": "Time for a round",
    "player_seconds": "Time added by each player",
    "max_rounds": "Give up after so many rounds",
}
OPTIONS = {
    "p1": "Player 1",
    "p2": "Player 2",
    "none": "Nobody: the players as set",
    "true": "Yes",
    "false": "No",
    "seat": "Each keeps to a seat",
    "free": "Free to stand anywhere",
    "second_chooses": "The second player",
    "as_laid": "Agreed beforehand",
    "even": "Even (no bodies or distances)",
    "empirical": "The timed spins themselves",
}
SECTIONS = {"House rules to try": "More house rules"}
# What each name in a formula stands for.
NAMES = {
    "turn": "the turn, from 1",
    "round": "the round, from 1",
    "cards": "all the cards on the table",
    "held": "the player's cards at the spin",
    "flips": "the cards flipped in this turn",
    "caught_before": "how often this player was caught before",
    "attack": "the attacker's number",
    "defence": "the target's number",
    "top": "the highest number on the card",
    "durdled": "1 after a Durdle, else 0",
    "number": "the number that the player picked",
    "attackers": "how many attacked the player",
    "life": "the player's life",
    "players": "how many play",
}
EXAMPLES = {
    "penalty": "1 + caught_before",
    "give_back": "if(turn = 1, flips / 2, 0)",
    "win_at": "max(53 - round, 27)",
    "turn_hands": "if(turn = 1, 1, 2)",
    "life": "if(players > 4, 8, 10)",
    "damage.quick": "2 * (attack - defence)",
    "damage.miss": "abs(attack - defence)",
    "damage.match": "2 * attack",
    "heal": "if(attackers = 0, durdled, 0)",
}
# The thresholds that each game's checks use.
LINES = {
    "countermand": (
        *("countermand_minutes", "long_games", "unfinished", "fair", "shorter_player"),
        *("first_turn_wins", "stopping", "tables"),
    ),
    "durdle": (
        *("durdle_minutes", "long_games", "unfinished", "variety", "wait", "stalled"),
        *("abandoned", "brainless", "tables"),
    ),
}
# The flags of `fit` that say how to read a file.
READINGS = {
    "column": "Column of times",
    "unit": "Unit",
    "times": "Spins or running totals",
    "laps": "Which laps are spins",
    "colon": "Meaning of 9:41",
    "comma": "Meaning of 9,41",
    "coin": "Coin",
    "far": "Cm to a far card",
    "players": "Players in order",
    "same": "Nicknames",
}
ORIGINS = {"assumed": "a guess", "set": "yours", "measured": "measured"}

# A key outside a quotation or a file's name. One that is an ordinary word must be given a value.
_CODED = "|".join(f"{key}(?==)" if key.isalpha() else re.escape(key) for key in LABELS)
_KEY = re.compile(rf"(?<![\w./'\\-])({_CODED})\b(?!\.\w)(=?)")


_FLAG = re.compile(rf"(?:add )?--({'|'.join(READINGS)})\b(?: [A-Z,]+\b)?( each)?")
_COMMANDS = {
    "`balancelab fit --templates FOLDER`": "“Blank sheets and made-up examples”",
    "`balancelab check`": "“Check my rules”",
    "`balancelab advise`": "“Advise me”",
    "add --set ": "try ",
    "--set ": "",
}


def label(game: Game, key: str) -> str:
    """Of any key that a file can hold: `p2.life` is 'Starting life, player 2'."""
    for prefix, frame in ((WORDING, "{}, in your words"), (BUYERS, "{}, among buyers")):
        if key.startswith(prefix):
            return frame.format(label(game, key.removeprefix(prefix)))
    seat, _ = split_key(key)
    plain = plain_label(find_key(game, key)[1])
    return plain if seat is None else f"{plain}, player {seat + 1}"


def plain_label(setting: Setting) -> str:
    return LABELS.get(setting.key) or capitalised(re.split(r" \(|;", explanation(setting))[0])


def explanation(setting: Setting) -> str:
    return in_page_words(setting.help.replace("`", ""))


def option_label(option: str) -> str:
    return OPTIONS.get(option) or capitalised(option.replace("_", " "))


def player(seat: str) -> str:
    """'p2' as 'Player 2'."""
    return f"Player {seat[1:]}"


def in_page_words(text: str) -> str:
    """A sentence of the lab's, with seats spelt out, and the page's labels for keys and flags."""
    for command, words in _COMMANDS.items():
        text = text.replace(command, words)
    text = _FLAG.sub(_flag_in_words, text)
    text = _KEY.sub(lambda key: f"“{LABELS[key[1]]}”{' at ' if key[2] else ''}", text)
    spelt = re.sub(r"(?<![\w./'\\-])p(\d+)\b(?![.=]\w)", r"player \1", text)
    return re.sub(r"(^|\. )player ", r"\1Player ", spelt)


def _flag_in_words(flag: re.Match[str]) -> str:
    name, choice = flag.groups()
    return f"set “{READINGS[name]}” to{choice}" if choice else f"“{READINGS[name]}”"
