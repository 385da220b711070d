from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from course_utils.networks import (
    DPIN,
    UPIN,
    Factor,
    asia,
    enumerate_joint,
    markov_blanket,
    moralize,
    open_paths,
    separated,
)
from tests.networks.random_networks import random_graph


def questions(graph, rng):
    for first, second in combinations(graph, 2):
        rest = [node for node in graph if node not in (first, second)]
        yield first, second, {node for node in rest if rng.random() < 0.3}


def small_graph(seed, directed):
    graph = nx.relabel_nodes(nx.gnp_random_graph(6, 0.4, seed=seed), str)
    arrows = nx.empty_graph(graph, nx.DiGraph)
    arrows.add_edges_from(graph.edges)
    return arrows if directed else graph


def test_against_networkx():
    rng = np.random.default_rng(0)
    for seed in range(30):
        graph = nx.DiGraph(list(random_graph(seed)[0].edges))
        assert nx.utils.edges_equal(moralize(graph).edges, nx.moral_graph(graph).edges)
        for _ in range(20):
            roles = rng.integers(5, size=len(graph))
            sets = [
                {n for n, role in zip(graph, roles, strict=True) if role == i} for i in range(3)
            ]
            assert separated(graph, *sets) == nx.is_d_separator(graph, *sets)


@pytest.mark.parametrize("directed", [True, False])
def test_separated_just_when_independent_and_no_path_is_open(directed):
    rng = np.random.default_rng(0)
    for seed in range(15):
        graph = small_graph(seed, directed)
        if directed:
            scopes = [[*graph.predecessors(node), node] for node in graph]
            tables = [rng.dirichlet([1, 1], [2] * (len(scope) - 1)) for scope in scopes]
        else:
            scopes = list(nx.find_cliques(graph))
            tables = [rng.random([2] * len(scope)) for scope in scopes]
        states = [dict.fromkeys(scope, "yn") for scope in scopes]
        network = (DPIN if directed else UPIN)(map(Factor, states, tables))
        joint = enumerate_joint(network)
        for a, b, given in questions(graph, rng):
            both = joint.sum_to(a, b, *given)
            apart = both.sum_out(a) * both.sum_out(b) / both.sum_out(a, b)
            independent = np.allclose(both.values, apart.sum_to(a, b, *given).values, 1e-11, 0)
            assert separated(network, a, b, given) == independent
            assert any(open_paths(network, a, b, given)) != independent


@pytest.mark.parametrize("directed", [True, False])
def test_a_blanket_shields_and_no_less_does(directed):
    for seed in range(10):
        graph = small_graph(seed, directed)
        for node in graph:
            blanket = set(markov_blanket(graph, node))
            rest = set(graph) - blanket - {node}
            assert separated(graph, node, rest, blanket)
            assert not any(separated(graph, node, one, blanket - {one}) for one in blanket)


def test_a_descendant_opens_a_collider():
    assert list(open_paths(asia(), "tub", "lung")) == []
    assert list(open_paths(asia(), "tub", "lung", "xray")) == [["tub", "either", "lung"]]


def test_bad_names():
    with pytest.raises(ValueError, match="must not overlap"):
        separated(asia(), "tub", "lung", "tub")
    with pytest.raises(ValueError, match="Choose from"):
        separated(asia(), "tub", "cough")
    with pytest.raises(ValueError, match="Choose from"):
        markov_blanket(asia(), "cough")
