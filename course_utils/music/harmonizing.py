"""From a melody to four voices: find its key, choose its chords, and voice them."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from course_utils._support.numerics import first_best
from course_utils._support.randomness import Rng
from course_utils.errors import InputError
from course_utils.music.beats import Beat, beats_of
from course_utils.music.chord_model import ChordModel
from course_utils.music.chords import CHORDS, KEYS, Key
from course_utils.music.melody import Melody, exact
from course_utils.music.settings import split
from course_utils.music.voicing import PARALLEL_COST, RANGES, voice

Models = Mapping[str, ChordModel]  # one for each mode

ORDER, _PSEUDO_COUNT = 1, 1.0  # chosen by cross-validation in lesson 15
_MOST_BEATS = 1000
_PLAINEST_FIRST = (0, 4, 3, 1, 2, *range(5, 12))  # places in CHORDS
_ENDS_AT_HOME = 20  # the prior odds for a key whose key note is the melody's last
_FITS_SIGNATURE = 5  # and for one that has the melody's key signature


@dataclass(frozen=True, repr=False, eq=False)
class Harmony:
    """`chords`, `voicings` and `posterior` have a row per beat. `voices` starts at the soprano."""

    key: Key
    chords: tuple[str, ...]
    voicings: np.ndarray
    voices: tuple[Melody, ...]
    posterior: np.ndarray

    @property
    def bass_notes(self) -> list[int]:
        """For each beat, which note of the bass is sounding, counted from 0."""
        ends = list(accumulate(map(exact, self.voices[3].durations)))
        edges = accumulate((beat.length for beat in beats_of(self.voices[0])), initial=Fraction(0))
        return [bisect_right(ends, (start + end) / 2) for start, end in pairwise(edges)]

    @property
    def numerals(self) -> dict[int, str]:
        """Each change of chord, keyed by the note of the bass that it begins on."""
        beats = zip(self.bass_notes, self.chords, ("", *self.chords), strict=False)
        return {note: chord for note, chord, before in beats if chord != before}

    def __repr__(self) -> str:
        title = self.voices[0].title or "Melody"
        chords = " ".join(self.chords[:40]) + " ..." * (len(self.chords) > 40)
        return f"{title} in {self.key}: {chords}"


def harmonize(
    melody: Melody,
    models: Models | None = None,
    *,
    key: str | None = None,
    pins: Mapping[int, str] | None = None,
    rng: Rng | None = None,
    parallel_cost: float = PARALLEL_COST,
) -> Harmony:
    """The most probable harmony or, with `rng`, one drawn from the posterior.

    `key`, such as "G minor", is the melody's own. `pins={4: "vi"}` fixes the chord of a beat,
    counting from 0. A melody that a soprano cannot sing is moved until she can.
    """
    if (count := len(beats_of(melody))) > _MOST_BEATS:
        raise InputError(f"The melody has {count} beats, and the limit is {_MOST_BEATS}.")
    models = models or bach_models()
    home = find_key(melody, models) if key is None else Key.named(key)
    soprano, home = _singable(melody, home)
    beats, model = beats_of(soprano), models[home.mode]
    notes, allowed = degrees(beats, home), evidence(beats, home)
    for beat, chord in (pins or {}).items():
        if beat not in range(count):
            raise InputError(f"There is no beat {beat!r} to pin. Choose from 0 to {count - 1}.")
        allowed[int(beat)] = model.pinned([chord])[0]
    chords = model.best(notes, allowed) if rng is None else model.sample(notes, allowed, rng=rng)
    voicings = voice(beats, chords, home, parallel_cost).astype(int)
    sounds = [(beat.note, chord) for beat, chord in zip(beats, chords, strict=True)]
    held = [i > 0 and b.place % 4 > 0 and sounds[i] == sounds[i - 1] for i, b in enumerate(beats)]
    lower = [_line(soprano, beats, pitches, held) for pitches in voicings.T[1:]]
    posterior = model.posterior(notes, allowed)
    return Harmony(home, tuple(chords), voicings, (soprano, *lower), posterior)


@cache
def bach_models() -> Models:
    """The course's models, which have never seen the held-out chorales."""
    return {mode: ChordModel.fit(split()[0], mode, ORDER, _PSEUDO_COUNT) for mode in CHORDS}


