"""The two games, by name."""

from sim.config.settings import Game
from sim.config.values import word
from sim.countermand.settings import COUNTERMAND
from sim.durdle.settings import DURDLE

GAMES = {game.name: game for game in (COUNTERMAND, DURDLE)}
_ALSO_CALLED = dict.fromkeys(("quick_and_durdle", "quick_&_durdle", "quick&durdle"), DURDLE)


def find_game(name: object) -> Game | None:
    return (GAMES | _ALSO_CALLED).get(word(name))
