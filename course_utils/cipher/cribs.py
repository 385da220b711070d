"""Guess words from their shapes, as Holmes did: ELSIE can only be a word shaped like ABCDA."""

import numpy as np

from course_utils.cipher.alphabet import LETTERS, SPACE
from course_utils.cipher.language import LanguageModel, shape
from course_utils.cipher.search import ranked

UNSET = -1
WIDTH = 2_000  # partial keys kept, for each number of words passed over
_MOST_WORDS, _MOST_PASSED = 8, 2


def crib_keys(
    message: np.ndarray, start: np.ndarray, model: LanguageModel, count: int
) -> np.ndarray:
    """Partial keys that extend `start` and turn the message's longest words into common ones.

    This is a beam search. It may pass over a word, which could be a name, and it returns the best
    `count` keys for each number of words passed over, since their scores do not compare.
    """
    pieces = np.split(message, np.flatnonzero(message == SPACE) + 1)[:-1]
    words = sorted(dict.fromkeys(tuple(p[:-1].tolist()) for p in pieces), key=len, reverse=True)
    keys, scores, passed = start[None].astype(np.int8), np.zeros(1), np.zeros(1, int)
    for word in words[:_MOST_WORDS]:
        guesses, chances = model.words_shaped(shape(word))
        rows, columns = np.nonzero(_fits(keys, word, guesses))
        parents = np.append(rows, np.arange(len(keys)))
        # A word passed over costs about what a rare word of its length does.
        scores = scores[parents] + np.append(chances[columns], np.full(len(keys), -2.0 * len(word)))
        passed = np.append(passed[rows], passed + 1)
        kept = _best(scores, passed, WIDTH)
        keys, scores, passed = keys[parents[kept]], scores[kept], passed[kept]
        guessed = kept < len(rows)
        keys[np.ix_(guessed, word)] = guesses[columns[kept[guessed]]]
    return keys[_best(scores, passed, count)]


def _fits(keys: np.ndarray, word: tuple[int, ...], guesses: np.ndarray) -> np.ndarray:
    """[key, guess]: whether each symbol has the guess's letter already, or is free to take it."""
    letters = np.arange(len(LETTERS))
    spare = (keys[:, : len(LETTERS), None] != letters).all(axis=1)
    fits = np.ones((len(keys), len(guesses)), bool)
    for symbol, wanted in zip(word, guesses.T, strict=True):
        held = keys[:, [symbol]]
        fits &= np.where(held == UNSET, spare, held == letters)[:, wanted]
    return fits


def _best(scores: np.ndarray, passed: np.ndarray, count: int) -> np.ndarray:
    groups = (np.flatnonzero(passed == n) for n in range(_MOST_PASSED + 1))
    return np.concatenate([group[ranked(scores[group])[:count]] for group in groups])
