import pytest

from course_utils.show.controls import choice, explore, slider
from course_utils.show.figures import literal, new_figure, picture
from course_utils.show.views import message


def test_the_screen_follows_the_controls_and_the_still_does_not():
    n, word = slider("n", 1, 5, 2), choice("word", {"first": "ha", "second": "ho"})
    panel = explore(lambda n, word: message(word * n), n=n, word=word)
    n.value, word.label = 3, "second"
    assert ">hohoho<" in panel.widget.children[-1].value
    assert panel.still.alt == "haha"


def test_a_failed_drawing_replaces_the_old_one():
    n = slider("n", 0, 5, 2)
    panel = explore(lambda n: message(str(1 / n)), n=n)
    with pytest.raises(ZeroDivisionError):
        n.value = 0
    assert "ZeroDivisionError" in panel.widget.children[-1].value


def test_a_readers_text_stays_text():
    text = '"><b>$\\oops{$'
    figure, axes = new_figure()
    axes.set_title(literal(text))
    assert "<b>" not in picture(figure, text).html
    assert "<b>" not in message(text).html
