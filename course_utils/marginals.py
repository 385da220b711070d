"""The answers that every engine gives: probabilities by state, and those by variable."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from course_utils._support.arguments import check_name
from course_utils._support.html import frame_html

_SHOWN = 12


@dataclass(frozen=True, repr=False, eq=False)
class Marginal(Mapping[Any, float]):
    """A read-only dictionary from state to probability that displays as a table.

    NumPy sees it as the row vector of its probabilities, so `pi @ chain.matrix` works.
    """

    _probabilities: Mapping[Any, float]

    def __getitem__(self, state: Any) -> float:
        return self._probabilities[state]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._probabilities)

    def __len__(self) -> int:
        return len(self._probabilities)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        # Without this, NumPy would iterate over the states and calculate with those.
        return np.array(list(self.values()), dtype=dtype)

    def __repr__(self) -> str:
        return self._table().to_string()

    def _repr_html_(self) -> str:
        return frame_html(self._table())

    def _table(self) -> pd.DataFrame:
        cells = [(str(state), f"{p:.4g}") for state, p in islice(self.items(), _SHOWN)]
        if len(self) > _SHOWN:
            cells.append((f"{len(self) - _SHOWN:,} more", "…"))
        states, probabilities = zip(*cells, strict=True)
        return pd.DataFrame([probabilities], ["probability"], list(states))


@dataclass(frozen=True, repr=False, eq=False)
class Marginals(Mapping[str, Marginal]):
    """A read-only dictionary from variable to its marginal, whichever engine found them."""

    _by_variable: Mapping[str, Marginal]

    def marginal(self, variable: str) -> Marginal:
        """One variable's probabilities. An unknown name is refused, with the choices."""
        check_name(variable, self._by_variable)
        return self._by_variable[variable]

    def __getitem__(self, variable: str) -> Marginal:
        return self._by_variable[variable]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_variable)

    def __len__(self) -> int:
        return len(self._by_variable)

    def __repr__(self) -> str:
        return "\n".join(
            f"{name}: "
            + ", ".join(f"{state} {p:.4g}" for state, p in islice(row.items(), _SHOWN))
            + ", …" * (len(row) > _SHOWN)
            for name, row in self.items()
        )
