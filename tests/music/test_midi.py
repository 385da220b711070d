import struct

import numpy as np
import pytest
from music21.midi import putVariableLengthNumber

from course_utils.music.reading import parse_tunes

PITCHES = (72, 71, 69, 67, 60, 64, 67, 65, 64, 62, 60, 72)
LENGTHS = (1, 0.5, 0.5, 2, 1, 1, 0.5, 0.5, 1, 1, 1, 2)
STARTS = np.cumsum((0, *LENGTHS[:-1]))


def midi(notes, extra=()):
    """A type 0 file of (start, length, pitch, channel) notes and (time, bytes) events."""
    events = list(extra)
    for start, length, pitch, channel in notes:
        status = 0x8F + channel
        events += [(start, bytes([status, pitch, 80])), (start + length, bytes([status, pitch, 0]))]
    track, now = b"", 0
    for tick, event in sorted((round(480 * time), event) for time, event in events):
        track += putVariableLengthNumber(tick - now) + event
        now = tick
    track += b"\0\xff\x2f\0"
    return struct.pack(">4sI3H4sI", b"MThd", 6, 0, 1, 480, b"MTrk", len(track)) + track


def tune(starts=STARTS, held=1.0):
    return [(s, d * held, p, 1) for s, d, p in zip(starts, LENGTHS, PITCHES, strict=True)]


def read(notes, extra=()):
    return parse_tunes(midi(notes, extra), "a.mid")[0].read_parts()[0].melody


@pytest.mark.parametrize("held", [0.8, 0.95, 1, 1.07])
def test_detached_and_overlapping_notes_read_alike(held):
    melody = read(tune(held=held))
    assert (melody.pitches, melody.durations) == (PITCHES, LENGTHS)


@pytest.mark.parametrize("beat", [1, 0.83, 1.19], ids=["to a click", "faster", "slower"])
def test_a_player_s_timing_is_tidied(beat):
    starts = 4 + beat * STARTS + np.random.default_rng(0).uniform(-0.04, 0.04, len(STARTS))
    melody = read(tune(starts, held=0.95 * beat))
    assert (melody.pitches, melody.durations) == (PITCHES, LENGTHS)


def test_the_left_hand_is_left_out():
    early_bass = [(max(start - 0.03, 0), 0.4, 43, 1) for start in STARTS]
    under_held_notes = [(3, 0.5, 48, 1), (3.75, 0.25, 52, 1)]
    melody = read(tune() + early_bass + under_held_notes)
    assert (melody.pitches, melody.durations) == (PITCHES, LENGTHS)


def test_drums_are_skipped_and_channels_are_parts():
    drums = [(beat, 0.5, 81, 10) for beat in range(8)]
    parts = parse_tunes(midi([*drums, *tune(), (0, 4, 90, 11)]), "a.mid")[0].read_parts()
    assert [part.melody.pitches for part in parts] == [PITCHES, (90,)]
    with pytest.raises(ValueError, match="only drums"):
        read(drums)


def test_a_short_first_bar_is_a_pickup():
    metres = [(0, b"\xff\x58\4\1\2\x18\x08"), (1, b"\xff\x58\4\3\2\x18\x08")]
    melody = read(tune(), metres)
    assert (melody.metre, melody.pickup) == ("3/4", 1)


def test_a_missing_key_signature_is_inferred():
    assert read([(s, d, pitch + 3, c) for s, d, pitch, c in tune()]).sharps == -3


def test_a_stuck_key_does_not_hide_the_tune():
    assert read(tune(STARTS + 1), [(0, bytes([0x90, 96, 80]))]).pitches == (96, *PITCHES)


def test_a_file_cut_short_anywhere_is_refused():
    content = midi(tune())
    for length in range(len(content) - 1):
        with pytest.raises(ValueError, match=r"Cannot read a\.mid"):
            parse_tunes(content[:length], "a.mid")
