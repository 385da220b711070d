"""Tell a message's symbols from its layout, and put a solution back into that layout."""

import unicodedata
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from course_utils.cipher.alphabet import LETTERS, SIZE, SPACE, without_accents

LONGEST_MESSAGE = 5_000_000
LONGEST_MEAN_WORD = 10  # English has about 4.3; past this, gaps are line breaks or punctuation
_SILENT = -1  # an accent typed on its own, or a soft hyphen: neither a letter nor a gap


@dataclass(frozen=True)
class Cryptogram:
    """A message as numbers: below 26 a symbol, 26 a gap, and 27 + n the unenciphered letter n."""

    source: Sequence[Any]
    symbols: tuple[Hashable, ...]
    codes: np.ndarray  # one for each item of the source
    pins: Mapping[int, int]  # symbol to letter, where that is known

    def numbers(self, spaces: bool) -> np.ndarray:
        """What the search sees: no gaps, or exactly one after each word."""
        codes = np.append(self.codes[self.codes != _SILENT], SPACE)
        is_letter = codes != SPACE
        ends_word = np.append(False, is_letter[:-1])
        return codes[is_letter | ends_word] if spaces else codes[is_letter]

    def has_spaces(self) -> bool:
        """Whether the gaps divide words, and not lines or groups of a fixed size."""
        gaps = np.flatnonzero(self.numbers(spaces=True) == SPACE)
        *lengths, last = np.diff(gaps, prepend=-1) - 1
        if not lengths or np.mean([*lengths, last]) > LONGEST_MEAN_WORD:
            return False
        # Three words may share a length by chance, but five is the usual size of a group.
        enough = len(lengths) >= (2 if lengths[0] == 5 else 5)
        return not (enough and len(set(lengths)) == 1 and last <= lengths[0])

    def read(self, key: np.ndarray) -> str:
        """The plaintext, with one character for each item of the source."""
        if not isinstance(self.source, str):
            return "".join(" " if code == SPACE else LETTERS[key[code]] for code in self.codes)
        letters = {}
        for character, code in dict(zip(self.source, self.codes.tolist(), strict=True)).items():
            if 0 <= code < SPACE:
                letter = LETTERS[key[code]]
                letters[ord(character)] = letter.upper() if character.isupper() else letter
        return self.source.translate(letters)


def readings(text: str | Iterable[Hashable], known: Mapping[Any, str]) -> list[Cryptogram]:
    """The message, parsed. One with accents has two readings, as only a to z may be enciphered.

    In a string the letters are the symbols. In any other sequence every item but a blank is one.
    """
    if isinstance(text, bytes) or not isinstance(text, Iterable):
        raise ValueError(f"Give a string or a sequence of symbols, not {type(text).__name__}.")
    source = text if isinstance(text, str) else list(islice(text, LONGEST_MESSAGE + 1))
    if len(source) > LONGEST_MESSAGE:
        raise ValueError(f"The message is past the limit of {LONGEST_MESSAGE:,} characters.")
    try:
        items: dict[Any, None] = dict.fromkeys(source)
    except TypeError as error:
        raise ValueError(f"Symbols must be hashable, as numbers and names are: {error}.") from None

    if not isinstance(source, str):
        symbol_of = {i: i for i in items if not (isinstance(i, str) and not i.strip())}
        return [_parse(source, symbol_of, {}, known.items())]
    symbol_of = {c: _folded(c) for c in items if c.isalpha() and not _is_layout(c)}
    silent = {c: _SILENT for c in items if unicodedata.category(c) in ("Mn", "Cf") or c.isalpha()}
    pins = [(_folded(s) if isinstance(s, str) else s, letter) for s, letter in known.items()]
    if strays := [s for s, _ in pins if not (isinstance(s, str) and len(s) == 1 and s.isalpha())]:
        raise ValueError(
            f"In a string the symbols are single letters, so {strays[0]!r} is not one."
        )
    parsed = [_parse(source, symbol_of, silent, pins)]
    clear = {c: SIZE + LETTERS.index(s) for c, s in symbol_of.items() if s in LETTERS and c > "z"}
    if 0 < len(clear) < len(symbol_of):
        unaccented = {c: symbol for c, symbol in symbol_of.items() if c not in clear}
        parsed.append(_parse(source, unaccented, silent | clear, pins))
    return parsed


def _folded(letter: str) -> str:
    """A letter without its case and, if it is one of a to z, its accent."""
    bare = without_accents(letter).lower()
    return bare if bare.isascii() else letter.lower()


def _is_layout(letter: str) -> bool:
    """Whether it is a letter such as æ or ß, or a mark such as ª, that a cipher on a to z skips."""
    name = unicodedata.name(letter, "")
    return not _folded(letter).isascii() and any(
        w in name for w in ("LATIN", "MODIFIER", "ORDINAL")
    )


def _parse(
    source: Sequence[Any],
    symbol_of: Mapping[Any, Hashable],
    other_codes: Mapping[Any, int],
    known: Iterable[tuple[Hashable, str]],
) -> Cryptogram:
    numbers = {symbol: i for i, symbol in enumerate(dict.fromkeys(symbol_of.values()))}
    if not numbers:
        raise ValueError("The message has no letters. Give any other symbols as a list.")
    if len(numbers) > len(LETTERS):
        raise ValueError(
            f"The message has {len(numbers)} different symbols, and there are only 26 letters. "
            "Do some differ only by a flag that ends a word? Replace each flag with a space."
        )
    pins: dict[int, int] = {}
    for symbol, letter in known:
        if not (isinstance(letter, str) and letter.lower() in tuple(LETTERS)):
            raise ValueError(f"{symbol!r} must stand for one letter from a to z, not {letter!r}.")
        if symbol not in numbers and (len(numbers) == len(LETTERS) or not isinstance(source, str)):
            raise ValueError(
                f"{symbol!r} is not in the message, whose symbols are {list(numbers)}."
            )
        number, place = numbers.setdefault(symbol, len(numbers)), LETTERS.index(letter.lower())
        if pins.setdefault(number, place) != place:
            raise ValueError(f"The known symbol {symbol!r} is given two letters.")
        if len(set(pins.values())) < len(pins):
            raise ValueError(f"Two known symbols are given the same letter, {letter!r}.")
    code_of = {**other_codes, **{item: numbers[symbol] for item, symbol in symbol_of.items()}}
    codes = np.array([code_of.get(item, SPACE) for item in source], dtype=np.intp)
    return Cryptogram(source, tuple(numbers), codes, pins)
