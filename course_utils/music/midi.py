"""MIDI files, which record when keys go down and up."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate
from typing import Any

from music21.midi import MetaEvents, MidiFile, MidiTrack

from course_utils.music.timing import written_line
from course_utils.music.top_line import Note, Part, Tune, as_melody

DRUM_CHANNEL = 10

Events = list[tuple[Fraction, Any]]  # each with its time in quarter notes


def midi_tunes(content: bytes, name: str) -> list[Tune]:
    if not content.startswith(b"MThd"):
        raise ValueError("It does not begin as a MIDI file does.")
    file = MidiFile()
    file.readstr(content)
    tracks = [_timed(track, file.ticksPerQuarterNote) for track in file.tracks]
    if not all(track and track[-1][1].type == MetaEvents.END_OF_TRACK for track in tracks):
        raise ValueError("A track stops before its end, so the file is damaged or cut short.")
    return [Tune(name, lambda: _parts(tracks, name))]


def _parts(tracks: list[Events], title: str) -> list[Part]:
    """A part for each channel of each track."""
    everything = sorted((timed for track in tracks for timed in track), key=lambda timed: timed[0])
    parts = []
    for track in tracks:
        _, name = _setting(track, MetaEvents.SEQUENCE_TRACK_NAME, Fraction(0), b"")
        channels = _notes_by_channel(track)
        for channel, notes in sorted(channels.items()):
            start = min(note.start for note in notes)
            bar_line, time = _setting(everything, MetaEvents.TIME_SIGNATURE, start, b"\4\2")
            _, key = _setting(everything, MetaEvents.KEY_SIGNATURE, start, b"\0")
            notes = [Note(n.start - bar_line, n.end - bar_line, n.pitch) for n in notes]
            metre, sharps = f"{time[0]}/{2 ** time[1]}", int.from_bytes(key[:1], signed=True)
            words = name.decode(errors="replace").replace("\0", "").split()
            words += [f"(channel {channel})"] * (len(channels) > 1)
            parts.append(
                Part(" ".join(words), as_melody(written_line(notes), title, metre, sharps))
            )
    return parts


def _timed(track: MidiTrack, ticks_per_quarter: int) -> Events:
    ticks = accumulate(delta.time for delta in track.events[::2])
    times = (Fraction(tick, ticks_per_quarter) for tick in ticks)
    return list(zip(times, track.events[1::2], strict=True))


def _setting(
    events: Events, kind: MetaEvents, at: Fraction, default: bytes
) -> tuple[Fraction, bytes]:
    """The value in force at a time, and when it was set."""
    found = [(time, event.data) for time, event in events if event.type is kind and time <= at]
    return found[-1] if found else (Fraction(0), default)


def _notes_by_channel(track: Events) -> dict[int, list[Note]]:
    channels = defaultdict(list)
    for channel, note in _key_presses(track):
        if channel != DRUM_CHANNEL and note.end > note.start:
            channels[channel].append(note)
    return channels


def _key_presses(track: Events) -> Iterator[tuple[int, Note]]:
    down: dict[tuple[int, int], list[Fraction]] = defaultdict(list)
    for time, event in track:
        if event.isNoteOn():
            down[event.channel, event.pitch].append(time)
        elif event.isNoteOff() and (starts := down[event.channel, event.pitch]):
            yield event.channel, Note(starts.pop(0), time, event.pitch)
    for (channel, pitch), starts in down.items():  # never released, so they would hide the rest
        yield from ((channel, Note(start, start + 1, pitch)) for start in starts)
