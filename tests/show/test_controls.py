import pytest

from course_utils._support.arguments import check_count
from course_utils.show.controls import choice, explore, slider
from course_utils.show.figures import literal, new_figure, picture
from course_utils.show.views import message


def test_the_screen_follows_the_controls_and_the_still_does_not():
    n, word = slider("n", 1, 5, 2), choice("word", {"first": "ha", "second": "ho"})
    panel = explore(lambda n, word: message(word * n), n=n, word=word)
    n.value, word.label = 3, "second"
    assert ">hohoho<" in panel.widget.children[-1].value
    assert panel.still.alt == "haha"


def test_a_bug_is_shown_and_raised():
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


def test_a_refusal_stands_beside_the_last_good_view_until_it_is_mended():
    def draw(n):
        check_count("n", n, least=1)
        return message(f"{n} goats")

    n = slider("n", 0, 5, 2)
    screen = explore(draw, n=n).widget.children[-1]
    n.value = 0
    assert "must be a whole number" in screen.notice.value and "2 goats" in screen.body.value
    screen.show(lambda: None)  # an action that draws nothing does not mend it
    assert "must be a whole number" in screen.notice.value
    n.value = 3
    assert screen.notice.value == "" and "3 goats" in screen.body.value


def test_an_option_whose_value_is_none_keeps_its_label():
    menu = choice("seen", {"unknown": None, "yes": "yes"}, "yes")
    menu.index = 0
    assert (menu.index, menu.label, menu.value) == (0, "unknown", None)


def test_a_typed_number_keeps_the_digits_that_are_shown():
    share = slider("share", 0.0, 1.0, 0.5, 0.05)
    share.value = 0.3333
    assert share.value == 0.33
