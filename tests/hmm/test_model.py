import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from course_utils import hmm
from tests.hmm.reference import everywhere, listing, random_model

PLAIN = random_model(np.random.default_rng(0), 2, 3)
TABLES = {"start": PLAIN.start, "transition": PLAIN.transition, "emission": PLAIN.emission}


@pytest.mark.parametrize("container", [list, tuple, iter, np.array, pd.Series, pd.Categorical])
@pytest.mark.parametrize("symbols", [(0, 1, 2), (2, 0, 1), (1, 2, 3), "cab", ("do", "re", "mi")])
def test_symbols_are_read_as_labels_never_as_positions(symbols, container):
    model, numbers = hmm.HMM(**TABLES, symbols=symbols), [0, 1, 1, 2, 0]
    found = hmm.log_likelihood(model, container([symbols[i] for i in numbers]))
    assert found == pytest.approx(listing(PLAIN, numbers).log_likelihood)


@pytest.mark.parametrize(
    "observations",
    [
        [2, None, 0],
        np.array([2, np.nan, 0]),
        np.ma.array([2, 1, 0], mask=[False, True, False]),
        pd.Series([2, None, 0], index=[7, 0, 1]),
        pd.Series([2, None, 0], dtype="Int64"),
        pd.Series([2, None, 0], dtype="category"),
    ],
)
def test_ways_to_be_missing(observations):
    filled = sum(np.exp(hmm.log_likelihood(PLAIN, [2, symbol, 0])) for symbol in range(3))
    assert np.exp(hmm.log_likelihood(PLAIN, observations)) == pytest.approx(filled)


@pytest.mark.parametrize("states", [(1, 0), ("hot", "cold"), (("C", 1), ("G", 2)), (7, "x")])
def test_paths_carry_the_states_labels(states):
    model, x = hmm.HMM(**TABLES, states=states), [0, 1, 2, 2, 0]
    best = hmm.viterbi(model, x)
    assert best.numbers.tolist() == hmm.viterbi(PLAIN, x).path.tolist()
    assert best.path.tolist() == [states[i] for i in best.numbers]
    assert set(hmm.sample_paths(model, x, 50, rng=0).flat) == set(states)
    assert set(model.sample(200, rng=0).states) == set(states)


def test_samples_follow_the_tables():
    model = random_model(np.random.default_rng(1), 3, rare=everywhere(0.0))
    states, outputs = model.sample(30_000, rng=0)
    for table, pair in (
        (model.transition, (states[:-1], states[1:])),
        (model.emission, (states, outputs)),
    ):
        counts = np.zeros(table.shape)
        np.add.at(counts, pair, 1)
        expected = table * counts.sum(axis=1, keepdims=True)
        assert np.all(np.abs(counts - expected) <= 5 * np.sqrt(expected))
    firsts = [model.sample(1, rng=seed).states[0] for seed in range(1000)]
    assert_allclose(np.bincount(firsts, minlength=3) / 1000, model.start, atol=0.06)


@pytest.mark.parametrize(
    ("observations", "message"),
    [
        ([], "empty"),
        (np.array([], dtype=int), "empty"),
        *(
            (container([0, bad]), "position 1: .* not a known symbol. Choose from 0, 1, 2")
            for bad in (-1, 3, 1.5)
            for container in (list, np.array)
        ),
        ("0 1", "position 1: ' '"),
        ([[0, 1], [1, 2]], "flat"),
        (np.zeros((3, 1), dtype=int), "flat"),
        (pd.DataFrame([[2, 2], [1, 0]]), "not a DataFrame"),
        ({0, 1}, "not a set"),
        (2, "sequence of symbols"),
        (np.array(2), "sequence of symbols"),
    ],
)
def test_bad_observations_are_refused(observations, message):
    with pytest.raises(ValueError, match=message):
        hmm.log_likelihood(PLAIN, observations)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"start": [0.5, 0.4]}, "start sums to 0.9"),
        ({"start": [1.5, -0.5]}, "none negative"),
        ({"start": [np.nan, 1]}, "no NaN"),
        ({"start": []}, "for each state"),
        ({"transition": [[0.9, 0.3], [0.1, 0.7]]}, "transposed"),
        ({"transition": [[1], [0.5, 0.5]]}, "of one length"),
        ({"transition": PLAIN.emission}, "2 by 2"),
        ({"emission": [[1, 0], [0.5, 0.6]]}, "Row 1 of emission sums to 1.1"),
        ({"emission": np.eye(3)}, "2 in all"),
        ({"states": "aa"}, "different labels"),
        ({"symbols": "ab"}, "3 different labels"),
    ],
)
def test_bad_tables_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        hmm.HMM(**TABLES | change)


def test_a_model_cannot_be_changed_after_its_checks():
    start = np.array([0.5, 0.5])
    model = hmm.HMM(**TABLES | {"start": start})
    start[0] = 9
    assert model.start[0] == 0.5
    with pytest.raises(ValueError, match="read-only"):
        model.transition[0, 0] = 9
    with pytest.raises(AttributeError):
        model.start = start


def test_labels_are_shown_as_text():
    model = hmm.HMM.random(["<b>", "y"], 3, rng=0)
    assert "<b>" in repr(model)
    assert "<b>" not in model._repr_html_()
    assert_allclose(model.to_frame()["emission"], model.emission)
