"""Crack a substitution cipher: attack each likely reading of the message, and keep the best."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from course_utils._support.randomness import Rng
from course_utils.cipher.alphabet import LETTERS
from course_utils.cipher.attack import Attack, Walker
from course_utils.cipher.cryptogram import Cryptogram
from course_utils.cipher.language import LONGEST_RUN, LanguageModel, english
from course_utils.cipher.readings import as_letters, readings
from course_utils.cipher.search import TIE
from course_utils.errors import InputError

# Scores for each letter: of English at its most predictable, of plain English, and of nonsense.
_FLUENT, PLAIN, _NONSENSE = -1.3, -2.0, -2.4
_CLOSE = 3.0  # log odds within which the gaps are read both ways, however well one way reads
_FEWEST_SIGNS = 20
_VARIANT = 0.7  # the share of its symbols and letters that a variant has from another reading


@dataclass(frozen=True, repr=False, eq=False)
class Solution:
    """What `solve` made of a message. `plaintext` keeps its case and punctuation."""

    plaintext: str
    key: Mapping[Hashable, str]  # symbol to letter
    score: float  # of the plaintext, as `cipher.score` gives it
    beliefs: np.ndarray  # p(letter | symbol) among the keys found; the rows follow `key`
    spaces: bool  # whether the message was taken to keep its spaces
    words: str  # the reading in small letters, with a space at each word break
    agreed: bool  # whether separate runs came to this reading before the budget ran out

    @property
    def confidence(self) -> dict[Hashable, float]:
        """The belief in each symbol's chosen letter. It takes the model and the search on trust."""
        rows = zip(self.key.items(), self.beliefs, strict=True)
        return {symbol: float(row[LETTERS.index(letter)]) for (symbol, letter), row in rows}

    def __repr__(self) -> str:
        doubt = "" if self.agreed else ", on which the runs did not agree"
        words = "" if self.spaces else f"\nIn words: {self.words[:300]!r}"
        return f"Solution with score {self.score:.1f}{doubt}: {self.plaintext[:300]!r}{words}"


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

    `known` pins symbols to letters. `spaces` says whether the gaps divide words; left out, the
    score decides. A shorter `run` of letters, or no `words`, gives a weaker model.
    """
    language = model or english()
    possible, objection = readings(text, known or {}, language.knows)
    attack = _best_attack(possible, spaces, partial(Walker, language, run, words, rng))
    if objection and attack.score < _NONSENSE * attack.cryptogram.length:
        raise objection
    only_signs = isinstance(text, str) and not known and not any(map(str.isalpha, text))
    if only_signs and attack.cryptogram.length < _FEWEST_SIGNS:
        raise InputError(
            f"The message has no letters, and fewer than {_FEWEST_SIGNS} other symbols: too few to "
            "tell them from punctuation. Give more of it, or give cipher.solve a list of symbols."
        )
    # With no word shapes to guide them, several runs can stall on the same nonsense.
    unguided = words and not attack.walker.spaces
    attack.search_on(_NONSENSE * attack.cryptogram.length if unguided else -np.inf)
    key, beliefs = attack.verdict()
    cryptogram, walker = attack.cryptogram, attack.walker
    return Solution(
        plaintext=cryptogram.read(key),
        key={symbol: LETTERS[key[s]] for s, symbol in enumerate(cryptogram.symbols)},
        score=walker.score(attack.whole, key),
        beliefs=beliefs,
        spaces=walker.spaces,
        words=walker.words_of(key[attack.whole].astype(np.intp)),
        agreed=attack.agreed,
    )


def score(
    text: str,
    *,
    model: LanguageModel | None = None,
    spaces: bool | None = None,
    run: int = LONGEST_RUN,
    words: bool = True,
) -> float:
    """How English a text looks to `solve` with the same options, on the scale of a log chance."""
    as_it_stands = as_letters(text, {c: c for c in LETTERS})
    walker = partial(Walker, model or english(), run, words, 0)
    return _best_attack([as_it_stands], spaces, walker).score


def _best_attack(
    cryptograms: list[Cryptogram], spaces: bool | None, walker: Callable[[bool], Walker]
) -> Attack:
    """The first round of search on each reading that could win, and the one that does."""
    best, best_total = None, -np.inf
    for cryptogram in sorted(cryptograms, key=lambda each: each.length):
        rate = best.score / best.cryptogram.length if best else -np.inf
        if cryptogram.log_prior + max(_FLUENT, rate) * cryptogram.length < best_total:
            continue
        lead = best if best and rate > _NONSENSE and _is_variant(cryptogram, best) else None
        for attack in _each_spacing(cryptogram, spaces, walker, lead):
            # A score with spaces counts the gaps already.
            gaps = 0.0 if attack.walker.spaces else cryptogram.gap_chances()[1]
            total = cryptogram.log_prior + gaps + attack.score
            if total > best_total + TIE:
                best, best_total = attack, total
    assert best
    return best


def _is_variant(one: Cryptogram, attack: Attack) -> bool:
    """Whether it differs so little from the attack's reading that their keys must be alike."""
    other = attack.cryptogram
    shared = set(one.symbols) & set(other.symbols)
    return min(len(shared) / len(one.symbols), other.length / one.length) > _VARIANT


def _each_spacing(
    cryptogram: Cryptogram,
    spaces: bool | None,
    walker: Callable[[bool], Walker],
    lead: Attack | None,
) -> Iterator[Attack]:
    """An attack on the likelier meaning of the gaps and, unless that settles it, on the other."""
    as_words, as_groups = cryptogram.gap_chances()
    first = as_words > as_groups if spaces is None else spaces
    yield (attack := Attack(cryptogram, walker(first), lead))
    shortfall = max(0.0, PLAIN * cryptogram.length - attack.score)
    if spaces is None and abs(as_words - as_groups) < _CLOSE + shortfall:
        yield Attack(cryptogram, walker(not first), lead)
