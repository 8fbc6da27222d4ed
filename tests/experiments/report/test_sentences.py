"""Every question survives unusual settings, in sentences that a designer can read."""

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from balancelab.output.serialise import dumps, plain
from experiments.core.session import Session, Study
from experiments.report.questions import NO_ANSWER, ask, questions_of
from sim.config.effort import Effort
from sim.config.settings_file import load_settings
from sim.engine.runner import Runner
from sim.errors import InputError
from tests.sentences import assert_reads_well

QUESTIONS = {
    "countermand": ["going_first", "pace", "bodies", "remarks", "length", "table", "luck"],
    # Those that learn best play for large tables are too slow; their own tests read their answers.
    "durdle": ["best_play", "standoff", "how_often", "card", "life"],
}
SMALL = {
    "countermand": {"cards": 12, "spin.median": 4, "max_turns": 40},
    "durdle": {"quick": "1,2", "durdle": "2", "life": 2, "max_rounds": 30, "buyers.players": 2},
}
ODDITIES = {
    "countermand": [
        {"cards": 2},
        {"cards": 5, "table.rows": 1},
        {"table.layout": "XOXOXO/OXOXOX"},
        {"penalty": 0},
        {"penalty": 1},
        {"penalty": "1+caught_before"},
        {"win_at": "max(cards+1-round, cards/2+1)"},
        {"give_back": "if(turn=1, flips/2, 0)"},
        {"turn_hands": "if(turn=1, 1, 2)"},
        {"turn_limit": 2},
        {"max_turns": 1},
        {"table.gap": 0.2, "stance": "free"},
        {"furniture.shape": "round", "furniture.width": 140},
        {"furniture.width": 120, "furniture.depth": 60, "table.seating": "corner"},
        {"table.model": "even"},
        {"spin.distribution": "fixed", "spin.duds": 0, "spin.abrupt": 0},
        {"spin.distribution": "empirical", "spin.times": "3,4,9"},
        {"strategy": "quota:0"},
        {"p2.reach": 10, "p2.mobility": "seated"},
        {"population": "adults", "first": "random"},
        {"forget": 1},
    ],
    "durdle": [
        {"life": 1},
        {"life": "1+floor(players/8)"},
        {"life": "max(2-floor(players/50), 0)"},
        {"p1.life": 3},
        {"players": 5},
        {"quick": "1", "durdle": "1"},
        {"damage.match": "3*attack"},
        {"damage.miss": "0", "damage.quick": "0", "damage.match": "0"},
        {"heal": "durdled"},
        {"no_repeat": True, "durdle": "1,2"},
        {"strategy": "fixed:Q1"},
        {"stall_rounds": 1},
        {"max_rounds": 1},
        {"patience": 1},
    ],
}


def assert_answers_read_well(game, oddities, games):
    try:
        rules = load_settings(
            game, SMALL[game] | {k: v for odd in oddities for k, v in odd.items()}
        )
        study = Study(Session(1, Runner(1)), rules, "quick", fixed_effort=Effort(games), tables=2)
        study.session.match(rules)
    except InputError:
        assume(False)
    for key in QUESTIONS[game]:
        finding = ask(study, questions_of(game)[key], in_depth=True)
        dumps(plain(finding))
        assert finding.answer != NO_ANSWER, finding.notes
        for text in (finding.answer, *finding.briefs.values()):
            assert_reads_well(text)


def oddities_of(game):
    return st.lists(st.sampled_from(ODDITIES[game]), min_size=2, max_size=4)


@settings(max_examples=6)
@given(oddities_of("countermand"), st.sampled_from([1, 30]))
def test_countermand(oddities, games):
    assert_answers_read_well("countermand", oddities, games)


@settings(max_examples=3)
@given(oddities_of("durdle"), st.sampled_from([1, 30]))
def test_durdle(oddities, games):
    assert_answers_read_well("durdle", oddities, games)
