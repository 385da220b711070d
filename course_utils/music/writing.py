"""Melodies out: as MusicXML for notation programs, and as MIDI for sequencers."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stderr
from fractions import Fraction
from io import StringIO
from math import gcd
from os import PathLike
from os.path import expanduser
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from course_utils.music.melody import Melody, bar_length, exact, note_number
from course_utils.saving import write_new

if TYPE_CHECKING:
    from music21 import stream
    from music21.duration import Duration
    from music21.pitch import Pitch

Marks = Mapping[tuple[int, int], str]  # keyed by (voice, note), both counted from 0

_PLAIN = [Fraction(2**power, 16) for power in range(7)]  # up to a whole note
_PLAIN_AND_DOTTED = _PLAIN + [plain * 3 / 2 for plain in _PLAIN]
_LARGEST_TUPLET = 15


def write_melody(melody: Melody, path: str | PathLike[str], *, tempo: float = 120) -> Path:
    """Save a new MIDI or MusicXML file, as the suffix says. `tempo` is quarter notes a minute."""
    target = Path(expanduser(path))  # Path.expanduser would raise on "~draft.mid"
    check_tempo(tempo)
    if target.suffix.lower() in (".mid", ".midi"):
        content = to_midi(melody, tempo)
    elif target.suffix.lower() in (".musicxml", ".xml"):
        content = to_musicxml([melody], tempo=tempo).encode()
    else:
        raise ValueError(
            f"Cannot tell how to save {target.name!r}. End the name with .mid or .midi for MIDI, "
            "or with .musicxml or .xml for MusicXML."
        )
    try:
        written = write_new(target, content)
    except OSError as error:
        raise ValueError(f"Cannot save {target}: {error.strerror}.") from error
    if not written:
        raise ValueError(f"{target} already exists. Choose another name.")
    return target


def check_tempo(tempo: float) -> None:
    if not 10 <= tempo <= 1000:
        raise ValueError(f"The tempo is {tempo}. Give 10 to 1000 quarter notes a minute.")


def to_midi(melody: Melody, tempo: float = 120) -> bytes:
    from music21 import key, meter, midi, note, stream
    from music21.tempo import MetronomeMark

    part = stream.Part([meter.TimeSignature(melody.metre), key.KeySignature(melody.sharps)])
    part.insert(0, MetronomeMark(number=tempo))
    # MIDI has no pickups, so silence fills the first bar.
    time = -exact(melody.pickup) % bar_length(melody.metre)
    for name, duration in zip(melody.names, map(exact, melody.durations), strict=True):
        part.insert(time, note.Note(_spelt(name), quarterLength=duration))
        time += duration
    return midi.translate.streamToMidiFile(part).writestr()


def to_musicxml(
    voices: Sequence[Melody],
    *,
    tempo: float | None = None,
    colours: Marks | None = None,
    labels: Marks | None = None,
) -> str:
    """A staff for each voice. They start together, in the metre and pickup of the first."""
    from music21 import metadata, stream
    from music21.musicxml.m21ToXml import ScoreExporter
    from music21.tempo import MetronomeMark

    score = stream.Score()
    title = "".join(filter(str.isprintable, voices[0].title))  # XML bars control characters
    score.insert(0, metadata.Metadata(title=title, composer=""))
    for number in range(len(voices)):
        score.insert(0, _staff(voices, number, colours or {}, labels or {}))
    if tempo:
        score.parts[0].getElementsByClass(stream.Measure)[0].insert(0, MetronomeMark(number=tempo))
    root = ScoreExporter(score, makeNotation=False).parse()
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=True)


def _staff(voices: Sequence[Melody], number: int, colours: Marks, labels: Marks) -> "stream.Part":
    from music21 import clef, key, meter, note, stream, tie

    melody, metre = voices[number], voices[0].metre
    bar = bar_length(metre)
    lead_in = -exact(voices[0].pickup) % bar
    end = lead_in + max(sum(map(exact, voice.durations)) for voice in voices)
    measures = [stream.Measure(number=i + (not lead_in)) for i in range(-(-end // bar))]
    measures[0].paddingLeft = lead_in
    dips = number >= 2 or min(melody.pitches) < note_number("A3")  # a third voice is a tenor
    low = dips and median(melody.pitches) < note_number("E4")
    measures[0].append(clef.BassClef() if low else clef.TrebleClef())
    measures[0].append([key.KeySignature(melody.sharps), meter.TimeSignature(metre)])
    measures[-1].paddingRight = -end % bar

    time = lead_in
    for index, (name, duration) in enumerate(zip(melody.names, melody.durations, strict=True)):
        pieces = list(_written_lengths(time, time + exact(duration), metre))
        for position, length in enumerate(pieces):
            head = note.Note(_spelt(name), duration=_duration(length))
            if len(pieces) > 1:
                head.tie = tie.Tie({0: "start", len(pieces) - 1: "stop"}.get(position, "continue"))
            if (number, index) in colours:
                head.style.color = colours[number, index]
            if (number, index) in labels and position == 0:
                head.addLyric(labels[number, index], applyRaw=True)
            measures[time // bar].append(head)
            time += length
    for length in _written_lengths(time, end, metre):
        measures[time // bar].append(note.Rest(duration=_duration(length)))
        time += length
    measures[-1].rightBarline = "final"
    part = stream.Part(measures)
    part.makeAccidentals(inPlace=True, cautionaryNotImmediateRepeat=False)
    with redirect_stderr(StringIO()):  # music21 grumbles at odd rhythms, and beams them anyway
        part.makeBeams(inPlace=True, setStemDirections=False)
    for measure in measures:
        stream.makeNotation.makeTupletBrackets(measure, inPlace=True)
    return part


def _spelt(name: str) -> "Pitch":
    """music21 writes a flat as "-", which it would confuse with the octave -1."""
    from music21.pitch import Pitch

    letters = name.rstrip("-0123456789")
    return Pitch(letters.replace("b", "-"), octave=int(name[len(letters) :]))


def _duration(length: Fraction) -> "Duration":
    """Mixed tuplets can leave a sliver at a bar line. It keeps its time, with the nearest look."""
    from music21.duration import Duration

    if _longest_head(length) == length:
        return Duration(length)
    look = Duration(min(_PLAIN_AND_DOTTED, key=lambda head: abs(head - length)))
    written = Duration(type=look.type, dots=look.dots)
    written.linked = False
    written.quarterLength = length
    return written


def _written_lengths(start: Fraction, end: Fraction, metre: str) -> Iterator[Fraction]:
    """Cut a span into lengths that one note head can show: at bar lines, then at beats."""
    bar = bar_length(metre)
    beat = Fraction(3, 2) if metre in ("6/8", "9/8", "12/8") else Fraction(1)
    while start < end:
        length = min(end - start, bar - start % bar)
        if _longest_head(length) != length:
            to_beat = -(start % bar) % beat
            length = min(length, to_beat or length // beat * beat or length)
            length = _longest_head(length) or length
        yield length
        start += length


def _longest_head(length: Fraction) -> Fraction:
    """The longest plain, dotted or tuplet note that fits in a length; 0 if none does."""
    tuplet = length.denominator // gcd(length.denominator, 1024)
    if tuplet > _LARGEST_TUPLET:
        return Fraction(0)
    heads = _PLAIN_AND_DOTTED if tuplet == 1 else (plain / tuplet for plain in _PLAIN[1:])
    return max((head for head in heads if head <= length), default=Fraction(0))
