"""Where a transition matrix leads in the end. States are numbers here; the row is the one left."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import spsolve


def closed_classes(moves: sparse.csr_array) -> list[np.ndarray]:
    """The sets of states that all reach one another and that no move leaves."""
    _, labels = connected_components(moves, connection="strong")
    leaving, arriving = (labels[ends] for ends in moves.nonzero())
    recurrent = np.flatnonzero(~np.isin(labels, leaving[leaving != arriving]))
    classes: dict[int, list[int]] = {}
    for state in recurrent:
        classes.setdefault(labels[state], []).append(state)
    return [np.array(members) for members in classes.values()]


def solve_stationary(moves: sparse.csr_array) -> np.ndarray:
    """The π with πA = π, for an irreducible A."""
    size = moves.shape[0]
    if size <= 1000:
        return _remove_one_by_one(moves.toarray())
    balance = (sparse.eye_array(size) - moves).T.tocsc()
    weights = np.append(1, spsolve(balance[1:, 1:], moves[[0], 1:].toarray()[0]))
    return weights / weights.sum()


def _remove_one_by_one(moves: np.ndarray) -> np.ndarray:
    size = len(moves)
    exits = np.ones(size)
    for k in range(size - 1, 0, -1):
        exits[k] = moves[k, :k].sum()
        moves[:k, :k] += np.outer(moves[:k, k], moves[k, :k] / exits[k])
    weights = np.ones(size)
    for k in range(1, size):
        weights[k] = weights[:k] @ moves[:k, k]
        weights[:k] *= exits[k]
        weights[: k + 1] /= weights[: k + 1].sum()
    return weights
