import numpy as np
import pytest
from numpy.testing import assert_allclose

from course_utils import sequence_models

pytestmark = pytest.mark.filterwarnings("error")

CHAIN = {"start_H": [0.6, 0.4], "transition_H": [[0.8, 0.2], [0.3, 0.7]]}
EMISSIONS = {
    1: [[0.7, 0.2, 0.05, 0.05], [0.05, 0.05, 0.3, 0.6]],
    2: (0.88 * np.eye(4) + 0.03).reshape(2, 2, 4),
}


def simulate(memory, count, seed):
    truth = sequence_models.directed(memory, 1, 2, 4)
    truth = truth.with_tables(**CHAIN, emission=EMISSIONS[memory])
    return truth.sample(count, 5, seed).observations["O"]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("memory", [1, 2])
def test_the_true_structure_is_found(memory, seed):
    found = sequence_models.search(
        simulate(memory, 400, seed), 4, chains=[1], states=[1, 2], tolerance=1e-3, rng=seed
    )
    assert found.table.index[0] == (memory, 1, 2)
    assert found.best is found.fits[memory, 1, 2].model


def test_scores_weights_and_predictions():
    rows, new, calls = simulate(1, 12, 0), simulate(1, 3, 1), []
    found = sequence_models.search(
        np.vstack([rows, np.full(5, np.nan)]),  # a blank sequence is not part of the sample
        4,
        states=[2],
        restarts=0,
        max_iterations=3,
        progress=lambda *call: calls.append(call),
    )
    models = [found.fits[key].model for key in found.table.index]
    scores = [m.log_likelihoods(rows).sum() - m.free_parameters(5) / 2 * np.log(12) for m in models]
    weights = np.exp(scores) / np.exp(scores).sum()
    assert_allclose(found.table["BIC"], sorted(scores, reverse=True))
    assert_allclose(found.table["weight"], weights)
    chances = weights @ np.exp([model.log_likelihoods(new) for model in models])
    assert_allclose(found.log_predictions(new), np.log(chances))
    assert calls == [(done, 4) for done in range(1, 5)]
    assert not found.table["converged"].any()
    assert "BIC" in repr(found)


@pytest.mark.parametrize(
    ("sequences", "options", "message"),
    [
        ([0, 1, 1, 0], {}, "cut a long sequence"),
        ([[0, 1], [1]], {}, "one length"),
        ({"O": [[0, 1], [1, 0]]}, {}, "not as a dict"),
        ([[0, 1], [1, 0]], {"states": []}, "no models"),
        ([[0, 1], [1, 2]], {}, "not a known symbol"),
    ],
)
def test_bad_searches_are_refused(sequences, options, message):
    with pytest.raises(ValueError, match=message):
        sequence_models.search(sequences, 2, **options)
