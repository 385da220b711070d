from itertools import combinations
from types import SimpleNamespace

import networkx as nx
import pytest
from matplotlib.patches import FancyBboxPatch, Polygon

from course_utils import networks
from course_utils.show.trees import junction_tree, tree_layout

ASIA = networks.JunctionTree(networks.asia())


def boxes(picture):
    patches = picture.figure.axes[0].patches
    return [patch.get_window_extent() for patch in patches if isinstance(patch, FancyBboxPatch)]


def random_tree(seed):
    cliques = [(f"H{i}", f"H{i + 1}", "shared")[: 2 + i % 2] for i in range(9)]
    return SimpleNamespace(cliques=cliques, edges=list(nx.random_labeled_tree(9, seed=seed).edges))


@pytest.mark.parametrize("tree", [ASIA, *map(random_tree, range(4))])
def test_boxes_are_apart_and_hold_their_labels(tree):
    picture = junction_tree(tree, title="A tree")
    drawn = boxes(picture)
    assert len(drawn) == 2 * len(tree.cliques) - 1
    assert not any(a.overlaps(b) for a, b in combinations(drawn, 2))
    for box, label in zip(drawn, picture.figure.axes[0].texts, strict=True):
        assert box.count_contains(label.get_window_extent().corners()) == 4


def test_the_longest_path_is_a_row():
    positions = tree_layout(["a"] * 6, [(0, 1), (1, 2), (2, 3), (3, 4), (2, 5)])
    assert positions == {0: (0, 0), 1: (1, 0), 2: (2, 0), 3: (3, 0), 4: (4, 0), 5: (2, -1)}


def test_marks_do_not_move_the_boxes_and_an_arrow_ends_at_its_target():
    i, j = ASIA.edges[0]
    plain = junction_tree(ASIA, title="A tree")
    notes = {i: "$\\oops{$", (j, i): "1"}
    marked = junction_tree(ASIA, title="A tree", colours={i: "red"}, arrows=[(j, i)], notes=notes)
    assert [box.bounds for box in boxes(plain)] == [box.bounds for box in boxes(marked)]
    (head,) = (patch for patch in marked.figure.axes[0].patches if isinstance(patch, Polygon))
    assert head.get_window_extent().padded(1).overlaps(boxes(marked)[i])


def test_a_lone_clique_is_drawn():
    tree = SimpleNamespace(cliques=[("a", "b")], edges=[])
    assert len(boxes(junction_tree(tree, title="One clique", notes={0: "root"}))) == 1


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="no loop"):
        tree_layout(["a"] * 3, [(0, 1), (1, 2), (2, 0)])
