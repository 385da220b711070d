"""Hidden Markov models, and the kind whose outputs are symbols."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from course_utils._support.arguments import check_count
from course_utils._support.columns import MISSING, encode
from course_utils._support.html import frame_html
from course_utils._support.labels import distinct
from course_utils._support.numerics import log
from course_utils._support.randomness import Rng, draw, pick
from course_utils._support.sequences import one_sequence
from course_utils._support.tables import Labels, aligned, labels_on, states_from, transitions
from course_utils.errors import InputError
from course_utils.fitting import log_dirichlet, normalize_rows, pseudo_counts, random_rows
from course_utils.hmm.priors import Prior
from course_utils.hmm.trellis import Trellis
from course_utils.hmm.validation import chain_tables, checked, state_labels


class Sample(NamedTuple):
    states: np.ndarray
    observations: np.ndarray


@dataclass(frozen=True, init=False, repr=False, eq=False)
class HiddenChain:
    """What every HMM has. A subclass says what the states emit, and how to learn that."""

    start: np.ndarray
    transition: np.ndarray  # the row is the state you leave
    states: tuple[Any, ...]

    def __init__(
        self, start: ArrayLike, transition: ArrayLike, states: Iterable[Any] | None, rows: Labels
    ) -> None:
        """`rows`, the labels of the outputs' table, name the states if nothing else does."""
        names = state_labels(states, start, transition, rows)
        first, moves = chain_tables(start, transition, names)
        names = distinct("states", names or range(len(first)), len(first))
        self._set(start=first, transition=moves, states=names)

    def sample(self, length: int, rng: Rng) -> Sample:
        check_count("The length", length, least=1)
        generator = np.random.default_rng(rng)
        totals = np.vstack([self.transition, self.start]).cumsum(axis=1).tolist()
        path = [-1]  # the row of `start`
        for chance in generator.random(length).tolist():
            path.append(pick(totals[path[-1]], chance))
        numbers = np.array(path[1:])
        return Sample(labelled(self.states, numbers), self.emit(numbers, generator))

    def trellis(self, observations: Any) -> Trellis:
        data = self.encode(observations).copy()  # some results are computed later, on demand
        return Trellis(self.start, self.transition, *self.log_outputs(data))

    def encode(self, observations: Any) -> np.ndarray:
        """One checked sequence, as an array with an entry per step."""
        raise NotImplementedError

    def emit(self, path: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        raise NotImplementedError

    def log_outputs(self, data: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """A `Trellis`'s log-likelihoods and rows."""
        raise NotImplementedError

    def refitted(
        self, chain: Sequence[np.ndarray], data: np.ndarray, occupancy: np.ndarray, prior: Prior
    ) -> Self:
        """The model with a new start and transition, and the outputs that best fit the data."""
        raise NotImplementedError

    def randomized(
        self, chain: Sequence[np.ndarray], data: np.ndarray, rng: np.random.Generator
    ) -> Self:
        raise NotImplementedError

    def settled(self, prior: Prior, data: np.ndarray) -> Prior:
        """The prior with its tables in this model's order, and nothing left to a default."""
        return replace(
            prior,
            start=aligned("A Dirichlet prior", prior.start, {"state": self.states}),
            transition=transitions("A Dirichlet prior", prior.transition, self.states),
        )

    def log_output_prior(self, prior: Prior) -> float:
        raise NotImplementedError

    def for_sequences(self, sequences: Sequence[Any]) -> Self:
        """The model that reads these sequences alike."""
        return self

    def collapsed(self, data: np.ndarray, lengths: Sequence[int]) -> tuple[Any, ...]:
        """The states whose outputs have shrunk onto a few points."""
        return ()

    def output_table(self) -> pd.DataFrame:
        raise NotImplementedError

    def to_frame(self) -> pd.DataFrame:
        """All the parameters, with a row per state."""
        names = list(map(str, self.states))
        parts = {
            "start": pd.DataFrame(self.start, columns=[""]),
            "transition": pd.DataFrame(self.transition, columns=names),
            "emission": self.output_table(),
        }
        return pd.concat(parts, axis=1).set_axis(names)

    def __repr__(self) -> str:
        return str(
            self.to_frame().to_string(float_format="{:.3f}".format, max_rows=16, max_cols=24)
        )

    def _repr_html_(self) -> str:
        return frame_html(self.to_frame(), float_format="{:.3f}".format, max_rows=16, max_cols=24)

    def _set(self, **fields: Any) -> None:
        vars(self).update(fields)  # the one way into a frozen record


@dataclass(frozen=True, init=False, repr=False, eq=False)
class HMM(HiddenChain):
    """K states that emit M symbols: `start` is (K,), `transition` (K, K) and `emission` (K, M).

    Unless given, `states` and `symbols` are the tables' labels, or count from 0. None or NaN is a
    missing observation.
    """

    emission: np.ndarray
    symbols: tuple[Any, ...]

    def __init__(
        self,
        start: ArrayLike,
        transition: ArrayLike,
        emission: ArrayLike,
        states: Iterable[Any] | None = None,
        symbols: Iterable[Any] | None = None,
    ) -> None:
        rows, columns = labels_on("emission", emission, ["state", "symbol"])
        super().__init__(start, transition, states, rows)
        names = (
            states_from("The symbols", [columns])
            if symbols is None
            else distinct("symbols", symbols)
        )
        table = checked(
            "emission", emission, {"state": self.states, "symbol": names}, len(self.states)
        )
        M = table.shape[1]
        self._set(emission=table, symbols=distinct("symbols", names or range(M), M))

    @classmethod
    def random(cls, states: int | Sequence[Any], symbols: int | Sequence[Any], rng: Rng) -> "HMM":
        """Tables drawn uniformly, for so many states and symbols, or for those listed."""
        names = [range(x) if isinstance(x, int | np.integer) else x for x in (states, symbols)]
        K, M = map(len, names)
        generator = np.random.default_rng(rng)
        start, transition, emission = (
            random_rows(np.ones(s), generator) for s in (K, (K, K), (K, M))
        )
        return cls(start, transition, emission, *names)

    def encode(self, observations: Any) -> np.ndarray:
        """Each symbol's number, and M for a missing one."""
        steps, M = one_sequence(observations), len(self.symbols)
        if len(steps) == 0:
            raise InputError("A sequence may not be empty.")
        numbered = type(steps) is np.ndarray and steps.dtype.kind in "iu"
        if numbered and self.symbols == tuple(range(M)) and 0 <= steps.min() <= steps.max() < M:
            return np.asarray(steps, dtype=np.int64)
        codes = encode(steps, self.symbols, "symbol")
        return np.where(codes == MISSING, M, codes)

    def emit(self, path: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return labelled(self.symbols, draw(self.emission, (path,), len(path), rng))

    def log_outputs(self, data: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # A missing symbol fits every state equally: its row is log 1.
        return np.vstack([log(self.emission).T, np.zeros(len(self.states))]), data

    def refitted(
        self, chain: Sequence[np.ndarray], data: np.ndarray, occupancy: np.ndarray, prior: Prior
    ) -> "HMM":
        counts = occupancy[:-1].T + pseudo_counts(prior.emission, self.emission)
        return self._with(chain, normalize_rows(counts, self.emission))

    def randomized(
        self, chain: Sequence[np.ndarray], data: np.ndarray, rng: np.random.Generator
    ) -> "HMM":
        return self._with(chain, random_rows(self.emission, rng))

    def settled(self, prior: Prior, data: np.ndarray) -> Prior:
        axes = {"state": self.states, "symbol": self.symbols}
        emission = aligned("A Dirichlet prior", prior.emission, axes)
        return replace(super().settled(prior, data), emission=emission)

    def log_output_prior(self, prior: Prior) -> float:
        return log_dirichlet(pseudo_counts(prior.emission, self.emission), self.emission)

    def output_table(self) -> pd.DataFrame:
        return pd.DataFrame(self.emission, columns=list(map(str, self.symbols)))

    def _with(self, chain: Sequence[np.ndarray], emission: np.ndarray) -> "HMM":
        return HMM(chain[0], chain[1], emission, self.states, self.symbols)


def labelled(names: tuple[Any, ...], numbers: np.ndarray) -> np.ndarray:
    return pd.Index(names, tupleize_cols=False).to_numpy()[numbers]
