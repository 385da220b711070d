"""Melodies: typing, reading, writing and composing them. music21 loads only when needed."""

from course_utils.music.melody import Melody, note_name, note_number
from course_utils.music.reading import corpus_melody, melody_from_stream, read_melody
from course_utils.music.writing import write_melody

__all__ = [
    "Melody",
    "corpus_melody",
    "melody_from_stream",
    "note_name",
    "note_number",
    "read_melody",
    "write_melody",
]
