"""Melodies in: from MIDI, MusicXML, ABC and kern files."""

from os import PathLike
from pathlib import Path
from typing import Any

from course_utils.music.melody import Melody
from course_utils.music.streams import parts_of_stream


def read_melody(path: str | PathLike[str], *, tune: int = 1, part: int = 1) -> Melody:
    """The top line of one part of one tune. Both are counted from 1."""
    from music21 import converter

    score: Any = converter.parse(Path(path), forceSource=True)
    if "Opus" in score.classes:
        score = score.scores[tune - 1]
    return melody_from_stream(score, part=part)


def corpus_melody(name: str, *, tune: int = 1, part: int = 1) -> Melody:
    """A melody from the corpus installed with music21, such as "bach/bwv66.6"."""
    from music21 import corpus

    return read_melody(str(corpus.getWork(name)), tune=tune, part=part)


def melody_from_stream(score: Any, *, part: int = 1) -> Melody:
    """The top line of one part of a music21 stream."""
    title = score.metadata.bestTitle if score.metadata else ""
    return parts_of_stream(score, title or "")[part - 1].melody
