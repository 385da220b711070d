"""Small asymmetric models, data with gaps, and sums over every assignment."""

from itertools import product

import numpy as np
import pandas as pd

from course_utils import learning, networks


def directed_network(seed):
    """A loop once moralized, with unequal numbers of states."""
    states = {"a": "xy", "b": "pqr", "c": "uv", "d": "klm"}
    families = ["b | a", "c | a", "d | c, b"]
    return learning.starting_network(families, None, {v: list(s) for v, s in states.items()}, seed)


def cycle(seed, sizes=(2, 3, 2, 3)):
    rng, count = np.random.default_rng(seed), len(sizes)
    pairs = [(i, (i + 1) % count) for i in range(count)]
    return networks.upin(
        {f"x{i}, x{j}": rng.uniform(0.1, 2, (sizes[i], sizes[j])) for i, j in pairs}
    )


def tied_whole(network):
    tied = learning.tie(network)
    return learning.tie(tied, [list(tied.tables)])


def draw(network, rows, seed, missing=0.0):
    data = networks.JunctionTree(network).propagate().sample(rows, seed)
    return data.mask(np.random.default_rng(seed + 1000).random(data.shape) < missing)


def listing(network):
    """A row for every assignment, and its probability."""
    rows = [dict(zip(network.states, x, strict=True)) for x in product(*network.states.values())]
    weights = np.array([np.prod([factor[row] for factor in network.factors]) for row in rows])
    return pd.DataFrame(rows), weights / weights.sum()


def jacobian_rank(log_joint, tables):
    """The dimension of the family that `log_joint(tables)` sweeps out, by central differences."""
    rows = []
    for name, table in tables.items():
        for entry in np.ndindex(table.shape):
            step = np.zeros(table.shape)
            step[entry] = 1e-5
            up, down = (log_joint({**tables, name: table * np.exp(s)}) for s in (step, -step))
            rows.append((up - down).ravel() / 2e-5)
    return np.linalg.matrix_rank(rows, tol=1e-6)
