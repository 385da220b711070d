import numpy as np
import pytest

from course_utils.markov import MarkovChain
from course_utils.show import chains

MOVES = [[0.5, 0.5, 0], [0.1, 0.6, 0.3], [0.8, 0, 0.2]]
CHAIN = MarkovChain.from_matrix(MOVES, "abc")
PLACES = {"a": (0, 0), "b": (4, 0), "c": (1, 3)}


def test_each_arrow_runs_from_row_to_column_and_carries_its_probability():
    axes = chains.graph(CHAIN, "Three states", positions=PLACES).figure.axes[0]
    shafts, heads, _ = axes.collections
    centres = np.array(list(PLACES.values()))

    def nearest(point):
        return np.linalg.norm(centres - point, axis=1).argmin()

    drawn = np.zeros((3, 3))
    for shaft, head, label in zip(
        shafts.get_segments(), heads.get_paths(), axes.texts, strict=False
    ):
        drawn[nearest(shaft[0]), nearest(head.vertices[0])] = float(label.get_text())
        assert np.linalg.norm(shaft - label.get_position(), axis=1).min() < 1e-9
    assert drawn.tolist() == MOVES


def test_the_matrix_has_a_row_for_the_state_you_leave():
    view = chains.graph_and_matrix(CHAIN, "Three states", fractions=True)
    axes = view.figure.axes[1]
    assert np.asarray(axes.images[0].get_array()) == pytest.approx(np.array(MOVES))
    assert {t.get_position(): t.get_text() for t in axes.texts}[0, 2] == "4/5"
    assert "From c: a 4/5, c 1/5." in view.alt


def test_a_longer_memory_has_a_row_for_each_context():
    axes = chains.matrix(MarkovChain.fit(["abcabd"], order=2), "Pairs").figure.axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["a b", "b c", "c a"]


@pytest.mark.parametrize("tune", [["$\\frac{$", None, (60, 0.5)], ["a", "a"]])
def test_awkward_labels_and_a_lone_state_are_drawn(tune):
    view = chains.graph_and_matrix(MarkovChain.fit([tune]), "$\\frac{$")
    assert f"From {tune[0]}:" in view.alt


@pytest.mark.parametrize("draw", [chains.graph, chains.matrix])
def test_a_chain_too_large_to_read_is_refused(draw):
    with pytest.raises(ValueError, match="at most"):
        draw(MarkovChain.fit([range(200)]), "Too many")