def find_key(melody: Melody, models: Models) -> Key:
    """The most probable key. Each of the 24 is a model, with the melody's likelihood under it."""
    pitches = np.array([beat.pitch for beat in beats_of(melody)])

    def log_score(key: Key) -> float:
        prior = _ENDS_AT_HOME ** (melody.pitches[-1] % 12 == key.tonic)
        prior *= _FITS_SIGNATURE ** ((melody.sharps - key.sharps) % 12 == 0)
        return np.log(prior) + models[key.mode].log_likelihood((pitches - key.tonic) % 12)

    return KEYS[int(first_best([log_score(key) for key in KEYS], logs=True))]


def _singable(melody: Melody, key: Key) -> tuple[Melody, Key]:
    """Move a melody into the soprano's range: by octaves if that will do, else to another key.

    If it is too wide for any key, the notes that stick out are moved by octaves.
    """
    low, high = RANGES["soprano"]
    pitches = np.array(melody.pitches)

    def trouble(shift: int) -> tuple[int, bool, bool, float]:
        moved = pitches + shift
        outside = int(np.sum((moved < low) | (moved > high)))
        return outside, shift != 0, shift % 12 != 0, abs(moved.mean() - (low + high) / 2)

    shift = min(range(-127, 128), key=trouble)
    moved = pitches + shift
    moved = np.clip(moved, low + (moved - low) % 12, high - (high - moved) % 12)
    key = Key((key.tonic + shift) % 12, key.mode)
    return replace(melody, pitches=tuple(moved.tolist()), sharps=key.sharps), key


def degrees(beats: Sequence[Beat], key: Key) -> list[int | None]:
    """Each beat's note above the key note. One that belongs to no chord counts as missing."""
    known = {tone for tones in CHORDS[key.mode].values() for tone in tones}
    notes = [(beat.pitch - key.tonic) % 12 for beat in beats]
    return [note if note in known else None for note in notes]


def evidence(beats: Sequence[Beat], key: Key) -> np.ndarray:
    """What we ask of a harmony, as (beats, chords). Each chord holds its beat's note, if any can.

    The first note and the last get the plainest chord that fits: I, or else V, or else IV.
    A closing I comes after V or V7, if either fits.
    """
    chords = list(CHORDS[key.mode].values())
    notes = degrees(beats, key)
    allowed = np.array([[note is None or note in tones for tones in chords] for note in notes])
    for i, beat in enumerate(beats):
        if beat.note in (0, beats[-1].note):
            plainest = next(chord for chord in _PLAINEST_FIRST if allowed[i, chord])
            allowed[i] = np.arange(len(chords)) == plainest
    before = next(i for i, beat in enumerate(beats) if beat.note == beats[-1].note) - 1
    cadence = allowed[before] & np.isin(list(CHORDS[key.mode]), ("V", "V7"))
    if allowed[-1, 0] and cadence.any():
        allowed[before] = cadence
    return allowed


def _line(soprano: Melody, beats: Sequence[Beat], pitches: np.ndarray, held: list[bool]) -> Melody:
    """A lower voice. On a `held` beat, it does not strike the same pitch again."""
    notes: list[int] = []
    lengths: list[Fraction] = []
    for beat, pitch, holding in zip(beats, pitches, held, strict=True):
        if holding and pitch == notes[-1]:
            lengths[-1] += beat.length
        else:
            notes.append(pitch)
            lengths.append(beat.length)
    return replace(soprano, pitches=tuple(notes), durations=tuple(map(float, lengths)))
