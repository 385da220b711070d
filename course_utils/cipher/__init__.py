"""Substitution ciphers: make them, and crack them with a model of English."""

from course_utils.cipher.alphabet import (
    ALPHABET,
    LETTERS,
    encipher,
    encode,
    error_rate,
    random_key,
    simplify,
    substitute,
)
from course_utils.cipher.bigrams import bigram_attack
from course_utils.cipher.language import LanguageModel, english
from course_utils.cipher.solver import Solution, score, solve
from course_utils.formats.books import BookUnavailable, load_book, read_book
