"""The compiled loops. They trust their input, which `Trellis` has checked.

With N steps and K states: `start` is (K,) and `transition` is (K, K). Step t's likelihoods are
`table[rows[t]]`, so the steps that show one symbol share one row. `begins[t]` marks the first
step of a sequence. Results are written into the last arguments, which are (N, K) or (N,).
The `log_` loops take and give the logarithms of all these.
"""

import numpy as np
from numba import njit

Array = np.ndarray
Start = Array | tuple[float, ...]

SMALL = 1e-90  # the product of three numbers this size is still a float, with room to spare

# Letting the compiler reorder a sum lets it add several terms at once.
compiled = njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")


def sized(start: Array) -> Start:
    """A tuple's length is known to the compiler, which can then unroll the loops over states."""
    return tuple(start.tolist()) if len(start) <= 8 else start


@compiled
def scaled_forward(
    start: Start, transition: Array, table: Array, rows: Array, begins: Array, shift: Array,
    least: float, keep: bool, filtered: Array, scales: Array,
) -> float:  # fmt: skip
    """filtered[t] is alpha_t over its sum, and scales[t] is p(o_t | the earlier outputs).

    Each row of `table` comes divided by exp(shift[row]). Returns the log-likelihood; or NaN,
    giving up, if a step is nearly impossible or a probability is below `least` without being 0.
    Without `keep`, nothing is stored.
    """
    N, K = len(rows), len(start)
    into = transition.T.copy()  # so that the innermost loop reads memory in order
    alpha = np.empty((2, K))  # for this step and the last, in turn
    log_divided_out, before = 0.0, 1.0
    for t in range(N):
        now, old, row, total = t & 1, 1 - (t & 1), rows[t], 0.0
        for j in range(K):
            predicted = 0.0
            if begins[t]:
                predicted = start[j] * before
            else:
                for i in range(K):
                    predicted += alpha[old, i] * into[j, i]
            alpha[now, j] = predicted * table[row, j]
            total += alpha[now, j]
        if total < SMALL * before:
            return np.nan
        if least > 0:
            for j in range(K):
                if 0 < alpha[now, j] < least * total:
                    return np.nan
        if keep:
            scales[t], shrink = total / before, 1 / total
            for j in range(K):
                filtered[t, j] = alpha[now, j] * shrink
        log_divided_out, before = log_divided_out + shift[row], total
        if total < 1e-20:  # waiting until now saves a logarithm at most steps
            for j in range(K):
                alpha[now, j] /= total
            log_divided_out, before = log_divided_out + np.log(total), 1.0
    return log_divided_out + np.log(before)


@compiled
def scaled_backward(
    start: Start, transition: Array, table: Array, rows: Array, begins: Array, filtered: Array,
    scales: Array, counting: bool, posterior: Array, firsts: Array, pairs: Array,
) -> None:  # fmt: skip
    """The posterior is filtered[t] * beta_t, with beta divided by the later steps' scales.

    If `counting`, it is summed by row, and the expected starts and transitions are summed too.
    """
    N, K = len(rows), len(start)
    beta, ahead = np.empty(K), np.zeros(K)  # ahead: the next step's likelihood times its beta
    for t in range(N - 1, -1, -1):
        last = t == N - 1 or begins[t + 1]
        for i in range(K):
            total, weight = 0.0, filtered[t, i]
            if counting and not last:
                for j in range(K):
                    total += transition[i, j] * ahead[j]
                    pairs[i, j] += weight * ahead[j]
            else:
                for j in range(K):
                    total += transition[i, j] * ahead[j]
            beta[i] = 1.0 if last else total
        row, shrink = rows[t], 1 / scales[t]
        place = row if counting else np.uint64(t)
        for i in range(K):
            past, future = filtered[t, i], beta[i]
            # The beta of a state that cannot be reached could grow without limit.
            ahead[i] = (table[row, i] * shrink if past > 0 else 0.0) * future
            posterior[place, i] += past * future
        if begins[t]:
            for i in range(K):
                firsts[i] += filtered[t, i] * beta[i]
    for i in range(K):
        for j in range(K):
            pairs[i, j] *= transition[i, j]  # the factor that all steps share


@compiled
def _log_dot(a: Array, b: Array) -> float:
    """log(sum(exp(a + b))), with the largest term taken outside."""
    largest, total = -np.inf, 0.0
    for i in range(len(a)):
        largest = max(largest, a[i] + b[i])
    if largest == -np.inf:
        return largest
    for i in range(len(a)):
        if a[i] + b[i] >= largest - 50:  # a smaller term cannot change the sum
            total += np.exp(a[i] + b[i] - largest)
    return largest + np.log(total)


@compiled
def log_forward(
    start: Array, transition: Array, table: Array, rows: Array, begins: Array,
    filtered: Array, scales: Array,
) -> None:  # fmt: skip
    N, K = filtered.shape
    into, predicted = transition.T.copy(), np.empty(K)
    for t in range(N):
        for j in range(K):
            predicted[j] = start[j] if begins[t] else _log_dot(filtered[t - 1], into[j])
        scales[t] = _log_dot(predicted, table[rows[t]])
        for j in range(K):
            joint = predicted[j] + table[rows[t], j]
            filtered[t, j] = joint - scales[t] if joint > -np.inf else joint


@compiled
def log_backward(
    transition: Array, table: Array, rows: Array, begins: Array, scales: Array, beta: Array
) -> None:
    N, K = beta.shape
    ahead = np.empty(K)
    for t in range(N - 1, -1, -1):
        last = t == N - 1 or begins[t + 1]
        for i in range(K):
            beta[t, i] = 0.0 if last else _log_dot(transition[i], ahead)
        for i in range(K):
            ahead[i] = table[rows[t], i] + beta[t, i] - scales[t]


@compiled
def log_pair_counts(transition: Array, filtered: Array, ahead: Array, counts: Array) -> None:
    """Add up p(h_t = i, h_t+1 = j | o) over t. `counts` is (K, K), in plain numbers."""
    N, K = filtered.shape
    for t in range(N):
        for i in range(K):
            for j in range(K):
                if transition[i, j] > -np.inf:
                    counts[i, j] += np.exp(filtered[t, i] + transition[i, j] + ahead[t, j])


@njit(cache=True, fastmath={"nnan", "nsz"})  # with no NaN, several maxima can be taken at once
def log_viterbi(
    start: Start, transition: Array, table: Array, rows: Array, shift: Array,
    tie: float, delta: Array, path: Array,
) -> None:  # fmt: skip
    """One sequence. Each step back finds its winner again, which is cheaper than storing all.

    Each row of `table` comes less shift[row], which `delta` gets back at the end. A state wins
    only by more than `tie`, and more than the rounding error of a score that has grown large.
    """
    N, K = len(rows), len(start)
    into = transition.T.copy()
    for j in range(K):
        delta[0, j] = start[j] + table[rows[0], j]
    for t in range(1, N):
        row = rows[t]
        for j in range(K):
            best = -np.inf
            for i in range(K):
                best = max(best, delta[t - 1, i] + into[j, i])
            delta[t, j] = best + table[row, j]
    for t in range(N - 1, -1, -1):
        winner, to_beat = 0, -np.inf
        for i in range(K):
            score = delta[t, i] + (into[path[t + 1], i] if t < N - 1 else 0.0)
            if score > to_beat:
                winner, to_beat = i, score + tie + 1e-14 * abs(score)
        path[t] = winner
    taken_out = 0.0
    for t in range(N):
        taken_out += shift[rows[t]]
        for j in range(K):
            delta[t, j] += taken_out
