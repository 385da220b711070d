"""Small lopsided networks with zeros and ties, often in several unconnected parts."""

import networkx as nx
import numpy as np

from course_utils.networks import DPIN, UPIN, Factor


def random_network(seed):
    """Directed for an even seed, undirected for an odd one."""
    rng = np.random.default_rng(seed)
    names = [f"v{i}" for i in rng.permutation(rng.integers(1, 9))]
    sizes = rng.choice([1, 2, 3, 4], len(names), p=[0.1, 0.45, 0.35, 0.1])
    states = {name: list("wxyz"[:size]) for name, size in zip(names, sizes, strict=True)}
    factors = []
    for i, name in enumerate(names):
        pool = [other for other in names if other != name] if seed % 2 else names[:i]
        scope = [*map(str, rng.permutation(pool)[: rng.integers(4)]), name]
        shape = [len(states[variable]) for variable in scope]
        values = rng.integers(0, 3, shape) * (1.0 if seed % 4 < 2 else rng.random(shape))
        values[..., 0] += values.sum(axis=-1) == 0
        if seed % 2:
            values.flat[0] += 1  # so that Z is not 0
        else:
            values /= values.sum(axis=-1, keepdims=True)
        factors.append(Factor({variable: states[variable] for variable in scope}, values))
    shuffled = [factors[i] for i in rng.permutation(len(factors))]
    return UPIN(shuffled) if seed % 2 else DPIN(shuffled)


def random_evidence(network, rng):
    """States, and likelihoods as lists and as dicts. They may well be impossible."""
    evidence = {}
    for name, states in network.states.items():
        weights = (2 * rng.random(len(states))).tolist()
        kinds = [rng.choice(states), weights, dict(zip(states[::-1], weights, strict=True))]
        if (kind := rng.integers(7)) < 3:
            evidence[name] = kinds[kind]
    return evidence


def random_graph(seed):
    """An undirected graph, and a number of states for each node."""
    rng = np.random.default_rng(seed)
    graph = nx.gnp_random_graph(int(rng.integers(1, 15)), rng.uniform(0.1, 0.6), seed=seed)
    graph = nx.relabel_nodes(graph, str)
    return graph, {node: int(rng.integers(1, 6)) for node in graph}
