import pytest

import balancelab
from experiments.advice.criteria import Judgement, judge
from experiments.advice.verdict import weigh
from experiments.core.findings import ADVICE, Problem
from experiments.core.inputs import guesses
from experiments.core.session import Session
from experiments.core.study import Study
from experiments.core.thresholds import Thresholds
from sim.config.settings_file import load_settings

PASSES = Judgement("ends", True, "It ends", [], None)
FAILS = Judgement("fair", False, "It is unfair", [], None)
FLIPS = Judgement("length", False, "It is long", ["pause"], None)
FIX = Problem("Start is too high.", "Start with 22.", {"start": 22}, about="fair")


@pytest.mark.parametrize(
    ("judgements", "problems", "call", "first_reason"),
    [
        ([PASSES], [], "print", "It ends."),
        ([PASSES], [Problem("A brainless line wins.")], "fix first", "A brainless line wins."),
        ([PASSES, FLIPS, FAILS], [FIX], "fix first", "Start is too high."),
        (
            [PASSES, FLIPS],
            [],
            "measure first",
            "It is long. But that could pass, depending on pause.",
        ),
    ],
)
def test_the_call_follows_from_the_judgements(judgements, problems, call, first_reason):
    verdict = weigh(judgements, problems, {})
    assert verdict.call == call
    assert verdict.reasons[0].startswith(first_reason)


def judged(thresholds=None, pinned=False, **rules):
    settings = load_settings("countermand", {"table.model": "even", **rules})
    if pinned:
        settings = settings.changed({guess.key: guess.default for guess in guesses(settings)})
    study = Study(Session(1), settings, thresholds=Thresholds.read(thresholds or {}))
    return {each.name: each for each in judge(study)}


def test_a_conclusion_flips_only_while_its_input_is_a_guess():
    guessed, pinned = (judged({"fair": 0.06}, pinned)["fair"] for pinned in (False, True))
    assert (guessed.passes, "(spin.median)" in guessed.flips_with[0]) == (False, True)
    assert (pinned.passes, pinned.flips_with) == (False, [])


def test_a_fix_or_a_looser_threshold_passes():
    assert judged(pinned=True, start=22)["fair"].passes
    assert judged({"fair": "10%"}, pinned=True)["fair"].passes


def test_sensitivity_ranks_real_effects_and_calls_noise_noise():
    result = balancelab.sensitivity(
        "countermand", set={"table.model": "even"}, games=20_000, seed=1
    )
    effects = {effect.key: effect for effect in result.effects}
    assert result.effects[0].key == "spin.median"
    assert effects["pause"].share is None
    # 4.5 s more between each two of a typical game's 35 or so turns.
    assert 2 < effects["pause"].minutes.value < 3


def test_compare_tells_a_change_from_none():
    variants = [{"start": 22}, {"penalty_per": "hand"}]
    result = balancelab.compare(
        "countermand", variants=variants, set={"table.model": "even"}, seed=1
    )
    change = result.rows[1].against_first["first player wins"]
    assert change.low < 0.49956 - 0.589066 < change.high
    assert "penalty_per=hand, nothing detectable" in result.finding.answer


def test_a_game_that_is_fair_by_not_ending_flips_nothing():
    fair = judged(max_turns=150)["fair"]  # short spins leave half of these games unfinished
    assert (fair.passes, fair.flips_with) == (False, [])


def test_advice_is_printed_but_decides_nothing():
    verdict = weigh([PASSES], [Problem("Few know it.", "Use two hands.", about=ADVICE)], {})
    assert (verdict.call, verdict.wording) == ("print", ["Use two hands."])
