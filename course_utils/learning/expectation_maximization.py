"""EM for any discrete network: the E step is propagation."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from course_utils import fitting
from course_utils._support.tables import aligned
from course_utils.arguments import check_count, check_name
from course_utils.errors import InputError
from course_utils.learning.cases import Cases, read_cases
from course_utils.learning.scaling import scale_tied
from course_utils.learning.tying import Tables, TiedNetwork, tie
from course_utils.networks import JunctionTree, Network
from course_utils.randomness import Rng

Alphas = float | Mapping[str, ArrayLike]  # a Dirichlet's alpha for all the tables, or by name


def em(
    model: Network | TiedNetwork,
    data: pd.DataFrame,
    max_iterations: int = 100,
    *,
    tolerance: float = 1e-8,
    prior: Alphas = 1.0,
    sweeps: int = 1,
    restarts: int = 0,
    rng: Rng = 0,
    trace: bool = False,
    progress: fitting.Progress | None = None,
) -> fitting.Fit[Any]:
    """Improve `model` until an iteration gains under `tolerance` a row. The fit is of its kind.

    Blank cells are missing, and a variable with no column is hidden. A zero in `model` is taken
    as part of its structure: neither a prior nor a restart fills it. For an undirected model the
    M step is so many `sweeps` of IPF; any number of them raises the likelihood.
    """
    start = tie(model)
    cases, tree = read_cases(data, start.states), JunctionTree(start.network)
    rows = int(cases.counts.sum())
    pseudo = {
        name: fitting.pseudo_counts(alpha, start.tables[name])
        for name, alpha in alphas_by_table(prior, start).items()
    }
    if rows == 0:
        raise InputError("Every cell is missing, so there is nothing to fit.")
    check_count("sweeps", sweeps)
    if not start.directed and (sweeps < 1 or any(extra.any() for extra in pseudo.values())):
        raise InputError(
            "An undirected model needs 1 or more sweeps, and takes no Dirichlet prior."
        )

    def assess(now: TiedNetwork) -> fitting.Assessment[TiedNetwork]:
        current = tree.with_network(now.network)
        counts, log_likelihood = _expect(now, current, cases, data.index)

        def improve() -> TiedNetwork:
            if not now.directed:
                return scale_tied(now, current, {n: c / rows for n, c in counts.items()}, sweeps)
            return now.with_tables(
                {n: fitting.normalize_rows(c + pseudo[n], now.tables[n]) for n, c in counts.items()}
            )

        log_prior = sum(fitting.log_dirichlet(pseudo[name], now.tables[name]) for name in pseudo)
        return log_likelihood, log_prior, improve

    fit = fitting.climb(
        start, assess, start.randomized, max_iterations=max_iterations, least_gain=tolerance * rows,
        restarts=restarts, rng=rng, trace=trace, progress=progress,
    )  # fmt: skip
    return fit if isinstance(model, TiedNetwork) else fit.converted(lambda tied: tied.network)


def expected_counts(model: Network | TiedNetwork, data: pd.DataFrame) -> Tables:
    """The E step alone: for each table, its variables' posterior summed over the rows."""
    tied = tie(model)
    return _expect(tied, JunctionTree(tied.network), read_cases(data, tied.states), data.index)[0]


def log_likelihoods(model: Network | TiedNetwork, data: pd.DataFrame) -> np.ndarray:
    """log p(the observed cells) for each row: minus infinity for one that is impossible."""
    network = tie(model).network
    cases = read_cases(data, network.states)
    return cases.log_probabilities(JunctionTree(network))[cases.source]


def alphas_by_table(prior: Alphas, model: TiedNetwork) -> dict[str, np.ndarray]:
    """Each table's alpha, in the order of its states."""
    given = prior if isinstance(prior, Mapping) else dict.fromkeys(model.tables, prior)
    for name in given:
        check_name(name, model.tables, "table")
    return {
        name: aligned("A Dirichlet prior", given.get(name, 1.0), model.axes[name])
        for name in model.tables
    }


def _expect(
    model: TiedNetwork, tree: JunctionTree, cases: Cases, row_names: pd.Index
) -> tuple[Tables, float]:
    if cases.is_complete(model.states):
        counts, logs = model.pool(partial(cases.tally, model.states)), cases.log_probabilities(tree)
    else:
        counts = {name: np.zeros(table.shape) for name, table in model.tables.items()}
        logs = np.empty(len(cases.codes))
        for batch, beliefs in cases.propagate(tree):
            times, logs[batch] = cases.counts[batch].astype(float), beliefs.log_evidence
            pooled = model.pool(lambda *family: beliefs.joint(*family) @ times)  # noqa: B023
            for name in counts:
                counts[name] += pooled[name]
    if logs.min() == -np.inf:
        raise InputError(
            f"Row {row_names[cases.first_row(logs.argmin())]} is impossible under the model, and "
            "EM cannot fill a zero. Start from tables that allow it."
        )
    return counts, float(logs @ cases.counts)
