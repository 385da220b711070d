from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils.markov import MarkovChain
from course_utils.music import Melody, read_melody, write_melody
from course_utils.music.composing import longest_copy, solo, spin_off
from course_utils.music.melody import bar_length, exact
from course_utils.music.tunes import MOTIF, OH_SUSANNA

WALTZ = Melody.from_names(
    "G C E D C D E C G D",
    [1, 2, 1, 1 / 3, 1 / 3, 1 / 3, 2, 1.5, 0.5, 0.5],
    metre="3/4",
    pickup=1,
    sharps=1,
)


def placed(melody):
    lengths = list(map(exact, melody.durations))
    starts = accumulate(lengths[:-1], initial=-exact(melody.pickup))
    bar = bar_length(melody.metre)
    return [(start % bar, pitch) for start, pitch in zip(starts, melody.pitches, strict=True)]


@pytest.mark.parametrize("tune", [OH_SUSANNA, WALTZ])
@pytest.mark.parametrize("order", [1, 2, 4])
def test_a_spin_off_fills_its_bars_with_moves_from_the_same_places(tune, order):
    piece = spin_off([tune], order=order, bars=40, rng=order)
    assert sum(map(exact, piece.durations)) == tune.pickup + 40 * bar_length(tune.metre)
    assert (piece.metre, piece.sharps, piece.pickup) == (tune.metre, tune.sharps, tune.pickup)
    assert set(pairwise(placed(piece))) <= set(pairwise(placed(tune) * 2))


def test_without_the_beat_notes_keep_their_lengths_but_not_their_places():
    piece = spin_off([OH_SUSANNA], bars=40, keep_beat=False, rng=0)
    notes = set(zip(OH_SUSANNA.pitches, OH_SUSANNA.durations, strict=True))
    assert set(zip(piece.pitches[:-1], piece.durations[:-1], strict=True)) <= notes
    assert not set(placed(piece)) <= set(placed(OH_SUSANNA))
    assert sum(piece.durations) == 160


def test_moves_are_as_frequent_as_in_the_pooled_tunes():
    often, seldom = Melody.from_names("C D C D C D"), Melody.from_names("C E C E", [1] * 4)
    tunes = [Melody(tune.pitches, (4,) * len(tune)) for tune in (often, seldom)]
    pitches = np.concatenate([spin_off(tunes, bars=256, rng=seed).pitches for seed in range(10)])
    assert np.mean(pitches[pitches != 60] == 62) == pytest.approx(3 / 5, abs=0.04)


def test_a_seed_repeats_its_piece_and_another_does_not():
    first, again, other = (spin_off([OH_SUSANNA], bars=32, rng=seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("tunes", "options", "cause"),
    [
        ([], {}, "one or more"),
        (WALTZ, {}, r"\[melody\]"),
        ([WALTZ, MOTIF], {}, "3/4, 4/4"),
        ([Melody.from_names("C D")], {"order": 3}, "which is 2"),
        ([WALTZ], {"order": 0}, "at least 1"),
        ([WALTZ], {"bars": 0}, "1 to 256 bars"),
        ([WALTZ], {"bars": 10**9}, "1 to 256 bars"),
    ],
)
def test_refusals_name_the_cause(tunes, options, cause):
    with pytest.raises(ValueError, match=cause):
        spin_off(tunes, rng=0, **options)


@pytest.mark.parametrize(
    "name",
    ["bach_chor001.krn", "nottingham_xmas.abc", "schubert_d783_human.mid", "openmsx_5432gone.mid"],
)
@pytest.mark.parametrize("keep_beat", [True, False])
def test_spin_offs_of_real_files_survive_saving(outside_data, tmp_path, name, keep_beat):
    piece = spin_off([read_melody(outside_data / "tunes" / name)], keep_beat=keep_beat, rng=0)
    saved = read_melody(write_melody(piece, tmp_path / "piece.musicxml"))
    assert (saved.pitches, saved.durations) == (piece.pitches, piece.durations)


pitches = st.lists(st.sampled_from([0, 60, 127]), max_size=12)


@given(pitches, st.lists(pitches, max_size=3))
def test_the_longest_copy_agrees_with_enumeration(piece, sources):
    def runs(notes):
        return {tuple(notes[i:j]) for j in range(len(notes) + 1) for i in range(j)} | {()}

    shared = runs(piece) & set().union({()}, *map(runs, sources))
    found = longest_copy(np.array(piece, dtype=int), sources)
    assert len(found) == max(map(len, shared))
    assert tuple(piece[found.start : found.stop]) in shared


def test_no_copy_crosses_from_one_source_to_the_next():
    assert longest_copy([9, 1, 2, 3, 4, 5], [[1, 2], [3, 4, 5]]) == range(3, 6)


@pytest.mark.parametrize("bars", [1, 4, 7])
def test_the_soloist_follows_the_chain_in_time_with_the_bass(bars):
    chain = MarkovChain.from_rows({"E": {"A": 1}, "A": {"C": 1}, "C": {"E": 1}})
    tune, bass = solo(chain, bars=bars, rng=0)
    assert tune.names == ("A4", "C5", "E5") * 2 * bars + ("A4",)
    assert sum(tune.durations) == sum(bass.durations) == 4 * (bars + 1)
    assert set(accumulate(bass.durations)) <= set(accumulate(tune.durations))


def test_the_soloist_refuses_other_notes():
    with pytest.raises(ValueError, match="only the notes A, B, C, D, E"):
        solo(MarkovChain.fit(["AGA"]), rng=0)
