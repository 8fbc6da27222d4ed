"""A reader who had only the printed words worked out the same rounds as the simulator.

The answers in `blind_reading.json` are model-labelled. They hold for the words that were read, so a
reworded rule needs a new reading: show a fresh reader `printed` and each `question`.
"""

import json
from pathlib import Path

import pytest

from tests.balancelab.output.kit.reading import printed, question, simulated

READING = json.loads(Path(__file__).with_name("blind_reading.json").read_text("utf-8"))


@pytest.mark.parametrize("read", READING["sets"], ids=lambda read: f"{read['game']} {read['set']}")
def test_the_words_that_were_read_are_printed_and_gave_the_simulated_answers(read):
    game, changes = read["game"], read["set"]
    kept = [line for line in READING["base"][game] if line not in read["without"]]
    assert sorted(printed(game, changes)) == sorted(kept + read["with"])
    for situation, answer in read["cases"]:
        assert simulated(game, changes, situation) == answer, question(game, situation)
