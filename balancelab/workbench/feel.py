"""Feel it: play Quick & Durdle against bots, or watch Countermand.

A game is held in the page's address, as its number and the person's moves so far.
"""

import re
import secrets
from dataclasses import dataclass
from typing import Any

from flask import Blueprint, Response, request, url_for
from flask.typing import ResponseReturnValue

from balancelab.api.play import replay
from balancelab.api.running import open_session
from balancelab.output.pages import replay_page
from balancelab.output.serialise import to_json
from balancelab.workbench.bench import Bench, current, fingerprint
from balancelab.workbench.hand_over import PAGE_POLICY
from balancelab.workbench.runs import Run
from experiments.durdle.by_hand import Decision, GameByHand, RoundReview, play_by_hand, review
from sim.config.declaration import Setting
from sim.config.values import Choice, Whole
from sim.errors import InputError

MOST_BOTS = 7
MOST_TURNS_WATCHED = 200
DEALS = 1_000_000
LEVELS = {"casual": "human:0.3", "best": "optimal"}

_BOTS = Setting("bots", 1, Whole(1, MOST_BOTS), "limit", "opponents")
_LEVEL = Setting("level", "casual", Choice(tuple(LEVELS)), "limit", "how well they play")
_DEAL = Setting("deal", 1, Whole(1, DEALS), "limit", "which game of the seed")
_DECISION = re.compile(r"([QD]\d{1,4})(?:-(p\d))?")

routes = Blueprint("feel", __name__, url_prefix="/feel")


@dataclass(frozen=True)
class Sitting:
    """All that the address says of a game of Quick & Durdle."""

    bots: int
    level: str
    deal: int
    decisions: tuple[Decision, ...]

    def after(self, move: str, target: str | None = None) -> str:
        """The address's `moves` with one more, or with a target for a Quick that waits for one."""
        earlier = self.decisions[:-1] if target else self.decisions
        return _written((*earlier, Decision(move, target)))


@routes.get("/")
def page() -> ResponseReturnValue:
    bench = current()
    return _watch_page(bench) if bench.game.name == "countermand" else _play_page(bench)


def _watch_page(bench: Bench) -> ResponseReturnValue:
    deal = _asked(_DEAL)
    run = _recording(bench, deal)
    bench.await_briefly(run)
    return bench.page("watch.html", run=run, deal=deal, rules=fingerprint(bench.settings))


def _play_page(bench: Bench) -> ResponseReturnValue:
    rules = fingerprint(bench.settings)
    sitting = Sitting(_asked(_BOTS), _asked(_LEVEL), _asked(_DEAL), _decisions())
    run = _playing(bench, sitting) if request.args.get("rules") == rules else None
    if run:
        bench.await_briefly(run)
    shown = run.result if run else None
    if run and run.running and sitting.decisions and not shown:
        shown = bench.earlier("game")
    game, reviews = shown or (None, [])
    own_rules = [key for key in bench.settings.given if key in bench.game.declared]
    return bench.page(
        "play.html",
        run=run,
        game=game,
        reviews=reviews,
        sitting=sitting,
        rules=rules,
        most_bots=MOST_BOTS,
        sentences=list(dict.fromkeys(filter(None, map(bench.settings.sentence, own_rules)))),
    )


@routes.post("/new")
def new_game() -> ResponseReturnValue:
    address = url_for(
        ".page",
        bots=_asked(_BOTS),
        level=_asked(_LEVEL),
        deal=1 + secrets.randbelow(DEALS),
        rules=fingerprint(current().settings),
    )
    return current().done(go=address)


@routes.get("/replay")
def recorded() -> ResponseReturnValue:
    page = _recording(current(), _asked(_DEAL)).result
    if page is None:
        raise InputError("That game is still being played. Try again in a moment.")
    return Response(page, headers={"Content-Security-Policy": PAGE_POLICY})


def _asked(setting: Setting) -> Any:
    return setting.read(request.values.get(setting.key, setting.default), setting.key)


def _decisions() -> tuple[Decision, ...]:
    parts = [_DECISION.fullmatch(part) for part in request.args.get("moves", "").split()]
    if not all(parts):
        raise InputError("That address is not of a game. Go back, and start a new one.")
    return tuple(Decision(part[1], part[2]) for part in parts if part)


def _written(decisions: tuple[Decision, ...]) -> str:
    return " ".join(f"{move}-{target}" if target else move for move, target in decisions)


def _playing(bench: Bench, sitting: Sitting) -> Run:
    settings = bench.settings

    def work(run: Run) -> tuple[GameByHand, list[RoundReview]]:
        table = settings.seating(sitting.bots + 1).for_all({"strategy": LEVELS[sitting.level]})
        with open_session(bench.running(run)) as session:
            game = play_by_hand(session, table, sitting.decisions, sitting.deal - 1)
            if game.ending is None:
                return game, []
            run.publish((game, []))
            return game, review(table, game)

    return bench.want("game", ("game", fingerprint(settings), sitting), work)


def _recording(bench: Bench, deal: int) -> Run:
    settings = bench.settings

    def work(run: Run) -> str:
        cap = {"max_turns": min(settings["max_turns"], MOST_TURNS_WATCHED)}
        return replay_page(to_json(replay(settings, deal, set=cap, seed=bench.seed)))

    return bench.want("game", ("replay", fingerprint(settings), deal), work)
