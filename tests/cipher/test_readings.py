"""Messages as people write them: the score decides what the symbols are and what the gaps mean."""

import string
import textwrap

import numpy as np
import pytest

from course_utils import cipher

PROSE = (
    "the keeper of the light had not been seen for three days, and when we rowed out to the rock "
    "we found his supper still on the table. was the door locked from within? it wasn't."
)
PLAIN = cipher.simplify(PROSE)
UNSPACED = PLAIN.replace(" ", "")
FIVES = " ".join(textwrap.wrap(UNSPACED, 5))
SIGNS = "@#$%^&*+=<>~{}[]\\§¶†‡°±×÷¤"
SEEDS = range(2)


def written_in(alphabet, text, seed):
    symbols = np.random.default_rng(seed).permutation(list(alphabet))[:26]
    return text.translate(dict(zip(map(ord, cipher.LETTERS), symbols.tolist(), strict=True)))


def named(text, seed, name=str, joint="-", gap=" "):
    words = cipher.encipher(text, seed).split()
    return gap.join(joint.join(name(ord(c) - 96) for c in word) for word in words)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "plain",
    [
        " ".join(textwrap.wrap(UNSPACED[:28], 5) + textwrap.wrap(UNSPACED[28:], 5)),
        f"URGENT: {FIVES.upper()}",
        f"Urgent\n{FIVES}",
        " ".join(textwrap.wrap(UNSPACED, 4)) + " end",
        " ".join(map("".join, np.split(list(UNSPACED), np.cumsum([3, 6, 2, 4, 5, 7] * 4)))),
    ],
    ids=["a short group", "heading", "title", "fours", "false gaps"],
)
def test_the_score_chooses_what_the_gaps_mean(plain, seed):
    found = cipher.solve(cipher.encipher(plain, seed), rng=seed)
    assert (found.plaintext, found.spaces) == (plain, False)


@pytest.mark.parametrize("seed", SEEDS)
def test_words_that_happen_to_have_five_letters(seed):
    plain = "three young women stood there while their horse drank water under those great trees"
    found = cipher.solve(cipher.encipher(plain, seed), rng=seed)
    assert (found.plaintext, found.words) == (plain, plain)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("heading", ["URGENT: ", "Secret message 12\n"])
def test_a_heading_left_in_english(heading, seed):
    assert cipher.solve(heading + cipher.encipher(FIVES, seed)).plaintext == heading + FIVES
    assert cipher.solve(heading + named(PLAIN, seed)).plaintext == heading + PLAIN


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("alphabet", "plain"),
    [
        ("abcdefghij0123456789@#$%&*", PLAIN),
        ("abcdefghij0123456789@#$%&*", PROSE),
        ("abcdefghijklmnopqrstuvw345", PLAIN),
        ("0123456789‡†()*;:?¶—.,[]$-", UNSPACED),
        (string.ascii_letters, PLAIN),
        ("aáàâäeéèêëiíìîïoóòôöuúùûüy", PLAIN),
        (string.punctuation, PLAIN),
        (SIGNS, PROSE.replace("the keeper of the light", 'the light\'s "keeper" -')),
        (SIGNS[:22] + "!();", PROSE),
        ([chr(0x1F600 + n) for n in range(26)], PROSE),
        ([chr(0x1F446 + n // 5) + chr(0x1F3FB + n % 5) for n in range(26)], PROSE),
        ([chr(0x1F1E6 + n) + chr(0x1F1E6 + n * 7 % 26) for n in range(26)], PLAIN),
    ],
    ids=[
        *("mixed", "mixed prose", "three digits", "unspaced", "both cases", "accents"),
        *("punctuation", "signs", "signs and marks", "emoji", "skin tones", "flags"),
    ],
)
def test_any_characters_may_be_the_symbols(alphabet, plain, seed):
    assert cipher.solve(written_in(alphabet, plain, seed), rng=seed).plaintext == plain


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "plain",
    [
        "Come to 221B at once, and bring the $5 that you owe to my brother.",
        "It was the 3rd time (i.e. the last) that she had _really_ asked him and/or his friend.",
        "I do not like it here / I do not like it there / I do not like the rain at all",
        "the*keeper*of*the*light*had*not*been*seen*for*three*days",
        "the/keeper/of/the/light/had/not/been/seen/for/three/days",
    ],
)
def test_a_few_signs_among_letters_are_layout(plain, seed):
    assert cipher.solve(cipher.encipher(plain, seed), rng=seed).plaintext == plain


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("name", "joint", "gap"),
    [
        (str, "-", " "),
        (str, " ", " / "),
        (str, " ", "   "),
        (str, ",", " "),
        ("{:02}".format, "", " "),
        ("glyph{}".format, " ", "/"),
        (lambda n: f"{n:b}".replace("0", ".").replace("1", "-"), " ", " / "),
    ],
    ids=["hyphens", "slashes", "wide gaps", "commas", "pairs", "names", "morse"],
)
def test_symbols_that_are_set_apart(name, joint, gap, seed):
    assert cipher.solve(named(PLAIN, seed, name, joint, gap), rng=seed).plaintext == PLAIN


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("joint", "gap"), [(" ", " | "), ("-", " ")])
def test_letters_that_are_set_apart_keep_their_places(joint, gap, seed):
    plain = gap.join(joint.join(word) for word in PLAIN.upper().split())
    found = cipher.solve(cipher.encipher(plain, seed), rng=seed)
    assert (found.plaintext, found.words, found.spaces) == (plain, PLAIN, True)


