"""Search for one reading's key: scout with many quick runs, then refine the best of them."""

from itertools import pairwise
from typing import Self

import numpy as np

from course_utils._support.randomness import Rng
from course_utils.cipher import search
from course_utils.cipher.alphabet import LETTERS, SIZE, SPACE, decode
from course_utils.cipher.cribs import UNSET, crib_keys
from course_utils.cipher.cryptogram import Cryptogram
from course_utils.cipher.language import LanguageModel
from course_utils.cipher.search import ranked

_SCOUT_RUN = 4  # this table fits in the processor's cache, and its landscape is smoother
_SCOUT_LENGTH = 400  # characters; more would slow a scout and tell it nothing new
STEPS = 6_000  # in each walk
_SCOUTING_EFFORT = 10_000  # scouts times characters: a short message needs, and can afford, more
_CRIBBING_EFFORT = 8_000  # the same, for keys guessed from the shapes of words
DOUBT = 1.25  # the model is overconfident, so keys are weighed as at this temperature
_PIECE, _ENOUGH = 60, 12  # a long message is cut down to pieces that show each symbol this often
_WITNESSES, _ALIKE = 3, 0.8  # runs agree if this many end with this share of the best one's letters
MORE_ROUNDS = 12  # the budget for runs that do not agree
_PATIENCE = 10  # their scouts walk this many times as far, which finds a narrow peak sooner

_FIXED = np.append(SPACE, np.arange(len(LETTERS)))  # how a key reads gaps and clear letters

Walk = tuple[np.ndarray, np.ndarray]  # the score and the key after each move


class Walker:
    """One model of English, and the walks over keys that it scores."""

    def __init__(self, model: LanguageModel, run: int, words: bool, rng: Rng, spaces: bool) -> None:
        self.model, self.run, self.words, self.spaces = model, run, words, spaces
        self.rng = np.random.default_rng(rng)

    def anneal(
        self,
        message: np.ndarray,
        key: np.ndarray,
        free: np.ndarray,
        temperatures: np.ndarray,
        scouting: bool = False,
    ) -> Walk:
        """One walk from `key`. A scout goes by short runs of letters alone."""
        run, words = (min(self.run, _SCOUT_RUN), False) if scouting else (self.run, self.words)
        english = search.English(self.model.letters(run, self.spaces), run, self.model.words, words)
        return search.anneal(message, key, free, temperatures, english, self.rng)

    def scout(self, message: np.ndarray, partial: np.ndarray, cooling: np.ndarray) -> np.ndarray:
        """The best key of one quick walk, which fills in a partial key at random to begin."""
        key, free = partial.astype(np.uint8), np.flatnonzero(partial == UNSET)
        spare = sorted(set(range(len(LETTERS))) - set(partial[: len(LETTERS)].tolist()))
        key[free] = self.rng.permutation(spare)
        scores, keys = self.anneal(message, key, free, cooling, scouting=True)
        return keys[ranked(scores)[0]].copy()

    def score(self, message: np.ndarray, key: np.ndarray) -> float:
        """Of the message as the key reads it."""
        return float(self.anneal(message, key, np.arange(0), np.ones(1))[0][0])

    def words_of(self, text: np.ndarray) -> str:
        """A reading with one space between its words, found by the model if it has none."""
        if self.spaces:
            return decode(text).strip()
        starts, cuts = search.word_starts(text, self.model.words), [len(text)]
        while cuts[-1]:
            cuts.append(starts[cuts[-1]])
        return " ".join(decode(text[a:b]) for a, b in pairwise(reversed(cuts)))


