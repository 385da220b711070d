from collections import Counter
from itertools import pairwise

from course_utils.music import tunes


def moves(melody):
    return Counter(a[0] + b[0] for a, b in pairwise(melody.names))


def test_oh_susanna_has_the_published_moves():
    published = {"CD": 3, "DC": 2, "DD": 1, "DE": 2, "EC": 2, "ED": 1, "EE": 1, "EG": 1}
    published |= {"FF": 1, "FA": 1, "GE": 2, "GG": 2, "GA": 1, "AG": 2, "AA": 2}
    assert moves(tunes.OH_SUSANNA) == published
    assert sum(tunes.OH_SUSANNA.durations) == 32


def test_the_motif_has_the_twelve_moves_of_its_exercise():
    wanted = {"AB": 2, "AC": 2, "BA": 3, "BC": 2, "CB": 3, "CC": 1, "CD": 2, "CE": 2}
    wanted |= {"DC": 3, "DE": 1, "EA": 1, "ED": 2}
    assert moves(tunes.MOTIF) == wanted


def test_the_jigs_are_distinct_and_alike():
    jigs = tunes.jigs()
    assert len({jig.pitches for jig in jigs}) == len(jigs) > 40
    assert {(jig.metre, jig.sharps, round(sum(jig.durations), 6)) for jig in jigs} == {
        ("6/8", 1, 48)
    }
    (washerwoman,) = (jig for jig in jigs if jig.title.startswith("Irish Wash"))
    assert washerwoman.names[:8] == ("D5", "C5", "B4", "G4", "G4", "D4", "G4", "G4")
