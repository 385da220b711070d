from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from music21 import chord, stream

from course_utils.music import keys
from course_utils.music.chorales import Chorale, read_chorale


def stretches(path):
    return [(keys.KEYS[key], len(list(beats))) for key, beats in groupby(path)]


def test_each_key_favours_its_own_scale():
    chances = keys.note_chances()
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    common = np.array(keys.NOTES)[chances[keys.KEYS.index("G major")] > 0.1]
    assert common.tolist() == ["C", "D", "E", "F♯", "G", "A", "B"]


def test_the_analysis_is_lined_up_with_the_beats():
    found = stretches(keys.analyst_keys("bwv347"))
    assert found == [
        ("A major", 5),
        ("E major", 11),
        ("A major", 8),
        ("B minor", 8),
        ("A major", 20),
    ]


@pytest.mark.parametrize("stay", [0.5, 0.8, 0.9])
def test_the_best_path_differs_from_the_analyst_on_one_beat(stay):
    path, _ = keys.key_trellis(read_chorale("bwv347"), stay).viterbi()
    assert np.flatnonzero(path != keys.analyst_keys("bwv347")).tolist() == [4]


def test_transposing_a_chorale_transposes_its_keys():
    chorale = read_chorale("bwv347")
    up = [replace(voice, pitches=np.add(voice.pitches, 5)) for voice in chorale.voices]
    before, after = (keys.key_trellis(c).viterbi()[0] for c in (chorale, Chorale("up", tuple(up))))
    np.testing.assert_array_equal(after, before // 12 * 12 + (before + 5) % 12)


def test_the_window_finds_what_music21_finds():
    chorale = read_chorale("bwv347")
    found = keys.windowed_keys(chorale)
    for beat in range(0, 52, 3):
        window = chorale.beats[max(beat - 4, 0) : beat + 5].tolist()
        key = stream.Stream([chord.Chord(pitches) for pitches in window]).analyze("key")
        assert keys.KEYS[found[beat]] == f"{keys.NOTES[key.tonic.pitchClass]} {key.mode}"


def test_bad_settings_are_refused():
    chorale = read_chorale("bwv347")
    with pytest.raises(ValueError, match="probability"):
        keys.key_trellis(chorale, 90)
    with pytest.raises(ValueError, match="0 or more"):
        keys.windowed_keys(chorale, -1)
    with pytest.raises(ValueError, match="whole number"):
        keys.windowed_keys(chorale, 1.5)
    with pytest.raises(ValueError, match="Choose from 'bwv347'"):
        keys.analyst_keys("bwv66.6")
