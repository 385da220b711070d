import pytest
from scipy import stats

from course_utils.show import drawn_prior


def test_a_flat_sketch_gives_the_conjugate_posterior():
    (axes,) = drawn_prior.draw_a_prior(successes=14, failures=6).still.figure.axes
    exact = stats.beta(15, 7).pdf(drawn_prior.AXIS.points)
    assert axes.patches[1].get_data().values == pytest.approx(exact, abs=1e-6)


def test_no_data_revive_a_cell_drawn_at_zero():
    (axes,) = drawn_prior.posterior_view([1] * 20 + [0] * 30, 100, 0).figure.axes
    posterior = axes.patches[1].get_data().values
    assert posterior.argmax() == 19
    assert not posterior[20:].any()


def test_an_empty_sketch_is_refused_above_the_faded_figure():
    controls, screen = drawn_prior.draw_a_prior(8, 2).widget.children
    controls.children[0].value = [0] * 50  # JavaScript sends whole numbers as integers
    assert "zero in every cell" in screen.value
    assert "course-outdated" in screen.body._dom_classes
