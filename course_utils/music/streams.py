"""MusicXML and kern, by way of music21's streams."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from fractions import Fraction
from functools import partial
from io import StringIO
from typing import Any
from xml.etree import ElementTree

from music21 import clef, harmony, instrument, key, meter, stream
from music21.humdrum.spineParser import HumdrumDataCollection
from music21.musicxml.xmlToM21 import MusicXMLImporter

from course_utils.music.melody import bar_length
from course_utils.music.top_line import Note, Part, Tune, as_melody, merge_ties, top_line


def musicxml_tunes(content: bytes, name: str) -> list[Tune]:
    root = ElementTree.fromstring(content.lstrip())
    if root.tag != "score-partwise":
        raise ValueError(f"It holds <{root.tag}>, where MusicXML has <score-partwise>.")
    for note in root.iterfind(".//note[cue]/pitch/.."):
        # A cue shows what another player has. music21 would play it.
        note[:] = [ElementTree.Element("rest"), *note.findall("chord"), *note.findall("duration")]
    importer = MusicXMLImporter()
    with _hushed():
        importer.xmlRootToScore(root, importer.stream)
    return stream_tunes(importer.stream, name)


def kern_tunes(text: str, name: str) -> list[Tune]:
    lines = [line.strip() for line in text.splitlines()]
    if not any("**kern" in line.split("\t") for line in lines):
        raise ValueError("It has no **kern column. Columns must be separated by tabs.")
    collection = HumdrumDataCollection(lines)
    with _hushed() as complaints:
        collection.parse()
    # music21 skips a note that it cannot read, and merely prints a complaint.
    if skipped := re.search(r"Error in parsing event \((.*?)\) at", complaints.getvalue()):
        raise ValueError(f"{skipped[1]} is not a kern note.")
    return stream_tunes(collection.stream, name)


def stream_tunes(source: Any, name: str) -> list[Tune]:
    if not isinstance(source, stream.Stream):
        raise ValueError(f"Expected a music21 stream, but got {type(source).__name__}.")
    tunes = []
    for score in source.scores if isinstance(source, stream.Opus) else [source]:
        title = " ".join(((score.metadata and score.metadata.bestTitle) or name).split())
        tunes.append(Tune(title, partial(_parts, score, title)))
    return tunes


def _parts(score: stream.Stream, title: str) -> list[Part]:
    parts = []
    for staff in list(score.getElementsByClass(stream.Part)) or [score]:
        with _hushed():
            transposes = any(each.transposition for each in staff[instrument.Instrument])
            flat = (staff.toSoundingPitch() if transposes else staff).flatten()
        time = flat.getElementsByClass(meter.TimeSignature).first()
        metre = f"{time.numerator}/{time.denominator}" if time else "4/4"
        notes = list(_notes(flat, shift=-_first_bar_line(staff) % bar_length(metre)))
        if notes and not isinstance(staff[clef.Clef].first(), clef.PercussionClef):
            signature = flat.getElementsByClass(key.KeySignature).first()
            sharps = (signature and signature.sharps) or 0
            melody = as_melody(top_line(merge_ties(notes)), title, metre, sharps)
            parts.append(Part(" ".join((getattr(staff, "partName", "") or "").split()), melody))
    return parts


def _first_bar_line(staff: stream.Stream) -> Fraction:
    later = (Fraction(bar.offset) for bar in staff.getElementsByClass(stream.Measure) if bar.offset)
    first = staff.getElementsByClass(stream.Measure).first()
    return next(later, Fraction(0) if first is None else -Fraction(first.paddingLeft))


def _notes(flat: stream.Stream, shift: Fraction) -> Iterator[Note]:
    for event in flat.notes:
        if isinstance(event, harmony.Harmony) or not event.quarterLength:
            continue  # a chord symbol or a grace note
        start = shift + Fraction(flat.elementOffset(event))
        for head in getattr(event, "notes", [event]):
            if head.isNote:
                tied = head.tie is not None and head.tie.type in ("start", "continue")
                yield Note(start, start + Fraction(event.quarterLength), head.pitch.midi, tied)


@contextmanager
def _hushed() -> Iterator[StringIO]:
    """music21 remarks on layout, slurs and much else that has no bearing on the notes."""
    with warnings.catch_warnings(action="ignore"), redirect_stderr(StringIO()) as complaints:
        yield complaints
