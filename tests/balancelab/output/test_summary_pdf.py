import io
from dataclasses import replace
from itertools import pairwise

import pypdf
import pytest

from balancelab.output.pages.one_page import one_page
from balancelab.output.pages.summary_pdf import summary_pdf
from experiments.advice.results import RuleChange, Verdict
from experiments.report.shapes import GameReport, ShortAnswer, Summary
from tests.balancelab.output.sample_report import ADVICE, BREAKOUT, RULE, SUMMARY, VERDICT, standing

GAME = GameReport("countermand", "Countermand", VERDICT, [], [], {}, None, SUMMARY)


def printed(game):
    [page] = pypdf.PdfReader(io.BytesIO(summary_pdf(one_page(game), "The last line."))).pages
    return " ".join(page.extract_text().split())


def test_the_page_has_every_part_in_order():
    parts = [
        "Change the rules before you print",
        "p2 cannot reach",
        VERDICT.headline,
        "The starting life",
        *(RULE.written, RULE.replacement, RULE.example),
        *(*ADVICE.gains, *ADVICE.costs, "pass every check"),
        *VERDICT.settle,
        "How big a penalty? Keep it at 2 cards.",
        "Try a fifth row It changes little.",
    ]
    text = printed(replace(GAME, warning="p2 cannot reach 3 cards."))
    assert sorted(parts, key=text.index) == parts


def test_advice_that_is_not_enough_says_so():
    weak = replace(ADVICE, criteria={"fair": standing(0.5)})
    text = printed(replace(GAME, verdict=replace(VERDICT, proposals=[weak])))
    assert 'still fail "Going first is fair"' in text


@pytest.mark.parametrize("long", ["So many words. " * 900, "W" * 9_000], ids=["words", "one word"])
def test_long_text_stays_on_one_page(long):
    advice = replace(ADVICE, rules=[RuleChange(long, long, long)] * 3, gains=[long])
    verdict = replace(VERDICT, headline=long, proposals=[advice], settle=[long] * 12)
    answers = [ShortAnswer(long, long, "")] * 3
    text = printed(replace(GAME, verdict=verdict, summary=Summary(answers, answers)))
    assert text.endswith("The last line.")
    assert "The report has 2 more." in text


def test_no_line_of_a_shrunken_table_runs_into_the_next():
    answers = [ShortAnswer("Why?", "word " * count, "") for count in range(25, 70, 5)]
    game = replace(GAME, summary=Summary(answers, answers))
    [page] = pypdf.PdfReader(io.BytesIO(summary_pdf(one_page(game), ""))).pages
    tops = []  # of the answers, in heights of their type

    def note(text, matrix, text_matrix, font, size):
        if text.startswith("word"):
            tops.append((matrix[5] / matrix[3] + text_matrix[5]) / size)
            assert matrix[3] < 1

    page.extract_text(visitor_text=note)
    assert len(tops) > 2 * len(answers)
    assert min(below - above for above, below in pairwise(sorted(tops))) > 1


def test_a_users_words_stay_words():
    text = printed(replace(GAME, verdict=replace(VERDICT, settle=[BREAKOUT, "Zoë 李"])))
    assert BREAKOUT in text
    assert "Zoë \\u674e" in text


def test_a_verdict_saved_by_the_first_release_keeps_its_reasons_and_wording():
    saved = Verdict("fix first", ["It is unfair.", "It is slow."], ["Start with 20."], {}, {})
    text = printed(replace(GAME, verdict=saved, summary=None))
    assert all(sentence in text for sentence in (*saved.reasons, *saved.wording))
