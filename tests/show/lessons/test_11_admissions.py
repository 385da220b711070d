import numpy as np
import pytest

from course_utils.networks import Factor, upin
from course_utils.show import admissions

STATES = {"gender": ["men", "women"], "dept": ["A", "B", "C"]}
RATES = Factor(STATES, [[0.6, 0.3, 0.1], [0.8, 0.4, 0.2]])


def heights(axes):
    return [bar.get_height() for bar in axes.patches]


def test_the_paradox_shows_rates_beside_applicants():
    applied = Factor(STATES, [[9, 5, 1], [2, 4, 8]])
    picture = admissions.paradox("A title", RATES, applied)
    assert [heights(axes) for axes in picture.figure.axes] == [
        [0.6, 0.3, 0.1, 0.8, 0.4, 0.2],
        [9, 5, 1, 2, 4, 8],
    ]
    assert "women 0.80, 0.40, 0.20" in picture.alt


def test_each_observed_rate_sits_over_its_own_fitted_bar():
    model = upin({"admit, dept": np.ones((2, 3)), "gender, dept": np.ones((2, 3))})
    fitted = Factor(STATES, [[0.7, 0.35, 0.15]] * 2)
    axes = admissions.model_fit("A title", model, RATES, fitted).figure.axes[1]
    xs, ys = axes.lines[0].get_data()
    assert heights(axes) == [0.7, 0.35, 0.15] * 2
    assert list(xs) == pytest.approx([bar.get_center()[0] for bar in axes.patches])
    assert list(ys) == [0.6, 0.3, 0.1, 0.8, 0.4, 0.2]


def test_luck_keeps_every_draw_and_the_real_table_in_view():
    (axes,) = admissions.luck("A title", [0.5, 1.5, 1.6, 3.2], np.zeros_like, 20).figure.axes
    assert heights(axes)[:4] == [0.25, 0.5, 0, 0.25]
    assert axes.lines[1].get_xdata()[0] == 20 < axes.get_xlim()[1]
