import numpy as np
import pytest

from course_utils.show.trellis import trellis

VALUES = np.array([[0.5, 0.25], [0.125, 0.0404], [0.75, 1.0]])


def drawn(**options):
    return trellis(VALUES, ["a", "$b"], ["x", None, "$y$"], title="T", **options)


def links(picture, name):
    (lines,) = [c for c in picture.figure.axes[0].collections if c.get_label() == f"_{name}"]
    return [segment.tolist() for segment in lines.get_segments()]


def test_only_the_shown_steps_are_written_each_in_its_own_node():
    picture = drawn(shown=[1])
    texts = {t.get_position(): t.get_text().strip() for t in picture.figure.axes[0].texts}
    assert {at: text for at, text in texts.items() if text} == {(1, 0): "0.125", (1, 1): "0.0404"}
    assert "0.125, 0.0404." in picture.alt


def test_steps_are_labelled_from_one_and_labels_stay_text():
    labels = [label.get_text() for label in drawn().figure.axes[0].get_xticklabels()]
    assert labels == ["1\nx", "2\n?", "3\n\\$y\\$"]


@pytest.mark.parametrize(("side", "steps"), [("left", (0, 1)), ("right", (1, 2))])
def test_the_links_that_feed_the_lit_step_are_lit(side, steps):
    lit = links(drawn(lit_step=1, lit_from=side), "lit links")
    assert [(a[0], b[0]) for a, b in lit] == [steps] * 4


def test_a_path_is_dashed_where_it_takes_a_forbidden_link():
    picture = drawn(path=[1, 0, 1], allowed=[[0.5, 0.5], [0, 1]])
    assert len(links(picture, "links")) == 6
    assert links(picture, "barred") == [[[0, 1], [1, 0]]]
    assert links(picture, "path") == [[[1, 0], [2, 1]]]


def test_a_short_path_is_the_end_of_one_being_traced_back():
    assert links(drawn(path=[1, 0]), "path") == [[[1, 1], [2, 0]]]


@pytest.mark.parametrize("bad", [{"lit_step": 3}, {"shown": [-1]}, {"path": ["a"]}])
def test_steps_and_states_out_of_range_are_refused(bad):
    with pytest.raises(ValueError, match="from 0"):
        drawn(**bad)
