"""From the times at which keys were pressed to lengths that can be written down."""

from fractions import Fraction

from course_utils.music.top_line import Note, top_line


def written_line(notes: list[Note]) -> list[Note]:
    def snap(time: Fraction) -> Fraction:
        return Fraction(round(time * 12), 12)

    return top_line(
        Note(snap(n.start), max(snap(n.end), snap(n.start) + Fraction(1, 12)), n.pitch)
        for n in notes
    )
