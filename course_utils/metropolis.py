"""The Metropolis-Hastings sampler, for states of any type."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from math import exp, inf, isnan
from numbers import Integral
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from course_utils.errors import InputError
from course_utils.numerics import at_least
from course_utils.randomness import Rng

State = TypeVar("State")

MOST_STEPS = 10_000_000  # a trace keeps every step in memory

_IMMUTABLE = frozenset({bool, int, float, str, np.int64, np.float64, np.str_})


@dataclass(frozen=True, repr=False, eq=False)
class Trace(Generic[State]):
    """What happened in a run. Each list and array has one entry per step, without the start.

    A rejection records the current state again, as the same object: copy a state to edit it.
    """

    start: State
    proposals: list[State]
    chances: np.ndarray  # the probability of accepting each proposal
    draws: np.ndarray  # the uniform random number that settled it
    states: list[State]  # where the chain stood after the step
    log_targets: np.ndarray  # of those states
    best_state: State  # the first highest scorer among the start and all the proposals
    best_log_target: float

    @property
    def accepted(self) -> np.ndarray:
        return self.draws < self.chances

    @property
    def acceptance_rate(self) -> float:
        return float(self.accepted.mean())

    def __repr__(self) -> str:
        return f"Trace of {len(self.states):,} steps, {self.acceptance_rate:.1%} accepted"


def sample(
    log_target: Callable[[State], float],
    start: State,
    propose: Callable[[State, np.random.Generator], State],
    steps: int,
    rng: Rng,
    *,
    log_proposal: Callable[[State, State], float] | None = None,
) -> Trace[State]:
    """Run a chain whose stationary distribution is proportional to exp(log_target(x)).

    `log_target` is minus infinity where a state is impossible. `propose(x, rng)` returns a
    candidate x', and is free to edit x to make it. It is taken to be symmetric unless you give
    `log_proposal(new, old)`, which is log q(new | old). The chance of moving is

        min(1, p(x') q(x | x') / (p(x) q(x' | x))).
    """
    if not isinstance(steps, Integral) or not 1 <= steps <= MOST_STEPS:
        raise InputError(f"steps must be an integer from 1 to {MOST_STEPS:,}, not {steps!r}.")
    generator = np.random.default_rng(rng)
    state = best = start = _copy(start)
    score = best_score = _checked(log_target(_copy(start)), "log_target", start)
    if score == -inf:
        raise InputError(f"The target is 0 at the start, {start!r}. Start where it is positive.")

    history = []
    for _ in range(steps):
        # The caller's functions never see an object that the trace keeps.
        offered = propose(_copy(state), generator)
        if offered is None:
            raise InputError("propose returned None. It must return the proposed state.")
        proposal = _copy(offered)
        new_score = _checked(log_target(offered), "log_target", proposal)
        if new_score > best_score and not at_least(best_score, new_score, logs=True):
            best, best_score = proposal, new_score

        log_ratio = new_score - score
        if log_proposal is not None and new_score > -inf:
            log_ratio += _log_hastings_ratio(log_proposal, state, proposal)
        chance, draw = exp(min(0.0, log_ratio)), generator.random()
        if draw < chance:
            state, score = proposal, new_score
        history.append((proposal, chance, draw, state, score))

    proposals, chances, draws, states, scores = zip(*history, strict=True)
    return Trace(
        start=start,
        proposals=list(proposals),
        chances=np.array(chances),
        draws=np.array(draws),
        states=list(states),
        log_targets=np.array(scores),
        best_state=best,
        best_log_target=best_score,
    )


def normal_step(size: ArrayLike) -> Callable[[Any, np.random.Generator], Any]:
    """A symmetric proposal that adds independent normal noise to a number, or to each of several.

    `size` is the noise's standard deviation: one for all the coordinates, or one for each.
    """
    sizes = np.array(size, dtype=float)
    if not np.all(np.isfinite(sizes) & (sizes > 0)):
        raise InputError(f"A step size must be positive and finite, not {size!r}.")

    def propose(state: Any, rng: np.random.Generator) -> Any:
        shape = np.shape(state)
        if sizes.ndim and sizes.shape != shape:
            raise InputError(
                f"The step sizes have shape {sizes.shape} but the state has shape {shape}. "
                "Give one size, or one for each coordinate."
            )
        moved = state + sizes * rng.standard_normal(shape)
        return moved if shape else float(moved)

    return propose


def _log_hastings_ratio(log_proposal: Callable[[Any, Any], float], old: Any, new: Any) -> float:
    there = _checked(log_proposal(_copy(new), _copy(old)), "log_proposal", new, old)
    back = _checked(log_proposal(_copy(old), _copy(new)), "log_proposal", old, new)
    if there == -inf:
        raise InputError(
            f"propose went from {old!r} to {new!r}, which log_proposal says is impossible. "
            "Its arguments are (new, old), in that order."
        )
    return back - there


def _checked(value: Any, function: str, *arguments: Any) -> float:
    """The result of `function(*arguments)` as a float, if it can be the log of a weight."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        shown = repr(value)
    else:
        if not isnan(number) and number < inf:
            return number
        shown = "NaN" if isnan(number) else "plus infinity"
    raise InputError(
        f"{function}({', '.join(map(repr, arguments))}) returned {shown}. "
        "It must return one finite number, or minus infinity for something impossible."
    )


def _copy(state: Any) -> Any:
    """Like `deepcopy`, but many times faster on numbers and flat collections of them."""
    kind = type(state)
    if kind in _IMMUTABLE:
        return state
    if kind is np.ndarray and not state.dtype.hasobject:
        return state.copy()
    if kind in (list, tuple, dict):
        items = state.values() if kind is dict else state
        if _IMMUTABLE.issuperset(map(type, items)):
            return kind(state)
    return deepcopy(state)
