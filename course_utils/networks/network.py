"""Directed and undirected probabilistic independence networks."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike

from course_utils.arguments import check_name
from course_utils.networks.factor import Factor, States, shared_states
from course_utils.numerics import log

StateNames = Sequence[Any] | Mapping[str, Sequence[Any]] | None


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Network:
    """A joint distribution proportional to the product of its `factors`."""

    factors: tuple[Factor, ...]
    states: States

    def __init__(self, factors: Iterable[Factor]) -> None:
        object.__setattr__(self, "factors", tuple(factors))
        if not self.factors or not all(factor.states for factor in self.factors):
            raise ValueError("A network needs at least one table, and each table a variable.")
        object.__setattr__(self, "states", shared_states(self.factors))

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(self.states)

    @cached_property
    def graph(self) -> nx.Graph:
        """Variables are neighbours when they share a table."""
        graph = nx.empty_graph(self.variables)
        for factor in self.factors:
            graph.add_edges_from(combinations(factor.variables, 2))
        return nx.freeze(graph)

    def log_weight(self, assignment: Mapping[str, Any]) -> float:
        """The log of the product of the tables, at a state of every variable."""
        return float(log([factor[assignment] for factor in self.factors]).sum())

    def __repr__(self) -> str:
        size = f"{len(self.states):,} variables and {self.graph.number_of_edges():,} edges"
        return f"{type(self).__name__} with {size}"


class UPIN(Network):
    """An undirected network: p(x) is the product of its potentials, divided by Z."""


class DPIN(Network):
    """A directed network. Each factor is p(its last variable | the others).

    Rows that miss 1 by no more than rounding are rescaled to sum to 1.
    """

    def __init__(self, factors: Iterable[Factor]) -> None:
        super().__init__(map(_conditional, factors))
        counts = Counter(factor.variables[-1] for factor in self.factors)
        for variable in self.states:
            if counts[variable] != 1:
                raise ValueError(f"{variable!r} needs one table, but has {counts[variable]}.")
        object.__setattr__(self, "states", {name: self.states[name] for name in counts})
        if not nx.is_directed_acyclic_graph(self.graph):
            loop = next(c for c in nx.strongly_connected_components(self.graph) if len(c) > 1)
            cycle = [parent for parent, _ in nx.find_cycle(self.graph.subgraph(loop), min(loop))]
            raise ValueError(f"The arrows form a cycle: {' -> '.join([*cycle, cycle[0]])}.")

    @cached_property
    def tables(self) -> Mapping[str, Factor]:
        return {factor.variables[-1]: factor for factor in self.factors}

    def parents(self, variable: str) -> tuple[str, ...]:
        check_name(variable, self.states)
        return self.tables[variable].variables[:-1]

    @cached_property
    def graph(self) -> nx.DiGraph:
        graph = nx.empty_graph(self.variables, nx.DiGraph)
        graph.add_edges_from((p, child) for child in self.states for p in self.parents(child))
        return nx.freeze(graph)

    @property
    def free_parameters(self) -> int:
        """The last entry of each row follows from the others."""
        return sum(factor.values.size - factor.values[..., 0].size for factor in self.factors)


def sums_to_one(rows: np.ndarray) -> np.ndarray:
    """Whether each row could be a distribution rounded to two decimals, and is within 5% of 1."""
    return np.abs(rows.sum(axis=-1) - 1) <= min(0.005 * rows.shape[-1], 0.05) + 1e-9


def _conditional(factor: Factor) -> Factor:
    sums = factor.values.sum(axis=-1, keepdims=True)
    if np.abs(sums - 1).max() < 1e-14:
        return factor
    if not sums_to_one(factor.values).all():
        worst = sums.flat[np.abs(sums - 1).argmax()]
        raise ValueError(
            f"A row of the table of {factor.variables[-1]!r} sums to {worst:g}, not 1."
        )
    return Factor(factor.states, factor.values / sums)


def dpin(tables: Mapping[str, ArrayLike], states: StateNames = None) -> DPIN:
    """A DPIN from `{"rain": [0.2, 0.8], "wet | rain": [[0.9, 0.1], [0.3, 0.7]]}`.

    A table has a row for each case of the parents, with the last parent changing fastest.
    `states` is one list for all the variables, or a dict of lists; others count from 0.
    """
    families = []
    for key, table in tables.items():
        child, _, parents = key.partition("|")
        families.append(([*split_names(parents), child.strip()], _numbers(key, table)))
    named = _name_states({names[-1]: table.shape[-1] for names, table in families}, states)
    factors = []
    for names, table in families:
        for name in names:
            check_name(name, named, "variable with a table of its own")
        shape = [len(named[name]) for name in names]
        in_rows = table.shape == (np.prod(shape[:-1]), shape[-1])
        factors.append(_factor(names, named, table.reshape(shape) if in_rows else table))
    return DPIN(factors)


def upin(potentials: Mapping[str, ArrayLike], states: StateNames = None) -> UPIN:
    """A UPIN from `{"a, b": [[3, 1], [1, 3]], ...}`: an axis for each variable named."""
    tables = [(split_names(key), _numbers(key, table)) for key, table in potentials.items()]
    sizes: dict[str, int] = {}
    for names, table in tables:
        if table.ndim != len(names):
            raise ValueError(f"The table over {names} needs {len(names)} axes, not {table.ndim}.")
        sizes.update(zip(names, table.shape, strict=True))
    named = _name_states(sizes, states)
    return UPIN(_factor(names, named, table) for names, table in tables)


def split_names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _numbers(key: str, table: ArrayLike) -> np.ndarray:
    try:
        return np.array(table, dtype=float, ndmin=1)
    except (TypeError, ValueError):
        raise ValueError(f"The table of {key!r} must be rows of numbers, of one length.") from None


def _name_states(sizes: Mapping[str, int], states: StateNames) -> dict[str, Sequence[Any]]:
    if not isinstance(states, Mapping):
        states = {} if states is None else dict.fromkeys(sizes, states)
    for name in states:
        check_name(name, sizes)
    return {name: states.get(name, range(size)) for name, size in sizes.items()}


def _factor(names: list[str], states: Mapping[str, Sequence[Any]], table: np.ndarray) -> Factor:
    if len(set(names)) < len(names):
        raise ValueError(f"A table names a variable twice, a cycle of one step: {names}.")
    return Factor({name: states[name] for name in names}, table)
