"""Melodies out: as MusicXML for notation programs, and as MIDI for sequencers."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from os import PathLike
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from course_utils.music.melody import Melody, bar_length, exact

if TYPE_CHECKING:
    from music21 import stream

Marks = Mapping[tuple[int, int], str]  # keyed by (voice, note), both counted from 0


def write_melody(melody: Melody, path: str | PathLike[str], *, tempo: float = 120) -> Path:
    """Save a new MIDI or MusicXML file, as the suffix says. `tempo` is quarter notes a minute."""
    target = Path(path).expanduser()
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
        with target.open("xb") as file:
            file.write(content)
    except FileExistsError:
        raise ValueError(f"{target} already exists. Choose another name.") from None
    except OSError as error:
        raise ValueError(f"Cannot save {target}: {error.strerror}.") from error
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
    for pitch, duration in zip(melody.pitches, map(exact, melody.durations), strict=True):
        part.insert(time, note.Note(pitch, quarterLength=duration))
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
    score.insert(0, metadata.Metadata(title=voices[0].title, composer=""))
    for number in range(len(voices)):
        score.insert(0, _staff(voices, number, colours or {}, labels or {}))
    if tempo:
        score.parts[0].getElementsByClass(stream.Measure)[0].insert(0, MetronomeMark(number=tempo))
    root = ScoreExporter(score, makeNotation=False).parse()
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=True)


def _staff(voices: Sequence[Melody], number: int, colours: Marks, labels: Marks) -> "stream.Part":
    from music21 import clef, key, meter, note, stream, tie

    melody, bar = voices[number], bar_length(voices[0].metre)
    lead_in = -exact(voices[0].pickup) % bar
    end = lead_in + max(sum(map(exact, voice.durations)) for voice in voices)
    measures = [stream.Measure(number=i + (not lead_in)) for i in range(-(-end // bar))]
    measures[0].paddingLeft = lead_in
    measures[0].append(clef.TrebleClef() if median(melody.pitches) >= 60 else clef.BassClef())
    measures[0].append([key.KeySignature(melody.sharps), meter.TimeSignature(voices[0].metre)])
    measures[-1].paddingRight = -end % bar

    time = lead_in
    for index, (name, duration) in enumerate(zip(melody.names, melody.durations, strict=True)):
        pieces = list(_written_lengths(time, time + exact(duration), bar))
        for position, length in enumerate(pieces):
            head = note.Note(name.replace("b", "-"), quarterLength=length)
            if len(pieces) > 1:
                head.tie = tie.Tie({0: "start", len(pieces) - 1: "stop"}.get(position, "continue"))
            if (number, index) in colours:
                head.style.color = colours[number, index]
            if (number, index) in labels and position == 0:
                head.addLyric(labels[number, index], applyRaw=True)
            measures[time // bar].append(head)
            time += length
    for length in _written_lengths(time, end, bar):
        measures[time // bar].append(note.Rest(quarterLength=length))
        time += length
    measures[-1].rightBarline = "final"
    part = stream.Part(measures)
    part.makeAccidentals(inPlace=True, cautionaryNotImmediateRepeat=False)
    part.makeBeams(inPlace=True, setStemDirections=False)
    for measure in measures:
        stream.makeNotation.makeTupletBrackets(measure, inPlace=True)
    return part


def _written_lengths(start: Fraction, end: Fraction, bar: Fraction) -> Iterator[Fraction]:
    """Cut a span at the bar lines, and then into lengths that one note head can show."""
    from music21.duration import Duration

    while start < end:
        length = min(end - start, bar - start % bar)
        written = Duration(length)
        if written.type == "inexpressible":
            raise ValueError(f"No note lasts {length} of a quarter note. Use simpler durations.")
        scale = Fraction(written.aggregateTupletMultiplier())
        yield from (Fraction(piece.quarterLength) * scale for piece in written.components)
        start += length
