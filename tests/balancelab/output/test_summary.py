import io
from dataclasses import replace

import pypdf
import pytest

from balancelab.output.pages.summary import game_summary, summary_pdf
from experiments.advice.results import RuleChange
from experiments.report.shapes import GameReport, ShortAnswer, Summary
from tests.balancelab.output.sample_report import ADVICE, BREAKOUT, RULE, SUMMARY, VERDICT

GAME = GameReport("countermand", "Countermand", "W3N8R", VERDICT, [], [], {}, None, SUMMARY)


def printed(game):
    [page] = pypdf.PdfReader(io.BytesIO(summary_pdf(game_summary(game), "The last line."))).pages
    return " ".join(page.extract_text().split())


def test_the_page_has_every_part_in_order():
    parts = [
        "Change the rules before you print",
        "p2 cannot reach",
        "Start with 10 life.",
        *(RULE.replacement, RULE.example, RULE.written),
        *("your rules (W3N8R)", *ADVICE.gains, *ADVICE.costs, "(K7M2Q): Passes every check."),
        "How big a penalty? Keep it at 2 cards. Your rules: Raise it.",
        "Try a fifth row. It changes little.",
        *VERDICT.settle,
    ]
    text = printed(replace(GAME, warning="p2 cannot reach 3 cards."))
    assert sorted(parts, key=text.index) == parts


@pytest.mark.parametrize(
    ("call", "enough", "said"),
    [
        ("fix first", False, "falls short"),
        ("print", False, "falls short"),
        ("draft", True, "draft"),
    ],
)
def test_advice_that_is_not_enough_is_never_called_fit_to_print(call, enough, said):
    weak = replace(ADVICE, call=call, enough=enough)
    text = printed(replace(GAME, verdict=replace(VERDICT, proposals=[weak])))
    assert said in text
    assert "print these sentences" not in text.lower()


@pytest.mark.parametrize("long", ["So many words. " * 900, "W" * 9_000], ids=["words", "one word"])
def test_long_text_stays_on_one_page(long):
    advice = replace(ADVICE, rules=[RuleChange(long, long, long)] * 3, gains=[long])
    verdict = replace(VERDICT, headline=long, proposals=[advice], notes=[long] * 14)
    answers = [ShortAnswer(long, long, "")] * 3
    text = printed(replace(GAME, verdict=verdict, summary=Summary(answers, answers)))
    assert text.endswith("The last line.")
    assert "The report has 2 more." in text


def test_a_users_words_stay_words():
    text = printed(replace(GAME, verdict=replace(VERDICT, settle=[BREAKOUT, "Zoë 李"])))
    assert BREAKOUT in text
    assert "Zoë \\u674e" in text
