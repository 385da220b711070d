import pytest

from course_utils.errors import InputError
from course_utils.music import read_melody
from course_utils.show.tune_picker import TunePicker

BOOK = b"X:1\nT:Duet\nK:C\nV:1\nc|\nV:2\nC|\nX:2\nT:Bad\nK:C\nj|\nX:3\nT:<b>Solo\nK:C\nG|\n"


def test_each_choice_reaches_the_callback_once():
    picked = []
    picker = TunePicker(picked.append)
    picker.file.upload.choose("book.abc", BOOK)
    picker.part.index = 1
    picker.tune.index = 2
    assert [melody.pitches for melody in picked] == [(72,), (60,), (67,)]
    assert picker.melody == picked[-1]
    assert "&lt;b&gt;Solo" in picker.screen.value


def test_it_opens_on_the_default_part(tmp_path):
    path = tmp_path / "duet.abc"
    path.write_text('X:1\nK:C\nV:1 name="Bass"\nC,|\nV:2 name="Melody"\ng|\n')
    picked = []
    picker = TunePicker(picked.append)
    picker.file.upload.choose(path.name, path.read_bytes())
    assert (picker.part.value, picked) == ("2 Melody", [read_melody(path)])
    assert picker.melody.pitches == (79,)


def test_a_pasted_path_may_have_quotes(tmp_path):
    (tmp_path / "my book.abc").write_bytes(BOOK)
    picker = TunePicker(lambda melody: None)
    picker.file.path.enter(f' "{tmp_path / "my book.abc"}" ')
    assert picker.melody.title == "Duet"


def test_faults_are_shown_and_the_last_melody_is_kept():
    picker = TunePicker(lambda melody: None)
    picker.file.upload.choose("book.abc", BOOK)
    picker.tune.index = 1
    assert "Line 11" in picker.screen.notice.value
    assert picker.part.options == ()
    picker.file.path.enter("")  # the faulty tune is still the one chosen
    assert "Line 11" in picker.screen.notice.value
    picker.file.upload.choose("<b>.mid", b"")
    assert "&lt;b&gt;.mid. It is empty." in picker.screen.notice.value
    assert "Duet" in picker.screen.body.value and picker.melody.title == "Duet"


def test_a_book_stays_open_though_its_first_tune_is_faulty():
    picker = TunePicker(lambda melody: None)
    picker.file.upload.choose("book.abc", BOOK[BOOK.index(b"X:2") :])
    assert picker.melody is None
    picker.tune.index = 1
    assert picker.melody.pitches == (67,)


@pytest.mark.parametrize(
    ("name", "size", "limit"),
    [
        ("a.MID", 500_001, "500 kB"),
        ("a.mid", 20_000_001, "500 kB"),
        ("a.krn", 1_000_001, "1 MB"),
        ("a.abc", 5_000_001, "5 MB"),
        ("a.mxl", 20_000_001, "20 MB"),
    ],
)
def test_each_format_is_held_to_the_limit_that_is_stated(tmp_path, name, size, limit):
    picker = TunePicker(lambda melody: None)
    assert picker.limits.value == "Up to: MIDI 500 kB, MusicXML 20 MB, ABC 5 MB, kern 1 MB"
    picker.file.upload.choose(name, bytes(size))
    assert f"past the limit of {limit}" in picker.screen.value
    (tmp_path / name).write_bytes(bytes(size))
    picker.file.path.enter(str(tmp_path / name))
    assert f"past the limit of {limit}" in picker.screen.value
    picker.file.upload.choose("book.abc", BOOK.ljust(5_000_000))
    assert picker.melody.title == "Duet"


def test_the_callback_s_refusal_is_shown():
    def refuse(melody):
        raise InputError("Too short.")

    picker = TunePicker(refuse)
    picker.file.upload.choose("book.abc", BOOK)
    assert "Too short." in picker.screen.value
    assert picker.melody is None
