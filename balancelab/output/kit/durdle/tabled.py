"""Quick & Durdle's formulas, and the names in them, as players know them."""

from balancelab.output.kit.lookup import TableAxis
from balancelab.output.kit.wording import Tabled, names_in
from sim.config.formulas import Formula, value_of
from sim.config.settings import Settings
from sim.durdle.formulas import HealRange, heal_range

MOST_PLAYERS, MOST_ROUNDS, MOST_ATTACKERS = 40, 40, 12  # that a table is worked out for
MOST_LIFE = 1_000


def tabled(settings: Settings, key: str) -> Tabled:
    quick, durdle = settings["quick"], settings["durdle"]
    top, attack = {"top": max(quick + durdle)}, TableAxis("Attacker's number", quick)
    if key == "life":
        players = TableAxis("Players", range(2, MOST_PLAYERS + 1), endless=True)
        return Tabled("Everyone starts with this much life:", "Life", {"players": players})
    if key == "damage.quick":
        numbers = {"attack": attack, "defence": TableAxis("Target's number", quick)}
        return Tabled("A Quick deals this much to another Quick:", "The target takes", numbers, top)
    if key == "damage.miss":
        numbers = {"attack": attack, "defence": TableAxis("Durdle's number", durdle)}
        return Tabled("A miss deals this much:", "The Durdle takes", numbers, top, _miss)
    if key == "damage.match":
        number = TableAxis("The number", [each for each in quick if each in durdle] or quick)
        name = "attack" if "attack" in names_in(settings[key]) else "defence"
        return Tabled("A match deals this much:", "The attacker takes", {name: number}, top, _match)
    lead_in = "After each round's attacks, the life of everyone still in changes by this much:"
    return Tabled(lead_in, "Change each round", heal_quantities(settings), cell=_signed)


def heal_quantities(settings: Settings) -> dict[str, TableAxis]:
    numbers = sorted({*settings["quick"], *settings["durdle"]})
    return {
        "durdled": TableAxis("Side played", (0, 1), words=("Quick", "Durdle")),
        "attackers": TableAxis("Quicks pointing at you", range(MOST_ATTACKERS + 1), endless=True),
        "number": TableAxis("Your number", numbers),
        "life": TableAxis("Your life", range(1, min(most_life(settings), MOST_LIFE) + 1)),
        "round": TableAxis("Round", range(1, MOST_ROUNDS + 1), endless=True),
    }


def heal_effects(settings: Settings) -> HealRange:
    """What `heal` can do at a table of any usual size."""
    card = settings["quick"], settings["durdle"]
    return heal_range(settings["heal"], *card, MOST_ATTACKERS, most_life(settings), MOST_ROUNDS)


def lives_by_players(settings: Settings) -> dict[int, int]:
    """The life that everyone starts with, for each size of table."""
    life = settings.written("life")
    return {players: value_of(life, players=players) for players in range(2, MOST_PLAYERS + 1)}


def most_life(settings: Settings) -> int:
    own = (settings.of(seat, "life") for seat in range(settings.players))
    return max(*lives_by_players(settings).values(), *own)


def _miss(formula: Formula, values: dict[str, int]) -> str:
    if values.get("attack", 0) == values.get("defence"):
        return "match"
    return f"{formula(**values):,}"


def _match(formula: Formula, values: dict[str, int]) -> str:
    number = values.get("attack") or values.get("defence", 0)
    return f"{formula(attack=number, defence=number, top=values['top']):,}"


def _signed(formula: Formula, values: dict[str, int]) -> str:
    change = formula(**values)
    return f"{change:+,}".replace("-", "\N{MINUS SIGN}") if change else "0"
