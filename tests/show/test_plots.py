import numpy as np
import pandas as pd
import pytest

from course_utils.show.figures import new_figure, titled
from course_utils.show.plots import draw_bars, draw_rows, line_plot, stretches


def texts(labels):
    return [label.get_text() for label in labels]


def test_a_series_keeps_its_index_and_other_numbers_count_from_the_start():
    lines = {"series": pd.Series([3, 4], [10, 20]), "list": [5, 2**70]}
    (axes,) = line_plot("Title", lines, "alt", start=1).figure.axes
    drawn = [line.get_xydata().tolist() for line in axes.lines]
    assert drawn == [[[10, 3], [20, 4]], [[1, 5], [2, 2.0**70]]]


def test_a_log_axis_is_numbered_only_at_the_points():
    table = pd.DataFrame({"a": [1, 2]}, [0.3, 50])
    (axes,) = line_plot("Title", table, "alt", xscale="log", tick_each=True).figure.axes
    assert texts(axes.get_xticklabels(which="both")) == ["0.3", "50"]


def test_bars_stand_side_by_side_round_their_group():
    _, axes = new_figure()
    draw_bars(axes, "xy", {"a": [1, 2], "b": [3, 4]})
    tops = [(bar.get_center()[0], bar.get_height()) for bar in axes.patches]
    assert tops == pytest.approx(np.array([(-0.2, 1), (0.8, 2), (0.2, 3), (1.2, 4)]))


def test_rows_run_downward_on_shared_axes_too():
    _, panels = new_figure(1, 2, sharey=True)
    for axes in panels:
        draw_rows(axes, "ab", [1, 2], "%.1f")
    assert all(axes.yaxis_inverted() for axes in panels)
    assert texts(panels[1].texts) == ["1.0", "2.0"]


def test_dollars_stay_text():
    name = r"$\nonsense$"
    assert line_plot(name, {name: [1, 2]}, name).alt == name
    figure, (left, right) = new_figure(1, 2)
    draw_bars(left, [name], {name: [1]})
    left.legend()
    draw_rows(right, [name], [1], "%d")
    assert titled(figure, name, "Bars.").alt == f"{name}. Bars."


def test_a_state_that_returns_starts_a_new_stretch():
    assert stretches("aabaaa") == [("a", 0, 2), ("b", 2, 1), ("a", 3, 3)]
