import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim.config.declaration import Setting
from sim.config.formula import LARGEST, Formula, OrFormula
from sim.config.values import Whole
from sim.errors import InputError
from sim.jit.compiling import kernel
from sim.jit.formulas import address_of, evaluate, raise_any_fault

NAMES = ("turn", "held")
RULE = Setting("rule", 0, OrFormula(Whole(0, 99), "rule", NAMES), "rule", "")
SIGNED = Setting("gain", 0, OrFormula(Whole(-9, 9), "gain", NAMES, -LARGEST), "rule", "")


@kernel
def _in_a_kernel(address, turn, held):
    return evaluate(address, (turn, held))


def compiled(formula, turn, held):
    result = _in_a_kernel(address_of(formula, NAMES), turn, held)
    raise_any_fault()
    return result


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + turn * 2", 7),
        ("= (1 + TURN) * 2", 8),
        ("held - turn - 1", 6),
        ("held / turn / 2", 1),
        ("1 / turn * 3", 1),
        ("(0.1 + 0.2) * held = 3", 1),
        ("0.7 * held", 7),
        ("turn - held", 0),
        ("floor(-held / turn) + 5", 1),
        ("held / (1 - turn) + 6", 1),
        ("abs(turn - held) / 2", 3),
        ("Max(1, turn, 2) + min(held, 4.5)", 7),
        ("(turn <> 3) + (turn != 2) + (turn == 3) + (turn <= 3) + (turn >= 4) + (turn < 3)", 3),
        ("turn = 3 or held = 0 and turn = 0", 1),
        ("not turn = 4", 1),
        ("NOT(turn = 4) * 5", 5),
        ("AND(turn, held > 9) + or(0, 0)", 1),
        ("if(turn = 3, 8, 1 / (turn - 3))", 8),
        ("99999999999 * 99999999999 * turn / 99999999999 / 99999999999", 3),
        ("99999999999 * turn", LARGEST),
        ("MAX(1;turn*1,5)", 4),
        ("held*1,5", 15),
        ("INT(turn*2,5)", 7),
        ("max(min(52,72-held),27)", 52),
        ("if(turn=3,1,2)", 1),
        ("max(1,(turn*1,5))", 4),
        ("ROUNDUP(turn/2,0)", 2),
        ("held*50%", 5),
        ("held\N{MINUS SIGN}turn\N{MULTIPLICATION SIGN}2", 4),
        ("IF(turn≥3,2,1) + (held≤9) + (turn≠2) + held÷5 + turn²", 14),
        ("2^turn + POWER(held; 2) + turn**2", 117),
        ("held * 2^-1 + (-1)^turn + 0.5^2 * 4", 5),
        ("min(2^(held*10), 7)", 7),
        ("if(TRUE, turn, 0) + FALSE()", 3),
    ],
)
def test_worked_by_hand_at_turn_3_with_10_held(text, expected):
    formula = RULE.read(text, "rule")
    assert formula(turn=3, held=10) == expected
    assert compiled(formula, 3, 10) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ROUND(2.5, 0)", 3),
        ("ROUND(-2.5)", -3),
        ("ROUND(2.49, 0)", 2),
        ("ROUND(2.15, 1) * 10", 22),
        ("ROUND(25, -1)", 30),
        ("ROUNDUP(-3.1, 0)", -4),
        ("ROUNDUP(3, 0)", 3),
        ("ROUNDDOWN(-3.9, 0)", -3),
        ("TRUNC(-8.9)", -8),
        ("INT(-8.1)", -9),
        ("CEILING(-2.5, 2)", -2),
        ("CEILING(2.5)", 3),
        ("FLOOR(7, 3)", 6),
        ("MOD(-3, 2)", 1),
        ("MOD(3, -2)", -1),
        ("MOD(2.5, 1) * 10", 5),
        ("QUOTIENT(-10, 3)", -3),
    ],
)
def test_roundings_and_remainders_treat_signs_as_a_spreadsheet_does(text, expected):
    formula = SIGNED.read(text, "gain")
    assert formula() == compiled(formula, 0, 0) == expected


def test_round_is_both_a_name_and_a_function():
    rule = Setting("rule", 0, OrFormula(Whole(0, 99), "rule", ("round",)), "rule", "")
    assert rule.read("round(round/2) + round", "rule")(round=3) == 5
    with pytest.raises(InputError, match=r"write round\*\("):
        rule.read("round(1 + round)", "rule")


@pytest.mark.parametrize(("text", "fault"), [("turn^0.5", "not a whole"), ("9^(9^held)", "large")])
def test_a_power_that_cannot_be_worked_out_is_refused_with_its_values(text, fault):
    with pytest.raises(InputError, match=f"{fault}.* when "):
        compiled(RULE.read(text, "rule"), 3, 10)


