"""Forward-backward is JLO, and Viterbi is Dawid's algorithm, message by message."""

from functools import partial
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from course_utils import hmm
from course_utils.sequence_models import as_evidence, hmm_tree
from tests.hmm.reference import everywhere, random_model

close = partial(assert_allclose, rtol=1e-10, equal_nan=False)  # no absolute slack: a 0 must be 0


def ratio(top, bottom):
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)


def chain_flows(potentials):
    """The flow over each separator H_i between two cliques of the chain, by i."""
    return {
        int(flow.separator[0][1:]): flow
        for flow in potentials.flows
        if all(name.startswith("H") for name in flow.source + flow.target)
    }


@given(
    seed=st.integers(0, 2**32),
    states=st.sampled_from([1, 2, 3, 9]),
    N=st.integers(3, 9),
    zeros=st.booleans(),
    gaps=st.booleans(),
)
def test_all_four_rows_at_every_chain_separator(seed, states, N, zeros, gaps):
    rng = np.random.default_rng(seed)
    model = random_model(rng, states, rare=everywhere(0.0) if zeros else {})
    x = [None if gaps and rng.random() < 0.3 else o for o in model.sample(N, rng).observations]
    result = hmm.forward_backward(model, x)
    alpha, beta, delta = result.alpha, result.beta, hmm.viterbi(model, x).delta
    prior = np.array([model.start @ np.linalg.matrix_power(model.transition, t) for t in range(N)])

    chain = [(f"H{i}", f"H{i + 1}") for i in range(1, N)]
    fresh = hmm_tree(model, N).initial.observe(as_evidence(model, x))
    rightward = fresh.collect(chain[-1], trace=True)
    leftward = fresh.collect(chain[0], trace=True)
    back = rightward.distribute(chain[-1], trace=True)
    best = fresh.collect(chain[-1], maximize=True, trace=True)
    if None in x:  # Dawid's algorithm would pick a missing output too, where Viterbi sums it out
        for i, clique in enumerate(chain[:1] + chain, start=1):
            fresh = fresh.flow((f"H{i}", f"O{i}"), clique)
        schedule = list(pairwise(map(fresh.layout.tree.index, chain)))
        best = fresh.run([], schedule, maximize=True, trace=True)
    rows = {  # an update factor is 0 wherever the old separator is
        "collect rightward": (rightward, alpha, ratio(alpha, prior)),
        "collect leftward": (leftward, prior * beta, beta * (prior > 0)),
        "distribute": (back, alpha * beta, beta * (alpha > 0)),
        "max-collect": (best, delta, ratio(delta, prior)),
    }
    for name, (potentials, separators, updates) in rows.items():
        flows = chain_flows(potentials)
        assert sorted(flows) == list(range(2, N))
        for i, flow in flows.items():
            close(flow.separator_after.values, separators[i - 1], err_msg=f"{name}, H{i}")
            close(flow.update.values, updates[i - 1], err_msg=f"{name}, H{i}")
