"""Arithmetic on probabilities, where a zero is ordinary and rounding error decides nothing.

The last bits of a sum differ between processors. So numbers that agree to ten digits are tied,
and a tie goes to the first.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

TIE = 1e-10


def log(values: ArrayLike) -> np.ndarray:
    """Minus infinity for 0."""
    with np.errstate(divide="ignore"):
        return np.log(values)


def divide(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """0/0 is 0. The caller sees to it that nothing else is divided by 0."""
    return top / np.where(bottom, bottom, 1.0)


def at_least(values: ArrayLike, bar: ArrayLike, logs: bool = False) -> np.ndarray:
    """`values >= bar`, or tied with it. For `logs`, an error near 0 is as large as one near 1."""
    return np.asarray(values) >= np.asarray(bar) - TIE * np.maximum(np.abs(bar), logs)


def tied_for_best(values: ArrayLike, logs: bool = False) -> np.ndarray:
    """True for the largest along the last axis, and for all that tie with it."""
    return at_least(values, np.max(np.asarray(values), axis=-1, keepdims=True), logs)


def first_best(values: ArrayLike, logs: bool = False) -> Any:
    """`argmax` along the last axis, the same on every processor."""
    return tied_for_best(values, logs).argmax(axis=-1)


def best_first(values: ArrayLike, logs: bool = False) -> np.ndarray:
    """The positions in a flat list from the largest down. Tied ones stay in their order."""
    values = np.asarray(values, dtype=float)
    order = np.argsort(-values)
    drops = ~at_least(values[order], values[np.roll(order, 1)], logs)
    return order[np.lexsort((order, drops.cumsum()))]


def settled(number: float) -> float:
    """A number cut to ten digits for printing, so that 0.125 rounds one way however it arose."""
    return float(f"{number:.10g}")


def read_only(array: np.ndarray) -> np.ndarray:
    """A view that refuses edits, for an array that later answers depend on."""
    view = array.view()
    view.flags.writeable = False
    return view
