"""Every builder against an enumeration of its definition, which never calls `unroll`."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import binom

from course_utils import hmm, networks, sequence_models
from tests.learning.reference import jacobian_rank

pytestmark = pytest.mark.filterwarnings("error")


# In these definitions x[stream][i] holds step i's state, counted from 0, in every assignment.
def chain_weight(tables, x, name):
    moves = tables[f"transition_{name}"][x[name][:-1], x[name][1:]]
    return tables[f"start_{name}"][x[name][0]] * moves.prod(axis=0)


def directed_weight(memory, tables, x):
    chains = sorted(set(x) - {"O"})
    weight = np.prod([chain_weight(tables, x, name) for name in chains], axis=0)
    for i, output in enumerate(x["O"]):
        recent = [x[name][max(i - lag, 0)] for name in chains for lag in reversed(range(memory))]
        weight = weight * tables["emission"][(*recent, output)]
    return weight


def coupled_weight(tau, tables, x):
    return (
        chain_weight(tables, x, "F")
        * chain_weight(tables, x, "S")
        * tables["emission_O"][x["F"], x["O"]].prod(axis=0)
        * tables["emission_V"][x["S"], x["V"]].prod(axis=0)
        * tables["coupling"][x["S"], x["F"][::tau]].prod(axis=0)
    )


def lagged_weight(lags, tables, x):
    weight = tables["transition"][x["H"][:-1], x["H"][1:]].prod(axis=0)
    for lag in lags:
        for i in range(lag, len(x["O"])):
            weight = weight * tables[f"lag_{lag}"][x["H"][i - lag], x["O"][i]]
    for i in range(min(*lags, len(x["O"]))):  # these two tables start flat
        weight = weight * tables["early_H"][x["H"][i]] * tables["early_O"][x["O"][i]]
    return weight


class Case:
    def __init__(self, kind, setting, length):
        self.length, steps = length, {}
        if kind == "directed":
            self.model = sequence_models.directed(*setting, rng=1)
            self.weight = partial(directed_weight, setting[0])
        elif kind == "shared":
            self.model = sequence_models.shared_output(setting, 2, 3, rng=2)
            self.weight = partial(directed_weight, 1)
        elif kind == "coupled":
            self.model = sequence_models.fast_and_slow(setting, 2, 2 + (length < 3), rng=3)
            self.weight = partial(coupled_weight, setting)
            steps = dict.fromkeys("SV", -(-length // setting))
        else:
            self.model = sequence_models.lagged(setting, 3, 2, rng=4)
            self.weight = partial(lagged_weight, setting)
        sizes = {**self.model.hidden, **self.model.outputs}
        places = [stream for stream in sizes for _ in range(steps.get(stream, length))]
        self.shape = [sizes[stream] for stream in places]
        grid = np.indices(self.shape).reshape(len(places), -1)
        self.x = {stream: grid[np.array(places) == stream] for stream in sizes}
        self.joint = self.joint_under(self.model.tables)

    def joint_under(self, tables):
        if self.model.directed:
            tables = {name: t / t.sum(axis=-1, keepdims=True) for name, t in tables.items()}
        weight = self.weight(tables, self.x)
        return weight / weight.sum()

    def numbers(self, streams):
        """Each assignment's position in the enumeration; the hidden streams vary slowest."""
        rows = np.vstack(list(streams))
        return np.ravel_multi_index(tuple(rows), self.shape[: len(rows)])


CASES = [
    *product(["directed"], [(1, 1, 3, 2), (2, 1, 3, 2), (3, 1, 2, 3), (2, 2, 2, 3)], [1, 2, 4]),
    *product(["shared"], [2, 3], [1, 3]),
    *product(["coupled"], [1, 2, 3], [1, 2, 3, 4]),
    *product(["lagged"], [(0,), (0, 1), (0, 2), (0, 1, 3), (1,), (2, 3)], [1, 2, 4]),
    ("lagged", (0, 5, 6, 7), 3),  # as many uses as tables, yet some are tied
]


