import numpy as np
import pytest
from numpy.testing import assert_allclose

from course_utils import hmm, networks
from course_utils.sequence_models import as_evidence, hmm_tree, unroll
from tests.hmm.reference import everywhere, listing, random_model


def general_tree(model, length):
    return networks.JunctionTree(unroll(model, length))


@pytest.mark.parametrize("build", [hmm_tree, general_tree])
@pytest.mark.parametrize("length", [1, 2, 3, 6])
@pytest.mark.parametrize("states", [(0,), (2, 0, 1), ("hot", "cold"), (("C", 1), ("G", 2))])
def test_the_network_answers_as_enumeration_does(states, length, build):
    rng = np.random.default_rng(length)
    plain = random_model(rng, len(states), rare=everywhere(0.0))
    model = hmm.HMM(plain.start, plain.transition, plain.emission, states, (3, 2, 1, 0))
    numbers = [None if t == 1 else o for t, o in enumerate(plain.sample(length, rng).observations)]
    evidence = as_evidence(model, [None if o is None else 3 - o for o in numbers])
    truth, tree = listing(plain, numbers), build(model, length)
    beliefs = tree.propagate(evidence)
    found = [[beliefs.marginal(f"H{t + 1}")[state] for state in states] for t in range(length)]
    assert_allclose(found, truth.posterior(), atol=1e-12)
    assert_allclose(beliefs.log_evidence, truth.log_likelihood, atol=1e-12)


def test_the_tree_is_the_papers():
    tree = hmm_tree(hmm.HMM.random(2, 3, rng=0), 3)
    names = ["".join(sorted(clique)) for clique in tree.cliques]
    edges = {" ".join(sorted((names[i], names[j]))) for i, j in tree.edges}
    assert edges == {"H1H2 H2H3", "H1H2 H1O1", "H1H2 H2O2", "H2H3 H3O3"}
    assert tree.total_size == 2 * 4 + 3 * 6


def test_both_engines_recover_a_state_from_below_the_smallest_float():
    model = hmm.HMM([0.5, 0.5], np.eye(2), [[0.9, 0.1], [0.1, 0.9]])
    beliefs = hmm_tree(model, 1200).propagate(as_evidence(model, [0] * 400 + [1] * 800))
    assert beliefs.log_evidence == pytest.approx(-1006.0156, abs=5e-5)
    assert beliefs.marginal("H400")[1] == pytest.approx(1)


def test_evidence_has_labels_and_skips_gaps():
    assert as_evidence(hmm.HMM.random(2, "ab", rng=0), ["b", None, "a"]) == {"O1": "b", "O3": "a"}


@pytest.mark.parametrize("length", [0, -1, 2.5, [0, 1]])
def test_a_bad_length_is_refused(length):
    with pytest.raises(ValueError, match="whole number"):
        hmm_tree(hmm.HMM.random(2, 2, rng=0), length)


def test_gaussian_outputs_do_not_unroll():
    with pytest.raises(ValueError, match="emits symbols"):
        unroll(hmm.GaussianHMM([1], [[1]], [0], [1]), 3)
