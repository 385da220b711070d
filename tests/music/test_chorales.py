import numpy as np
import pytest
from music21 import corpus

from course_utils.music import Melody
from course_utils.music.chorales import Chorale, chorale_names, read_chorale


@pytest.mark.parametrize("name", ["bwv347", "bwv281"])  # the second has rests
def test_each_beat_holds_the_notes_that_music21_finds_there(name):
    score = corpus.parse(f"bach/{name}.mxl")
    parts = [part.flatten().notes.stream() for part in score.parts]
    expected = [
        [part.getElementAtOrBefore(beat).pitch.midi for part in parts]
        for beat in range(int(score.highestTime))
    ]
    assert read_chorale(name).beats.tolist() == expected


def test_a_held_note_is_repeated_and_a_passing_note_is_skipped():
    voices = (Melody((60, 62, 64), (0.5, 0.5, 2)), Melody((48, 50), (1.5, 1.5)))
    np.testing.assert_array_equal(Chorale("two", voices).beats, [[60, 48], [64, 48], [64, 50]])


@pytest.mark.parametrize(
    ("name", "words"), [("bwv0", "no chorale"), (347, "no chorale"), ("bwv1.6", "5 parts")]
)
def test_what_is_not_a_four_part_chorale_is_refused(name, words):
    with pytest.raises(ValueError, match=words):
        read_chorale(name)


def test_the_corpus_lists_hundreds_of_scores():
    assert len(chorale_names()) > 300
