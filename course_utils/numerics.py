"""Arithmetic on probabilities, where a zero is ordinary and deserves no warning."""

import numpy as np
from numpy.typing import ArrayLike


def log(values: ArrayLike) -> np.ndarray:
    """Minus infinity for 0."""
    with np.errstate(divide="ignore"):
        return np.log(values)


def divide(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """0/0 is 0. The caller sees to it that nothing else is divided by 0."""
    return top / np.where(bottom, bottom, 1.0)
