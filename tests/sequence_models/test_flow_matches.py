from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_utils import hmm
from course_utils.sequence_models import as_evidence, hmm_tree
from course_utils.sequence_models.equivalence import SWEEPS, compare

MODEL = hmm.HMM([0.8, 0.2], [[0.6, 0.4], [0.5, 0.5]], [[0.2, 0.4, 0.4], [0.5, 0.4, 0.1]])


def random_model(m, symbols, zeros, rng):
    tables = []
    for shape in (m, (m, m), (m, symbols)):
        table = rng.uniform(0.05, 1, shape)
        table *= (rng.random(shape) >= zeros) | (table == table.max(-1, keepdims=True))
        tables.append(table / table.sum(-1, keepdims=True))
    return hmm.HMM(*tables)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    m=st.integers(1, 5),
    symbols=st.integers(1, 4),
    N=st.integers(3, 9),
    zeros=st.sampled_from([0, 0.3, 0.7]),
    seed=st.integers(0, 10**6),
)
def test_all_four_rows_hold_at_every_separator(m, symbols, N, zeros, seed):
    rng = np.random.default_rng(seed)
    model = random_model(m, symbols, zeros, rng)
    observations = model.sample(N, rng).observations
    smoothing = hmm.forward_backward(model, observations)
    alpha, beta, delta = smoothing.alpha, smoothing.beta, hmm.viterbi(model, observations).delta
    prior = np.array([model.start @ np.linalg.matrix_power(model.transition, i) for i in range(N)])
    divisor = np.where(prior > 0, prior, np.inf)
    rows = {
        "collect rightward": (alpha, alpha / divisor),
        "collect leftward": (prior * beta, beta * (prior > 0)),
        "distribute": (alpha * beta, beta * (alpha > 0)),
        "max-collect": (delta, delta / divisor),
    }
    for sweep, (separators, updates) in rows.items():
        matches = compare(model, observations, sweep).matches
        assert len(matches) == 2 * N - 2
        assert all(match.agrees for match in matches)
        chain = {match.step: match.flow for match in matches if match.on_chain}
        assert sorted(chain) == list(range(2, N))
        for i, flow in chain.items():
            np.testing.assert_allclose(flow.separator_after.values, separators[i - 1], rtol=1e-9)
            np.testing.assert_allclose(flow.update.values, updates[i - 1], rtol=1e-9)


def test_a_separator_holds_jurafsky_and_martins_second_alpha():
    (match,) = (m for m in compare(MODEL, [2, 0, 2], "collect rightward").matches if m.on_chain)
    assert match.flow.separator_after.values == pytest.approx([0.0404, 0.069])


@pytest.mark.parametrize("sweep", SWEEPS)
@pytest.mark.parametrize("part", ["separator", "update"])
def test_a_small_difference_is_noticed(sweep, part):
    for match in compare(MODEL, [2, 0, 2, 1], sweep).matches:
        assert not replace(match, **{part: getattr(match, part) * 1.000001}).agrees


def test_a_missing_observation_parts_dawid_from_viterbi_unless_its_leaf_sums():
    model = hmm.HMM([0.5, 0.5], [[0.6, 0.4], [0.5, 0.5]], [[0.4, 0.3, 0.3], [0.05, 0.05, 0.9]])
    observations = [0, None, 0]
    tree, evidence = hmm_tree(model, 3), as_evidence(model, observations)
    best = hmm.viterbi(model, observations)
    assert tree.most_probable(evidence).assignment["H2"] != best.path[1]

    potentials, first, root = tree.initial.observe(evidence), ("H1", "H2"), ("H2", "H3")
    potentials = potentials.flow(("H2", "O2"), first)
    for source, target in [(("H1", "O1"), first), (("H3", "O3"), root), (first, root)]:
        potentials = potentials.flow(source, target, maximize=True)
    assert np.log(potentials.clique(root).values.max()) == pytest.approx(best.log_probability)


@pytest.mark.parametrize(
    ("observations", "sweep", "words"),
    [
        ([0, 1], "distribute", "3 or more"),
        ([0, None, 1], "distribute", "none missing"),
        ([0, 1, 7], "distribute", "not a known symbol"),
        ([0, 1, 2], "sideways", "max-collect"),
        ([0, 1, 2] * 300, "distribute", "too improbable"),
    ],
)
def test_refusals(observations, sweep, words):
    with pytest.raises(ValueError, match=words):
        compare(MODEL, observations, sweep)
