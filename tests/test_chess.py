import pytest

from course_utils import chess


@pytest.mark.parametrize(
    ("piece", "hops"),
    [("knight", 168), ("rook", 64), ("king", 140), ("queen", 208 / 3), ("bishop", 40)],
)
def test_mean_return_to_a_corner(piece, hops):
    walk = chess.random_walk(piece)
    assert [walk.mean_return_time(s) for s in ("a1", "h1", "a8", "h8")] == pytest.approx([hops] * 4)


def test_moves_are_the_legal_ones():
    assert chess.moves("knight", "b1") == ["d2", "a3", "c3"]
    assert chess.moves("king", "h1") == ["g1", "g2", "h2"]
    assert chess.moves("bishop", "b1") == ["a2", "c2", "d3", "e4", "f5", "g6", "h7"]


@pytest.mark.parametrize("piece", ["knight", "king", "rook", "queen"])
def test_time_on_a_square_is_in_proportion_to_its_moves(piece):
    counts = {square: len(chess.moves(piece, square)) for square in chess.SQUARES}
    shares = {square: count / sum(counts.values()) for square, count in counts.items()}
    assert dict(chess.random_walk(piece).stationary()) == pytest.approx(shares)


def test_a_bishop_has_one_class_for_each_colour():
    walk = chess.random_walk("bishop")
    colours = [{sum(chess.coordinates(s)) % 2 for s in part} for part in walk.closed_classes()]
    assert colours == [{0}, {1}]
    with pytest.raises(ValueError, match="not unique"):
        walk.stationary()


def test_unknown_pieces_and_squares_are_refused():
    with pytest.raises(ValueError, match="'knight', 'king'"):
        chess.random_walk("pawn")
    with pytest.raises(ValueError, match="'a1' to 'h8'"):
        chess.moves("rook", "i9")
