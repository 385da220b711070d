import numpy as np
import pandas as pd
import pytest
from hmmlearn.hmm import CategoricalHMM
from numpy.testing import assert_allclose

from course_utils import hmm
from tests.hmm.reference import everywhere, listing, random_model

ICE_CREAMS = "233232322313311121113121112332322."
EISNER = hmm.HMM(
    [0.5, 0.5, 0],
    [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0, 0, 1]],
    [[0.7, 0.2, 0.1, 0], [0.1, 0.2, 0.7, 0], [0, 0, 0, 1]],
    states=["cold", "hot", "stop"],
    symbols="123.",
)


def tables(model):
    return model.start, model.transition, model.emission


def test_eisners_ice_creams():
    assert hmm.forward_backward(EISNER, ICE_CREAMS).posterior[0, 1] == pytest.approx(0.870942)
    once, ten = (hmm.baum_welch(EISNER, [ICE_CREAMS], max_iterations=n) for n in (1, 10))
    assert_allclose(np.exp(once.log_likelihoods), [9.12756e-19, 1.10414e-16], rtol=5e-6)
    assert len(ten.log_likelihoods) == 11
    assert_allclose(np.exp(ten.log_likelihood), 4.51357e-16, rtol=2e-6)
    assert_allclose(ten.model.emission[0], [0.640704, 0.148087, 0.211209, 0], atol=5e-7)
    assert_allclose(ten.model.transition[0, 0], 0.933723, atol=5e-7)
    assert (ten.model.states, ten.model.symbols) == (EISNER.states, EISNER.symbols)


@pytest.mark.parametrize("rare", [{}, {"transition": (1e-120,)}])
def test_a_step_with_gaps_normalizes_the_enumerated_counts(rare):
    model = random_model(np.random.default_rng(2), 3, rare=rare)
    sequences = [[0, None, 2, 3], [1], [None, None], [3, 3, 0, None, 1]]
    start, moves, emitted = map(np.zeros_like, tables(model))
    for x in sequences:
        truth = listing(model, x)
        start += truth.posterior()[0]
        moves += truth.pairwise().sum(axis=0)
        emitted += truth.posterior().T @ [[o == symbol for symbol in range(4)] for o in x]
    fitted = hmm.baum_welch(model, sequences, 1).model
    for found, counts in zip(tables(fitted), (start, moves, emitted), strict=True):
        assert_allclose(found, counts / counts.sum(axis=-1, keepdims=True), rtol=1e-9)


@pytest.mark.parametrize("alphas", [(1, 1, 1), (2, 3.5, np.array([1, 2, 3, 1.5]))])
@pytest.mark.parametrize("states", [2, 9])
def test_agrees_with_hmmlearn(states, alphas):
    rng = np.random.default_rng(states)
    model = random_model(rng, states)
    sequences = [rng.integers(4, size=length) for length in (60, 1, 25)]
    priors = dict(
        zip(("startprob_prior", "transmat_prior", "emissionprob_prior"), alphas, strict=True)
    )
    peer = CategoricalHMM(states, n_features=4, n_iter=8, tol=-np.inf, init_params="", **priors)
    peer.startprob_, peer.transmat_, peer.emissionprob_ = tables(model)
    peer.fit(np.concatenate(sequences)[:, None], list(map(len, sequences)))
    fit = hmm.baum_welch(model, sequences, 8, prior=hmm.Prior(*alphas), tolerance=0)
    theirs = peer.startprob_, peer.transmat_, peer.emissionprob_
    for found, expected in zip(tables(fit.model), theirs, strict=True):
        assert_allclose(found, expected, atol=1e-10)
    assert_allclose(fit.log_likelihoods[:-1], peer.monitor_.history)


