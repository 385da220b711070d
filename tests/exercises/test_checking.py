from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from course_utils.exercises.checking import FunctionCheck, ValueCheck, Verdict, agree

third = ValueCheck(1 / 3, "Yes.", "Look again.", {"That is the complement.": 2 / 3})
normalize = FunctionCheck(
    lambda weights: weights / weights.sum(axis=1, keepdims=True),
    lambda rng: (rng.random((3, 3)),),
    "Yes.",
    {"Columns, not rows.": lambda weights: weights / weights.sum(axis=0)},
)


@pytest.mark.parametrize("answer", [1 / 3, 0.333, Fraction(1, 3), np.float32(1 / 3)])
def test_a_value_may_be_written_in_several_ways(answer):
    assert third(answer).status == "correct"


@pytest.mark.parametrize("answer", ["1/3", [1 / 3, 1], np.ones(3), {"a": 1}, float("nan"), print])
def test_an_answer_of_the_wrong_kind_gets_advice_and_no_exception(answer):
    assert third(answer) == Verdict("not yet", "Look again.")


def test_a_rounded_value_is_told_so():
    assert "more digits" in third(0.33).message


@pytest.mark.parametrize("blank", [..., None, [..., ...], {"a": ...}])
def test_a_starter_is_not_attempted(blank):
    assert third(blank).status == normalize(lambda _: blank).status == "not attempted yet"


def test_editing_the_arguments_does_not_disturb_the_check():
    def in_place(weights):
        weights /= weights.sum(axis=1)[:, None]
        return weights.tolist()

    assert normalize(in_place).status == "correct"


def test_an_unforeseen_mistake_gets_a_case_to_study():
    message = normalize(lambda weights: weights).message
    assert "Arguments:" in message and "Expected:" in message and "Returned:" in message


def test_an_exception_is_reported_as_text():
    verdict = normalize(lambda _: {}["<b>"])
    assert "KeyError" in verdict.message and "&lt;b&gt;" in verdict._repr_html_()


def test_labelled_answers_are_matched_by_label():
    assert agree(pd.Series({"b": 2, "a": 1}), {"a": 1, "b": 2}, 1e-9)
    assert not agree({"a": 2, "b": 1}, {"a": 1, "b": 2}, 1e-9)
