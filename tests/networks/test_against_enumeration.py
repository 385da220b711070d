"""Every kind of answer, on each of the engine's paths, against brute force."""

from functools import reduce
from itertools import product
from operator import mul

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from course_utils.networks import (
    ImpossibleEvidence,
    JunctionTree,
    Potentials,
    enumerate_joint,
    layout,
    sample,
)
from course_utils.networks.arithmetic import LOGS
from tests.networks.random_networks import random_evidence, random_network


@pytest.fixture(params=["plain small", "plain large", "logs small", "logs large"])
def path(request, monkeypatch):
    if "logs" in request.param:
        ones = Potentials.ones
        monkeypatch.setattr(Potentials, "ones", lambda *given: ones(*given)._in_logs())
    if "large" in request.param:
        monkeypatch.setattr(layout, "_LARGE", 0)
        monkeypatch.setattr(layout, "_SHORT", 3)
    return request.param


def problems(count):
    """Trees, each with possible evidence and p(x, e)."""
    for seed in range(count):
        network, rng = random_network(seed), np.random.default_rng(seed)
        tree = JunctionTree(network, rng.permutation(network.variables).tolist())
        while True:
            evidence = random_evidence(network, rng)
            joint = enumerate_joint(network, evidence)
            if joint.total():
                break
        yield tree, evidence, joint


def assert_same(factor, expected):
    assert_allclose(factor.values, expected.sum_to(*factor.variables).values, rtol=1e-10)


def assert_drawn_from(frame, joint):
    positions = [frame[name].map(states.index) for name, states in joint.states.items()]
    counts = np.zeros(joint.values.shape)
    np.add.at(counts, tuple(positions), 1)
    chances = joint.normalized().values
    low, high = stats.binom.interval(1 - 1e-9, len(frame), chances)
    assert np.all((low <= counts) & (counts <= high))
    assert not counts[chances == 0].any()


def test_enumeration_is_the_product_of_the_tables():
    for seed in range(12):
        network = random_network(seed)
        weights = [
            np.exp(network.log_weight(dict(zip(network.variables, case, strict=True))))
            for case in product(*network.states.values())
        ]
        assert_allclose(enumerate_joint(network).values.ravel(), np.divide(weights, sum(weights)))


def test_marginals_joints_and_evidence_from_every_root(path):
    for tree, evidence, joint in problems(40):
        posterior = joint.normalized()
        for root in [None, *range(len(tree.cliques))]:
            beliefs = tree.propagate(evidence, root)
            assert (beliefs.potentials.arithmetic is LOGS) == ("logs" in path)
            assert beliefs.log_evidence == pytest.approx(np.log(joint.total()), abs=1e-10)
            for name, marginal in beliefs.marginals().items():
                assert_allclose(marginal, posterior.sum_to(name).values, rtol=1e-10)
            for clique in tree.cliques:
                assert_same(beliefs.joint(*clique), posterior)
                assert_same(beliefs.joint(*clique[::-2]), posterior)


def test_normalizer(path):
    for tree, _, _ in problems(12):
        total = reduce(mul, tree.network.factors).total()
        assert tree.log_normalizer == pytest.approx(np.log(total), abs=1e-10)


def test_most_probable(path):
    for tree, evidence, joint in problems(60):
        best = tree.most_probable(evidence)
        assert joint[best.assignment] == pytest.approx(joint.values.max(), rel=1e-10)
        assert best.log_probability == pytest.approx(np.log(joint.values.max()), abs=1e-10)


def test_max_flows_leave_max_marginals(path):
    for tree, evidence, joint in problems(20):
        final = tree.initial.observe(evidence).collect(0, True).distribute(0, True)
        for clique in tree.cliques:
            expected = joint.max_to(*clique).values * np.exp(tree.log_normalizer)
            assert_allclose(final.clique(clique).values, expected, rtol=1e-10)


def test_impossible_evidence_is_refused_and_leaves_no_mark(path):
    refused = 0
    for tree, evidence, joint in problems(30):
        prior = enumerate_joint(tree.network)
        if prior.values.min() == 0:
            index = np.unravel_index(prior.values.argmin(), prior.values.shape)
            never = {
                name: prior.states[name][i] for name, i in zip(prior.states, index, strict=True)
            }
            for query in (tree.propagate, tree.most_probable):
                with pytest.raises(ImpossibleEvidence):
                    query(never)
            assert tree.propagate(evidence).log_evidence == pytest.approx(np.log(joint.total()))
            refused += 1
    assert refused > 15


@pytest.mark.parametrize("count", [1, 2, 5])
def test_many_cases_at_once(path, count):
    rng = np.random.default_rng(count)
    for tree, evidence, _ in problems(16):
        states = tree.network.states
        weights = {name: rng.integers(0, 4, (len(states[name]), count)) / 3 for name in evidence}
        cases = tree.propagate_cases(weights)
        for case, log_evidence in enumerate(cases.log_evidence):
            joint = enumerate_joint(tree.network, {n: w[:, case] for n, w in weights.items()})
            assert np.exp(log_evidence) == pytest.approx(joint.total(), rel=1e-10, abs=0)
            for clique in tree.cliques:
                expected = joint.sum_to(*clique[::-1]).values / (joint.total() or 1)
                assert_allclose(cases.joint(*clique[::-1])[..., case], expected, rtol=1e-10)
        assert len(cases.log_evidence) == (count if weights else 1)


def test_posterior_samples(path):
    for seed, (tree, evidence, joint) in enumerate(problems(12)):
        assert_drawn_from(tree.propagate(evidence).sample(2000, seed), joint)


def test_forward_samples():
    for seed in range(0, 24, 2):
        network = random_network(seed)
        assert_drawn_from(sample(network, 2000, seed), enumerate_joint(network))
        assert sample(network, 5, seed).equals(sample(network, 5, seed))


def test_no_flow_changes_the_joint(path):
    rng = np.random.default_rng(0)
    for tree, evidence, joint in problems(20):
        potentials = tree.loaded().observe(evidence)
        for edge in rng.permutation([*tree.edges, *(edge[::-1] for edge in tree.edges)]):
            potentials = potentials.flow(*edge)
            ratio = reduce(mul, map(potentials.clique, tree.cliques))
            for link in tree.edges:
                ratio /= potentials.separator(*link)
            expected = joint.sum_to(*ratio.variables).values * np.exp(tree.log_normalizer)
            assert_allclose(ratio.values, expected, rtol=1e-10)


def test_a_trace_shows_each_flow_as_it_was(path):
    for tree, evidence, _ in problems(20):
        flows = tree.propagate(evidence, root=0, trace=True).flows
        assert len(flows) == 2 * len(tree.edges)
        assert not flows or flows[len(tree.edges) - 1].target == tree.cliques[0]
        for flow in flows:
            assert_same(flow.separator_after, flow.source_table)
            assert_same(flow.update, flow.separator_after / flow.separator_before)
            assert_same(flow.target_after, flow.target_before * flow.update)


def test_queries_do_not_affect_each_other(path):
    rng = np.random.default_rng(0)
    for tree, evidence, joint in problems(16):
        earlier = tree.propagate(evidence)
        for _ in range(2):
            states = tree.network.states
            other = {name: rng.uniform(0.1, 1, len(states[name])) for name in states}
            tree.propagate(other).sample(1, 0)
            tree.most_probable(other)
            earlier.potentials.observe(other).collect(0)
        for clique in tree.cliques:
            assert_same(earlier.joint(*clique), joint.normalized())
            assert_same(tree.propagate(evidence).joint(*clique), joint.normalized())