class Attack:
    """The search so far. Making one runs its first round, or borrows the key of a `lead`."""

    def __init__(self, cryptogram: Cryptogram, walker: Walker, lead: Self | None = None) -> None:
        self.cryptogram, self.walker = cryptogram, walker
        self.whole = cryptogram.numbers(walker.spaces)
        self._message = _excerpt(self.whole, walker.rng)
        self._pinned = np.append(np.full(len(LETTERS), UNSET), _FIXED)
        self._pinned[list(cryptogram.pins)] = list(cryptogram.pins.values())
        self._free = np.flatnonzero(self._pinned == UNSET)
        self._opening = self._message[:_SCOUT_LENGTH]
        self._walks: list[Walk] = []
        self._ends: list[np.ndarray] = []  # the key that each separate run came to

        self._size = len(self._opening) + 20
        self._finalists = 2 + 1200 // self._size
        self._refine(self._scout([self._borrow(lead)], STEPS // 10) if lead else self._explore())

    @property
    def agreed(self) -> bool:
        """Whether enough separate runs have come to the best reading."""
        ends = np.array(self._ends)[:, self._message[self._message != SPACE]]
        best = self._best[self._message[self._message != SPACE]]
        return int(((ends == best).mean(axis=1) >= _ALIKE).sum()) >= _WITNESSES

    def search_on(self, least: float) -> None:
        """Add rounds of longer runs from random keys, until they agree on a score above `least`."""
        for _ in range(MORE_ROUNDS):
            if self.agreed and self.score > least:
                break
            self._refine(self._scout([self._pinned] * self._finalists, _PATIENCE * STEPS))

    def verdict(self) -> tuple[np.ndarray, np.ndarray]:
        """The key to return, and p(letter | symbol), after a last walk around the best key."""
        last = self.walker.anneal(self._message, self._best, self._free, np.full(STEPS, DOUBT))
        scores, keys = (np.concatenate(part) for part in zip(*self._walks, last, strict=True))
        uses = np.bincount(self.whole, minlength=SIZE)[: len(self.cryptogram.symbols)]
        return _consensus(scores, keys, uses)

    def _explore(self) -> list[np.ndarray]:
        walker, size = self.walker, self._size
        # Without spaces the right key stands out less, and there are no cribs to help.
        effort = _SCOUTING_EFFORT + _CRIBBING_EFFORT * (not walker.spaces)
        scouts = self._scout([self._pinned] * (effort // size), STEPS)
        if walker.spaces and walker.words:
            cribs = crib_keys(self._opening, self._pinned, walker.model, _CRIBBING_EFFORT // size)
            scouts += self._scout(list(cribs), STEPS // 10)
        return scouts

    def _borrow(self, lead: Self) -> np.ndarray:
        """A partial key that reads the symbols as an attack on another reading does."""
        letters = dict(zip(lead.cryptogram.symbols, lead._best.tolist(), strict=False))
        start = self._pinned.copy()
        for s, symbol in enumerate(self.cryptogram.symbols):
            if start[s] == UNSET and symbol in letters and letters[symbol] not in start[:SPACE]:
                start[s] = letters[symbol]
        return start

    def _scout(self, starts: list[np.ndarray], steps: int) -> list[np.ndarray]:
        n = len(self._opening)  # scores grow with the length, so the temperatures must too
        cooling = np.geomspace(0.05 * n + 0.8, 0.03 * n + 0.6, steps)
        cooling *= 1 if self.walker.spaces else 0.7
        return [self.walker.scout(self._opening, start, cooling) for start in starts]

    def _refine(self, scouts: list[np.ndarray]) -> None:
        """Anneal the best of the scouts' different readings on the full score."""
        message, walker = self._message, self.walker
        readings = [key[message].tobytes() for key in scouts]
        ends = dict(zip(readings, scouts, strict=True))
        different = list(ends)
        order = ranked([walker.score(message, key) for key in ends.values()])
        cooling = np.geomspace(0.04 * len(self._opening) + 0.5, 1, STEPS)
        for i in order[: self._finalists]:
            scores, keys = walker.anneal(message, ends[different[i]], self._free, cooling)
            self._walks.append((scores, keys))
            ends[different[i]] = keys[ranked(scores)[0]]
        self._ends += [ends[reading] for reading in readings]
        scores, keys = self._walks[ranked([scores.max() for scores, _ in self._walks])[0]]
        self._best = keys[ranked(scores)[0]]
        self.score = walker.score(self.whole, self._best)


def _consensus(
    scores: np.ndarray, keys: np.ndarray, uses: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The key that is expected to get most letters right, and p(letter | symbol).

    Each different key counts once, by its probability: that is fair to humps that no walk joins.
    """
    contenders = scores > scores.max() - 10 * DOUBT
    scores, keys = scores[contenders], keys[contenders]
    letters, first = np.unique(keys[:, : len(uses)], axis=0, return_index=True)
    weights = np.exp((scores[first] - scores.max()) / DOUBT)
    beliefs = np.array([np.bincount(c, weights, len(LETTERS)) for c in letters.T]) / weights.sum()
    expected_right = beliefs[np.arange(len(uses)), letters] @ uses
    return keys[first[ranked(expected_right)[0]]], beliefs


def _excerpt(message: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Enough of the message to settle every symbol, so that more text costs no more search."""
    if len(message) <= 25 * _PIECE:
        return message
    cuts = np.flatnonzero(message == SPACE)[_PIECE // 5 :: _PIECE // 5] + 1
    pieces = np.split(
        message, cuts if message[-1] == SPACE else range(_PIECE, len(message), _PIECE)
    )
    wanted = np.full(message.max() + 1, _ENOUGH)
    chosen = []
    for i in rng.permutation(len(pieces)):
        if (wanted[pieces[i]] > 0).any():
            chosen.append(pieces[i])
            wanted -= np.bincount(pieces[i], minlength=len(wanted))
    return np.concatenate(chosen)
