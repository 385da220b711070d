from dataclasses import replace

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from music21 import converter

from course_utils.music import Melody, read_melody, write_melody
from course_utils.music.reading import parse_tunes
from course_utils.music.writing import to_midi, to_musicxml

AIR = Melody.from_names("D G G F# Bb", [1, 2.5, 2.5, 1 / 3, 2 / 3], title="air", metre="3/4")
LENGTHS = st.sampled_from([0.125, 0.25, 1 / 3, 0.5, 2 / 3, 0.75, 1, 1.5, 2.5, 7])


@settings(max_examples=20, phases=[Phase.generate])  # shrinking would take minutes
@given(
    notes=st.lists(st.tuples(st.integers(0, 127), LENGTHS), min_size=1, max_size=10),
    metre=st.sampled_from(["4/4", "3/4", "6/8", "2/2", "7/8"]),
    sharps=st.integers(-7, 7),
    pickup=st.sampled_from([0, 0.5, 1]),
)
def test_what_is_written_reads_back(notes, metre, sharps, pickup):
    melody = Melody(*zip((61, 2), *notes, strict=True), "air", metre, sharps, pickup)
    for name, content in ("air.mid", to_midi(melody)), ("a.xml", to_musicxml([melody]).encode()):
        assert parse_tunes(content, name)[0].read_parts()[0].melody == melody


@pytest.mark.parametrize("name", ["air.mid", "air.MIDI", "air.musicxml", "air.xml"])
def test_saved_files_open_here_and_in_music21(tmp_path, name):
    path = write_melody(AIR, tmp_path / name, tempo=90)
    assert read_melody(path) == AIR
    peer = converter.parse(path, forceSource=True).stripTies().flatten()
    assert tuple(note.pitch.midi for note in peer.notes) == AIR.pitches
    assert peer["MetronomeMark"].first().number == 90


def test_a_title_stays_text(tmp_path):
    path = write_melody(replace(AIR, title="<b>Café & co\1"), tmp_path / "a.xml")
    assert read_melody(path).title == "<b>Café & co"


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "a.mid").write_text("mine")
    with pytest.raises(ValueError, match="already exists"):
        write_melody(AIR, tmp_path / "a.mid")
    assert (tmp_path / "a.mid").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "tempo", "cause"),
    [("a.wav", 120, "musicxml"), ("no/a.mid", 120, "Cannot save"), ("a.mid", 0, "tempo")],
)
def test_a_refusal_leaves_no_file(tmp_path, name, tempo, cause):
    with pytest.raises(ValueError, match=cause):
        write_melody(AIR, tmp_path / name, tempo=tempo)
    assert not list(tmp_path.iterdir())
