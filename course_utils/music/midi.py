"""MIDI files, which record when keys go down and up."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate
from typing import Any

from music21.midi import MetaEvents, MidiFile, MidiTrack

from course_utils.music.melody import Melody, bar_length
from course_utils.music.timing import written_line
from course_utils.music.top_line import Note, Part, Tune, as_melody

DRUM_CHANNEL = 10

Events = list[tuple[Fraction, Any]]  # each with its time in quarter notes


def midi_tunes(content: bytes, name: str) -> list[Tune]:
    if not content.startswith(b"MThd"):
        raise ValueError("It does not begin as a MIDI file does.")
    if int.from_bytes(content[8:10]) > 1 or int.from_bytes(content[12:14]) >= 0x8000:
        raise ValueError(
            "Only MIDI types 0 and 1, timed in beats, are supported. Export it as one."
        )
    file = MidiFile()
    file.readstr(content)
    tracks = [_timed(track, file.ticksPerQuarterNote) for track in file.tracks]
    if not all(track and track[-1][1].type == MetaEvents.END_OF_TRACK for track in tracks):
        raise ValueError("A track stops before its end, so the file is damaged or cut short.")
    return [Tune(name, lambda: _parts(tracks, name))]


def _parts(tracks: list[Events], title: str) -> list[Part]:
    """A part for each channel of each track."""
    kinds = (MetaEvents.TIME_SIGNATURE, MetaEvents.KEY_SIGNATURE)
    signatures = [timed for track in tracks for timed in track if timed[1].type in kinds]
    signatures.sort(key=lambda timed: timed[0])
    parts = []
    for track in tracks:
        _, name = _setting(track, MetaEvents.SEQUENCE_TRACK_NAME, Fraction(0))
        channels = _notes_by_channel(track)
        for channel, notes in sorted(channels.items()):
            words = name.decode(errors="replace").replace("\0", "").split()
            words += [f"(channel {channel})"] if len(channels) > 1 else []
            parts.append(Part(" ".join(words), _melody(notes, signatures, title)))
    return parts


def _melody(notes: list[Note], signatures: Events, title: str) -> Melody:
    start = min(note.start for note in notes)
    bar_line, time = _setting(signatures, MetaEvents.TIME_SIGNATURE, start)
    _, key = _setting(signatures, MetaEvents.KEY_SIGNATURE, start)
    metre = f"{time[0]}/{2 ** time[1]}" if time else "4/4"
    # Notation programs write a pickup as a short bar with a time signature of its own.
    next_line, next_time = _setting(signatures, MetaEvents.TIME_SIGNATURE, bar_length(metre))
    if next_line > start and bar_length(full := f"{next_time[0]}/{2 ** next_time[1]}") > next_line:
        bar_line, metre = next_line, full
    line = written_line([n._replace(start=n.start - bar_line, end=n.end - bar_line) for n in notes])
    sharps = int.from_bytes(key[:1], signed=True) if key else _likely_sharps(line)
    return as_melody(line, title, metre, sharps)


def _timed(track: MidiTrack, ticks_per_quarter: int) -> Events:
    ticks = accumulate(delta.time for delta in track.events[::2])
    times = (Fraction(tick, ticks_per_quarter) for tick in ticks)
    return list(zip(times, track.events[1::2], strict=True))


def _setting(events: Events, kind: MetaEvents, at: Fraction) -> tuple[Fraction, bytes]:
    """When the value in force at a time was set, and what it is: empty if it never was."""
    found = [(time, event.data) for time, event in events if event.type is kind and time <= at]
    return found[-1] if found else (Fraction(0), b"")


def _notes_by_channel(track: Events) -> dict[int, list[Note]]:
    channels = defaultdict(list)
    for channel, note in _key_presses(track):
        if channel != DRUM_CHANNEL and note.end > note.start:
            channels[channel].append(note)
    return channels


def _key_presses(track: Events) -> Iterator[tuple[int, Note]]:
    down: dict[tuple[int, int], deque[Note]] = defaultdict(deque)
    for time, event in track:
        if event.isNoteOn():
            down[event.channel, event.pitch].append(Note(time, time + 1, event.pitch))
        elif event.isNoteOff() and (notes := down[event.channel, event.pitch]):
            yield event.channel, notes.popleft()._replace(end=time)
    for (channel, _), notes in down.items():  # a key that is never released lasts one beat
        yield from ((channel, note) for note in notes)


def _likely_sharps(line: list[Note]) -> int:
    """The key signature that needs the fewest accidentals."""
    counts = Counter(7 * note.pitch % 12 for note in line)  # by place on the circle of fifths
    keys = sorted(range(-6, 7), key=abs)
    return max(keys, key=lambda sharps: sum(counts[(sharps + i) % 12] for i in range(-1, 6)))
