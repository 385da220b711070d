"""A Markov chain of any order over any hashable symbols."""

import math
import reprlib
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import accumulate, islice
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from course_utils.arguments import check_count
from course_utils.distribution import Distribution
from course_utils.markov import long_run
from course_utils.randomness import Rng

Symbol = Any  # anything hashable
Context = tuple[Symbol, ...]  # the last `order` symbols, oldest first
State = Any  # a symbol at order 0 or 1, and a context at higher orders

LARGEST_TABLE = 25_000_000  # cells in `matrix` or `table()`, which store every zero
_ROUNDING = 1e-6  # how far from 1 the sum of a typed row may be
_SHOWN = 16  # rows and columns in a chain's display


@dataclass(frozen=True, repr=False)
class MarkovChain:
    """Make one with `from_rows`, `from_matrix` or `fit`.

    A *dead end* is a context that was seen only at the end of a training sequence, so its row is
    empty. From there the chain begins again, with the opening of a training sequence chosen at
    random. `rows`, `probability` and `table` report only the moves that were seen; `matrix`,
    `sample` and the long-run results follow this rule.
    """

    order: int
    symbols: tuple[Symbol, ...]
    rows: Mapping[Context, Mapping[Symbol, float]]  # p(next symbol | context), without the zeros
    openings: Mapping[Context, float]  # how a sample begins

    @classmethod
    def from_rows(cls, rows: Mapping[Symbol, Mapping[Symbol, Any]]) -> Self:
        """A first-order chain from `{state: {next state: probability}}`. Zeros may be left out."""
        if not isinstance(rows, Mapping) or not rows:
            raise ValueError("Give a row for each state, as in {'A': {'B': 1}, 'B': {'A': 1}}.")
        checked = {(state,): _checked_row(state, rows) for state in rows}
        return cls(1, tuple(rows), checked, _normalized(dict.fromkeys(checked, 1)))

    @classmethod
    def from_matrix(cls, matrix: ArrayLike, states: Iterable[Symbol] | None = None) -> Self:
        """A first-order chain. The row is the state you leave; unnamed states count from 0."""
        if isinstance(matrix, pd.DataFrame):
            if states is not None:
                raise ValueError("A DataFrame's labels name its states. Leave out `states`.")
            return cls.from_rows(matrix.to_dict("index"))
        cells = np.asarray(matrix, dtype=object)
        if cells.ndim != 2 or cells.shape[0] != cells.shape[1]:
            raise ValueError(f"A transition matrix must be square, not of shape {cells.shape}.")
        names = _plain(range(len(cells)) if states is None else states)
        if not len(cells) == len(names) == len(set(names)):
            raise ValueError(f"Give {len(cells)} different states, not {_some(names)}.")
        rows = [dict(zip(names, row, strict=True)) for row in cells]
        return cls.from_rows(dict(zip(names, rows, strict=True)))

    @classmethod
    def fit(cls, sequences: Iterable[Iterable[Symbol]], order: int = 1) -> Self:
        """Count what follows each run of `order` symbols, and divide by the totals.

        No move is counted from one sequence into the next, and a sequence too short to hold a
        move is left out. Symbols are sorted if they can be, and else kept in order of appearance.
        A string is a sequence of letters, so one tune is `[["C4", "D4"]]`, not `["C4", "D4"]`.
        """
        check_count("The order", order)
        usable = [sequence for sequence in _as_tuples(sequences) if len(sequence) > order]
        if not usable:
            raise ValueError(
                f"Order {order} needs a sequence of at least {order + 1} symbols. "
                "Lower the order, or give a list of longer sequences, as in [['C', 'D', 'E']]."
            )
        rows: dict[Context, dict[Symbol, float]] = {}
        for sequence in usable:
            for t in range(order, len(sequence)):
                counts = rows.setdefault(sequence[t - order : t], {})
                counts[sequence[t]] = counts.get(sequence[t], 0) + 1
            rows.setdefault(sequence[len(sequence) - order :], {})  # it may be a dead end
        for context, counts in rows.items():
            rows[context] = _normalized(counts)
        symbols = _in_order(dict.fromkeys(symbol for sequence in usable for symbol in sequence))
        return cls(order, symbols, rows, _normalized(Counter(s[:order] for s in usable)))

    @cached_property
    def states(self) -> tuple[State, ...]:
        """The labels of `matrix`: symbols, or above order 1 the tuples of symbols that occur."""
        return self.symbols if self.order <= 1 else _in_order(self.rows)

    @property
    def dead_ends(self) -> tuple[State, ...]:
        return tuple(state for state in self.states if not self.rows[self._context_of(state)])

    @property
    def matrix(self) -> np.ndarray:
        """A[i, j] = p(next state is `states[j]` | this state is `states[i]`)."""
        size = len(self.states)
        _require_room(size, size)
        moves = self._moves.toarray()
        return moves[:size, :size] + moves[:size, size:] @ moves[size:, :size]

    def table(self) -> pd.DataFrame:
        """p(next symbol | context), with a row for each context that something followed."""
        _require_room(len(self.rows), len(self.symbols))
        return self._table(self._row_labels(), self.symbols)

    def probability(self, symbol: Symbol, given: Any = ()) -> float:
        """p(symbol | the `order` symbols before it), which is 0 for a move never seen."""
        return self.rows[self._find(given)].get(symbol, 0.0)

    def sample(self, length: int, rng: Rng, start: Any = None) -> list[Symbol]:
        """`length` symbols, of which the first `order` are `start`.

        With no `start`, a fitted chain opens as one of its training sequences does, and a typed
        chain is as likely to open in one state as another.
        """
        check_count("The length", length)
        tickets = iter(np.random.default_rng(rng).random(length + 1).tolist())
        lotteries: dict[Context | None, tuple[list[Any], list[float]]] = {}

        def draw(context: Context | None) -> Any:
            if context not in lotteries:
                row = self.openings if context is None else self.rows[context]
                lotteries[context] = list(row), list(accumulate(row.values()))
            outcomes, totals = lotteries[context]
            return outcomes[bisect(totals, next(tickets) * totals[-1])]

        path = list(draw(None) if start is None else self._find(start))
        while len(path) < length:
            context = tuple(path[len(path) - self.order :])
            path += [draw(context)] if self.rows[context] else draw(None)
        return path[:length]

    def closed_classes(self) -> list[tuple[State, ...]]:
        """The sets of states that the chain roams for ever once inside. The rest are transient."""
        return [tuple(self.states[i] for i in self._real(members)) for members in self._classes]

    def stationary(self) -> Distribution:
        """The distribution π with πA = π: each state's share of the time in the long run."""
        if len(self._classes) > 1:
            examples = _some([members[0] for members in self.closed_classes()])
            raise ValueError(
                f"The stationary distribution is not unique: the chain has {len(self._classes)} "
                f"closed classes, and each has its own. One state from each: {examples}."
            )
        return Distribution(dict.fromkeys(self.states, 0.0) | self._shares(0))

    def mean_return_time(self, state: State) -> float:
        """Mean steps from `state` back to it: 1/π within its class, or infinity if transient."""
        if self.order > 1 or not _holds(self._numbers, state):
            context = self._find(state, order=max(self.order, 1))
            state = context if self.order > 1 else context[0]
        for which, members in enumerate(self._classes):
            if self._numbers[state] in members:
                share = self._shares(which)[state]
                return 1 / share if share else math.inf  # a share can be too small for a float
        return math.inf

    def __repr__(self) -> str:
        table, note = self._preview()
        return f"{table.to_string(float_format='{:.3g}'.format)}\n{note}"

    def _repr_html_(self) -> str:
        table, note = self._preview()
        return f"{table.to_html(float_format='{:.3g}'.format)}<p>{escape(note)}</p>"

    def _preview(self) -> tuple[pd.DataFrame, str]:
        labels = self._row_labels()
        note = f"A Markov chain of order {self.order} over {len(self.symbols):,} symbols."
        if max(len(labels), len(self.symbols)) > _SHOWN:
            note += " This is one corner of its table."
        if self.dead_ends:
            note += f" It begins again after a dead end: {_some(self.dead_ends)}."
        return self._table(labels[:_SHOWN], self.symbols[:_SHOWN]), note

    def _row_labels(self) -> list[State]:
        if self.order == 0:
            return ["any"]
        return [state for state in self.states if self.rows[self._context_of(state)]]

    def _table(self, states: Sequence[State], symbols: Sequence[Symbol]) -> pd.DataFrame:
        rows = [self.rows[self._context_of(state)] for state in states]
        return pd.DataFrame(
            [[row.get(symbol, 0.0) for symbol in symbols] for row in rows],
            pd.Index(states, dtype=object, name="from", tupleize_cols=False),
            pd.Index(symbols, dtype=object, name="to", tupleize_cols=False),
        )

    def _context_of(self, state: State) -> Context:
        return state if self.order > 1 else (state,) * self.order

    def _find(self, given: Any, order: int | None = None) -> Context:
        """The context that a caller means. A single symbol needs no tuple around it."""
        order = self.order if order is None else order
        known = self.rows if order == self.order else {(symbol,) for symbol in self.symbols}
        readings = [tuple(given), (given,)] if np.iterable(given) else [(given,)]
        for context in readings:
            if _holds(known, context):
                return context
        choices = _some(self.states) if order else "(), since order 0 remembers nothing"
        raise ValueError(
            f"{reprlib.repr(given)} is not a state of this chain of order {self.order}. "
            f"Choose from {choices}."
        )

    @cached_property
    def _numbers(self) -> dict[State, int]:
        return {state: i for i, state in enumerate(self.states)}

    @cached_property
    def _moves(self) -> sparse.csr_array:
        """The sparse matrix, with one extra state through which the chain begins again.

        Joining each dead end to each opening directly would take their product in memory.
        """
        numbers, restart = self._numbers, len(self.states)
        entries = []
        for state, i in numbers.items():
            row = self.rows[self._context_of(state)] if self.order else {}
            for symbol, p in row.items():
                entries.append((i, numbers[(*state[1:], symbol) if self.order > 1 else symbol], p))
            if not row:
                entries.append((i, restart, 1.0))
        # At order 0 every step begins again, with a symbol drawn from the only row.
        for opening, p in (self.openings if self.order else self.rows[()]).items():
            entries.append((restart, numbers[opening[0] if self.order == 1 else opening], p))
        leaving, arriving, probabilities = zip(*entries, strict=True)
        return sparse.csr_array((probabilities, (leaving, arriving)), shape=(restart + 1,) * 2)

    @cached_property
    def _classes(self) -> list[np.ndarray]:
        return long_run.closed_classes(self._moves)

    def _real(self, members: np.ndarray) -> np.ndarray:
        return members[members < len(self.states)]

    def _shares(self, which: int) -> dict[State, float]:
        """The stationary distribution of one closed class."""
        members = self._classes[which]
        real = self._real(members)
        weights = long_run.solve_stationary(self._moves[members][:, members])[: len(real)]
        shares = (weights / weights.sum()).tolist()
        return {self.states[i]: share for i, share in zip(real, shares, strict=True)}


