import numpy as np

from course_utils.show import chessboard


def test_the_piece_and_its_moves_stand_on_the_right_squares():
    axes = chessboard.legal_moves("knight", "b1").figure.axes[0]
    assert axes.texts[0].get_position() == (1, 0)
    assert axes.collections[0].get_offsets().tolist() == [[3, 1], [0, 2], [2, 2]]


def test_move_counts():
    view = chessboard.move_counts("knight")
    assert view.figure.axes[0].images[0].get_array()[1].tolist() == [3, 4, 6, 6, 6, 6, 4, 3]
    assert "336 in all" in view.alt


def test_the_histogram_holds_every_trip_and_marks_both_means():
    axes = chessboard.trips("rook", "c7", np.array([2, 2, 5, 391]), exact=64).figure.axes[1]
    counts = axes.patches[0].get_data().values
    assert (counts[0], counts[-1], counts.sum()) == (3, 1, 4)
    assert [line.get_xdata()[0] for line in axes.lines] == [100, 64]
