from itertools import permutations

import networkx as nx
import numpy as np
import pytest

from course_utils.networks import asia, triangulate
from course_utils.networks.optimal_order import optimal_triangulation


@pytest.mark.parametrize("seed", range(8))
def test_it_agrees_with_trying_every_order(seed):
    graph = nx.relabel_nodes(nx.gnp_random_graph(6, 0.25 + 0.05 * seed, seed=seed), str)
    sizes = dict(zip(graph, np.random.default_rng(seed).integers(1, 7, 6).tolist(), strict=True))
    least = min(triangulate(graph, order, sizes).total_size for order in permutations(graph))
    assert optimal_triangulation(graph, sizes).total_size == least


def test_a_directed_network_is_moralized():
    assert optimal_triangulation(asia()).total_size == 40


def test_a_large_graph_is_refused():
    with pytest.raises(ValueError, match="16 nodes"):
        optimal_triangulation(nx.path_graph("abcdefghijklmnopq"))
