from collections import Counter
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from course_utils.markov import MarkovChain

SUSANNA = "FFAAAGGECDCDEGGAGECDEEDDC"
MOODS = [[0.5, 0.5, 0], [0.1, 0.6, 0.3], [0.8, 0, 0.2]]


def test_fit_divides_each_count_by_its_row():
    chain = MarkovChain.fit([SUSANNA])
    counts = {"CD": 3, "DC": 2, "DD": 1, "DE": 2, "EC": 2, "ED": 1, "EE": 1, "EG": 1, "FF": 1}
    counts |= {"FA": 1, "GE": 2, "GG": 2, "GA": 1, "AG": 2, "AA": 2}
    for a in "CDEFGA":
        total = sum(n for pair, n in counts.items() if pair[0] == a)
        for b in "CDEFGAB":
            assert chain.probability(b, given=(a,)) == pytest.approx(counts.get(a + b, 0) / total)


def test_order_zero_is_the_frequencies():
    chain = MarkovChain.fit([SUSANNA], order=0)
    shares = {note: n / 25 for note, n in Counter(SUSANNA).items()}
    assert {note: chain.probability(note) for note in shares} == pytest.approx(shares)
    assert dict(chain.stationary()) == pytest.approx(shares)
    assert chain.table().loc["any"].to_dict() == pytest.approx(shares)
    assert chain.matrix == pytest.approx(np.tile([shares[s] for s in chain.states], (6, 1)))
    assert chain.mean_return_time("F") == pytest.approx(12.5)
    assert chain.sample(20_000, rng=0).count("F") == pytest.approx(1600, rel=0.1)


def test_a_longer_memory_tells_contexts_apart():
    chain = MarkovChain.fit(["abxcbyabx"], order=2)
    assert chain.probability("x", given=("a", "b")) == 1
    assert chain.probability("x", given="cb") == 0
    assert chain.sample(5, rng=0, start=("c", "b")) == list("cbyab")


def test_no_move_is_counted_across_a_join():
    chain = MarkovChain.fit(["AB", "CD", "BA"])
    assert chain.probability("C", given=("B",)) == 0
    assert chain.probability("B", given=("D",)) == 0
    assert chain.dead_ends == ("D",)


@pytest.mark.parametrize("order", [1, 2])
def test_a_dead_end_begins_again(order):
    assert MarkovChain.fit(["CDE"], order).sample(10, rng=0) == list("CDECDECDEC")


def test_the_matrix_and_samples_follow_the_same_rule_at_dead_ends():
    chain = MarkovChain.fit(["ab", "ab", "ab", "cab", "cd"])
    assert chain.matrix[1] == pytest.approx([0.6, 0, 0.4, 0])
    visits = Counter(chain.sample(40_000, rng=0))
    shares = {state: n / 40_000 for state, n in visits.items()}
    assert shares == pytest.approx(dict(chain.stationary()), abs=0.01)


@pytest.mark.parametrize("order", [0, 1, 2, 3])
def test_any_hashable_symbols_will_do(order):
    tune = [None, (60, 0.5), "x", 7, (60, 0.5), None, (None, 1), 7, None]
    chain = MarkovChain.fit([tune], order)
    assert set(chain.sample(200, rng=0)) == set(tune)
    assert sum(chain.stationary().values()) == pytest.approx(1)
    assert chain.table().sum(axis=1).to_numpy() == pytest.approx(1)
    assert "None" in repr(chain) and "None" in repr(chain.stationary())


def test_a_single_symbol_needs_no_tuple_around_it():
    chain = MarkovChain.fit([[(60, 1), None, "C4", (60, 1)]])
    assert chain.sample(2, rng=0, start=(60, 1)) == [(60, 1), None]
    assert chain.sample(2, rng=0, start=[None]) == [None, "C4"]
    assert chain.probability((60, 1), given="C4") == 1
    assert chain.mean_return_time(None) == chain.mean_return_time(("C4",)) == pytest.approx(3)


