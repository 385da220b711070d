"""The bnlearn networks, against pyAgrum."""

import gzip
from functools import reduce
from operator import mul

import numpy as np
import pyagrum
import pytest
from numpy.testing import assert_allclose
from pytest import approx

from benchmarks.networks import as_peer, leaf_evidence
from course_utils.networks import Factor, JunctionTree, read_bif, triangulate

SMALL = ["asia", "cancer", "earthquake", "sachs", "insurance", "alarm", "hailfinder"]


@pytest.mark.parametrize("name", [*SMALL, "child", "water", "pathfinder", "andes", "pigs"])
def test_answers(outside_data, name):
    network = read_bif(outside_data / f"networks/{name}.bif.gz")
    tree, evidence = JunctionTree(network), leaf_evidence(network, 0)
    peer = pyagrum.LazyPropagation(as_peer(network))
    peer.setNumberOfThreads(1)
    peer.setEvidence(evidence)
    beliefs, best = tree.propagate(evidence), tree.most_probable(evidence)
    for variable, marginal in beliefs.marginals().items():
        assert_allclose(marginal, peer.posterior(variable).toarray(), atol=1e-9)
    assert beliefs.log_evidence == approx(np.log(peer.evidenceProbability()), abs=1e-9)
    assert evidence.items() <= best.assignment.items()
    assert best.log_probability == approx(network.log_weight(best.assignment))


@pytest.mark.parametrize("name", SMALL)
def test_most_probable_against_variable_elimination(outside_data, name):
    """pyAgrum's `mpe` fails on several of these networks, so it cannot be the reference."""
    network = read_bif(outside_data / f"networks/{name}.bif.gz")
    evidence, factors = leaf_evidence(network, 0), list(network.factors)
    for leaf, seen in evidence.items():
        states = network.states[leaf]
        factors.append(Factor({leaf: states}, [state == seen for state in states]))
    for variable in triangulate(network, "paper").order:
        joined = reduce(mul, (factor for factor in factors if variable in factor.states))
        factors = [factor for factor in factors if variable not in factor.states]
        factors.append(joined.max_to(*(other for other in joined.states if other != variable)))
    best = JunctionTree(network).most_probable(evidence)
    assert best.log_probability == approx(np.log(reduce(mul, factors).total()))


@pytest.mark.parametrize("name", SMALL)
def test_both_readers_see_the_same_tables(outside_data, tmp_path, name):
    path = outside_data / f"networks/{name}.bif.gz"
    (tmp_path / "plain.bif").write_bytes(gzip.decompress(path.read_bytes()))
    theirs = pyagrum.loadBN(str(tmp_path / "plain.bif"))
    for variable, table in read_bif(path).tables.items():
        expected = theirs.cpt(variable).reorganize(list(table.variables[::-1])).toarray()
        assert_allclose(table.values, expected, atol=1e-6)
