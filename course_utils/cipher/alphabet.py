"""English as 26 letters and a space, and substitution keys over it."""

import re
import unicodedata
from string import ascii_lowercase

import numpy as np

from course_utils._support.randomness import Rng
from course_utils.errors import InputError

LETTERS = ascii_lowercase
ALPHABET = LETTERS + " "
SPACE = ALPHABET.index(" ")
SIZE = len(ALPHABET)
ACCENT = "[\u0300-\u036f]"  # typed on its own, after its letter
BROKEN_WORD = r"\xad[ \t]*[\r\n]\s*"

# Unicode does not take these apart.
_JOINED = str.maketrans({"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "ß": "ss"})


def simplify(text: str) -> str:
    """Small letters without accents, and one space for each run of anything else."""
    return " ".join(re.findall("[a-z]+", without_accents(without_invisibles(text)).lower()))


def without_invisibles(text: str) -> str:
    """Without soft hyphens and their kin. A line that ends in a soft hyphen joins the next."""
    text = re.sub(BROKEN_WORD, "", text)
    return text.translate({ord(c): None for c in set(text) if unicodedata.category(c) == "Cf"})


def without_accents(text: str) -> str:
    """Each letter in its plain form: e for é, fi for the ligature ﬁ, ae for æ."""
    cased = (c for c in set(text) if unicodedata.category(c) in ("Ll", "Lu"))
    text = text.translate({ord(c): unicodedata.normalize("NFKD", c) for c in cased})
    return re.sub(ACCENT, "", unicodedata.normalize("NFD", text)).translate(_JOINED)


def encode(simple_text: str) -> np.ndarray:
    """Each character's place in ALPHABET."""
    if strays := set(simple_text) - set(ALPHABET):
        raise InputError(f"Only a to z and space can be encoded, not {min(strays)!r}: simplify it.")
    places = simple_text.translate({ord(character): i for i, character in enumerate(ALPHABET)})
    return np.frombuffer(places.encode(), dtype=np.uint8).astype(np.intp)


def decode(places: np.ndarray) -> str:
    """The characters at those places in ALPHABET."""
    return "".join(ALPHABET[i] for i in places)


def random_key(rng: Rng) -> str:
    """The 26 letters, shuffled."""
    return decode(np.random.default_rng(rng).permutation(len(LETTERS)))


def substitute(text: str, key: str) -> str:
    """Write key[0] for a, key[1] for b, and so on. Case and everything else are kept."""
    if sorted(key) != list(LETTERS):
        raise InputError(f"A key holds each of the letters a to z once; {key!r} does not.")
    return text.translate(str.maketrans(LETTERS + LETTERS.upper(), key + key.upper()))


def encipher(text: str, rng: Rng) -> str:
    """The text under a random key. Accents and ligatures go: they would give letters away."""
    return substitute(without_accents(text), random_key(rng))


def error_rate(guess: str, truth: str) -> float:
    """The fraction of the letters of `truth` that `guess` has wrong. Spaces do not count."""
    if len(guess) != len(truth):
        raise InputError(f"The guess has {len(guess)} characters and the truth has {len(truth)}.")
    wrong = [g.lower() != t.lower() for g, t in zip(guess, truth, strict=True) if t.isalpha()]
    if not wrong:
        raise InputError("The true text has no letters.")
    return sum(wrong) / len(wrong)
