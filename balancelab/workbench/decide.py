"""Decide: `check` and `advise`, named versions, and any two of them side by side."""

from functools import partial

from flask import abort, request
from flask.typing import ResponseReturnValue

from balancelab.api import open_study
from balancelab.api.verbs import MAX_IDEAS, advise, check
from balancelab.output.serialise import Json, plain
from balancelab.output.settings_files import updated_text, with_aims
from balancelab.workbench import controls
from balancelab.workbench.answers import PlayEstimate, side_by_side
from balancelab.workbench.bench import SETTINGS, Bench, Outcome, Page, fingerprint, restored, stored
from balancelab.workbench.folder import MAX_NAME, VERSIONS
from balancelab.workbench.runs import Run
from experiments.advice.finals import JudgedRuleSet
from experiments.advice.house_rules import house_rules
from experiments.compare import compare
from experiments.core.baseline import baseline, reopened, with_baseline
from experiments.core.goals import read_goals
from experiments.core.measures import measures_of
from experiments.core.thresholds import Thresholds
from experiments.core.wording import capitalised
from sim.config.annotations import (
    BUYERS,
    KEEP,
    ONLY,
    WORDING,
    WRITTEN_FOR,
    is_for_advice,
    is_the_same_for_all_buyers,
    wanted_ranges,
)
from sim.config.declaration import Setting
from sim.config.effort import Effort
from sim.config.settings import Settings, find_key, label_of
from sim.config.settings_file import MAX_BYTES
from sim.errors import InputError
from sim.files import read_text

COMPARE_GAMES = 50_000
OWN, NOW, VERSION = "own", "now", "version "  # what a side of a comparison can be

routes = Page("decide", __name__, url_prefix="/decide")


@routes.get("/")
def page(bench: Bench) -> ResponseReturnValue:
    settings, comparison = bench.settings, _comparison(bench)
    thresholds = Thresholds.declared(bench.game.name).items()
    return bench.page(
        "decide.html",
        check=bench.outcome("check", bench.basis()),
        advice=_advice(bench),
        now=fingerprint(settings, BUYERS),
        changeable=_changeable(settings),
        measures=measures_of(bench.game.name),
        aims=_aims(settings),
        rules=[each for each in bench.game.declared.values() if _is_printed(each)],
        ideas=_ideas(bench),
        versions=list(bench.folder.versions()),
        removed=list(bench.folder.removed(VERSIONS)),
        longest_name=MAX_NAME,
        choices=_choices(bench),
        comparison=comparison,
        differences=_differences(bench, comparison.result) if comparison.result else {},
        thresholds=[controls.threshold_control(*each, bench.thresholds) for each in thresholds],
    )


@routes.action("/check")
def start_check(bench: Bench) -> None:
    verb = partial(check, bench.settings, depth=bench.depth, thresholds=bench.thresholds)
    bench.start("check", bench.basis(), lambda run: verb(**bench.running(run)))


@routes.action("/threshold/<key>")
def move_threshold(bench: Bench, key: str) -> None:
    form = request.form
    setting = Thresholds.declared(bench.game.name).get(key) or abort(404)
    text = form["value"].strip()
    value = controls.read_typed(setting, text, form.get("unit", "")) if text else None
    bench.folder.move_threshold(key, value, form["seen"])


@routes.action("/advise")
def start_advice(bench: Bench) -> None:
    settings, ideas = bench.settings, _ideas_in_use(bench)
    verb = partial(advise, settings, ideas=ideas, depth=bench.depth, thresholds=bench.thresholds)

    def work(run: Run) -> Json:
        advice = verb(**bench.running(run))
        return {
            "asked_for": fingerprint(settings, BUYERS),
            "headline": advice.headline,
            "numbers": advice.numbers,
            "tie": advice.tie,
            "offers": list(map(_offer, [*advice.candidates, *advice.by_size])),
            "candidates": len(advice.candidates),
        }

    bench.start("advice", _advice_basis(bench), work)


def _offer(rule_set: JudgedRuleSet) -> Json:
    """With its whole settings, so that adopting it undoes the last that was adopted."""
    settings = rule_set.result.settings
    notes = settings.annotations.items()
    sentences = {key: value for key, value in notes if key.startswith((WORDING, WRITTEN_FOR))}
    return plain(rule_set) | {
        "settings": stored(settings.given | sentences),
        "fingerprint": fingerprint(settings, BUYERS),
    }


