"""Iterative proportional fitting: the flattest distribution that has the given marginals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import prod
from typing import Generic, TypeVar

import numpy as np
from scipy.special import xlogy

from course_utils._support.tables import sums_to_one
from course_utils.errors import InputError
from course_utils.networks import UPIN, CaseBeliefs, Factor, JunctionTree, TooLarge
from course_utils.networks.enumeration import MOST_ASSIGNMENTS
from course_utils.networks.factor import shared_states
from course_utils.numerics import divide

Result = TypeVar("Result")

_SINGLE_PRECISION = 1e-6  # how far sums of float32 numbers may differ


@dataclass(frozen=True, repr=False, eq=False)
class Raking(Generic[Result]):
    """`errors[s]` is the widest gap from a target, as a share of the total, after s sweeps.

    With `trace=True`, `steps` holds the start and the result of every single scaling.
    """

    model: Result
    errors: np.ndarray
    converged: bool
    steps: tuple[Result, ...] = ()

    @property
    def sweeps(self) -> int:
        return len(self.errors) - 1

    def __repr__(self) -> str:
        return (
            f"IPF {'converged' if self.converged else 'did not converge'} in {self.sweeps} sweep(s)"
        )


def ipf(
    targets: Sequence[Factor], max_sweeps: int = 200, tolerance: float = 1e-9, trace: bool = False
) -> Raking[Factor]:
    """Start from a flat table, and multiply by target over current for each target in turn.

    The targets may be probabilities or counts, and the table comes back in the same units.
    """
    targets, tolerance = _agreed(targets, tolerance)
    states, total = shared_states(targets), targets[0].total()
    shape = tuple(map(len, states.values()))
    if prod(shape) > MOST_ASSIGNMENTS:
        raise TooLarge(f"The full table would have {prod(shape):,} entries. Use tree_ipf.")
    table = Factor(states, np.full(shape, total / prod(shape)))

    def marginal(target: Factor) -> np.ndarray:
        return table.sum_to(*target.variables).values / total

    def scale(i: int, ratio: np.ndarray) -> None:
        nonlocal table
        table *= Factor(targets[i].states, ratio)

    return _rake(targets, marginal, scale, lambda: table, max_sweeps, tolerance, trace)


def tree_ipf(
    targets: Sequence[Factor], max_sweeps: int = 200, tolerance: float = 1e-9, trace: bool = False
) -> Raking[UPIN]:
    """Jirousek and Preucil's form: the same steps, with the table kept as a junction tree.

    The ratio multiplies one clique, and distributing from there brings the others up to date.
    """
    targets, tolerance = _agreed(targets, tolerance)
    tables = [np.ones(target.values.shape) for target in targets]

    def network() -> UPIN:
        return UPIN(Factor(t.states, table) for t, table in zip(targets, tables, strict=True))

    tree = JunctionTree(network())
    potentials = tree.initial

    def marginal(target: Factor) -> np.ndarray:
        return CaseBeliefs(potentials, 0.0).joint(*target.variables)[..., 0]

    def scale(i: int, ratio: np.ndarray) -> None:
        nonlocal potentials
        variables = targets[i].variables
        schedule = tree.structure.outward(tree.structure.home(variables))
        potentials = potentials.run([(variables, ratio[..., None])], schedule)
        possible = (tables[i] > 0) & (ratio > 0)
        tables[i] = tables[i] * ratio
        tables[i] /= tables[i].max()  # only Z changes, and the table cannot overflow
        if tables[i][possible].min() < np.finfo(float).tiny:
            raise InputError(
                f"The potential over {list(variables)} has run off below 1e-308, as happens when "
                "the targets contradict each other."
            )

    return _rake(targets, marginal, scale, network, max_sweeps, tolerance, trace)


def _rake(
    targets: Sequence[Factor],
    marginal: Callable[[Factor], np.ndarray],
    scale: Callable[[int, np.ndarray], None],
    result: Callable[[], Result],
    max_sweeps: int,
    tolerance: float,
    trace: bool,
) -> Raking[Result]:
    if not (max_sweeps >= 0 and tolerance >= 0):
        raise InputError("max_sweeps and the tolerance must be 0 or more.")
    wanted = [target.normalized().values for target in targets]

    def error() -> float:
        return max(np.abs(marginal(t) - w).max() for t, w in zip(targets, wanted, strict=True))

    errors, steps = [error()], [result()] if trace else []
    while errors[-1] > tolerance and len(errors) <= max_sweeps:
        for i, target in enumerate(targets):
            current = marginal(target)
            if np.any((current == 0) & (wanted[i] > 0)):
                raise InputError(
                    f"The targets contradict each other: the one over {list(target.variables)} "
                    "needs a case that the others' zeros rule out."
                )
            scale(i, divide(wanted[i], current))
            steps += [result()] if trace else []
        errors.append(error())
    return Raking(result(), np.array(errors), bool(errors[-1] <= tolerance), tuple(steps))


def _agreed(targets: Sequence[Factor], tolerance: float) -> tuple[Sequence[Factor], float]:
    """Targets that agree but for rounding, and a tolerance no finer than that rounding."""
    if not isinstance(targets, Sequence) or not all(isinstance(t, Factor) for t in targets):
        raise InputError("The targets must be a list of Factors.")
    if not targets or targets[0].total() == 0:
        raise InputError("IPF needs at least one target, with a total above 0.")
    shared_states(targets)
    if all(sums_to_one(target.values.ravel()) for target in targets):
        targets = [target.normalized() for target in targets]
    rounding = 0.0
    for first, second in combinations(targets, 2):
        shared = [name for name in first.states if name in second.states]
        # Targets that do not overlap need only the same total, which the first one vouches for.
        if shared or first is targets[0]:
            gap = np.abs(first.sum_to(*shared).values - second.sum_to(*shared).values).max()
            if gap > _SINGLE_PRECISION * first.total():
                raise InputError(
                    f"The targets over {list(first.variables)} and {list(second.variables)} "
                    f"contradict each other: they differ by {gap:.3g} on {shared or 'the total'}."
                )
            rounding += gap / first.total()
    return targets, max(tolerance, 4 * rounding) if rounding > 1e-10 else tolerance


def g_squared(observed: Factor, fitted: Factor) -> float:
    """The deviance, 2 sum(n log(n / fitted)), with `fitted` scaled to the observed total."""
    if set(fitted.states) != set(observed.states):
        raise InputError("The two tables must be over the same variables.")
    shared_states([observed, fitted])
    counts, shares = observed.values, fitted.normalized().sum_to(*observed.variables).values
    return float(2 * (xlogy(counts, observed.normalized().values) - xlogy(counts, shares)).sum())
