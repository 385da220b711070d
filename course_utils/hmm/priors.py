"""Priors for Baum-Welch."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from course_utils.errors import InputError


@dataclass(frozen=True)
class NormalWishart:
    """Imaginary points for each Gaussian: `mean_count` at `mean`, and `covariance_count` more
    that are spread with `covariance`. Counts of 0 give maximum likelihood.

    In the usual symbols, in D dimensions: kappa is `mean_count`, nu is D + `covariance_count`,
    and the inverse of the Wishart's scale matrix is `covariance_count * covariance`.
    """

    mean: ArrayLike = 0.0
    mean_count: float = 0.0
    covariance: ArrayLike = 1.0  # a matrix, or one variance for every dimension
    covariance_count: float = 0.0

    @staticmethod
    def weak(points: np.ndarray) -> "NormalWishart":
        """A hundredth of a point, narrower than the data's tightest cluster, in any units.

        A spread taken from all the data would swamp tight clusters that lie far from another.
        """
        tightest = np.array([_tightest(values) for values in points.T])
        return NormalWishart(
            0.0, 0.0, np.minimum(spread_of(points) / 100, np.diag(tightest**2)), 0.01
        )

    def arrays(self, dimensions: int) -> tuple[np.ndarray, np.ndarray]:
        """The mean, and the scatter matrix of the imaginary points."""
        mean, covariance = np.asarray(self.mean, float), np.asarray(self.covariance, float)
        covariance = covariance * np.eye(dimensions) if covariance.ndim == 0 else covariance
        if mean.shape not in ((), (dimensions,)) or covariance.shape != (dimensions, dimensions):
            raise InputError(
                f"The prior's mean and covariance must be in {dimensions} dimension(s)."
            )
        numbers = [self.mean_count, self.covariance_count, *mean.flat, *covariance.flat]
        if not np.isfinite(numbers).all():
            raise InputError("The prior's numbers must all be finite.")
        if not min(self.mean_count, self.covariance_count, *np.linalg.eigvalsh(covariance)) >= 0:
            raise InputError("The prior's counts and variances may not be negative.")
        return mean, self.covariance_count * covariance


@dataclass(frozen=True)
class Prior:
    """A Dirichlet's alpha for each table: one number, a row, or a whole table. 1 is flat.

    For Gaussian outputs `emission` is for the mixture weights, and `gaussian` defaults to
    `NormalWishart.weak`, which stops a covariance from collapsing onto one point.
    """

    start: ArrayLike = 1.0
    transition: ArrayLike = 1.0
    emission: ArrayLike = 1.0
    gaussian: NormalWishart | None = None


def spread_of(points: np.ndarray) -> np.ndarray:
    """The variances as a diagonal matrix, with 1 for a coordinate that never changes."""
    # The variance of a constant may be rounding error instead of 0.
    return np.diag(np.where(np.ptp(points, axis=0) > 0, points.var(axis=0), 1.0))


def _tightest(values: np.ndarray) -> float:
    """The shortest stretch that holds a handful of the values, not all of them equal."""
    ordered = np.sort(values)
    handful = max(10, len(values) // 1000)  # with fewer, the prior would be lost in rounding
    gaps = min(len(values) - 1, max(3, round(len(values) ** 0.5)), handful)
    stretches = ordered[gaps:] - ordered[: len(ordered) - gaps]
    # Values that differ only by rounding error would pass for a cluster.
    return float(stretches[stretches > 1e-12 * np.abs(ordered[gaps:])].min(initial=np.inf))
