"""One reading of a message, as numbers for the search, and a solution put back into its layout."""

import re
import unicodedata
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from course_utils.cipher.alphabet import (
    ACCENT,
    LETTERS,
    SIZE,
    SPACE,
    without_accents,
    without_invisibles,
)
from course_utils.errors import InputError

# Log chances for gaps that do not divide words: that a message has such gaps, and that one of
# its groups is not of the usual size.
_GROUPED, _ODD_GROUP = -3.0, -5.0
_LONGER = 0.62  # an English word has n letters with a chance near n * _LONGER ** n


@dataclass(frozen=True)
class Cryptogram:
    """Each item of the source is either some symbols or a piece of layout, such as a comma."""

    source: Sequence[Any]
    symbols: tuple[Hashable, ...]
    enciphered: Mapping[Any, tuple[int, ...]]  # item to places in `symbols`; a ligature has two
    layout: Mapping[Any, str]  # item to what the plaintext shows for it
    joints: Collection[Any]  # layout that only sets two symbols apart, and so is no gap
    pins: Mapping[int, int]  # symbol to letter, where that is known
    log_prior: float  # of all that neither the words nor the gaps account for
    has_case: bool  # whether a capital item stands for a capital letter

    @cached_property
    def codes(self) -> np.ndarray:
        """Below 26 a symbol, 26 a gap, and 27 + n the unenciphered letter n."""
        codes_of = {item: _codes(text) for item, text in self.layout.items()}
        codes_of |= dict.fromkeys(self.joints, ()) | {**self.enciphered}
        return np.fromiter(chain.from_iterable(map(codes_of.__getitem__, self.source)), np.uint8)

    @cached_property
    def length(self) -> int:
        """How many letters the plaintext has."""
        return int(np.count_nonzero(self.codes != SPACE))

    def numbers(self, spaces: bool) -> np.ndarray:
        """What the search sees: no gaps, or exactly one after each word."""
        codes = np.append(self.codes, SPACE).astype(np.intp)
        is_letter = codes != SPACE
        ends_word = np.append(False, is_letter[:-1])
        return codes[is_letter | ends_word] if spaces else codes[is_letter]

    def gap_chances(self) -> tuple[float, float]:
        """log p(where the gaps fall), if they divide words and if they only mark groups."""
        sizes = np.diff(np.flatnonzero(self.numbers(spaces=True) == SPACE), prepend=-1) - 1
        if len(sizes) == 1:
            return -np.inf, 0.0
        as_words = np.log(sizes * (1 - _LONGER) ** 2) + (sizes - 1) * np.log(_LONGER)
        usual = np.bincount(sizes[:-1]).argmax()
        odd = np.count_nonzero(sizes[:-1] != usual) + (sizes[-1] > usual)
        unusual_size = usual != 5  # three words may share a length by chance, but five is a custom
        return float(as_words.sum()), float(_GROUPED + _ODD_GROUP * (odd + unusual_size))

    def read(self, key: np.ndarray) -> str:
        """The plaintext: a letter for each symbol, in the message's own layout."""
        shown = dict(self.layout)
        for item, symbols in self.enciphered.items():
            letters = "".join(LETTERS[key[symbol]] for symbol in symbols)
            if self.has_case:
                letters += "".join(re.findall(ACCENT, item))
            shown[item] = letters.capitalize() if self.has_case and item.isupper() else letters
        return "".join(map(shown.__getitem__, self.source))


def parse(
    source: Sequence[Any],
    symbols_of: Mapping[Any, Sequence[Hashable]],
    layout: Mapping[Any, str],
    known: Iterable[tuple[Hashable, str]],
    log_prior: float = 0.0,
    has_case: bool = False,
    joints: Collection[Any] = (),
) -> Cryptogram:
    """Number the symbols in order of appearance, so that their names cannot sway the search."""
    numbers = {s: i for i, s in enumerate(dict.fromkeys(chain.from_iterable(symbols_of.values())))}
    if not numbers:
        raise InputError("The message has no letters or other symbols.")
    if len(numbers) > len(LETTERS):
        raise InputError(
            f"The message has {len(numbers)} different symbols, and there are only 26 letters. "
            "Do some differ only by a flag that ends a word? Replace each flag with a space. "
            "Take out whatever else is not a symbol."
        )
    pins: dict[int, int] = {}
    for symbol, letter in known:
        if not (isinstance(letter, str) and letter.lower() in tuple(LETTERS)):
            raise InputError(f"{symbol!r} must stand for one letter from a to z, not {letter!r}.")
        # A whole known key may name letters that this message happens not to use.
        is_letter = isinstance(symbol, str) and len(symbol) == 1 and symbol.isalpha()
        spare = has_case and is_letter and len(numbers) < len(LETTERS)
        if symbol not in numbers and not spare:
            raise InputError(
                f"{symbol!r} is not in the message, whose symbols are {list(numbers)}."
            )
        number, place = numbers.setdefault(symbol, len(numbers)), LETTERS.index(letter.lower())
        if pins.setdefault(number, place) != place:
            raise InputError(f"The known symbol {symbol!r} is given two letters.")
        if len(set(pins.values())) < len(pins):
            raise InputError(f"Two known symbols are given the same letter, {letter!r}.")
    enciphered = {item: tuple(numbers[s] for s in symbols) for item, symbols in symbols_of.items()}
    # More symbols can be fitted in more ways, so each key is less likely beforehand.
    log_keys = np.log(len(LETTERS) - np.arange(len(pins), len(numbers))).sum()
    return Cryptogram(
        source, tuple(numbers), enciphered, layout, joints, pins, log_prior - log_keys, has_case
    )


def _codes(layout: str) -> tuple[int, ...]:
    """Letters that the cipher skipped still count. Accents and the like do not split a word."""
    return tuple(
        SIZE + LETTERS.index(c) if c in LETTERS else SPACE
        for c in without_accents(without_invisibles(layout)).lower()
        if c in LETTERS or unicodedata.category(c)[0] not in "LM"
    )
