import numpy as np
import pandas as pd
import pytest

from course_utils import cipher
from course_utils.show import ciphers

PLAIN = "the dog would not leave the kitchen"
SECRET = cipher.encipher(PLAIN, rng=0)


@pytest.fixture(scope="module")
def trace():
    return cipher.bigram_attack(SECRET, 200, rng=0)


def heights(bars):
    return [bar.get_height() for bar in bars]


def test_frequencies_are_shares_in_the_order_of_english():
    counts = np.array([1, 3] + [0] * 24 + [99])
    english, own = ciphers.frequencies("Title", counts, "aaaa b").figure.axes[0].containers
    assert heights(english)[:2] == [75, 25]
    assert heights(own)[:2] == [20, 80]


def test_the_heat_map_is_not_transposed():
    matrix = np.zeros((27, 27))
    matrix[16, 20] = 1
    drawn = ciphers.transitions("Title", matrix)
    assert (drawn.figure.axes[0].images[0].get_array() == matrix).all()
    assert "q to u" in drawn.alt


@pytest.mark.parametrize("step", [0, 1, 200])
def test_a_step_shows_its_own_reading_and_scores(trace, step):
    page, curve = ciphers.attack_step(SECRET, trace, step, PLAIN).figure.axes
    assert page.texts[0].get_text() == cipher.substitute(SECRET, [trace.start, *trace.states][step])
    assert list(curve.lines[1].get_ydata()) == list(trace.log_targets[:step])


@pytest.mark.parametrize(("gap", "words"), [(-3, "below"), (0, "level with"), (3, "above")])
def test_score_curves_end_at_the_gap_from_the_truth(trace, gap, words):
    drawn = ciphers.score_curves("Title", [trace], trace.log_targets.max() - gap)
    assert drawn.figure.axes[0].lines[0].get_ydata()[-1] == pytest.approx(gap)
    assert f"1 ended {words}" in drawn.alt


def test_accuracy_has_a_panel_with_spaces_and_one_without():
    table = pd.DataFrame(
        [("a", True, 64, 1.0), ("a", True, 32, 5.0), ("a", False, 32, 40.0), ("b", False, 64, 0.0)],
        columns=["method", "spaces", "characters", "wrong_percent"],
    )
    drawn = ciphers.accuracy("Title", table.assign(passages=[200, 200, 200, 8]))
    kept, removed = drawn.figure.axes
    assert "a, spaces kept: 5.0% at 32, 1.0% at 64" in drawn.alt
    assert kept.lines[1].get_label() == "b (8 passages a point)"
    assert [line.get_xydata().tolist() for line in kept.lines] == [[[32, 5], [64, 1]], []]
    assert [line.get_xydata().tolist() for line in removed.lines] == [[[32, 40]], [[64, 0]]]


def test_the_verdict_marks_each_figure_and_draws_its_confidence():
    beliefs = np.zeros((2, 26))
    beliefs[0, 0], beliefs[1, 19] = 1, 0.25
    solution = cipher.Solution("at a", {"x": "a", "y": "t"}, 0.0, beliefs, True, "at a", True)
    drawn = ciphers.verdict("xy x", solution, "an a")
    axes = drawn.figure.axes[0]
    assert drawn.alt.startswith("2 of 3 right")
    assert [text.get_text() for text in axes.texts] == ["word 1", "word 2", "A", "t", "A"]
    assert np.divide(*map(heights, axes.containers)) == pytest.approx([1, 0.25, 1])


def test_confidence_is_listed_by_letter():
    drawn = ciphers.confidence({"🎃": "t", 7: "a"}, {"🎃": 0.5, 7: 0.95})
    assert heights(drawn.figure.axes[0].patches) == [0.95, 0.5]
    assert "sure of: t" in drawn.alt