@pytest.fixture(scope="module", params=CASES, ids=str)
def case(request):
    return Case(*request.param)


@pytest.mark.parametrize("reveal", [False, True])
def test_likelihood_smoothing_and_best_paths(case, reveal):
    model, rng = case.model, np.random.default_rng(0)
    streams = [*model.outputs, *list(model.hidden)[:reveal]]
    picks, missing = rng.integers(len(case.joint), size=5), np.array([[0, 0, 0.4, 0.4, 1]]).T
    given = {stream: case.x[stream].T[picks] for stream in streams}
    given = {s: np.where(rng.random(a.shape) < missing, np.nan, a) for s, a in given.items()}
    logs, smoothed = model.log_likelihoods(given), model.smooth(given)
    best = model.most_probable(given)
    paths = case.numbers(case.x[stream] for stream in model.hidden)
    chosen = case.numbers(best.states[stream].T for stream in model.hidden)
    for row in range(5):
        weights = case.joint.copy()
        for stream, array in given.items():
            seen = array[row][:, None]
            weights *= ((case.x[stream] == seen) | np.isnan(seen)).all(axis=0)
        assert logs[row] == pytest.approx(np.log(weights.sum()), abs=1e-10)
        for stream in model.hidden:
            wanted = [np.bincount(step, weights) / weights.sum() for step in case.x[stream]]
            assert_allclose(smoothed[stream][row], wanted, atol=1e-10)
        by_path = np.bincount(paths, weights)
        assert by_path[chosen[row]] == pytest.approx(by_path.max(), rel=1e-9, abs=0)
        assert best.log_probabilities[row] == pytest.approx(np.log(by_path.max()))


def test_sampling(case):
    count = 20_000
    states, observations = case.model.sample(count, case.length, rng=0)
    drawn = case.numbers(array.T for array in (states | observations).values())
    # Pool the assignments by probability, so that even the rarest are tested.
    order, bins = np.argsort(case.joint), np.zeros(len(case.joint), dtype=int)
    bins[order] = case.joint[order].cumsum() * 29.999
    seen, chance = np.bincount(bins[drawn], minlength=30), np.bincount(bins, case.joint)
    low, high = binom.interval(1 - 1e-7, count, chance)
    assert np.all((low <= seen) & (seen <= high))


def test_free_parameters_are_the_rank_of_the_jacobian(case):
    rank = jacobian_rank(lambda tables: np.log(case.joint_under(tables)), case.model.tables)
    assert case.model.free_parameters(case.length) == rank


@pytest.mark.parametrize(("k", "j", "m"), list(product([1, 2, 3], [1, 2], [1, 2, 3])))
def test_the_directed_family_has_its_formula(k, j, m):
    wanted = j * (m - 1) + j * m * (m - 1) + m ** (k * j) * (4 - 1)
    assert sequence_models.directed(k, j, m, 4).free_parameters(5) == wanted


@pytest.mark.parametrize(
    ("model", "largest"),
    [
        (sequence_models.fast_and_slow(1, 5, 2), 5**3),
        (sequence_models.fast_and_slow(3, 5, 2), 5**3),
        (sequence_models.lagged([0, 1, 2], 5, 7), 5**2 * 7),  # the output stands in for a state
    ],
)
def test_clique_sizes(model, largest):
    assert max(networks.JunctionTree(model.unroll(12)).structure.clique_sizes) == largest


@pytest.mark.parametrize(
    "build",
    [
        partial(sequence_models.directed, 2, 2),
        partial(sequence_models.fast_and_slow, 2),
        partial(sequence_models.lagged, [0, 2]),
        partial(sequence_models.lagged, [1]),
    ],
)
def test_fitting_never_lowers_the_likelihood(build):
    observations = build(2, 3, rng=0).sample(50, 5, rng=0).observations
    fit = build(2, 3, rng=1).fit(observations, max_iterations=8)
    assert np.diff(fit.log_likelihoods).min() > 0
    assert fit.log_likelihood == pytest.approx(fit.model.log_likelihoods(observations).sum())


