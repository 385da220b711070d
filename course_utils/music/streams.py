"""Melodies from music21's streams, which hold notated music."""

from fractions import Fraction
from typing import TYPE_CHECKING

from course_utils.music.melody import bar_length
from course_utils.music.top_line import Note, Part, as_melody, top_line

if TYPE_CHECKING:
    from music21.stream import Stream


def parts_of_stream(score: "Stream", title: str) -> list[Part]:
    parts = []
    for staff in list(score.getElementsByClass("Part")) or [score]:
        flat = staff.toSoundingPitch().stripTies().flatten()
        time = flat.getElementsByClass("TimeSignature").first()
        key = flat.getElementsByClass("KeySignature").first()
        metre = f"{time.numerator}/{time.denominator}" if time else "4/4"
        first = staff.getElementsByClass("Measure").first()
        shift = -Fraction(first.quarterLength) % bar_length(metre) if first else 0
        notes = [
            Note(
                shift + Fraction(n.offset),
                shift + Fraction(n.offset) + Fraction(n.quarterLength),
                p.midi,
            )
            for n in flat.notes
            if n.quarterLength and "Harmony" not in n.classes
            for p in n.pitches
        ]
        if notes:
            melody = as_melody(top_line(notes), title, metre, key.sharps if key else 0)
            parts.append(Part(getattr(staff, "partName", None) or "", melody))
    return parts
