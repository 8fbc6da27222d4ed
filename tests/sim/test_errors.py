import pickle

from sim.errors import InputError, Remedy


def test_the_parts_survive_the_trip_from_another_process():
    remedy = Remedy("option", "To pick one", "coin", "NAME")
    sent = InputError("Two coins were spun.", remedy=remedy)
    error = pickle.loads(pickle.dumps(sent))
    assert str(error) == "Two coins were spun. To pick one, add --coin NAME."
    assert vars(error) == vars(sent)
