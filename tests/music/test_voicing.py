from itertools import product

import numpy as np
import pytest
from music21.voiceLeading import VoiceLeadingQuartet

from course_utils.music import note_name, voicing
from course_utils.music.chords import CHORDS, KEYS, Key


@pytest.mark.parametrize("seed", range(5))
def test_the_cheapest_path_against_enumeration(seed):
    rng = np.random.default_rng(seed)
    own, moves = rng.uniform(0, 5, (4, 4)), rng.uniform(0, 5, (4, 4)) * [[1], [10], [40], [1]]
    own[1, 2] = np.inf
    paths = np.array(list(product(range(4), repeat=4)))
    costs = own[range(4), paths].sum(axis=1) + moves[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    assert list(voicing._cheapest_path(own, moves)) == list(paths[costs.argmin()])


@pytest.mark.parametrize("key", KEYS[:12])
def test_every_chord_can_be_sung_under_the_lowest_soprano(key):
    # The major chords in twelve keys cover every kind of chord on every root.
    for chord, soprano in product(CHORDS["major"], (60, 61, 81)):
        assert voicing.voicings(soprano, 60, chord, key)


def test_the_leading_note_is_not_doubled_if_it_can_be_helped():
    best = next(iter(voicing.voicings(71, 71, "V", Key(0, "major"), on_root=True)))
    assert [pitch % 12 for pitch in best].count(11) == 1
    assert best[3] % 12 == 7


def test_parallels_agree_with_music21():
    scale, found = (55, 57, 60, 62, 64, 67, 69), 0
    for high, next_high, low, next_low in product((67, 69, 72), (67, 74), scale[:4], scale[:4]):
        pair = VoiceLeadingQuartet(*map(note_name, (high, next_high, low, next_low)))
        theirs = (pair.parallelFifth() or pair.parallelOctave()) and not pair.contraryMotion()
        ours = voicing.parallels(
            np.array([[high, 61, 61, low]]), np.array([[next_high, 61, 61, next_low]])
        )
        assert ours[0] == theirs
        found += theirs
    assert found > 2


def test_smoothness_counts_no_move_between_pieces():
    one = np.array([[72, 67, 64, 48], [74, 69, 65, 50]])  # an octave and a fifth over the bass
    other = np.array([[60, 55, 52, 48], [60, 55, 52, 48]])
    expected = {"alto": 1, "tenor": 0.5, "bass": 1, "parallels": 100}
    assert voicing.smoothness([one, other]) == expected
