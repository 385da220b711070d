from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import directed_hausdorff

from course_utils.cipher import LETTERS
from course_utils.show import dancing_men


def test_any_two_dancers_differ_by_more_than_a_head():
    def ink(letter):
        points = np.concatenate(
            [np.linspace(s[:-1], s[1:], 8).ravel() for s in dancing_men.strokes(letter)]
        )
        return np.column_stack([points.real, points.imag])

    for a, b in combinations(map(ink, LETTERS), 2):
        assert max(directed_hausdorff(a, b)[0], directed_hausdorff(b, a)[0]) > 0.28  # its radius


def test_a_flag_ends_each_word_but_the_last_even_at_the_end_of_a_row():
    dancers = dancing_men.line_up(["Am hére, Abe!", "no"], pitch=1, columns=6)
    assert "".join(d.letter.upper() if d.flag else d.letter for d in dancers) == "aMherEabeno"
    assert [-d.y for d in dancers] == [0] * 6 + [1] * 3 + [2] * 2


def test_the_picture_holds_every_stroke_and_flag():
    pen, flags = dancing_men.dance("Title", "come at once").figure.axes[0].collections
    assert len(flags.get_paths()) == 2
    assert len(pen.get_segments()) == 10 * 6 + 2


def test_nothing_to_dance_is_refused():
    with pytest.raises(ValueError, match="a to z"):
        dancing_men.dance("Title", "123")


@pytest.mark.parametrize("text", ["", "?!", "a" * 121])
def test_the_typewriter_explains_its_limits(text):
    controls, screen = dancing_men.typewriter("hello").widget.children
    assert "<img" in screen.value
    controls.children[0].value = text
    assert "from 1 to 120" in screen.value
