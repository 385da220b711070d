"""Editing an array of a result is refused, or else changes no later answer."""

from contextlib import suppress

import numpy as np
import pytest

from course_utils import hmm, networks

MODEL = hmm.HMM([0.6, 0.4], [[0.7, 0.3], [0.2, 0.8]], [[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]])
SEEN = [0, 2, 1, 2]
TREE = networks.JunctionTree(networks.dpin({"a": [0.3, 0.7]}, ["yes", "no"]))

RESULTS = {
    "smoothing": (
        lambda: hmm.forward_backward(MODEL, SEEN),
        ["filtered", "pairwise", "log_alpha", "log_beta", "alpha", "beta"],
        lambda r: [r.filtered, r.pairwise, r.alpha, r.beta],
    ),
    "best path": (lambda: hmm.viterbi(MODEL, SEEN), ["log_delta", "delta"], lambda r: [r.delta]),
    "trellis": (
        lambda: MODEL.trellis(SEEN),
        ["start", "transition", "log_table", "rows", "begins"],
        lambda r: [r.log_table, r.posterior(), *r.viterbi()],
    ),
    "fit": (
        lambda: hmm.baum_welch(MODEL, [SEEN], max_iterations=2),
        ["log_likelihoods", "objectives"],
        lambda r: [r.log_likelihood, r.runs[0].objectives],
    ),
    "cases": (
        lambda: TREE.propagate_cases({"a": np.array([[1, 0.5], [0, 1]])}),
        ["totals", "log_evidence"],
        lambda r: [r.log_evidence, r.joint("a")],
    ),
}


@pytest.mark.parametrize(("make", "arrays", "answers"), RESULTS.values(), ids=RESULTS)
def test_an_edit_spoils_nothing(make, arrays, answers):
    result = make()
    for name in arrays:
        with suppress(ValueError):
            getattr(result, name)[...] = 1
    np.testing.assert_equal(answers(result), answers(make()))