def _advice_basis(bench: Bench) -> Json:
    asked = {key: value for key, value in bench.settings.annotations.items() if is_for_advice(key)}
    return bench.basis() | {"what you ask for": [stored(asked), _ideas_in_use(bench)]}


def _advice(bench: Bench) -> Outcome:
    """Advice stays current while the settings are one of the rule sets that it offers."""
    advice, now = bench.outcome("advice", _advice_basis(bench)), fingerprint(bench.settings, BUYERS)
    if advice.result and any(offer["fingerprint"] == now for offer in advice.result["offers"]):
        return advice._replace(changed=[part for part in advice.changed if part != SETTINGS])
    return advice


@routes.action("/adopt")
def adopt(bench: Bench) -> str:
    advice = _advice(bench)
    offers = advice.result["offers"] if advice.result and not advice.changed else []
    offered = {offer["fingerprint"]: offer["settings"] for offer in offers}
    if request.form["offer"] not in offered:
        raise InputError("This advice was for other settings. Ask for advice again.")
    rules = restored(offered[request.form["offer"]])

    def adopted(now: Settings) -> Settings:
        advised = Settings(now.game, now.annotations | rules, now.evidence)
        return with_baseline(advised, baseline(now))

    bench.change(adopted)
    return "Adopted. Feel it, then hand it over. Undo takes it back."


def _is_printed(setting: Setting) -> bool:
    return is_the_same_for_all_buyers(setting) and setting.origin != "limit"


def _changeable(settings: Settings) -> dict[str, str]:
    """What advice may change, or has been told not to, with its labels."""
    declared = settings.game.declared
    keys = {key for rule in house_rules(settings) for key in rule.changes}
    keys |= set(settings.annotations.get(KEEP, ()))
    for key, setting in declared.items():
        if _is_printed(setting) and (setting.plausible or key in settings.given):
            keys.add(key)
    return {key: setting.label for key, setting in declared.items() if key in keys}


@routes.action("/must-stay")
def must_stay(bench: Bench) -> None:
    asked = {KEEP: request.form.getlist(KEEP), ONLY: request.form.get(ONLY)}
    stated = {key: value for key, value in asked.items() if value}
    bench.change(lambda settings: settings.changed(stated, forget=asked))


def _aims(settings: Settings) -> dict[str, str]:
    """Each in words, by its name in the settings. One that cannot be read is shown as typed."""
    aims = {}
    for name, ends in wanted_ranges(settings.annotations).items():
        try:
            [goal] = read_goals(settings, {name: ends})
            aims[name] = f"{capitalised(goal.measure.about)}: {goal.in_words}."
        except InputError:
            aims[name] = f"{name}={ends}"
    return aims


@routes.action("/aim")
def aim(bench: Bench) -> str:
    """Set an aim, or drop the one that has neither end."""
    form = request.form
    name, ends = form["measure"], [form.get(end, "").strip() for end in ("least", "most")]
    aims = wanted_ranges(bench.settings.annotations)
    if any(ends):
        measure = measures_of(bench.game.name).get(name)
        if measure and measure.is_share:
            ends = [f"{end}%" if end[-1:].isdecimal() else end for end in ends]
        aims[name] = "..".join(ends)
        try:
            read_goals(bench.settings, {name: aims[name]})
        except InputError:
            raise InputError("Give numbers in the unit shown, the smaller one first.") from None
    elif aims.pop(name, None) is None:
        raise InputError("Give the least that you want, the most, or both.")
    bench.change(lambda settings: with_aims(settings, aims))
    return "" if any(ends) else "Dropped. Undo brings it back."


def _ideas(bench: Bench) -> list[Json]:
    """The designer's own. One that was left out stays on the list, to be ticked again."""
    return bench.folder.recall("ideas").get("ideas", [])


def _ideas_in_use(bench: Bench) -> list[Json]:
    return [restored(idea["set"]) for idea in _ideas(bench) if idea["ticked"]]


