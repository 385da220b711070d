import numpy as np
import pytest

from course_utils._support.numerics import best_first, first_best, read_only, settled, tied_for_best

HAIR = 1 + 1e-13


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_a_tie_goes_to_the_first_and_a_real_lead_wins_at_any_scale(scale):
    rows = scale * np.array([[0.1, 0.3, 0.3 * HAIR], [0.1, 0.3, 0.300001], [0, 0, 0]])
    assert first_best(rows).tolist() == [1, 2, 0]
    assert tied_for_best(rows).sum(axis=1).tolist() == [2, 1, 3]


def test_logs_tie_near_zero_and_far_from_it():
    rows = [[-np.inf, -1e-15, 0], [-9e4, -1e4 * HAIR, -1e4], [-np.inf] * 3, [-1, -1e-6, 0]]
    assert first_best(rows, logs=True).tolist() == [1, 1, 0, 2]


def test_a_ranking_keeps_tied_entries_in_their_order():
    assert best_first([0.1, 0.3, 0.1 * HAIR, 0.5, 0.1 + 0.2, 0]).tolist() == [3, 1, 4, 0, 2, 5]
    assert best_first([-np.inf, -2, -np.inf, -2 / HAIR], logs=True).tolist() == [1, 3, 0, 2]
    assert best_first([]).tolist() == []


@pytest.mark.parametrize("half", [0.125, 0.375, 0.035, 1.25e-20])
def test_a_half_rounds_one_way(half):
    assert settled(half * HAIR) == settled(half / HAIR) == half


def test_a_read_only_view_leaves_its_owner_free():
    mine = np.zeros(2)
    with pytest.raises(ValueError, match="read-only"):
        read_only(mine)[0] = 1
    assert mine.flags.writeable
