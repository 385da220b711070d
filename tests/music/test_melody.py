import subprocess
import sys

import numpy as np
import pytest
from music21.pitch import Pitch

from course_utils.music import Melody, note_name, note_number


def test_names_become_numbers():
    melody = Melody.from_names("C F# Bb3 b Cb5 e♭6", title="Air")
    assert melody.pitches == (60, 66, 58, 71, 71, 87)
    assert melody.durations == (1,) * 6
    assert repr(melody) == "Air (6 notes in 4/4): C4 F#4 Bb3 B4 B4 Eb6"


@pytest.mark.parametrize("sharps", range(-7, 8))
def test_every_spelling_names_its_pitch(sharps):
    for pitch in range(24, 128):
        name = note_name(pitch, sharps)
        assert note_number(name) == Pitch(name.replace("b", "-")).midi == pitch


def test_spelling_suits_the_key():
    assert [note_name(70, sharps) for sharps in (0, 2)] == ["Bb4", "A#4"]
    assert [note_name(66, sharps) for sharps in (0, -4)] == ["F#4", "Gb4"]


def test_arrays_become_plain_tuples():
    melody = Melody(np.array([60, 62]), np.array([1, 0.5]))
    assert repr((melody.pitches, melody.durations)) == "((60, 62), (1.0, 0.5))"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"pitches": [], "durations": []}, "at least one"),
        ({"pitches": [60, 62]}, "2 pitches but 1"),
        ({"pitches": ["C"]}, "from_names"),
        ({"pitches": [128]}, "0 to 127"),
        ({"pitches": [60.5]}, "whole number"),
        ({"durations": [0]}, "duration 0"),
        ({"durations": [float("nan")]}, "duration nan"),
        ({"metre": "3/5"}, "not a metre"),
        ({"sharps": 8}, "seven flats"),
        ({"pickup": 4}, "shorter than a bar"),
    ],
)
def test_bad_melodies_are_refused(change, cause):
    with pytest.raises(ValueError, match=cause):
        Melody(**{"pitches": [60], "durations": [1]} | change)


def test_a_bad_name_is_refused():
    with pytest.raises(ValueError, match="'H' is not a note name"):
        Melody.from_names("C H")


def test_importing_music_is_light():
    code = "import sys; from course_utils import music; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"music21", "matplotlib", "verovio"} & set(loaded)
