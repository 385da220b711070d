"""Inference on a hidden chain, given the likelihood of each state at each step."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from course_utils.hmm import recursions
from course_utils.hmm.tables import chain_tables, log
from course_utils.randomness import Rng


class Counts(NamedTuple):
    occupancy: np.ndarray  # each state's expected visits, for each row of the log-likelihoods
    firsts: np.ndarray
    pairs: np.ndarray


class _Scaled(NamedTuple):
    table: np.ndarray
    filtered: np.ndarray
    scales: np.ndarray
    log_likelihood: float


class _Logged(NamedTuple):
    filtered: np.ndarray
    scales: np.ndarray


class Trellis:
    """`log_likelihoods[t, j]` is log p(o_t | state j), from any kind of output.

    With `rows`, step t reads `log_likelihoods[rows[t]]` instead. With `lengths`, the steps are
    several sequences laid end to end.
    """

    def __init__(
        self,
        start: ArrayLike,
        transition: ArrayLike,
        log_likelihoods: ArrayLike,
        rows: np.ndarray | None = None,
        lengths: ArrayLike | None = None,
    ) -> None:
        self.start, self.transition = chain_tables(start, transition)
        self.log_table = np.array(log_likelihoods, dtype=float, order="C")
        if self.log_table.shape[1:] != self.start.shape or not np.all(self.log_table < np.inf):
            raise ValueError(
                f"The log-likelihoods need a row per step and {len(self.start)} columns, "
                "with no NaN and no positive infinity."
            )
        rows = np.arange(len(self.log_table)) if rows is None else np.asarray(rows, np.int64)
        self.rows = rows.view(np.uint64)  # spares the compiled loops a test for negative numbers
        sizes = np.array([len(self.rows)] if lengths is None else lengths, dtype=int)
        if sizes.size == 0 or sizes.min() < 1 or self.rows.shape != (sizes.sum(),):
            raise ValueError("No sequence may be empty, and the lengths must add up to the steps.")
        if self.rows.max() >= len(self.log_table):
            raise ValueError("Each of `rows` must name a row of the log-likelihoods.")
        self.shape = (len(self.rows), len(self.start))
        self.begins = np.zeros(len(self.rows), dtype=bool)
        self.begins[sizes.cumsum() - sizes] = True

    def log_likelihood(self) -> float:
        """Minus infinity for a sequence that the model cannot emit."""
        return self._scaled.log_likelihood if self._scaled else float(self._logged.scales.sum())

    def log_alpha(self) -> np.ndarray:
        """log p(h_t, o_1..o_t), as (N, K)."""
        self._check_single()
        return self._logged.filtered + self._logged.scales.cumsum()[:, None]

    def log_beta(self) -> np.ndarray:
        """log p(o_t+1..o_N | h_t), as (N, K)."""
        return self._log_beta(np.zeros(len(self.rows)))

    def filtered(self) -> np.ndarray:
        """p(h_t | o_1..o_t), as (N, K)."""
        self.check_possible()
        return self._scaled.filtered.copy() if self._scaled else np.exp(self._logged.filtered)

    def posterior(self) -> np.ndarray:
        """p(h_t | all the outputs), as (N, K)."""
        if self._scaled:
            return self._backward(self._scaled, counting=False).occupancy
        self.check_possible()
        return np.exp(self._logged.filtered + self._log_beta(self._logged.scales))

    def pairwise(self) -> np.ndarray:
        """p(h_t = i, h_t+1 = j | all the outputs), as (N - 1, K, K)."""
        before, ahead = self._log_pair_parts()
        return np.exp(before[:, :, None] + log(self.transition) + ahead[:, None, :])

    def expected_counts(self) -> Counts:
        """The E step: posteriors and pairwise posteriors, summed as they are found."""
        if self._scaled:
            return self._backward(self._scaled, counting=True)
        posterior = self.posterior()
        occupancy, pairs = np.zeros_like(self.log_table), np.zeros_like(self.transition)
        np.add.at(occupancy, self.rows, posterior)
        recursions.log_pair_counts(log(self.transition), *self._log_pair_parts(), pairs)
        return Counts(occupancy, posterior[self.begins].sum(axis=0), pairs)

    def viterbi(self) -> tuple[np.ndarray, np.ndarray]:
        """The best path's state numbers, and log delta as (N, K). Ties go to the lower number."""
        self._check_single()
        log_delta, path = np.empty(self.shape), np.empty(len(self.rows), dtype=np.int64)
        start, *rest = self._logs()
        recursions.log_viterbi(recursions.sized(start), *rest, log_delta, path)
        if log_delta[-1].max() == -np.inf:
            self.check_possible()
        return path, log_delta

    def sample_paths(self, count: int, rng: Rng) -> np.ndarray:
        """Paths drawn from the posterior, as (count, N): the last state, then each one before."""
        self._check_single()
        self.check_possible()
        generator = np.random.default_rng(rng)
        into = log(self.transition).T
        paths = np.empty((count, len(self.rows)), dtype=np.int64)
        for t in reversed(range(len(self.rows))):
            onward = into[paths[:, t + 1]] if t + 1 < len(self.rows) else 0
            # With Gumbel noise added, the largest log weight wins with just its probability.
            noise = generator.gumbel(size=(count, len(self.start)))
            paths[:, t] = (self._logged.filtered[t] + onward + noise).argmax(axis=1)
        return paths

    def check_possible(self) -> None:
        if self.log_likelihood() == -np.inf:
            step = int(self._logged.scales.argmin())
            firsts = np.flatnonzero(self.begins[: step + 1])
            which = f"sequence {len(firsts) - 1}" if self.begins[1:].any() else "this sequence"
            raise ValueError(
                f"The model cannot emit {which}: it becomes impossible at position "
                f"{step - firsts[-1]}, counting from 0."
            )

    @cached_property
    def _scaled(self) -> _Scaled | None:
        """The fast forward pass, or None if only logarithms can be trusted.

        Scaling loses a state whose probability falls below the smallest float. That is harmless
        if every state is refilled at each step. If not, no number may come near that edge.
        """
        shift = np.nan_to_num(self.log_table.max(axis=1), neginf=0)
        shifted = self.log_table - shift[:, None]
        refilled = self.transition.min() >= recursions.SMALL
        if not refilled and any(map(_has_small, (log(self.start), log(self.transition), shifted))):
            return None
        table, filtered, scales = np.exp(shifted), np.empty(self.shape), np.empty(len(self.rows))
        log_likelihood = recursions.scaled_forward(
            recursions.sized(self.start), self.transition, table, self.rows, self.begins,
            shift, 0.0 if refilled else recursions.SMALL, filtered, scales,
        )  # fmt: skip
        return (
            None if np.isnan(log_likelihood) else _Scaled(table, filtered, scales, log_likelihood)
        )

    @cached_property
    def _logged(self) -> _Logged:
        forward = _Logged(np.empty(self.shape), np.empty(len(self.rows)))
        recursions.log_forward(*self._logs(), self.begins, *forward)
        return forward

    def _backward(self, forward: _Scaled, counting: bool) -> Counts:
        shapes = (
            forward.table.shape if counting else self.shape,
            self.start.shape,
            self.transition.shape,
        )
        counts = Counts(*map(np.zeros, shapes))
        recursions.scaled_backward(
            recursions.sized(self.start), self.transition, forward.table, self.rows, self.begins,
            forward.filtered, forward.scales, counting, *counts,
        )  # fmt: skip
        return counts

    def _logs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return log(self.start), log(self.transition), self.log_table, self.rows

    def _log_beta(self, log_scales: np.ndarray) -> np.ndarray:
        beta = np.empty(self.shape)
        recursions.log_backward(*self._logs()[1:], self.begins, log_scales, beta)
        return beta

    def _log_pair_parts(self) -> tuple[np.ndarray, np.ndarray]:
        self.check_possible()
        scales = self._logged.scales
        ahead = self.log_table[self.rows] + self._log_beta(scales) - scales[:, None]
        ahead[self.begins] = -np.inf  # no pair spans two sequences
        return self._logged.filtered[:-1], ahead[1:]

    def _check_single(self) -> None:
        if self.begins[1:].any():
            raise ValueError("This needs a trellis of one sequence.")


def _has_small(logs: np.ndarray) -> bool:
    return bool(np.any((logs < np.log(recursions.SMALL)) & (logs > -np.inf)))
