from collections import Counter
from itertools import product

import numpy as np
import pytest

from course_utils.hmm import Trellis
from course_utils.music.chord_model import ChordModel, untied
from course_utils.music.chords import CHORDS, Key
from course_utils.music.settings import Setting

NAMES = list(CHORDS["major"])
SONGS = [
    Setting("a", "a", Key(0, "major"), (0, 5, 2, 0, 4), ("I", "IV", "V", "I", "I")),
    Setting("b", "b", Key(7, "major"), (7, 9, 9, 11, 0), ("V", None, "IV", "V", "vi")),
    Setting("c", "c", Key(9, "minor"), (0, 2), ("i", "V")),
]


def joint(order, notes, path):
    """The model's definition, straight from the counts, with a pseudo-count of 1/2."""

    def chance(events, event):
        given = sum(seen[:-1] == event[:-1] and None not in seen for seen in events)
        return (events.count(event) + 0.5) / (given + 6)

    def runs(chords):
        padded = chords[:1] * (order - 1) + chords
        return [padded[i : i + order + 1] for i in range(len(padded) - order)]

    seen = [run for song in SONGS[:2] for run in runs(song.chords)]
    heard = [pair for song in SONGS[:2] for pair in zip(song.chords, song.notes, strict=True)]
    first = chance([("I",), ("V",)], path[:1]) if order else 1
    moves = np.prod([chance(seen, run) for run in runs(path)])
    return first * moves * np.prod([chance(heard, pair) for pair in zip(path, notes, strict=True)])


@pytest.mark.parametrize("order", [0, 1, 2])
def test_against_enumeration(order):
    model, notes = ChordModel.fit(SONGS, "major", order, 0.5), (5, 2, 0)
    weights = {path: joint(order, notes, path) for path in product(NAMES, repeat=3)}
    table = np.reshape(list(weights.values()), (12, 12, 12))
    assert model.log_likelihood(notes) == pytest.approx(np.log(table.sum()))
    partly = model.log_likelihood(notes, ["IV", None, "I"])
    assert partly == pytest.approx(np.log(table[3, :, 0].sum()))
    assert model.posterior(notes)[1] == pytest.approx(table.sum(axis=(0, 2)) / table.sum())
    assert weights[tuple(model.best(notes))] == pytest.approx(table.max())
    pinned = model.best(notes, model.pinned([None, "ii", None]))
    assert weights[tuple(pinned)] == pytest.approx(table[:, 1].max())


def test_draws_follow_the_posterior():
    model, notes = ChordModel.fit(SONGS, "major", 2, 0.1), (0, None, 2)
    rng = np.random.default_rng(0)
    drawn = Counter(model.sample(notes, rng=rng)[1] for _ in range(400))
    shares = [drawn[name] / 400 for name in NAMES]
    assert shares == pytest.approx(model.posterior(notes)[1], abs=0.08)


@pytest.mark.parametrize("bad", [("lydian", 1, 1), ("major", 3, 1), ("major", 1, 0)])
def test_bad_settings_are_refused(bad):
    with pytest.raises(ValueError, match="Give the mode"):
        ChordModel.fit(SONGS, *bad)


def test_untying_keeps_the_rows_and_the_sequences():
    fits = np.log([[0.5, 0.1], [0.4, 0.3], [0.1, 0.6]])
    rows = np.array([2, 2, 0, 1, 0])
    trellis = Trellis([0.6, 0.4], [[0.7, 0.3], [0.2, 0.8]], fits, rows, lengths=[2, 3])
    np.testing.assert_allclose(untied(trellis).posterior(), trellis.posterior(), atol=1e-6)
