"""Turn a DataFrame of labels into cases that can be propagated."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from course_utils.arguments import check_name
from course_utils.networks import CaseBeliefs, JunctionTree
from course_utils.networks.factor import States

MISSING = -1

_BLANKS = ("", "?", "na", "n/a", "nan")  # missing, unless a state is so named
_EATEN_BY_PANDAS = ("None", "NA", "N/A", "n/a", "null", "NULL", "NaN", "nan")
_BATCH_BYTES = 2**27
_BATCH_CASES = 1000


@dataclass(frozen=True)
class Cases:
    """The distinct rows of a table, as state numbers, with a column for each observed variable.

    `counts` says how often each occurs, and `source[r]` which of them is the table's row r.
    """

    variables: tuple[str, ...]
    codes: np.ndarray
    counts: np.ndarray
    source: np.ndarray

    def first_row(self, case: int | np.integer) -> int:
        return int(np.argmax(self.source == case))

    def propagate(self, tree: JunctionTree) -> Iterator[tuple[slice, CaseBeliefs]]:
        """Posteriors for a batch of cases at a time, so that memory does not grow with the rows."""
        size = min(max(1, _BATCH_BYTES // tree.memory_needed), _BATCH_CASES)
        for first in range(0, len(self.codes), size):
            batch, weights = slice(first, first + size), {}
            for name, column in zip(self.variables, self.codes[batch].T, strict=True):
                options = np.arange(len(tree.network.states[name]))[:, None]
                weights[name] = ((column == options) | (column == MISSING)).astype(float)
            yield batch, tree.propagate_cases(weights)


def read_cases(data: pd.DataFrame, states: States) -> Cases:
    """A variable with no column is hidden. Other columns are ignored if none is hidden."""
    columns = named_columns(data)
    unknown = [name for name in columns if name not in states]
    absent = [name for name in states if name not in columns]
    if unknown and absent:
        raise ValueError(
            f"The columns {unknown[:10]} are not variables, and the variables {absent[:10]} have "
            "no column. Rename a misspelt column, or drop one that is not needed."
        )
    names = tuple(name for name in states if name in columns)
    codes = np.column_stack([_encode(name, columns[name], states[name]) for name in names])
    distinct, source, counts = np.unique(codes, axis=0, return_inverse=True, return_counts=True)
    # An empty row says nothing, and counting it would only slow EM down.
    return Cases(names, distinct, counts * (distinct != MISSING).any(axis=1), source)


def named_columns(data: pd.DataFrame) -> dict[str, pd.Series]:
    if not isinstance(data, pd.DataFrame) or data.empty:
        raise ValueError("The data must be a DataFrame with at least one row and one column.")
    columns = {str(name).strip(): column for name, column in data.items()}
    if len(columns) < data.shape[1]:
        raise ValueError("Two columns have the same name.")
    return columns


def states_in(column: pd.Series) -> list[Any]:
    """The distinct labels of a column, in order, with 1.0 as 1 and "Yes " the same as "yes"."""
    found: dict[Any, Any] = {}
    for label in column.value_counts().index.tolist():  # the commonest spelling wins
        if _plain(label) not in _BLANKS:
            whole = isinstance(label, float) and label.is_integer()
            tidy = label.strip() if isinstance(label, str) else int(label) if whole else label
            found.setdefault(_plain(label), tidy)
    return [found[key] for key in sorted(found, key=lambda key: (isinstance(key, str), key))]


def learnable_states(name: str, column: pd.Series) -> list[Any]:
    """`states_in`, unless there are none, or tidying made one state of AA, Aa and aa."""
    states = states_in(column)
    spellings = {str(x).strip() for x in column.dropna().unique() if _plain(x) not in _BLANKS}
    if not states or len(states) == 1 < len(spellings):
        fault = f"only {sorted(spellings)}, which read as one label" if states else "no labels"
        raise ValueError(f"Column {name!r} has {fault}. Give its states in `states`.")
    return states


def _encode(name: str, column: pd.Series, options: tuple[Any, ...]) -> np.ndarray:
    positions, labels = pd.factorize(column)
    exact = {state: i for i, state in enumerate(options)}
    loose: dict[Any, int | None] = dict.fromkeys(_BLANKS, MISSING)
    plain = list(map(_plain, options))
    loose |= {key: i if plain.count(key) == 1 else None for i, key in enumerate(plain)}
    numbers = []
    for position, label in enumerate(labels.tolist()):
        numbers.append(exact.get(label, loose.get(_plain(label))))
        if numbers[-1] is None:
            row = column.index[np.argmax(positions == position)]
            try:
                check_name(label, options, "state")
            except ValueError as error:
                raise ValueError(f"Column {name!r}, row {row}: {error}") from None
    _check_nothing_eaten(name, exact, numbers, some_blank=bool(numbers) and positions.min() < 0)
    return np.array([*numbers, MISSING])[positions]  # pandas gives a blank the position -1


def _check_nothing_eaten(
    name: str, options: Mapping[Any, int], seen: list[int | None], some_blank: bool
) -> None:
    for state in _EATEN_BY_PANDAS:
        if some_blank and state in options and options[state] not in seen:
            raise ValueError(
                f"Column {name!r} has blanks but never the state {state!r}, which pandas reads as "
                "a blank. Read the file with keep_default_na=False, or if the blanks are real, "
                "mark them with data.fillna('')."
            )


def _plain(label: Any) -> float | str:
    """What a label has in common with the ways in which pandas or a spreadsheet rewrites it."""
    text = str(label).strip().casefold()
    try:
        number = float({"true": 1, "false": 0}.get(text, text))
    except ValueError:
        return text
    return number if np.isfinite(number) else text
