"""Scores for choosing between models. Higher is better for each."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import gammaln, softmax

from course_utils.learning.cases import MISSING, read_cases
from course_utils.learning.expectation_maximization import Alphas, alphas_by_table
from course_utils.learning.tying import TiedNetwork, tie
from course_utils.networks import Network
from course_utils.randomness import Rng


def dirichlet_evidence(counts: ArrayLike, alpha: ArrayLike = 1.0) -> float:
    """The log probability of one ordering of the counts, with a Dirichlet prior on each row."""
    n = np.asarray(counts, dtype=float)
    a = np.broadcast_to(np.asarray(alpha, dtype=float), n.shape)
    if not (np.all(a > 0) and np.all(n >= 0) and np.isfinite(a + n).all()):
        raise ValueError("The counts must be 0 or more, and alpha more than 0.")
    rows = gammaln(a.sum(axis=-1)) - gammaln((a + n).sum(axis=-1))
    return float(rows.sum() + (gammaln(a + n) - gammaln(a)).sum())


def log_marginal_likelihood(
    model: Network | TiedNetwork, data: pd.DataFrame, prior: Alphas = 1.0
) -> float:
    """The exact log p(data | arrows) for complete data. The model's own numbers play no part."""
    tied = tie(model)
    cases = read_cases(data, tied.states)
    codes, times = cases.codes[cases.counts > 0], cases.counts[cases.counts > 0]
    if not tied.directed or len(cases.variables) < len(tied.states) or np.any(codes == MISSING):
        raise ValueError(
            "The exact marginal likelihood needs a directed model, and no missing cell or hidden "
            "variable. Use BIC or cross-validation."
        )
    columns = dict(zip(cases.variables, codes.T, strict=True))

    def count(*family: str) -> np.ndarray:
        table = np.zeros([len(tied.states[name]) for name in family])
        np.add.at(table, tuple(columns[name] for name in family), times)
        return table

    alphas = alphas_by_table(prior, tied)
    return sum(dirichlet_evidence(n, alphas[name]) for name, n in tied.pool(count).items())


def bic(log_likelihood: float, parameters: int, sample_size: int) -> float:
    """The maximized log-likelihood minus (d/2) log n, on the scale of a log marginal likelihood.

    `sample_size` counts independent cases: rows of a table, or whole sequences as in the paper.
    """
    if sample_size < 1 or parameters < 0:
        raise ValueError("BIC needs a sample size of 1 or more, and 0 or more parameters.")
    return float(log_likelihood - parameters / 2 * np.log(sample_size))


def cross_validate(
    score: Callable[[Any, Any], float],
    data: pd.DataFrame | np.ndarray | Sequence[Any],
    folds: int = 5,
    rng: Rng = 0,
    groups: Sequence[Hashable] | None = None,
) -> np.ndarray:
    """`score(training, held_out)` for each fold. Cases of one group are held out together."""
    if isinstance(data, Mapping):
        raise ValueError("A dict cannot be split. Pass the cases' numbers, and index it by them.")
    labels = list(range(len(data)) if groups is None else groups)
    numbers = {label: i for i, label in enumerate(dict.fromkeys(labels))}
    if len(labels) != len(data) or folds not in range(2, len(numbers) + 1):
        raise ValueError(f"Give a group for each case, if any, and 2 to {len(numbers)} folds.")
    fold_of_group = np.random.default_rng(rng).permutation(len(numbers)) % folds
    fold = fold_of_group[[numbers[label] for label in labels]]

    def part(chosen: np.ndarray) -> Any:
        if isinstance(data, pd.DataFrame | np.ndarray):
            return data[chosen]
        return [case for case, keep in zip(data, chosen, strict=True) if keep]

    return np.array([score(part(fold != k), part(fold == k)) for k in range(folds)])


def posterior_weights(log_scores: ArrayLike, priors: ArrayLike = 1.0) -> np.ndarray:
    """Each model's prior times its marginal likelihood, normalized."""
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.asarray(log_scores, dtype=float) + np.log(np.asarray(priors, dtype=float))
    if logs.size == 0 or not np.isfinite(logs.max()):
        raise ValueError("Some model needs a finite score and a prior above 0, and none NaN.")
    return softmax(logs)


def averaged(predictions: ArrayLike, log_scores: ArrayLike, priors: ArrayLike = 1.0) -> np.ndarray:
    """The models' predicted probabilities, one per entry of the first axis, weighted and summed."""
    return np.average(np.asarray(predictions, float), 0, posterior_weights(log_scores, priors))
