"""Inference on a hidden chain, given the likelihood of each state at each step."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from course_utils._support.tables import aligned
from course_utils.arguments import check_count
from course_utils.errors import InputError
from course_utils.hmm import recursions
from course_utils.hmm.tables import chain_tables, state_labels
from course_utils.numerics import TIE, log, read_only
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
        axes = {"state": state_labels(None, start, transition)}
        self.log_table = read_only(
            np.ascontiguousarray(aligned("The log-likelihoods", log_likelihoods, axes))
        )
        if self.log_table.shape[1:] != self.start.shape or not np.all(self.log_table < np.inf):
            raise InputError(
                f"The log-likelihoods need a row per step and {len(self.start)} columns, "
                "with no NaN and no positive infinity."
            )
        # Only the differences within a row decide anything, and a far outlier would drown them.
        self._shift = self.log_table.max(axis=1)
        self._shift[self._shift == -np.inf] = 0
        self._shifted = self.log_table - self._shift[:, None]
        rows = _whole_numbers("rows", np.arange(len(self.log_table)) if rows is None else rows)
        self.rows = read_only(rows.view(np.uint64))  # spares the loops a test for negative numbers
        sizes = _whole_numbers("lengths", [len(rows)] if lengths is None else lengths)
        if sizes.size == 0 or sizes.min() < 1 or self.rows.shape != (sizes.sum(),):
            raise InputError("No sequence may be empty, and the lengths must add up to the steps.")
        if self.rows.max() >= len(self.log_table):
            raise InputError("Each of `rows` must name a row of the log-likelihoods.")
        self.shape = (len(self.rows), len(self.start))
        begins = np.zeros(len(self.rows), dtype=bool)
        begins[sizes.cumsum() - sizes] = True
        self.begins = read_only(begins)

    def log_likelihood(self, keep: bool = True) -> float:
        """Minus infinity for a sequence that the model cannot emit.

        `keep` saves the forward pass for later questions. If there are none, it is quicker not to.
        """
        forward = self._scaled if keep else self._scaled_forward(keep=False)
        return forward.log_likelihood if forward else float(self._log_steps().sum())

    def log_alpha(self) -> np.ndarray:
        """log p(h_t, o_1..o_t), as (N, K)."""
        self._check_single()
        return self._logged.filtered + self._log_steps().cumsum()[:, None]

    def log_beta(self) -> np.ndarray:
        """log p(o_t+1..o_N | h_t), as (N, K)."""
        return self._log_backward(-self._shift[self.rows])

    def filtered(self) -> np.ndarray:
        """p(h_t | o_1..o_t), as (N, K)."""
        self.check_possible()
        return self._scaled.filtered.copy() if self._scaled else np.exp(self._logged.filtered)

    def posterior(self) -> np.ndarray:
        """p(h_t | all the outputs), as (N, K)."""
        if self._scaled:
            return self._backward(self._scaled, counting=False).occupancy
        self.check_possible()
        return np.exp(self._logged.filtered + self._log_scaled_beta)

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
        """The best path's state numbers, and log delta as (N, K).

        Of paths that tie, it is the one with the lower number at the last step where they differ.
        """
        self._check_single()
        log_delta, path = np.empty(self.shape), np.empty(len(self.rows), dtype=np.int64)
        start, transition, table, rows = self._logs()
        recursions.log_viterbi(
            recursions.sized(start), transition, table, rows, self._shift, TIE, log_delta, path
        )
        if log_delta[-1].max() == -np.inf:
            self.check_possible()
        return path, log_delta

    def sample_paths(self, count: int, rng: Rng) -> np.ndarray:
        """Paths drawn from the posterior, as (count, N): the last state, then each one before."""
        check_count("The count", count)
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
            raise InputError(
                f"The model cannot emit {which}: it becomes impossible at position "
                f"{step - firsts[-1]}, counting from 0."
            )

    @cached_property
    def _scaled(self) -> _Scaled | None:
        return self._scaled_forward(keep=True)

    def _scaled_forward(self, keep: bool) -> _Scaled | None:
        """The fast forward pass, or None if only logarithms can be trusted.

        Scaling loses a state whose probability falls below the smallest float. That is harmless
        if every state is refilled at each step. If not, no number may come near that edge.
        """
        refilled = self.transition.min() >= recursions.SMALL
        if not refilled and any(map(_has_small, self._logs()[:3])):
            return None
        N, K = len(self.rows) if keep else 0, len(self.start)
        table, filtered, scales = np.exp(self._shifted), np.empty((N, K)), np.empty(N)
        log_likelihood = recursions.scaled_forward(
            recursions.sized(self.start), self.transition, table, self.rows, self.begins,
            self._shift, 0.0 if refilled else recursions.SMALL, keep, filtered, scales,
        )  # fmt: skip
        return (
            None if np.isnan(log_likelihood) else _Scaled(table, filtered, scales, log_likelihood)
        )

    @cached_property
    def _logged(self) -> _Logged:
        forward = _Logged(np.empty(self.shape), np.empty(len(self.rows)))
        recursions.log_forward(*self._logs(), self.begins, *forward)
        return forward

    @cached_property
    def _log_scaled_beta(self) -> np.ndarray:
        return self._log_backward(self._logged.scales)

    def _log_steps(self) -> np.ndarray:
        """log p(o_t | the earlier outputs)."""
        return self._logged.scales + self._shift[self.rows]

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
        return log(self.start), log(self.transition), self._shifted, self.rows

    def _log_backward(self, log_scales: np.ndarray) -> np.ndarray:
        beta = np.empty(self.shape)
        recursions.log_backward(*self._logs()[1:], self.begins, log_scales, beta)
        return beta

    def _log_pair_parts(self) -> tuple[np.ndarray, np.ndarray]:
        self.check_possible()
        ahead = self._shifted[self.rows] + self._log_scaled_beta - self._logged.scales[:, None]
        ahead[self.begins] = -np.inf  # no pair spans two sequences
        return self._logged.filtered[:-1], ahead[1:]

    def _check_single(self) -> None:
        if self.begins[1:].any():
            raise InputError("This needs a trellis of one sequence.")


def _whole_numbers(name: str, given: ArrayLike) -> np.ndarray:
    values = np.asarray(given)
    if values.ndim != 1 or (values.size and values.dtype.kind not in "iu"):
        raise InputError(f"`{name}` must be a flat list of whole numbers.")
    return np.ascontiguousarray(values, dtype=np.int64)


def _has_small(logs: np.ndarray) -> bool:
    return bool(np.any((logs < np.log(recursions.SMALL)) & (logs > -np.inf)))
