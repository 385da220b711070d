"""What pandas hands an analyst is read rightly, or refused."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from course_utils import diagnostics, grid, hmm, learning, networks, sequence_models
from course_utils.markov import MarkovChain

DAYS = pd.DataFrame({"rain": list("ynnnyn"), "lawn": list("wdwdwd")})
ROWS = [[0.9, 0.1], [0.2, 0.8]]
MOVES = pd.DataFrame(ROWS, list("ab"), list("ab"))
HEADED = pd.DataFrame(ROWS, columns=list("ab"))
BACKWARDS = pd.Series({"b": 0.3, "a": 0.7})
TOTALLED = pd.crosstab(DAYS.rain, DAYS.lawn, margins=True)
FOLLOWING = pd.crosstab(DAYS.rain, DAYS.rain.shift(-1), normalize="index", margins=True)
STEPS = pd.DataFrame([[0, 0], [1, 1]], list("ab"))
ONE_GAUSSIAN = hmm.GaussianHMM([1], [[1]], [0], [1])
CHAIN = sequence_models.directed(1, 1, 2, 2)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: networks.upin({"rain, lawn": TOTALLED}), "margins"),
        (lambda: learning.dirichlet_evidence(TOTALLED), "margins"),
        (lambda: MarkovChain.from_matrix(FOLLOWING), "margins"),
        (lambda: MarkovChain.from_matrix(HEADED, ["b", "a"]), "one axis only"),
        (lambda: hmm.HMM([0.5, 0.5], HEADED, ROWS, ["b", "a"]), "one axis only"),
        (lambda: hmm.HMM(BACKWARDS, MOVES, ROWS), "follow either"),
        (lambda: networks.dpin({"x": BACKWARDS, "y | x": MOVES, "z | x": ROWS}), "follow either"),
        (
            lambda: learning.tie(
                networks.dpin({"x": BACKWARDS, "y": MOVES.loc["a"]}), [["x", "y"]]
            ),
            "one order",
        ),
        (lambda: CHAIN.log_likelihoods({"O": STEPS, "H": STEPS[::-1]}), "one order"),
        (lambda: ONE_GAUSSIAN.encode(pd.Series(pd.to_timedelta(["1D", None]))), "not times"),
        (lambda: MarkovChain.from_rows({"a": pd.Series([0.5, 0.5], ["a", "a"])}), "different"),
        (lambda: hmm.HMM([1], [[1]], [[0.3, 0.7]], symbols=[[1], [2]]), "hashable"),
        (lambda: learning.starting_network("x", pd.DataFrame({"x": [[1], [2]]})), "hashable"),
    ],
)
def test_two_readings_are_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_all_is_a_state_once_it_is_listed():
    shares = pd.Series({"Some": 0.3, "All": 0.7})
    assert networks.dpin({"x": shares}, ["All", "Some"]).tables["x"]["All"] == 0.7


def test_a_range_with_a_step_is_a_set_of_labels():
    assert networks.dpin({"x": pd.Series([0.3, 0.7], range(0, 20, 10))}).states["x"] == (0, 10)


def test_predictions_may_have_a_column_for_each_model():
    predictions = pd.DataFrame({"a": [0.1, 0.9], "b": [0.8, 0.2]})
    assert_allclose(learning.averaged(predictions, np.log(BACKWARDS)), [0.31, 0.69])


def test_a_groupby_is_a_set_of_sequences():
    groups = DAYS.groupby("rain").lawn
    assert MarkovChain.fit(groups) == MarkovChain.fit(["dwdd", "ww"])


def test_groups_may_name_a_column():
    sizes = learning.cross_validate(lambda _, held: len(held), DAYS[:4], 2, groups="rain")
    assert sorted(sizes) == [1, 3]


@pytest.mark.parametrize(
    ("states", "column"),
    [
        ([0.1, 0.2], np.array([0.1, 0.2], "float32")),
        (list(pd.date_range("2020", periods=2)), np.array(["2020-01-01", "2020-01-02"], "M8[ns]")),
    ],
)
def test_numpys_types_find_their_states(states, column):
    assert hmm.HMM([1], [[1]], [[0.3, 0.7]], symbols=states).encode(column).tolist() == [0, 1]


def test_tuples_in_a_column_are_labels():
    data = pd.DataFrame({"x": [(2, 1), (1, 2)]})
    assert learning.starting_network("x", data).states["x"] == ((1, 2), (2, 1))


def test_means_may_be_a_frame_of_one_row_or_one_column():
    row = hmm.GaussianHMM([1], [[1]], pd.DataFrame({"a": [0], "b": [5]}), [np.eye(2)])
    assert row.encode([pd.Series({"b": 5, "a": 0})]).tolist() == [[0, 5]]
    for variances in ([1, 4], [[[1]], [[4]]]):
        column = hmm.GaussianHMM([0.5, 0.5], ROWS, pd.DataFrame({"x": [0, 5]}), variances)
        assert column.covariances.ravel().tolist() == [1, 4]


@pytest.mark.parametrize(("count", "decimals"), [(300, 1), (15, 9)])
def test_the_default_prior_spares_a_rounded_or_small_cluster(count, decimals):
    rng = np.random.default_rng(0)
    tight = rng.normal(0, 0.1, count).round(decimals)
    data = np.concatenate([tight, rng.normal(2e4, 2e3, 1000)])
    truth = hmm.GaussianHMM([0.5, 0.5], ROWS, [0, 2e4], [0.01, 4e6])
    fitted = hmm.baum_welch(truth, [data]).model
    assert fitted.covariances.flat[0] ** 0.5 == pytest.approx(tight.std(), rel=0.02)


def test_the_default_prior_keeps_many_collinear_points_from_collapsing():
    share = np.random.default_rng(0).normal(0.5, 0.1, 300_000)
    model = hmm.GaussianHMM([1], [[1]], [[0, 0]], [np.eye(2)])
    fitted = hmm.baum_welch(model, [np.column_stack([share, 1 - share])], 2).model
    assert_allclose(fitted.covariances[0, 0], np.cov(share, 1 - share), rtol=1e-4)


def test_grids_and_diagnostics_drop_no_label_and_no_mask():
    with pytest.raises(ValueError, match="sort_index"):
        grid.prior(pd.Series([3, 1], [0.75, 0.25]), theta=grid.Axis(0, 1, 2))
    with pytest.raises(ValueError, match="NaN"):
        diagnostics.effective_sample_size(np.ma.masked_equal([1, 2, 9, 1, 3, 2], 9))
