"""An HMM whose hidden states are chords, and whose outputs are the melody's notes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from course_utils._support.numerics import log
from course_utils._support.randomness import Rng
from course_utils.errors import InputError
from course_utils.hmm import HMM, Trellis
from course_utils.music.chords import CHORDS
from course_utils.music.settings import Setting

Notes = Sequence[int | None]  # semitones above the key note, one per beat; None is missing


@dataclass(frozen=True, repr=False, eq=False)
class ChordModel:
    """The chords of one mode. At order 2 a state of `hmm` is a pair: the last chord and this."""

    mode: str
    hmm: HMM

    @classmethod
    def fit(
        cls, settings: Sequence[Setting], mode: str, order: int = 1, pseudo_count: float = 1.0
    ) -> Self:
        """Count the labelled beats in this mode. At order 0 the beats are independent."""
        if mode not in CHORDS or order not in (0, 1, 2) or not 0 < pseudo_count < np.inf:
            raise InputError(
                "Give the mode 'major' or 'minor', order 0, 1 or 2, and a pseudo-count above 0."
            )
        numbers: dict[str | None, int] = {name: i for i, name in enumerate(CHORDS[mode])}
        m = len(numbers)
        # Number m stands for an unlabelled beat, and its counts are dropped below.
        firsts, runs = np.zeros(m + 1), np.zeros((m + 1,) * (order + 1))
        heard = np.zeros((m + 1, 12))
        for setting in settings:
            if setting.key.mode == mode:
                path = [numbers.get(chord, m) for chord in setting.chords]
                firsts[path[0]] += 1
                np.add.at(heard, (path, setting.notes), 1)
                padded = path[:1] * (order - 1) + path  # the first chord follows itself
                columns = (padded[lag : len(padded) - order + lag] for lag in range(order + 1))
                np.add.at(runs, tuple(columns), 1)

        def chances(counts: np.ndarray) -> np.ndarray:
            return (counts + pseudo_count) / (counts + pseudo_count).sum(axis=-1, keepdims=True)

        start, emission = chances(firsts[:m]), chances(heard[:m])
        moves = chances(runs[(slice(m),) * (order + 1)])
        if order == 0:
            return cls(mode, HMM(moves, np.tile(moves, (m, 1)), emission))
        if order == 1:
            return cls(mode, HMM(start, moves, emission))
        # The pair (a, b) can only be followed by a pair (b, c).
        pair_moves = np.einsum("abc,bd->abdc", moves, np.eye(m)).reshape(m * m, m * m)
        return cls(mode, HMM(np.diag(start).ravel(), pair_moves, np.tile(emission, (m, 1))))

    @property
    def chords(self) -> list[str]:
        """Their names, in the order of the posterior's columns."""
        return list(CHORDS[self.mode])

    def pinned(self, chords: Sequence[str | None]) -> np.ndarray:
        """Evidence, as (beats, chords): True for each beat's chord, or for all if it is None."""
        if unknown := [name for name in chords if name not in (None, *self.chords)]:
            raise InputError(
                f"{unknown[0]!r} is not a chord of a {self.mode} key. "
                f"Choose from {', '.join(self.chords)}."
            )
        return np.array([[name in (None, chord) for chord in self.chords] for name in chords])

    def trellis(self, notes: Notes, allowed: np.ndarray | None = None) -> Trellis:
        """The trellis for a melody, with a likelihood of 0 wherever `allowed` is False."""
        table, rows = self.hmm.log_outputs(self.hmm.encode(notes))
        fits = table[rows]
        if allowed is not None:
            fits += log(np.tile(allowed, len(self.hmm.start) // len(self.chords)).astype(float))
        return Trellis(self.hmm.start, self.hmm.transition, fits)

    def best(self, notes: Notes, allowed: np.ndarray | None = None) -> list[str]:
        """The likeliest sequence of chords, by Viterbi."""
        return self._named(untied(self.trellis(notes, allowed)).viterbi()[0])

    def sample(self, notes: Notes, allowed: np.ndarray | None = None, *, rng: Rng) -> list[str]:
        """One sequence of chords, drawn from the posterior."""
        return self._named(self.trellis(notes, allowed).sample_paths(1, rng)[0])

    def posterior(self, notes: Notes, allowed: np.ndarray | None = None) -> np.ndarray:
        """Each chord's chance at each beat, as (beats, chords)."""
        states = self.trellis(notes, allowed).posterior()
        return states.reshape(len(notes), -1, len(self.chords)).sum(axis=1)

    def log_likelihood(self, notes: Notes, chords: Sequence[str | None] | None = None) -> float:
        """log p(notes), or log p(notes, chords), summed over any chord that is None."""
        allowed = None if chords is None else self.pinned(chords)
        return self.trellis(notes, allowed).log_likelihood()

    def _named(self, path: np.ndarray) -> list[str]:
        return [self.chords[state % len(self.chords)] for state in path]

    def __repr__(self) -> str:
        return f"ChordModel for {self.mode} keys, with {len(self.hmm.start)} states"


def untied(trellis: Trellis) -> Trellis:
    """Nudge every path by a hair, so that ties fall evenly and not all to the lowest state."""
    nudges = 1e-7 * np.random.default_rng(0).random(trellis.shape)
    fits = trellis.log_table[trellis.rows] + nudges
    lengths = np.diff(np.flatnonzero(trellis.begins), append=len(fits))
    return Trellis(trellis.start, trellis.transition, fits, lengths=lengths)