def _checked_row(state: Symbol, rows: Mapping[Symbol, Any]) -> dict[Symbol, float]:
    row = rows[state]
    if not isinstance(row, Mapping):
        raise ValueError(f"The row for {state!r} must be a dict from next state to probability.")
    for target, p in row.items():
        if target not in rows:
            raise ValueError(
                f"{state!r} leads to {target!r}, which has no row. The rows are {_some(rows)}."
            )
        if not (isinstance(p, Real) and 0 <= float(p) <= 1 + _ROUNDING):
            raise ValueError(f"{state!r} to {target!r} needs a probability from 0 to 1, not {p!r}.")
    total = float(sum(row.values()))
    if abs(total - 1) > _ROUNDING:
        raise ValueError(
            f"The row for {state!r} sums to {total:.7g}, not 1. "
            "A row holds the probabilities of every move out of its state, staying put included."
        )
    return _normalized({target: float(p) for target, p in row.items() if p > 0})


def _as_tuples(sequences: Iterable[Iterable[Symbol]]) -> list[tuple[Symbol, ...]]:
    advice = "Give a list of sequences of hashable symbols, as in [['C', 'D', 'E']]"
    if isinstance(sequences, str):
        raise ValueError(f"{advice}, not one string.")
    try:
        tuples = [_plain(sequence) for sequence in sequences]
        symbols = set().union(*tuples)
    except TypeError as error:
        raise ValueError(f"{advice}: {error}.") from None
    if any(isinstance(symbol, float) and math.isnan(symbol) for symbol in symbols):
        raise ValueError("NaN cannot be a symbol. Split the sequence at the gap, or use None.")
    return tuples


def _plain(symbols: Iterable[Symbol]) -> tuple[Symbol, ...]:
    """An array's scalars become Python's, which print plainly."""
    return tuple(symbols.tolist() if isinstance(symbols, np.ndarray) else symbols)


def _normalized(weights: Mapping[Any, float]) -> dict[Any, float]:
    total = sum(weights.values())
    return {outcome: weight / total for outcome, weight in weights.items()}


def _in_order(items: Iterable[Any]) -> tuple[Any, ...]:
    try:
        return tuple(sorted(items))
    except TypeError:
        return tuple(items)


def _holds(collection: Any, item: Any) -> bool:
    try:
        return item in collection
    except TypeError:  # it is not hashable
        return False


def _some(items: Iterable[Any]) -> str:
    first = [reprlib.repr(item) for item in islice(items, 13)]
    return ", ".join(first if len(first) <= 12 else [*first[:12], "…"])


def _require_room(rows: int, columns: int) -> None:
    if rows * columns > LARGEST_TABLE:
        raise ValueError(
            f"A table of {rows:,} by {columns:,} is past the limit of {LARGEST_TABLE:,} cells. "
            "Use `rows` or `probability`, which store no zeros."
        )
