import numpy as np
import pytest

from course_utils.networks import JunctionTree, asia
from course_utils.show import beliefs as show

TREE = JunctionTree(asia())


def bars(view):
    axes = view.figure.axes[0]
    labels = [label.get_text() for label in axes.get_yticklabels()]
    return dict(zip(labels, (bar.get_width() for bar in axes.patches), strict=True))


def test_the_diagnosis_draws_the_published_posteriors_and_priors():
    view = show.diagnosis(TREE, {"asia": "yes", "dysp": "yes", "xray": None})
    drawn = bars(view)
    assert [drawn["tub"], drawn["lung"], drawn["bronc"]] == pytest.approx(
        [0.087751, 0.0995251, 0.8114021], abs=1e-6
    )
    marks = view.figure.axes[0].collections[0].get_segments()
    assert marks[list(drawn).index("lung")][0, 0] == pytest.approx(0.055)
    assert "p(e) = 0.0045" in view.alt


def test_impossible_findings_get_a_message():
    assert "impossible" in show.diagnosis(TREE, {"tub": "yes", "either": "no"}).alt


def test_explanations_draw_their_chances():
    chances = {"a, b": 0.5, "none": 0.2}
    assert bars(show.explanations("Title", chances)) == chances


def test_estimates_draw_each_chain_and_the_exact_answer():
    view = show.estimates("Title", {"one": np.array([[1, 0.5], [0, 0.25]])}, 0.4, "p")
    assert [line.get_ydata()[-1] for line in view.figure.axes[0].lines] == [0.5, 0.25, 0.4]
