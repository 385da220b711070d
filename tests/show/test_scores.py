import re
import subprocess
import sys
from base64 import b64decode
from xml.etree import ElementTree

import pytest

from course_utils.music import OH_SUSANNA, Melody
from course_utils.show.scores import play, score

TUNE = Melody.from_names("E G C5", [1, 4, 1])
BASS = Melody.from_names("C3 G2", [2, 2])


def drawn(markup, kind):
    images = re.findall(r'image/svg\+xml;base64,([^"]*)', markup.html)
    groups = (g for image in images for g in ElementTree.fromstring(b64decode(image)).iter())
    return [group for group in groups if group.get("class") == kind]


def test_voices_have_staves_and_notes_are_tied_over_bar_lines():
    markup = score(TUNE, BASS, alt="Two voices")
    counts = [len(drawn(markup, kind)) for kind in ("clef", "measure", "note", "tie", "rest")]
    assert counts == [2, 2, 6, 1, 1]


def test_every_system_is_shown():
    markup = score(Melody([60, 67] * 60, [1] * 120), alt="Long")
    assert len(drawn(markup, "note")) == 120
    assert len(drawn(markup, "system")) > 2


def test_a_labelled_chorus_fits_one_line():
    labels = {i: name[0] for i, name in enumerate(OH_SUSANNA.names)}
    assert len(drawn(score(OH_SUSANNA, alt="", labels=labels), "system")) == 1


def test_colours_and_labels_go_on_the_chosen_notes():
    markup = score(TUNE, BASS, alt='"<i>', colours={1: "#D55E00"}, labels={(1, 1): "<b>V&"})
    colours = [note.get("color") for note in drawn(markup, "note")]
    assert colours == [None, "#D55E00", None, None, "#D55E00", None]
    assert ["".join(label.itertext()).strip() for label in drawn(markup, "syl")] == ["<b>V&"]
    assert "<i>" not in markup.html


def test_a_score_is_repeatable_and_small():
    first = score(TUNE, alt="Tune")
    score(BASS, alt="Bass")
    assert score(TUNE, alt="Tune") == first
    assert len(first.html) < 15_000


def test_mixed_tuplets_are_engraved_quietly(capfd):
    melody = Melody([60, 62, 64, 65] * 6, [1 / 3, 1 / 7, 0.2, 1.375] * 6, metre="6/8")
    assert len(drawn(score(melody, alt="Odd"), "note")) >= 24
    assert capfd.readouterr() == ("", "")


def test_the_first_score_may_come_from_a_control_s_thread():
    code = (
        "from concurrent.futures import ThreadPoolExecutor as Pool;"
        "from course_utils.show.scores import Melody, score;"
        "print(Pool().submit(score, Melody([60], [1]), alt='C').result().html)"
    )
    html = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert html.strip() == score(Melody([60], [1]), alt="C").html


def test_play_gives_score_and_sound():
    markup = play(TUNE, alt="Tune")
    assert (markup.html.count("<img"), markup.html.count("<audio"), markup.alt) == (1, 1, "Tune")


def test_refusals():
    with pytest.raises(ValueError, match="no note 3 in voice 0"):
        score(TUNE, alt="", colours={3: "red"})
    with pytest.raises(ValueError, match="limit is 2000"):
        score(Melody([60] * 2001, [1] * 2001), alt="")
    with pytest.raises(ValueError, match="Melody objects"):
        score([TUNE, BASS], alt="")