def test_samples_move_as_the_rows_say():
    chain = MarkovChain.from_matrix(MOODS)
    path = chain.sample(50_000, rng=1, start=2)
    assert path[0] == 2 and len(path) == 50_000
    assert (0, 2) not in set(pairwise(path))
    assert MarkovChain.fit([path]).matrix == pytest.approx(np.array(MOODS), abs=0.015)
    assert chain.sample(50, rng=3) == chain.sample(50, rng=np.random.default_rng(3))


@pytest.mark.parametrize("length", [0, 1, 2, 3, 4])
def test_a_sample_may_be_shorter_than_the_order(length):
    assert MarkovChain.fit(["abcde"], order=3).sample(length, rng=0) == list("abcd")[:length]


def test_rows_matrices_and_tables_give_the_same_chain():
    chain = MarkovChain.from_rows({"y": {"x": Fraction(1, 4), "y": 0.75}, "x": {"y": 1}})
    assert chain.states == ("y", "x")
    assert chain == MarkovChain.from_matrix([[0.75, 0.25], [1, 0]], "yx")
    assert chain == MarkovChain.from_matrix(chain.table()[["x", "y"]])


def test_a_large_vocabulary_stores_only_what_was_seen():
    words = np.random.default_rng(0).integers(20_000, size=30_000)
    chain = MarkovChain.fit([words], order=3)
    assert sum(map(len, chain.rows.values())) <= 30_000
    assert len(chain.sample(1000, rng=0)) == 1000
    assert "one corner" in repr(chain)
    for dense in (chain.table, lambda: chain.matrix):
        with pytest.raises(ValueError, match="past the limit"):
            dense()


def test_labels_stay_text_in_html():
    chain = MarkovChain.fit([["<b>", "<i>"]])
    for html in (chain._repr_html_(), chain.stationary()._repr_html_()):
        assert "&lt;i&gt;" in html and "<i>" not in html and "<b>" not in html


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: MarkovChain.fit(["CD"], order=3), "at least 4 symbols"),
        (lambda: MarkovChain.fit([]), "at least 2 symbols"),
        (lambda: MarkovChain.fit([[]], order=0), "at least 1"),
        (lambda: MarkovChain.fit("CDE"), "not one string"),
        (lambda: MarkovChain.fit([60, 62]), "list of sequences"),
        (lambda: MarkovChain.fit([[[60], [62]]]), "hashable"),
        (lambda: MarkovChain.fit([[1.0, float("nan")]]), "NaN"),
        (lambda: MarkovChain.fit(["CDE"], order=-1), "whole number"),
        (lambda: MarkovChain.fit(["CDE"]).sample(2.5, rng=0), "whole number"),
        (lambda: MarkovChain.fit(["CDE"]).sample(5, rng=0, start="B"), "'C', 'D', 'E'"),
        (lambda: MarkovChain.fit(["CDE"], 2).probability("E", given="D"), r"\('C', 'D'\)"),
        (lambda: MarkovChain.fit(["CDE"]).mean_return_time("B"), "not a state"),
        (lambda: MarkovChain.from_matrix(np.transpose(MOODS)), "sums to 1.4"),
        (lambda: MarkovChain.from_matrix([[1, 0, 0], [1, 0, 0]]), "square"),
        (lambda: MarkovChain.from_matrix([[-0.5, 1.5], [1, 0]]), "from 0 to 1"),
        (lambda: MarkovChain.from_matrix([[np.nan, 1], [1, 0]]), "from 0 to 1"),
        (lambda: MarkovChain.from_matrix(MOODS, "aab"), "different labels"),
        (lambda: MarkovChain.from_rows({"a": {"b": 1}}), "'b', which has no row"),
        (lambda: MarkovChain.from_rows({"a": [1]}), "must be a dict"),
        (lambda: MarkovChain.from_rows({}), "a row for each state"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_a_table_is_never_read_against_its_labels():
    table = MarkovChain.fit(["AABAB"]).table()[["B", "A"]]
    assert MarkovChain.from_matrix(table).probability("A", given="B") == 1
    assert MarkovChain.from_matrix(table, ["B", "A"]).matrix[0].tolist() == [0, 1]


def test_states_from_an_array_print_plainly():
    assert repr(MarkovChain.from_matrix(np.eye(2), np.array(["a", "b"])).states) == "('a', 'b')"
