from datetime import UTC, datetime

from course_utils.music import read_melody
from course_utils.show.tune_picker import TunePicker

BOOK = b"X:1\nT:Duet\nK:C\nV:1\nc|\nV:2\nC|\nX:2\nT:Bad\nK:C\nj|\nX:3\nT:<b>Solo\nK:C\nG|\n"


def upload(picker, name, content):
    details = {"name": name, "type": "", "size": len(content), "content": memoryview(content)}
    picker.upload.value = ({**details, "last_modified": datetime.fromtimestamp(0, UTC)},)


def test_each_choice_reaches_the_callback_once():
    picked = []
    picker = TunePicker(picked.append)
    upload(picker, "book.abc", BOOK)
    picker.part.index = 1
    picker.tune.index = 2
    assert [melody.pitches for melody in picked] == [(72,), (60,), (67,)]
    assert picker.melody == picked[-1]
    assert "&lt;b&gt;Solo" in picker.status.value


def test_it_opens_on_the_default_part(tmp_path):
    path = tmp_path / "duet.abc"
    path.write_text('X:1\nK:C\nV:1 name="Bass"\nC,|\nV:2 name="Melody"\ng|\n')
    picked = []
    picker = TunePicker(picked.append)
    upload(picker, path.name, path.read_bytes())
    assert (picker.part.value, picked) == ("2 Melody", [read_melody(path)])
    assert picker.melody.pitches == (79,)


def test_a_pasted_path_may_have_quotes(tmp_path):
    (tmp_path / "my book.abc").write_bytes(BOOK)
    picker = TunePicker(lambda melody: None)
    picker.path.value = f' "{tmp_path / "my book.abc"}" '
    assert picker.melody.title == "Duet"


def test_faults_are_shown_and_the_last_melody_is_kept():
    picker = TunePicker(lambda melody: None)
    upload(picker, "book.abc", BOOK)
    picker.tune.index = 1
    assert "Line 11" in picker.status.value
    assert picker.part.options == ()
    upload(picker, "<b>.mid", b"")
    assert "&lt;b&gt;.mid. It is empty.\nStill using Duet." in picker.status.value
    picker.path.value = "a" * 5000
    assert "Still using Duet" in picker.status.value
    assert len(picker.status.value) < 500


def test_the_callback_s_refusal_is_shown():
    def refuse(melody):
        raise ValueError("Too short.")

    picker = TunePicker(refuse)
    upload(picker, "book.abc", BOOK)
    assert "Too short." in picker.status.value
    assert picker.melody is None
