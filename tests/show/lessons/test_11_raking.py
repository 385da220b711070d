import numpy as np
import pandas as pd

from course_utils.networks import Factor
from course_utils.show import raking


def test_margins_tick_only_the_totals_that_are_on_target():
    rows, columns = {"r": ["a", "b"]}, {"c": ["x", "y", "z"]}
    table = Factor(rows | columns, [[1, 2, 3], [4, 5, 6]])
    targets = [Factor(columns, [5, 7, 9]), Factor(rows, [10, 11])]
    (axes,) = raking.margins(table, targets, "A title").figure.axes
    texts = {text.get_position(): text.get_text() for text in axes.texts}
    assert texts[2, 0] == "3.00"
    assert texts[1, 2] == "7.00\n✓ on target"
    assert texts[3, 1] == "15.00\ntarget 11"


def test_near_misses_draw_each_guess_and_each_target():
    guesses = pd.DataFrame({"one": [0.1, 0.2], "two": [0.3, 0.4]}, ["p", "q"])
    (axes,) = raking.near_misses("A title", guesses, [0.5, 0.6]).figure.axes
    assert [bar.get_height() for bar in axes.patches] == [0.1, 0.2, 0.3, 0.4]
    assert [line[0, 1] for line in axes.collections[0].get_segments()] == [0.5, 0.6]


def test_a_gap_of_zero_is_drawn_on_the_floor():
    picture = raking.gaps("A title", {"chain": np.array([0.2, 0.0])})
    assert list(picture.figure.axes[0].lines[0].get_ydata()) == [0.2, raking.FLOOR]
    assert "chain: 1" in picture.alt


def test_each_pair_in_the_tug_of_war_has_its_own_target():
    chances = pd.DataFrame({"p": [0.5, 0.8], "q": [0.5, 0.3]})
    (axes,) = raking.tug_of_war("A title", chances, [0.8, 0.2]).figure.axes
    drawn = [list(line.get_ydata()) for line in axes.lines]
    assert drawn == [[0.5, 0.8], [0.8, 0.8], [0.5, 0.3], [0.2, 0.2]]


def test_seats_count_from_one():
    (axes,) = raking.round_the_table("A title", {"ring": [1, 0.7, 0.3]}).figure.axes
    assert axes.lines[0].get_xydata().tolist() == [[1, 1], [2, 0.7], [3, 0.3]]
