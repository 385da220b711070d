from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils import cipher
from course_utils.cipher import bigrams, story


def test_simplify():
    assert cipher.simplify(" “Café,” said\r\nZoë—at 9! ") == "cafe said zoe at"


@given(st.text(), st.integers(0, 1000))
def test_the_inverse_key_undoes_a_substitution(text, seed):
    key = cipher.random_key(seed)
    inverse = "".join(cipher.LETTERS[key.index(letter)] for letter in cipher.LETTERS)
    assert cipher.substitute(cipher.substitute(text, key), inverse) == text


def test_error_rate_counts_letters_only():
    assert cipher.error_rate("Ax, cd", "ab, cd") == 0.25


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: cipher.substitute("abc", "abc"), "each of the letters"),
        (lambda: cipher.encode("Abc"), "simplify"),
        (lambda: cipher.error_rate("ab", "abc"), "2 characters"),
        (lambda: cipher.error_rate("12", "12"), "no letters"),
        (lambda: cipher.bigram_attack("12", 10, 0), "no letters"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_every_swap_is_equally_likely():
    rng = np.random.default_rng(0)
    seen = Counter(bigrams._swap_two("abc", rng) for _ in range(3000))
    assert seen == pytest.approx({"bac": 1000, "cba": 1000, "acb": 1000}, abs=120)


def test_the_bigram_attack_scores_a_key_by_its_pairs():
    trace = cipher.bigram_attack("Xli hssv, stir!", 50, rng=0)
    places = cipher.encode(cipher.substitute("xli hssv stir", trace.best_state))
    expected = bigrams._log_transitions()[places[:-1], places[1:]].sum()
    assert max(trace.log_targets) == pytest.approx(expected)


def test_the_story_has_62_figures_of_18_kinds():
    figures = "".join(story.MESSAGES).replace(" ", "")
    assert (len(figures), len(set(figures))) == (62, 18)
