"""New melodies from Markov chains, and a measure of how new they are."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate

from course_utils._support.randomness import Rng
from course_utils.errors import InputError
from course_utils.markov import MarkovChain
from course_utils.music.melody import Melody, bar_length, exact

_MOST_BARS = 256
_SOLO_BAR = (1, 0.5, 0.5, 0.5, 0.5, 1)
_SOLO_PITCHES = {"A": 69, "B": 71, "C": 72, "D": 74, "E": 76}
_BASS_BARS = ((45, 52), (43, 50), (41, 48), (40, 47))  # down from A to E, each with its fifth
_BETWEEN_SOURCES = b"\xff"  # no pitch is this high, so no run can cross it

Event = tuple[Fraction, int, Fraction]  # a note's place in its bar, its pitch and its length


def spin_off(
    tunes: Sequence[Melody], *, rng: Rng, order: int = 1, bars: int = 8, keep_beat: bool = True
) -> Melody:
    """A melody from a chain over the pitches and lengths of `tunes`, which share a metre.

    With `keep_beat` the state includes the note's place in the bar, so each note falls where it
    fell in a source. Each tune is learnt as a loop, which leaves no dead end to break the beat.
    """
    _check_bars(bars)
    if isinstance(tunes, Melody) or not tunes:
        raise InputError("Give a list of one or more melodies, as in [melody].")
    if len(metres := sorted({tune.metre for tune in tunes})) > 1:
        raise InputError(f"The tunes must share one metre, but they have {', '.join(metres)}.")
    if order not in range(1, longest := max(map(len, tunes))):
        raise InputError(
            f"Cannot compose at order {order!r}. The order must be at least 1 and less than the "
            f"number of notes in the longest tune, which is {longest}."
        )
    loops = [_looped_events(tune, keep_beat) for tune in tunes if len(tune) > order]
    chain = MarkovChain.fit([events + events[:order] for events in loops], order)

    bar = bar_length(tunes[0].metre)
    shortest = min(length for _, _, length in chain.symbols)
    places, pitches, lengths = zip(
        *chain.sample((bars + 1) * bar // shortest + 1, rng), strict=True
    )
    pickup = -places[0] % bar
    end = pickup + bars * bar
    starts = accumulate(lengths[:-1], initial=Fraction(0))
    fitted = [min(length, end - t) for t, length in zip(starts, lengths, strict=True) if t < end]
    return replace(
        tunes[0],
        pitches=pitches[: len(fitted)],
        durations=tuple(map(float, fitted)),
        title=f"After {tunes[0].title}" if len(tunes) == 1 and tunes[0].title else "Spin-off",
        pickup=float(pickup),
    )


def longest_copy(pitches: Sequence[int], sources: Iterable[Sequence[int]]) -> range:
    """The positions of the longest run of `pitches` that is also a run in one of the sources."""
    piece = bytes(iter(pitches))
    library = _BETWEEN_SOURCES.join(bytes(iter(source)) for source in sources)
    best = range(0)
    for start in range(len(piece)):
        # Only a run longer than the best so far is worth looking for.
        while (stop := start + len(best) + 1) <= len(piece) and piece[start:stop] in library:
            best = range(start, stop)
    return best


def solo(chain: MarkovChain, *, rng: Rng, bars: int = 4) -> tuple[Melody, Melody]:
    """A solo from a chain over "A" to "E", and its bass line. One held bar closes both."""
    _check_bars(bars)
    if not set(chain.symbols) <= set(_SOLO_PITCHES):
        raise InputError(f"The soloist knows only the notes {', '.join(_SOLO_PITCHES)}.")
    rhythm = (*_SOLO_BAR * bars, 4)
    notes = chain.sample(len(rhythm), rng, start="A")
    bass = [pitch for bar in range(bars) for pitch in _BASS_BARS[bar % len(_BASS_BARS)]]
    return (
        Melody(tuple(_SOLO_PITCHES[note] for note in notes), rhythm, "Solo"),
        Melody((*bass, bass[0]), (2,) * len(bass) + (4,), "Bass"),
    )


def _looped_events(tune: Melody, keep_beat: bool) -> list[Event]:
    """The last note is held until the first is due again."""
    bar = bar_length(tune.metre)
    lengths = list(map(exact, tune.durations))
    lengths[-1] += -sum(lengths) % bar
    starts = accumulate(lengths[:-1], initial=-exact(tune.pickup))
    places = [start % bar if keep_beat else Fraction(0) for start in starts]
    return list(zip(places, tune.pitches, lengths, strict=True))


def _check_bars(bars: int) -> None:
    if bars not in range(1, _MOST_BARS + 1):
        raise InputError(f"Ask for 1 to {_MOST_BARS} bars, not {bars!r}.")
