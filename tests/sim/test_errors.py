import pickle

import pytest

from sim.config.settings_file import load_settings
from sim.errors import InputError, Limits, Remedy


def test_a_value_out_of_range_carries_its_key_and_limits():
    with pytest.raises(InputError) as refusal:
        load_settings("countermand", {"p2.spin.duds": 3})
    assert refusal.value.key == "p2.spin.duds"
    assert (refusal.value.limits.low, refusal.value.limits.unit) == (0, "share")


def test_the_parts_survive_the_trip_from_another_process():
    remedy = Remedy("option", "To pick one", "coin", "NAME")
    sent = InputError("Two coins were spun.", key="spin", limits=Limits(1, 2), remedy=remedy)
    error = pickle.loads(pickle.dumps(sent))
    assert str(error) == "Two coins were spun. To pick one, add --coin NAME."
    assert vars(error) == vars(sent)
