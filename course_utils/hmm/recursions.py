"""Lesson 09's forward, backward and Viterbi passes, compiled.

They trust their `Chain`, which `Trellis` has checked. alpha, beta and delta have a row for each of
N steps and a column for each of K states. The first two are filled in place, as NumPy finds room
for a large array much faster than compiled code does.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

Array = np.ndarray

# Letting the compiler reorder a sum lets it add several terms at once.
compiled = njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")


class Chain(NamedTuple):
    """A model's tables, and how well each state fits each step."""

    start: Array | tuple[float, ...]  # a tuple's length is known, so its loops can be unrolled
    A: Array  # the row is the state you leave
    fits: Array  # step t reads fits[rows[t]], so the steps that show one symbol share a row
    rows: Array
    begins: Array  # True at the first step of each sequence


@compiled
def forward(chain: Chain, alpha: Array, scales: Array) -> None:
    """alpha_t = (alpha_t-1 A) fit_t, scaled to sum to 1. Its scale is p(o_t | earlier outputs)."""
    start, A, fits, rows, begins = chain
    N, K = len(rows), len(start)
    into = A.T.copy()  # so that the innermost loop reads memory in order
    predicted, joint = np.zeros(K), np.empty(K)
    for t in range(N):
        row, total = rows[t], 0.0
        for j in range(K):
            joint[j] = (start[j] if begins[t] else predicted[j]) * fits[row, j]
            total += joint[j]
        scales[t], shrink = total, 1 / total
        for j in range(K):
            onward = 0.0
            for i in range(K):
                onward += joint[i] * into[j, i]
            alpha[t, j], predicted[j] = joint[j] * shrink, onward * shrink


@compiled
def backward(chain: Chain, alpha: Array, scales: Array, beta: Array) -> None:
    """beta_t = A (fit_t+1 beta_t+1), over forward's scales. The posterior is alpha times beta."""
    start, A, fits, rows, begins = chain
    N, K = len(rows), len(start)
    beta[-1], ahead = 1, np.empty(K)
    for t in range(N - 1, 0, -1):
        row, shrink = rows[t], 1 / scales[t]
        for j in range(K):
            # The beta of a state that cannot be reached could grow without limit.
            ahead[j] = (fits[row, j] * shrink if alpha[t, j] > 0 else 0.0) * beta[t, j]
        for i in range(K):
            total = 0.0
            for j in range(K):
                total += A[i, j] * ahead[j]
            beta[t - 1, i] = 1.0 if begins[t] else total


def count(chain: Chain, alpha: Array, scales: Array, beta: Array) -> tuple[Array, Array]:
    """The expected visits to each state for each row of `fits`, and the expected moves.

    A move from i to j at step t has the chance alpha_t-1(i) A(i, j) ahead_t(j). To save room,
    `beta` is turned into `ahead`.
    """
    visits = _visit(chain, alpha, scales, beta)
    return visits, chain.A * (alpha[:-1].T @ beta[1:])


@compiled
def _visit(chain: Chain, alpha: Array, scales: Array, beta: Array) -> Array:
    start, _, fits, rows, begins = chain
    visits = np.zeros(fits.shape)
    for t in range(len(rows)):
        row, shrink = rows[t], 0.0 if begins[t] else 1 / scales[t]  # no move spans two sequences
        for j in range(len(start)):
            visits[row, j] += alpha[t, j] * beta[t, j]
            beta[t, j] *= fits[row, j] * shrink if alpha[t, j] > 0 else 0.0
    return visits


@njit(cache=True, fastmath={"nnan", "nsz"})  # with no NaN, several maxima can be taken at once
def viterbi(logs: Chain) -> Array:
    """log delta: the forward pass with max for sum, on the logarithms of one sequence's chain."""
    start, A, fits, rows, _ = logs
    N, K = len(rows), len(start)
    into = A.T.copy()
    delta = np.empty((N, K))
    for j in range(K):
        delta[0, j] = start[j] + fits[rows[0], j]
    for t in range(1, N):
        for j in range(K):
            best = -np.inf
            for i in range(K):
                best = max(best, delta[t - 1, i] + into[j, i])
            delta[t, j] = best + fits[rows[t], j]
    return delta


@njit(cache=True, fastmath={"nnan", "nsz"})
def trace_back(logs: Chain, delta: Array, tie: float) -> Array:
    """The best last state, then the best way into each state in turn.

    A state wins only by more than `tie`, and more than the rounding error of a large score.
    """
    N, K = len(delta), len(logs.start)
    into, path = logs.A.T.copy(), np.empty(N, np.int64)
    for t in range(N - 1, -1, -1):
        winner, to_beat = 0, -np.inf
        for i in range(K):
            score = delta[t, i] + (into[path[t + 1], i] if t < N - 1 else 0.0)
            if score > to_beat:
                winner, to_beat = i, score + tie + 1e-14 * abs(score)
        path[t] = winner
    return path
