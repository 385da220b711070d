"""Draw cases from a directed network, parents first."""

from collections.abc import Mapping

import networkx as nx
import numpy as np
import pandas as pd

from course_utils.arguments import check_count
from course_utils.errors import InputError
from course_utils.networks.factor import States
from course_utils.networks.network import DPIN
from course_utils.randomness import Rng


def sample(network: DPIN, count: int, rng: Rng) -> pd.DataFrame:
    """Independent cases, a row each."""
    if not isinstance(network, DPIN):
        raise InputError("A UPIN has no parents to start from: use tree.propagate().sample(...).")
    check_count("The number of cases", count)
    generator = np.random.default_rng(rng)
    picks: dict[str, np.ndarray] = {}
    for name in nx.topological_sort(network.graph):
        given = tuple(picks[parent] for parent in network.parents(name))
        picks[name] = draw(network.tables[name].values, given, count, generator)
    return as_frame(network.states, picks)


def draw(
    weights: np.ndarray, given: tuple[np.ndarray, ...], count: int, rng: np.random.Generator
) -> np.ndarray:
    """For each case, a position in the row of `weights` that `given` picks out."""
    cumulative = weights.cumsum(axis=-1)
    target = rng.random(count) * cumulative[(*given, -1)]
    low, high = np.zeros(count, dtype=int), np.full(count, weights.shape[-1] - 1)
    while np.any(low < high):  # bisection, which never copies a long row for every case
        middle = (low + high) // 2
        beyond = cumulative[(*given, middle)] <= target
        low, high = np.where(beyond, middle + 1, low), np.where(beyond, high, middle)
    return low


def as_frame(states: States, picks: Mapping[str, np.ndarray]) -> pd.DataFrame:
    return pd.DataFrame(
        {name: pd.Index(states[name], tupleize_cols=False)[picks[name]] for name in states}
    )
