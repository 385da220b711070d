"""From notes that overlap, in any file format, to the one line that a listener would hum."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from course_utils.music.melody import Melody, bar_length


class Note(NamedTuple):
    """Times are in quarter notes, and time 0 is a bar line."""

    start: Fraction
    end: Fraction
    pitch: int


@dataclass(frozen=True)
class Part:
    """One instrument or voice of a tune, reduced to its top line."""

    name: str
    melody: Melody


def top_line(notes: Iterable[Note]) -> list[Note]:
    """The highest note at each onset, unless a higher one is still held."""
    line: list[Note] = []
    for note in sorted(notes, key=lambda note: (note.start, -note.pitch, -note.end)):
        if not line or note.start >= line[-1].end:
            line.append(note)
        elif note.start > line[-1].start and note.pitch >= line[-1].pitch:
            line.append(note)
    return line


def as_melody(line: list[Note], title: str, metre: str, sharps: int) -> Melody:
    """Each note lasts until the next, less any whole bars of silence: bar lines stay in place."""
    bar = bar_length(metre)
    durations = [
        following.start - note.start - max(following.start - note.end, Fraction(0)) // bar * bar
        for note, following in pairwise(line)
    ]
    durations.append(line[-1].end - line[-1].start)
    pitches = tuple(note.pitch for note in line)
    pickup = float(-line[0].start % bar)
    return Melody(pitches, tuple(map(float, durations)), title, metre, sharps, pickup)
