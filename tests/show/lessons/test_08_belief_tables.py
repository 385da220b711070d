import re

from course_utils.show.belief_tables import posterior


def test_a_few_states_keep_their_order_with_a_bar_and_a_mark_each():
    html = posterior("v", {"low": 0.6, "high": 0.4}, {"low": 0.25, "high": 0.75}).html
    assert re.findall(r"(?:width|left):([\d.]+)%", html) == ["25.0", "60.0", "75.0", "40.0"]


def test_many_states_are_all_shown_with_the_likeliest_first():
    after = {f"s{i}": i / 190 for i in range(20)}
    html = posterior("$a$", dict.fromkeys(after, 0.05), after).html
    assert re.findall(r">(s\d+)<", html) == list(after)[::-1]
    assert "$a$" not in html