@pytest.mark.parametrize("prior", [1, 1.01, 4])
@pytest.mark.parametrize("rare", [{}, everywhere(0.0), everywhere(0.0, 1e-80, 1e-300)])
@pytest.mark.parametrize("states", [2, 3, 9])
def test_the_objective_never_falls_and_zeros_stay(states, rare, prior):
    rng = np.random.default_rng(states)
    model = random_model(rng, states, rare=rare)
    sequences = [[*model.sample(n, rng).observations, None] for n in (40, 1, 15)]
    fit = hmm.baum_welch(model, sequences, 30, prior=prior, restarts=1)
    for run in fit.runs:
        assert np.diff(run.objectives).min() > -1e-9
        scored = sum(hmm.log_likelihood(run.model, x) for x in sequences)
        assert run.log_likelihood == pytest.approx(scored)
        for before, after in zip(tables(model), tables(run.model), strict=True):
            assert not after[before == 0].any()


def test_converged_means_that_more_iterations_gain_nothing():
    assert not hmm.baum_welch(EISNER, [ICE_CREAMS], 3).converged
    fit = hmm.baum_welch(EISNER, [ICE_CREAMS])
    further = hmm.baum_welch(fit.model, [ICE_CREAMS], 200, tolerance=0)
    assert fit.converged
    assert further.log_likelihood - fit.log_likelihood < 1e-5


def test_restarts_escape_a_symmetric_start():
    flat = hmm.HMM([0.5, 0.5], np.full((2, 2), 0.5), np.full((2, 2), 0.5))
    fit = hmm.baum_welch(flat, [[0, 1] * 20], restarts=8)
    assert fit.runs[0].log_likelihood == pytest.approx(40 * np.log(0.5))
    assert fit.log_likelihood == pytest.approx(0, abs=1e-5)


def test_a_state_that_is_never_visited_keeps_its_rows():
    model = hmm.HMM([1, 0], [[1, 0], [0.3, 0.7]], [[0.5, 0.5], [0.2, 0.8]])
    fitted = hmm.baum_welch(model, [[0, 0, 0, 1]]).model
    assert_allclose(fitted.transition, model.transition)
    assert_allclose(fitted.emission, [[0.75, 0.25], [0.2, 0.8]])


@pytest.mark.parametrize("sequences", [[[0, 0, 0], [1]], [[1], [0, 0, 0]]])
def test_one_state_counts_symbols_in_any_order(sequences):
    model = hmm.HMM([1], [[1]], [[0.5, 0.5]])
    assert_allclose(hmm.baum_welch(model, sequences).model.emission, [[0.75, 0.25]])
    assert_allclose(hmm.baum_welch(model, sequences, prior=2).model.emission, [[2 / 3, 1 / 3]])


@pytest.mark.parametrize("container", [iter, np.array, pd.Series])
def test_sequences_may_come_in_other_containers(container):
    model, sequences = hmm.HMM.random(2, 3, rng=0), [[0, 1, 2], [2, 2, 0]]
    found, expected = (hmm.baum_welch(model, s, 2) for s in (container(sequences), sequences))
    assert found.log_likelihood == expected.log_likelihood


@pytest.mark.parametrize(
    ("sequences", "options", "message"),
    [
        ([], {}, "no sequences"),
        (ICE_CREAMS, {}, r"write \[sequence\]"),
        (["1", None, "2"], {}, r"write \[sequence\]"),
        (pd.DataFrame([["1", "2"], ["3", "1"]]), {}, "rows or in its columns"),
        (["12", ""], {}, "Sequence 1: .*empty"),
        (["12", "14"], {}, "Sequence 1: At position 1: '4'"),
        (["12", "1.2"], {}, "sequence 1: .* position 2"),
        (["12"], {"prior": 0.5}, "1 or more"),
        (["12"], {"prior": hmm.NormalWishart()}, "prior must be numbers"),
        (["12"], {"prior": hmm.Prior(emission=[2, 2])}, "does not fit"),
    ],
)
def test_bad_input_is_refused(sequences, options, message):
    with pytest.raises(ValueError, match=message):
        hmm.baum_welch(EISNER, sequences, **options)
