"""HMMs whose outputs are Gaussians, or mixtures of them: the paper's codebooks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular

from course_utils.fitting import log_dirichlet, normalize_rows, pseudo_counts, random_rows
from course_utils.hmm.model import HiddenChain, draw_from_rows
from course_utils.hmm.priors import NormalWishart, Prior, spread_of
from course_utils.hmm.tables import distributions
from course_utils.numerics import log


@dataclass(frozen=True, init=False, repr=False, eq=False)
class GaussianHMM(HiddenChain):
    """Each of K states emits points in D dimensions, from a mixture of C Gaussians.

    `weights` is (K, C), `means` (K, C, D) and `covariances` (K, C, D, D). When making one, leave
    out `weights` and the C axes for one Gaussian a state, and the D axes for one dimension.
    A sequence is (N, D), or (N,) in one dimension. A step that is all NaN is missing.
    """

    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    _roots: np.ndarray  # Cholesky factors

    def __init__(
        self,
        start: ArrayLike,
        transition: ArrayLike,
        means: ArrayLike,
        covariances: ArrayLike,
        weights: ArrayLike | None = None,
        states: Iterable[Any] | None = None,
    ) -> None:
        super().__init__(start, transition, states)
        K = len(self.states)
        mixture = distributions("weights", np.ones((K, 1)) if weights is None else weights, 2, K)
        centres, spreads = np.array(means, dtype=float), np.array(covariances, dtype=float)
        leading = (K,) if weights is None else mixture.shape
        rest = centres.shape[len(leading) :]
        if len(rest) > 1 or (centres.shape, spreads.shape) != (leading + rest, leading + 2 * rest):
            raise ValueError(
                f"means must have shape {leading}, with one more axis for several dimensions, and "
                f"covariances with two more. They have {centres.shape} and {spreads.shape}."
            )
        centres = centres.reshape(*mixture.shape, -1)
        spreads = spreads.reshape(*centres.shape, -1)
        finite = np.isfinite(centres).all() and np.isfinite(spreads).all()
        if not finite or not np.allclose(spreads, spreads.mT, atol=1e-9 * np.abs(spreads).max()):
            raise ValueError("Means and covariances must be finite, and covariances symmetric.")
        try:
            roots = np.linalg.cholesky(spreads)
        except np.linalg.LinAlgError:
            raise ValueError(
                "A covariance is not positive definite. In a fit with no prior, that means a "
                "Gaussian has collapsed onto too few points."
            ) from None
        centres.flags.writeable = spreads.flags.writeable = False
        self._set(weights=mixture, means=centres, covariances=spreads, _roots=roots)

    def encode(self, observations: Any) -> np.ndarray:
        D = self.means.shape[-1]
        try:
            points = np.array(observations, dtype=float)
            if np.ma.isMaskedArray(observations):
                points[observations.mask] = np.nan
        except (TypeError, ValueError):
            raise ValueError("The observations must be numbers, with NaN for a gap.") from None
        points = points[:, None] if points.ndim == 1 else points
        if points.shape[1:] != (D,) or len(points) == 0:
            raise ValueError(
                f"A sequence needs one or more steps of {D} number(s), not {points.shape}."
            )
        usable = np.isfinite(points).all(axis=1) | np.isnan(points).all(axis=1)
        if not usable.all():
            raise ValueError(f"Position {usable.argmin()} must be all finite, or else all NaN.")
        return points

    def emit(self, path: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        source = (path, draw_from_rows(self.weights, path, rng))
        noise = rng.standard_normal(self.means[source].shape)
        points = self.means[source] + np.matvec(self._roots[source], noise)
        return points[:, 0] if points.shape[1] == 1 else points

    def log_outputs(self, data: np.ndarray) -> tuple[np.ndarray, None]:
        seen = _seen(data)
        table = np.zeros((len(data), len(self.states)))
        table[seen] = np.logaddexp.reduce(self._log_components(data[seen]), axis=1).T
        return table, None

    def refitted(
        self, chain: Sequence[np.ndarray], data: np.ndarray, occupancy: np.ndarray, prior: Prior
    ) -> "GaussianHMM":
        points, guess = data[_seen(data)], _gaussian_prior(data, prior)
        prior_mean, prior_scatter = guess.arrays(points.shape[1])
        logs = self._log_components(points)
        within = np.exp(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True))
        shares = occupancy[_seen(data)].T[:, None, :] * within  # of each point, by each Gaussian
        counts = shares.sum(axis=-1)
        means, covariances = self.means.copy(), self.covariances.copy()
        for g in zip(*np.nonzero(counts > 1e-100), strict=True):  # an unused one stays as it is
            pull = guess.mean_count * prior_mean
            means[g] = (shares[g] @ points + pull) / (counts[g] + guess.mean_count)
            offsets, drift = points - means[g], means[g] - prior_mean
            scatter = (shares[g] * offsets.T) @ offsets + guess.mean_count * np.outer(drift, drift)
            covariances[g] = (scatter + prior_scatter) / (counts[g] + guess.covariance_count)
        weights = normalize_rows(counts + pseudo_counts(prior.emission, self.weights), self.weights)
        return GaussianHMM(chain[0], chain[1], means, covariances, weights, self.states)

    def randomized(
        self, chain: Sequence[np.ndarray], data: np.ndarray, rng: np.random.Generator
    ) -> "GaussianHMM":
        """Each Gaussian starts on a random point, as wide as all the data."""
        points = data[_seen(data)]
        means = rng.choice(points, self.weights.shape, replace=len(points) < self.weights.size)
        covariances = np.broadcast_to(spread_of(points), self.covariances.shape)
        weights = random_rows(self.weights, rng)
        return GaussianHMM(chain[0], chain[1], means, covariances, weights, self.states)

    def log_output_prior(self, data: np.ndarray, prior: Prior) -> float:
        guess = _gaussian_prior(data, prior)
        mean, scatter = guess.arrays(data.shape[1])
        drift = self.means - mean
        scatter = scatter + guess.mean_count * drift[..., :, None] * drift[..., None, :]
        misfit = np.linalg.trace(np.linalg.solve(self.covariances, scatter))
        volume = guess.covariance_count * np.linalg.slogdet(self.covariances).logabsdet
        mixing = log_dirichlet(pseudo_counts(prior.emission, self.weights), self.weights)
        return mixing - float((misfit + volume).sum()) / 2

    def output_table(self) -> pd.DataFrame:
        _, C, D = self.means.shape
        columns: dict[str, np.ndarray] = {}
        for c in range(C):
            tag = f" {c}" if C > 1 else ""
            columns |= {f"weight{tag}": self.weights[:, c]} if C > 1 else {}
            for d in range(D):
                place = tag + (f" [{d}]" if D > 1 else "")
                columns[f"mean{place}"] = self.means[:, c, d]
                columns[f"SD{place}"] = np.sqrt(self.covariances[:, c, d, d])
        return pd.DataFrame(columns)

    def _log_components(self, points: np.ndarray) -> np.ndarray:
        """The log of each Gaussian's weight times its density at each point, as (K, C, N)."""
        logs = np.empty((*self.weights.shape, len(points)))
        for g in np.ndindex(self.weights.shape):
            standard = solve_triangular(self._roots[g], (points - self.means[g]).T, lower=True)
            volume = np.log(np.sqrt(2 * np.pi) * self._roots[g].diagonal()).sum()
            logs[g] = -0.5 * (standard**2).sum(axis=0) - volume
        return logs + log(self.weights)[..., None]


def _seen(data: np.ndarray) -> np.ndarray:
    return ~np.isnan(data[:, 0])


def _gaussian_prior(data: np.ndarray, prior: Prior) -> NormalWishart:
    if not _seen(data).any():
        raise ValueError("Every observation is missing, so there is nothing to fit.")
    return prior.gaussian or NormalWishart.weak(data[_seen(data)])
