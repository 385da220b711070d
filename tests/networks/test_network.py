"""Typing in factors and networks."""

import pickle

import numpy as np
import pytest

from course_utils.networks import DPIN, Factor, JunctionTree, asia, dpin, upin

EVEN = [[0.5, 0.5], [0.5, 0.5]]


def test_factors_match_axes_by_name():
    left = Factor({"a": "xy", "b": "pqr"}, [[1, 2, 3], [4, 0, 6]])
    right = Factor({"c": "uv", "a": "xy"}, [[7, 8], [9, 10]])
    both = left * right
    assert both["y", "r", "u"] == both[{"c": "u", "b": "r", "a": "y"}] == 48
    assert both.sum_to("c", "b").values.tolist() == (right.values @ left.values).tolist()
    assert left.max_to("b").values.tolist() == [4, 2, 6]
    assert left.sum_out("b").values.tolist() == [6, 10]
    assert (left / left).values.tolist() == [[1, 1, 1], [1, 0, 1]]


def test_a_factor_keeps_its_own_read_only_numbers():
    values = np.ones(2)
    factor = Factor({"a": "xy"}, values)
    values[0] = 5
    assert pickle.loads(pickle.dumps(factor)).values.tolist() == [1, 1]
    assert not factor.values.flags.writeable


def test_names_stay_text_in_html():
    html = Factor({"<i>": ["<b>", "c"], "<u>": ["<s>", "d"]}, EVEN)._repr_html_()
    assert not any(tag in html for tag in ("<i>", "<b>", "<u>", "<s>"))


def test_the_last_parent_changes_fastest():
    rows = [[p, 1 - p] for p in (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)]
    network = dpin({"c | a, b": rows, "a": [0.5, 0.5], "b": [0.33, 0.33, 0.33]}, {"a": "xy"})
    assert network.tables["c"]["y", 0, 0] == 0.4
    assert network.tables["b"][0] == pytest.approx(1 / 3)
    assert (network.parents("c"), network.free_parameters) == (("a", "b"), 9)
    assert asia().free_parameters == 18


def test_an_empty_name_is_like_any_other():
    network = DPIN([Factor({"": "xy"}, [0.2, 0.8]), Factor({"": "xy", "b": "xy"}, [[1, 0]] * 2)])
    beliefs = JunctionTree(network).propagate()
    assert beliefs.joint("", "b")["y", "x"] == beliefs.joint("b", "")["x", "y"] == 0.8


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: dpin({"a | c": EVEN, "b | a": EVEN, "c | b": EVEN}), "cycle: a -> b -> c -> a"),
        (lambda: dpin({"a | a": EVEN}), "cycle"),
        (lambda: dpin({"a | b": EVEN}), "'b' is not a known variable with a table"),
        (lambda: dpin({"a": [1, 0], "b": [1, 0], "a | b": EVEN}), "needs one table, but has 2"),
        (lambda: dpin({"a": [0.5, 0.4]}), r"sums to 0\.9"),
        (lambda: dpin({"a": [1.5, -0.5]}), "not negative"),
        (lambda: dpin({"a": [[1], [0.5, 0.5]]}), "of one length"),
        (lambda: dpin({"a": [1, 0], "b | a": [1, 0]}), "needs shape"),
        (lambda: dpin({"a": [1, 0]}, ["x", "x"]), "different labels"),
        (lambda: dpin({"a": [1, 0]}, {"b": "xy"}), "Choose from 'a'"),
        (lambda: dpin({}), "at least one table"),
        (lambda: upin({"a, b": [1, 2]}), "needs 2 axes"),
        (lambda: upin({"a": [1, np.inf]}), "finite"),
        (lambda: Factor({"a": "xy"}, [1, 1]) * Factor({"a": "yx"}, [1, 1]), "in another"),
        (lambda: Factor({"a": "xy"}, [1, 1]) / Factor({"a": "xy"}, [1, 0]), "Only 0"),
        (lambda: Factor({"a": "xy"}, [0, 0]).normalized(), "zeros"),
        (lambda: dpin({f"node{i}": [1] for i in range(50)}).parents("nod45"), "mean 'node45'"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(ValueError, match=message):
        make()
