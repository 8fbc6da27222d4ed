"""How code that knows no game reaches the part of the lab that knows one."""

from importlib import import_module
from typing import Any


def game_module(game: str, name: str) -> Any:
    """`experiments/GAME/NAME.py`. Both games have such a file, with the same public names."""
    return import_module(f"experiments.{game}.{name}")
