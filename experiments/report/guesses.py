"""The guesses, ranked from the same joint sample of buyers' tables that `check` judges."""

from experiments.advice.buyers import BROUGHT
from experiments.advice.check import CheckResult, check_as_written, guesses_in_words, still_guessed
from experiments.core.findings import Chart, Figure, Finding, ResultTable, Series
from experiments.core.session import Study
from experiments.core.wording import listed

QUESTION = "Which answers rest on a guess, and what should be measured next?"
MOST_DRAWN = 10


def answer(study: Study) -> Finding:
    checked = check_as_written(study)
    sentences = [f"Tell us {listed(checked.measure)}."] if checked.measure else []
    if checked.guesses:
        sentences.append(guesses_in_words(checked.guesses))
    else:
        sentences.append("Nothing that differs between tables stood out from these games' noise.")
    # Buyers bring their own coin and arms, so measuring the designer's would settle nothing.
    measurable = [
        guess for guess in checked.guesses if len(guess.keys) == 1 and guess.keys[0] not in BROUGHT
    ][:2]
    notes = [
        f"All of them vary together over {checked.tables:,} buyers' tables, so two that matter "
        "only together can be seen. A step is 3 points of a share, or a quarter of any other "
        "limit. A guess that is not listed did not stand out, which does not prove it harmless."
    ]
    if measurable:
        about = listed([guess.about[0] for guess in measurable])
        notes.insert(0, f"Of the lab's own guesses, a playtest should first look at {about}.")
    next_up = [*still_guessed(study.settings), *(guess.keys[0] for guess in measurable)]
    return Finding(
        " ".join(sentences),
        pictures=[_chart(checked)] if checked.guesses else [],
        tables=[_table(checked)] if checked.guesses else [],
        notes=notes,
        data={"measure_next": next_up},
    )


def _sizes(checked: CheckResult) -> list[Figure | None]:
    return [
        Figure(guess.steps, guess.low, guess.high, checked.criteria[guess.criterion].games)
        for guess in checked.guesses
    ]


def _chart(checked: CheckResult) -> Chart:
    names = [", with ".join(guess.about) for guess in checked.guesses[:MOST_DRAWN]]
    series = [Series("effect", _sizes(checked)[:MOST_DRAWN])]
    return Chart("bars", "How far each guess moves a check", "guess", "steps", names, series)


def _table(checked: CheckResult) -> ResultTable:
    return ResultTable(
        "Guesses that stood out",
        ["Guess", "Setting", "The check that it moves most", "Steps"],
        [
            [
                ", with ".join(guess.about),
                ", ".join(guess.keys),
                checked.criteria[guess.criterion].title,
                size,
            ]
            for guess, size in zip(checked.guesses, _sizes(checked), strict=True)
        ],
    )
