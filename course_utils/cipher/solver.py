"""Crack a substitution cipher: scout with many quick runs, then refine the best of them."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from course_utils.cipher import search
from course_utils.cipher.alphabet import LETTERS, SIZE, SPACE
from course_utils.cipher.cribs import UNSET, crib_keys
from course_utils.cipher.cryptogram import Cryptogram, readings
from course_utils.cipher.language import LONGEST_RUN, LanguageModel, english
from course_utils.randomness import Rng

SCOUT_RUN = 4  # this table fits in the processor's cache, and its landscape is smoother
SCOUT_LENGTH = 400  # characters; more would slow a scout and tell it nothing new
STEPS = 6_000  # in each walk
SCOUTING_EFFORT = 10_000  # scouts times characters: a short message needs, and can afford, more
CRIBBING_EFFORT = 8_000  # the same, for keys guessed from the shapes of words
DOUBT = 1.25  # the model is overconfident, so keys are weighed as at this temperature
PIECE, ENOUGH = 60, 12  # a long message is cut down to pieces that show each symbol this often

_FIXED = np.append(SPACE, np.arange(len(LETTERS)))  # how a key reads gaps and clear letters


@dataclass(frozen=True, repr=False, eq=False)
class Solution:
    plaintext: str
    key: Mapping[Hashable, str]  # symbol to letter
    score: float  # of the plaintext, as `cipher.score` gives it
    beliefs: np.ndarray  # p(letter | symbol) among the keys found; the rows follow `key`
    spaces: bool  # whether the message was taken to keep its spaces

    @property
    def confidence(self) -> dict[Hashable, float]:
        """The belief in each symbol's chosen letter. It takes the model and the search on trust."""
        rows = zip(self.key.items(), self.beliefs, strict=True)
        return {symbol: float(row[LETTERS.index(letter)]) for (symbol, letter), row in rows}

    def __repr__(self) -> str:
        return f"Solution with score {self.score:.1f}: {self.plaintext[:300]!r}"


def solve(
    text: str | Iterable[Hashable],
    known: Mapping[Any, str] | None = None,
    rng: Rng = 0,
    *,
    model: LanguageModel | None = None,
    spaces: bool | None = None,
    run: int = LONGEST_RUN,
    words: bool = True,
) -> Solution:
    """The English that `text` hides, if each of its symbols stands for a different letter.

    `known` pins symbols to letters. `spaces` says whether the gaps divide words; left out, it is
    judged from their pattern. A shorter `run` of letters, or no `words`, gives a weaker model.
    """
    cryptograms = readings(text, known or {})
    spaces = cryptograms[0].has_spaces() if spaces is None else spaces
    walker = _Walker(model or english(), spaces, run, words, np.random.default_rng(rng))
    return max((_crack(each, walker) for each in cryptograms), key=lambda found: found.score)


def score(
    text: str,
    *,
    model: LanguageModel | None = None,
    spaces: bool | None = None,
    run: int = LONGEST_RUN,
    words: bool = True,
) -> float:
    """How English a text looks to `solve` with the same options, on the scale of a log chance."""
    as_it_stands = {c: c for c in LETTERS}
    return solve(text, as_it_stands, model=model, spaces=spaces, run=run, words=words).score


@dataclass(frozen=True)
class _Walker:
    model: LanguageModel
    spaces: bool
    run: int
    words: bool
    rng: np.random.Generator

    def anneal(
        self,
        message: np.ndarray,
        key: np.ndarray,
        free: np.ndarray,
        temperatures: np.ndarray,
        scouting: bool = False,
    ) -> tuple[np.ndarray, np.ndarray]:
        run, words = (min(self.run, SCOUT_RUN), False) if scouting else (self.run, self.words)
        table = self.model.letters(run, self.spaces)
        return search.anneal(
            message, key, free, temperatures, table, run, self.model.words, words, self.rng
        )

    def scout(self, message: np.ndarray, partial: np.ndarray, cooling: np.ndarray) -> np.ndarray:
        """The best key of one quick walk, which fills in a partial key at random to begin."""
        key, free = partial.astype(np.uint8), np.flatnonzero(partial == UNSET)
        spare = sorted(set(range(len(LETTERS))) - set(partial[: len(LETTERS)].tolist()))
        key[free] = self.rng.permutation(spare)
        scores, keys = self.anneal(message, key, free, cooling, scouting=True)
        return keys[scores.argmax()].copy()

    def score(self, message: np.ndarray, key: np.ndarray) -> float:
        return float(self.anneal(message, key, np.arange(0), np.ones(1))[0][0])


def _crack(cryptogram: Cryptogram, walker: _Walker) -> Solution:
    whole = cryptogram.numbers(walker.spaces)
    message = _excerpt(whole, walker.rng)
    pinned = np.append(np.full(len(LETTERS), UNSET), _FIXED)
    pinned[list(cryptogram.pins)] = list(cryptogram.pins.values())
    free = np.flatnonzero(pinned == UNSET)

    # Scores grow with the length of the message, so the temperatures must too.
    opening = message[:SCOUT_LENGTH]
    n = len(opening)
    cooling = np.geomspace(0.05 * n + 0.8, 0.03 * n + 0.6, STEPS)
    effort = SCOUTING_EFFORT
    if not walker.spaces:  # the right key stands out less, and there are no cribs to help
        cooling, effort = 0.7 * cooling, effort + CRIBBING_EFFORT
    scouts = [walker.scout(opening, pinned, cooling) for _ in range(effort // (n + 20))]
    if walker.spaces and walker.words:
        cribs = crib_keys(opening, pinned, walker.model, CRIBBING_EFFORT // (n + 20))
        scouts += [walker.scout(opening, crib, cooling[::10]) for crib in cribs]

    scouts = list({key[message].tobytes(): key for key in scouts}.values())
    scouts.sort(key=lambda key: walker.score(message, key), reverse=True)
    cooling = np.geomspace(0.04 * n + 0.5, 1, STEPS)
    walks = [walker.anneal(message, key, free, cooling) for key in scouts[: 2 + 1200 // (n + 20)]]
    scores, keys = (np.concatenate(part) for part in zip(*walks, strict=True))
    walks.append(walker.anneal(message, keys[scores.argmax()], free, np.full(STEPS, DOUBT)))
    scores, keys = (np.concatenate(part) for part in zip(*walks, strict=True))

    uses = np.bincount(whole, minlength=SIZE)[: len(cryptogram.symbols)]
    key, beliefs = _consensus(scores, keys, uses)
    letters = {symbol: LETTERS[key[s]] for s, symbol in enumerate(cryptogram.symbols)}
    return Solution(cryptogram.read(key), letters, walker.score(whole, key), beliefs, walker.spaces)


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
    return keys[first[expected_right.argmax()]], beliefs


def _excerpt(message: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Enough of the message to settle every symbol, so that more text costs no more search."""
    if len(message) <= 25 * PIECE:
        return message
    cuts = np.flatnonzero(message == SPACE)[PIECE // 5 :: PIECE // 5] + 1
    pieces = np.split(message, cuts if message[-1] == SPACE else range(PIECE, len(message), PIECE))
    wanted = np.full(message.max() + 1, ENOUGH)
    chosen = []
    for i in rng.permutation(len(pieces)):
        if (wanted[pieces[i]] > 0).any():
            chosen.append(pieces[i])
            wanted -= np.bincount(pieces[i], minlength=len(wanted))
    return np.concatenate(chosen)