def test_a_plain_number_stays_one_and_keeps_its_limits():
    assert [RULE.read(given, "rule") for given in (4, "4", "=4")] == [4, 4, 4]
    for given_ in ("-1", "100", "2.5", ""):
        with pytest.raises(InputError, match="whole number from 0 to 99, or a formula in turn"):
            RULE.read(given_, "rule")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 + trun", "no name 'trun'. Did you mean turn?"),
        ("__import__('os')", "no function '__import__'"),
        ("turn */ 2", "'/' where a number or a name"),
        ("2 held", "as in 2*held"),
        ("2x", "as in 2*turn"),
        ("2\N{MULTIPLICATION SIGN}", "as in 2*turn"),
        ("+2", "as in turn+2"),
        ("50%", "as in turn*50%"),
        ("TRUE", "whole number"),
        ("-turn", "0 in every case"),
        ("if(turn > 2, -held/2, 0)", "0 in every case"),
        ("MAX(1,turn*1,5)", "1,5 may be one number or two. For one, write 1.5"),
        ("ROUNDUP(turn*1,5)", "1,5 may be one number or two"),
        ("if(turn, held*1,5, 2)", "1,5 may be one number or two"),
        ("turn*1,200", "thousands"),
        ("min(turn; held, 2)", "both commas and semicolons"),
        ("turn % 2", "mod(a, b)"),
        ("5 + -turn^2", "-(a^2)"),
        ("2^turn^2", "brackets"),
        ("SQRT(turn)", "no function 'sqrt'. The functions are if, and,"),
        ("mod(" * 12 + "turn" + ", 7)" * 12, "too many roundings"),
        ("(turn + 1", "ends where `)`"),
        ("if(turn, 1)", "if(test, then, otherwise)"),
        ("1 < turn < 5", "two things at a time"),
        ("1+" * 300 + "1", "500 characters"),
        ("(" * 21 + "turn" + ")" * 21, "nested 20 deep"),
        ("-" * 400 + "turn", "nested 20 deep"),
    ],
)
def test_refusals_name_the_key_and_the_cause(text, message):
    with pytest.raises(InputError) as refusal:
        RULE.read(text, "rule")
    assert str(refusal.value).startswith("rule cannot be")
    assert message in str(refusal.value)


def test_the_longest_formula_is_worked_out():
    formula = RULE.read("turn" + "+1" * 248, "rule")
    assert formula(turn=3) == compiled(formula, 3, 0) == 251


def test_a_division_by_zero_gives_the_values():
    formula = RULE.read("held / (turn - 2)", "rule")
    for attempt in (
        lambda: compiled(formula, 2, 1),
        lambda: formula(turn=2, held=1),
    ):
        with pytest.raises(InputError, match=r"rule = .* by zero when held is 1 and turn is 2"):
            attempt()
    assert compiled(formula, 4, 6) == 3


PIECES = [*"+-*/(),=<>.0129 ", *NAMES, "if(", "min(", "not", " and ", "<>", "\0", "é", *"²^%;x"]


@settings(max_examples=500)
@given(st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_a_value_or_a_refusal(text):
    try:
        rule = RULE.read(text, "rule")
        value = rule(turn=3, held=10) if isinstance(rule, Formula) else rule
    except InputError as refusal:
        assert str(refusal).startswith("rule ")
    else:
        assert 0 <= value <= LARGEST


def _combined(parts):
    """Pairs of a formula's text and the same thing in Python."""
    forms = [(f"({{}} {sign} {{}})",) * 2 for sign in "+-*/"]
    forms += [(f"({{}} {sign} {{}})", f"F({{}} {sign} {{}})") for sign in ("<", ">=", "==")]
    forms += [("min({}, {})",) * 2, ("max({}, {})",) * 2, ("abs({})",) * 2, ("(-{})",) * 2]
    forms += [
        ("mod({}, {})", "({} % {})"),
        ("({})^3", "({})**3"),
        ("ceiling({})", "F(math.ceil({}))"),
        ("trunc({})", "F(math.trunc({}))"),
        ("floor({})", "F(math.floor({}))"),
        ("({} and {})", "F(bool({} and {}))"),
        ("({} or {})", "F(bool({} or {}))"),
        ("(not {})", "F(not {})"),
        ("if({}, {}, {})", "({1} if {0} else {2})"),
    ]
    return st.builds(
        lambda form, three: tuple(form[n].format(*(part[n] for part in three)) for n in (0, 1)),
        st.sampled_from(forms),
        st.tuples(parts, parts, parts),
    )


LEAVES = st.sampled_from([(x, x) for x in NAMES] + [(x, f"F('{x}')") for x in ("0", "3", "0.35")])


@settings(max_examples=150)
@given(_combined(st.recursive(LEAVES, _combined, max_leaves=12)), st.integers(0, 5), st.integers())
def test_both_evaluators_agree_with_pythons_fractions(pair, turn, held):
    held %= 2**62
    formula = SIGNED.read(pair[0], "gain")
    names = {"F": Fraction, "math": math, "turn": Fraction(turn), "held": Fraction(held)}
    try:
        expected = min(max(math.floor(eval(pair[1], names)), -LARGEST), LARGEST)
    except ZeroDivisionError:
        with pytest.raises(InputError, match="divides by zero"):
            compiled(formula, turn, held)
    else:
        assert formula(turn=turn, held=held) == compiled(formula, turn, held) == expected
