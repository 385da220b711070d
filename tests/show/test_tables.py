import re

import numpy as np
import pytest

from course_utils.networks import Factor
from course_utils.show.tables import tables

WET = Factor({"rain": ["yes", "no"], "lawn": ["dry", "damp", "wet"]}, [[1, 2, 3], [4, 5, 6]])


def cells(view):
    rows = re.findall("<tr>(.*?)</tr>", view.html)
    return [re.findall(r">([^<]*)</t[hd]>", row) for row in rows]


def shaded(view):
    return re.findall(r'font-weight:bold">([^<]*)</td>', view.html)


def test_each_number_stands_under_its_states():
    view = tables({"a": WET})
    assert cells(view) == [
        ["rain", "lawn"],
        ["dry", "damp", "wet"],
        ["yes", "1", "2", "3"],
        ["no", "4", "5", "6"],
    ]
    assert view.alt == "a [rain, lawn]: 1 2 3 4 5 6"


def test_one_variable_or_none():
    assert cells(tables({"b": WET.sum_to("rain")})) == [["rain"], ["yes", "no"], ["6", "15"]]
    assert cells(tables({"total": WET.sum_to()})) == [["21"]]


def test_highlights_pick_cells_or_slices_of_one_table():
    picks = [{"lawn": "dry"}, {"rain": "no", "lawn": "wet", "elsewhere": 1}]
    assert shaded(tables({"a": WET, "b": WET}, {"b": picks})) == ["1", "4", "6"]
    with pytest.raises(ValueError, match="Choose from 'a'"):
        tables({"a": WET}, {"c": picks})


def test_names_stay_text():
    assert "<b>" not in tables({"<b>": Factor({"<b>": ["<b>"], "x": ["<b>"]}, [[1]])}).html


def test_a_large_table_is_cut_and_says_so():
    view = tables({"big": Factor({"x": range(100), "y": range(50)}, np.ones((100, 50)))})
    assert "192 of 5,000 entries" in view.html
