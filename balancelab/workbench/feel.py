"""Feel it: play Quick & Durdle against bots, or watch Countermand.

A game is kept as a record of its rules, its number in the seed's run, and the person's moves.
"""

import re
import secrets

from flask import Response, request
from flask.typing import ResponseReturnValue

from balancelab.api import open_session
from balancelab.api.verbs import replay
from balancelab.output.narration import Telling
from balancelab.output.pages import replay_page
from balancelab.output.serialise import Json, to_json
from balancelab.workbench.bench import Bench, Page, fingerprint, restored, stored
from balancelab.workbench.hand_over import PAGE_POLICY
from balancelab.workbench.runs import Run
from experiments.durdle.by_hand import Decision, GameByHand, RoundReview, play_by_hand, review
from sim.config.declaration import Setting
from sim.config.settings import Settings, split_key
from sim.config.values import Choice, Whole
from sim.config.wording import rule_keys
from sim.errors import InputError

MOST_BOTS = 7
DEALS = 1_000_000
LEVELS = {"casual": "human:0.3", "best": "optimal"}

_BOTS = Setting("bots", 1, Whole(1, MOST_BOTS), "limit", "opponents")
_LEVEL = Setting("level", "casual", Choice(tuple(LEVELS)), "limit", "how well they play")
_DECISION = re.compile(r"([QD]\d{1,4})(?:-(p\d))?")

routes = Page("feel", __name__, url_prefix="/feel")


@routes.get("/")
def page(bench: Bench) -> ResponseReturnValue:
    record = bench.folder.recall("game")
    if bench.game.name == "countermand":
        run = _recording(bench, record)
        bench.await_briefly(run)
        game = f"{hash(run.key):x}"  # a new one reloads the frame
        return bench.page("watch.html", run=run, game=game, sentences=_sentences(bench.settings))
    return _play_page(bench, record)


def _play_page(bench: Bench, record: Json) -> ResponseReturnValue:
    table, run, shown = bench.settings, None, None
    if record:
        table = Settings(bench.game, restored(record["settings"]))
        run = _playing(bench, table, record)
        bench.await_briefly(run)
        shown = run.result
        if run.running and record["moves"] and not shown:
            shown = bench.earlier("game")
    game, reviews = shown or (None, [])
    return bench.page(
        "play.html",
        run=run,
        game=game,
        reviews=reviews,
        record=record,
        outdated=bench.settings.seating(table.players).mark != table.mark,
        most_rounds=table["max_rounds"],
        most_bots=MOST_BOTS,
        sentences=_sentences(table),
    )


@routes.action("/new")
def new_game(bench: Bench) -> None:
    game = {}
    if bench.game.name == "durdle":
        bots, level = (each.read(request.form[each.key], each.key) for each in (_BOTS, _LEVEL))
        table = bench.settings.seating(bots + 1).for_all({"strategy": LEVELS[level]})
        game = {"bots": bots, "level": level, "settings": stored(table.stated), "moves": []}
    bench.folder.remember("game", deal=1 + secrets.randbelow(DEALS), seed=bench.seed, **game)


@routes.action("/move")
def move(bench: Bench) -> None:
    """A move with a target, as `Q4-p3`, completes the Quick that was waiting for one."""
    decision = _DECISION.fullmatch(request.form["move"])
    record = bench.folder.recall("game")
    moves = record.get("moves", [])
    if not decision or request.form["after"] != " ".join([str(record.get("deal")), *moves]):
        raise InputError("That game has moved on. The page now shows where it stands.")
    earlier = moves[:-1] if decision[2] else moves
    bench.folder.remember("game", moves=[*earlier, decision[0]])


@routes.get("/replay")
def recorded(bench: Bench) -> ResponseReturnValue:
    page = _recording(bench, bench.folder.recall("game")).result
    if page is None:
        raise InputError("That game is still being played. Try again in a moment.")
    return Response(page, headers={"Content-Security-Policy": PAGE_POLICY})


def _sentences(settings: Settings) -> list[str]:
    """Those of every rule that the designer has set."""
    keys = [key for key in settings.given if split_key(key)[1] in rule_keys(settings.game)]
    return list(dict.fromkeys(filter(None, map(settings.sentence, keys))))


def _playing(bench: Bench, table: Settings, record: Json) -> Run:
    decisions = tuple(Decision(*move.split("-")) for move in record["moves"])

    def work(run: Run) -> tuple[GameByHand, list[RoundReview]]:
        with open_session(bench.running(run) | {"seed": record["seed"]}) as session:
            game = play_by_hand(session, table, decisions, record["deal"] - 1)
            if game.ending is None:
                return game, []
            run.publish((game, []))
            return game, review(table, game)

    return bench.want("game", ("game", fingerprint(table), record["deal"], decisions), work)


def _recording(bench: Bench, record: Json) -> Run:
    settings, deal, seed = bench.settings, record.get("deal", 1), record.get("seed", bench.seed)
    names = {"p1": "Player 1", "p2": "Player 2"} | bench.names
    telling = Telling(names, "in" if bench.inches else "cm")

    def work(run: Run) -> str:
        return replay_page(to_json(replay(settings, deal, seed=seed)), telling)

    return bench.want("game", ("replay", fingerprint(settings), deal, str(telling)), work)
