import numpy as np

from course_utils.music import keys
from course_utils.music.chorales import read_chorale
from course_utils.show import keys as show


def test_the_bars_are_the_named_keys_chances():
    chances = keys.note_chances()
    axes = show.note_chances(chances, "C major", "D minor").figure.axes[1]
    np.testing.assert_allclose([bar.get_height() for bar in axes.patches], chances[14])


def test_the_score_names_each_change_of_key():
    view = show.keyed_score(read_chorale("bwv281"), [5] * 17 + [0] * 15)
    assert "F major from beat 1, C major from beat 18" in view.alt
    assert "<img" in view.html
    assert "<audio" in view.html


def test_the_comparison_draws_the_posterior_and_each_stretch_in_its_place():
    (axes,) = show.comparison("bwv347", 0.9).figure.axes
    rows = [keys.KEYS.index(label.get_text()) for label in axes.texts[:6]]
    posterior = keys.key_trellis(read_chorale("bwv347")).posterior()
    np.testing.assert_allclose(axes.collections[0].get_array(), posterior.T[rows])
    name, *row = [
        (t.get_text(), t.get_position()[0]) for t in axes.texts if t.get_position()[1] == 11
    ]
    assert name[0] == "analyst"
    assert row == [("A", 3), ("E", 11), ("A", 20.5), ("Bm", 28.5), ("A", 42.5)]
