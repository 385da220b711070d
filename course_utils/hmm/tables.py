"""Check an HMM's tables before any compiled loop sees them."""

import numpy as np
from numpy.typing import ArrayLike


def distributions(name: str, table: ArrayLike, axes: int, rows: int | None = None) -> np.ndarray:
    """A read-only copy of a table whose last axis sums to 1."""
    try:
        values = np.array(table, dtype=float, order="C")
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be rows of numbers, of one length.") from None
    if values.ndim != axes or values.size == 0 or rows not in (None, len(values)):
        wanted = "a number" if axes == 1 else f"a row ({rows} in all)"
        raise ValueError(f"{name} needs {wanted} for each state, but has shape {values.shape}.")
    if not np.all(values >= 0):
        raise ValueError(f"{name} must hold probabilities: none negative, and no NaN.")
    sums = np.atleast_1d(values.sum(axis=-1))
    worst = np.abs(sums - 1).argmax()
    if abs(sums[worst] - 1) > 1e-6:
        which = name if axes == 1 else f"Row {worst} of {name}"
        transposed = axes == 2 and np.allclose(values.sum(axis=0), 1)
        hint = " Its columns do: is it transposed?" if transposed else ""
        raise ValueError(f"{which} sums to {sums[worst]:.7g}, not 1.{hint}")
    values.flags.writeable = False
    return values


def chain_tables(start: ArrayLike, transition: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    first = distributions("start", start, 1)
    moves = distributions("transition", transition, 2, len(first))
    if moves.shape[1] != len(first):
        raise ValueError(f"transition must be {len(first)} by {len(first)}, not {moves.shape}.")
    return first, moves