@routes.action("/idea")
def add_idea(bench: Bench) -> None:
    form = request.form
    key, setting = find_key(bench.game, form["key"])
    if key not in bench.game.declared or not _is_printed(setting):
        raise InputError("Choose a rule from the list.")
    changes = stored({key: controls.read_typed(setting, form["value"].strip(), "")})
    if words := form.get("sentence", "").strip():
        changes[WORDING + key] = words
    sentence = bench.settings.changed(changes).sentence(key)
    others = [idea for idea in _ideas(bench) if idea["set"] != changes]
    if len(_ideas_in_use(bench)) >= MAX_IDEAS:
        raise InputError(f"One search takes {MAX_IDEAS} ideas. Untick some first.")
    idea = {"set": changes, "sentence": sentence, "ticked": True}
    bench.folder.remember("ideas", ideas=[*others, idea])


@routes.action("/ideas")
def tick_ideas(bench: Bench) -> None:
    ticked = request.form.getlist("idea", int)
    ideas = [idea | {"ticked": place in ticked} for place, idea in enumerate(_ideas(bench))]
    bench.folder.remember("ideas", ideas=ideas)


@routes.action("/keep")
def keep(bench: Bench) -> str:
    bench.folder.keep_version(request.form["name"], bench.folder.read_unchanged(bench.seen).content)
    return "Kept."


@routes.action("/open")
def open_version(bench: Bench) -> str:
    name = request.form["name"]
    text = read_text(bench.folder.version(name), MAX_BYTES)
    bench.folder.replace(bench.seen, updated_text(text, _side(bench, VERSION + name), ()).encode())
    return (
        f"Opened {name}, with your table, players and measurements. Undo goes back to what you had."
    )


@routes.action("/remove")
def remove(bench: Bench) -> str:
    name = request.form["name"]
    bench.folder.remove(bench.folder.version(name))
    return f"Removed {name}. You can bring it back from the list below."


@routes.action("/bring-back")
def bring_back(bench: Bench) -> str:
    bench.folder.bring_back(VERSIONS, request.form["name"])
    return "Brought back."


@routes.action("/compare")
def start_comparison(bench: Bench) -> None:
    chosen = [request.form["one"], request.form["other"]]
    if chosen[0] == chosen[1]:
        raise InputError("Choose two different versions.")
    sides, thresholds = [_side(bench, choice) for choice in chosen], bench.thresholds
    names = [_choices(bench)[choice] for choice in chosen]
    if names[0] == names[1]:  # a version named as one of the other choices is
        names[1] += " (2)"

    def work(run: Run) -> Json:
        effort = Effort(COMPARE_GAMES)
        named = {f"“{name}”": side for name, side in zip(names, sides, strict=True)}
        with open_study(sides[0], bench.running(run), effort, thresholds) as study:
            compared = compare(study, named, effort)
        estimates = [PlayEstimate(row.result) for row in compared.rows]
        return plain(compared) | {
            "chosen": chosen,
            "settings": [stored(side.given) for side in sides],
            "players": [estimate.players for estimate in estimates],
            "figures": side_by_side(estimates),
        }

    bench.start("comparison", _comparison_basis(bench, chosen), work)


def _comparison(bench: Bench) -> Outcome:
    chosen = (bench.folder.recall("comparison").get("result") or {}).get("chosen", [])
    return bench.outcome("comparison", _comparison_basis(bench, chosen))


def _comparison_basis(bench: Bench, chosen: list[str]) -> Json:
    marks = []
    for choice in chosen:
        try:
            marks.append(fingerprint(_side(bench, choice), BUYERS))
        except InputError:  # a version that has been removed
            marks.append("")
    return bench.basis() | {SETTINGS: marks}


def _choices(bench: Bench) -> dict[str, str]:
    kept = {VERSION + name: name for name in bench.folder.versions()}
    return {OWN: "Your game", NOW: "Your rules now", **kept}


def _side(bench: Bench, choice: str) -> Settings:
    if choice == NOW:
        return bench.settings
    if choice == OWN:
        return baseline(bench.settings)
    version = bench.folder.load(bench.folder.version(choice.removeprefix(VERSION)))
    return reopened(version, bench.settings)


def _differences(bench: Bench, compared: Json) -> dict[str, list[str]]:
    sides = [Settings(bench.game, given) for given in compared["settings"]]
    return {
        label_of(bench.game, key): [controls.control(s, key, bench.inches).spoken for s in sides]
        for key in compared["rows"][0]["set"]
    }