@pytest.mark.parametrize("seed", SEEDS)
def test_numbers_keep_their_punctuation(seed):
    first, second = PLAIN.split(" and ")
    secret = f"{named(first, seed)}, {named(second, seed)}."
    assert cipher.solve(secret).plaintext == f"{first}, {second}."


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_line_break_between_words(newline, seed):
    lines = textwrap.wrap(PLAIN, 30)
    secret = newline.join(named(line, seed, joint=" ", gap=" / ") for line in lines)
    assert cipher.solve(secret).plaintext == "\n".join(lines)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_line_break_inside_a_word(seed):
    secret = textwrap.fill(named(PLAIN, seed, joint=" ", gap=" / "), 60)
    assert cipher.solve(secret).words == PLAIN


@pytest.mark.parametrize("seed", SEEDS)
def test_too_many_symbols_are_refused_and_not_read_as_nonsense(seed):
    rng = np.random.default_rng(seed)
    alphabets = "abcdefghijklm0123456789@#$", "nopqrstuvwxyz%^&*+=<>~{}[]"
    both = zip(*(written_in(alphabet, PLAIN, rng) for alphabet in alphabets), strict=True)
    numbers = " ".join(str(ord(c) + 26 * rng.integers(2)) for c in UNSPACED)
    for secret in ("".join(rng.choice(pair) for pair in both), numbers):
        with pytest.raises(ValueError, match="different symbols"):
            cipher.solve(secret)


def test_any_symbol_can_be_pinned():
    assert cipher.solve("20-8-5 5-14-4", {20: "t", "8": "h", 14: "n"}).plaintext == "the end"
    assert cipher.solve("th! !nd", {"t": "t", "!": "e", "n": "n"}).plaintext == "the end"


@pytest.mark.parametrize("seed", SEEDS)
def test_ligatures_and_soft_hyphens(seed):
    typeset = (
        "the ﬁrst oﬃcer had left the har\xadbor before the ﬂood came over the gar\xad\nden wall"
    )
    plain = typeset.replace("ﬁ", "fi").replace("ﬃ", "ffi").replace("ﬂ", "fl")
    enciphered = cipher.solve(cipher.encipher(typeset, seed))
    skipped = cipher.solve(cipher.substitute(typeset, cipher.random_key(seed)))
    assert (enciphered.plaintext, skipped.plaintext) == (plain, typeset)
    assert enciphered.words == skipped.words == cipher.simplify(typeset)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_ligature_of_two_symbols(seed):
    key = list(cipher.random_key(seed))
    for letter, symbol in zip("th", "fi", strict=True):
        a, b = cipher.LETTERS.index(letter), key.index(symbol)
        key[a], key[b] = key[b], key[a]
    secret = cipher.substitute(PLAIN, "".join(key)).replace("fi", "ﬁ")
    assert cipher.solve(secret).plaintext == PLAIN


@pytest.mark.parametrize("seed", SEEDS)
def test_renaming_the_symbols_changes_no_plaintext(seed):
    """The passages are short enough to be misread, and must be misread in the same way."""
    rng = np.random.default_rng(seed)
    start = rng.integers(25)
    plain = " ".join(PLAIN.split()[start : start + 7])
    plain = plain.replace(" ", "") if seed % 2 else plain
    secrets = [
        cipher.encipher(plain, rng),
        written_in(cipher.LETTERS, plain, rng),
        written_in("αβγδεζηθικλμνξοπρστυφχψωжя", plain, rng),
        written_in(SIGNS, plain, rng),
        named(plain, rng),
        [c if c == " " else (ord(c) * 7 % 26, "x") for c in plain],
    ]
    first, *others = (cipher.solve(secret, rng=seed) for secret in secrets)
    for other in others:
        assert other.plaintext == first.plaintext
        np.testing.assert_array_equal(other.beliefs, first.beliefs)