def test_a_long_sequence_with_gaps_agrees_with_the_hmm_engine():
    model = sequence_models.directed(1, 1, 3, 4, rng=5)
    chain = hmm.HMM(*model.tables.values())
    outputs = chain.sample(600, rng=0).observations.astype(float)
    outputs[np.random.default_rng(0).random(600) < 0.1] = np.nan
    result = hmm.forward_backward(chain, outputs)
    assert_allclose(model.log_likelihoods(outputs), [result.log_likelihood])
    assert_allclose(model.smooth(outputs)["H"], [result.posterior])
    wanted = hmm.viterbi(chain, outputs).log_probability
    assert_allclose(model.most_probable(outputs).log_probabilities, [wanted])


def test_a_missing_output_is_summed_out():
    model = sequence_models.directed(1, 1, 2, 2)
    model = model.with_tables(start_H=[0.6, 0.4], emission=[[0.5, 0.5], [1, 0]])
    best = model.most_probable([None])  # with the output maximized, state 1 would win
    assert best.states["H"].tolist() == [[0]]
    assert_allclose(best.log_probabilities, np.log([0.6]))


@pytest.mark.parametrize("method", ["smooth", "most_probable", "fit"])
def test_an_impossible_sequence_is_named(method):
    model = sequence_models.directed(1, 1, 2, 2).with_tables(emission=[[1, 0], [1, 0]])
    rows = pd.DataFrame([[0, 0], [0, 0], [None, 1]])
    assert model.log_likelihoods(rows)[2] == -np.inf
    with pytest.raises(ValueError, match=r"(sequence|Row) 2"):
        getattr(model, method)(rows)


@pytest.mark.parametrize("method", ["log_likelihoods", "smooth", "most_probable", "fit"])
@pytest.mark.parametrize(
    ("observations", "message"),
    [
        *(([0, symbol], "Sequence 0: At position 1") for symbol in (-1, 3, 1.5, np.inf)),
        ([], "length 1 or more"),
        (np.zeros((2, 2, 2)), "a row for each sequence"),
        ([[0, 1], [0]], "one length"),
        (["a", "b"], "'a' is not a known symbol"),
        ({"H": [0]}, "an array for each"),
        ({"O": [0, 1], "H": [0]}, "H needs shape"),
    ],
)
def test_bad_observations_are_refused(method, observations, message):
    with pytest.raises(ValueError, match=message):
        getattr(sequence_models.directed(1, 1, 2, 3), method)(observations)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: sequence_models.directed(0, 1, 2, 2), "memory"),
        (lambda: sequence_models.directed(8, 8, np.int64(2), 2), "the limit"),
        (lambda: sequence_models.fast_and_slow(1.5, 2, 2), "tau"),
        (lambda: sequence_models.lagged([], 2, 2), "lags"),
        (lambda: sequence_models.lagged([-1], 2, 2), "lags"),
        (lambda: sequence_models.lagged(2, 2, 2), "lags"),
        (lambda: sequence_models.lagged([0], 1, 2).with_tables(lag_0=[[1, -1]]), "not negative"),
        (lambda: sequence_models.lagged([0], 1, 2).with_tables(lag_0=[1, 1]), "needs shape"),
        (lambda: sequence_models.lagged([0], 1, 2).with_tables(lag_1=[1]), "not a known table"),
        (lambda: sequence_models.directed(1, 1, 2, 2).with_tables(start_H=[1, 1]), "sums to 2"),
        (lambda: sequence_models.directed(1, 1, 2, 2).sample(3, 0, rng=0), "length"),
    ],
)
def test_bad_models_are_refused(build, message):
    with pytest.raises(ValueError, match=message):
        build()
