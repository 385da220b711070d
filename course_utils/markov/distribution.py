"""Probabilities by state."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class Distribution(Mapping[Any, float]):
    """A read-only dictionary from state to probability that displays as a table."""

    _probabilities: Mapping[Any, float]

    def __getitem__(self, state: Any) -> float:
        return self._probabilities[state]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._probabilities)

    def __len__(self) -> int:
        return len(self._probabilities)

    def __repr__(self) -> str:
        return self._table().to_string(float_format="{:.4g}".format, max_cols=12)

    def _repr_html_(self) -> str:
        return str(self._table().to_html(float_format="{:.4g}".format, max_cols=12))

    def _table(self) -> pd.DataFrame:
        return pd.DataFrame([list(self.values())], ["probability"], [str(s) for s in self])
