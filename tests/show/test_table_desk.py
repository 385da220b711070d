import re
from base64 import b64decode
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from course_utils.networks import parse_bif
from course_utils.show.table_desk import TableDesk, parse_arrows

GARDEN = b"soil;slugs;note\nclay;None;\nclay;None;\nclay ;Many;\nsand;Many;\nsand;NA;\n"


def upload(desk, name, content):
    details = {"name": name, "type": "", "size": len(content), "content": memoryview(content)}
    desk.upload.value = ({**details, "last_modified": datetime.fromtimestamp(0, UTC)},)


def fit(desk, arrows, hidden=""):
    desk.arrows.value, desk.hidden.value = arrows, hidden
    desk.start.click()


@pytest.fixture
def desk():
    desk = TableDesk(pd.DataFrame({"a": ["x", "y"]}), "first", "a")
    upload(desk, "<b>garden.csv", GARDEN)
    return desk


def test_arrows_may_fan_out_chain_and_repeat():
    parents = parse_arrows("a, b -> c --> d\n\na → c\ne", "abcde")
    assert parents == {"a": [], "b": [], "c": ["a", "b"], "d": ["c"], "e": []}


def test_none_is_a_state_and_the_download_is_the_fitted_network(desk):
    assert "slugs: Many, None (missing: 1 NA)" in desk.columns.value
    fit(desk, "soil -> slugs")
    assert desk.status.value == ""
    saved = parse_bif(b64decode(re.search('text/plain;base64,([^"]*)', desk.screen.value)[1]), "x")
    assert saved.states == {"soil": ("clay", "sand"), "slugs": ("Many", "None")}
    counted_plus_one = [[2 / 5, 3 / 5], [2 / 3, 1 / 3]]
    assert np.allclose(saved.tables["slugs"].values, counted_plus_one, atol=1e-3)
    assert np.allclose(saved.tables["slugs"].values, desk.fit.model.tables["slugs"].values)


def test_a_hidden_variable_is_fitted_from_several_starts(desk):
    fit(desk, "kind -> soil, slugs", "kind = 3")
    assert desk.fit.model.states["kind"] == (1, 2, 3)
    assert len(desk.fit.runs) > 1


def test_the_readers_text_stays_text(desk):
    upload(desk, "<b>.csv", b"<b>$\\frac{$,y\n<b>,1\n")
    fit(desk, "<b>$\\frac{$ -> y")
    assert desk.status.value == ""
    assert "<b>" not in desk.columns.value + desk.screen.value


@pytest.mark.parametrize(
    ("arrows", "hidden", "cause"),
    [
        ("", "", "Type some arrows"),
        ("soil ->", "", "each end"),
        ("soil -> slug", "", "not a known column"),
        ("soil -> slugs -> soil", "", "cycle"),
        ("soil -> soil", "", "own parent"),
        ("soil -> note", "", "0 different values"),
        ("soil", "kind", "kind = 2"),
        ("soil", "soil = 2", "is a column"),
        ("soil", "kind = 2", "on no arrow"),
        ("kind", "kind = 2", "at least one column"),
        ("a, b, c -> soil", "a = 50, b = 50, c = 50", "parameters"),
    ],
)
def test_a_refused_fit_says_why_and_keeps_the_last(desk, arrows, hidden, cause):
    before = desk.fit, desk.screen.value
    fit(desk, arrows, hidden)
    assert cause in desk.status.value
    assert (desk.fit, desk.screen.value) == before


def test_a_refused_file_leaves_the_table_open(desk):
    upload(desk, "book.csv", b"PK\x03\x04")
    assert "workbook" in desk.status.value
    assert list(desk.table) == ["soil", "slugs", "note"]


DOUBTS = b"soil,gene,region\nclay,AA,EU\nClay,Aa,NA\nsand,aa,NA\nclay,Aa,AS\n"


def test_labels_that_might_be_one_are_asked_about_column_by_column(desk):
    upload(desk, "doubts.csv", DOUBTS)
    before = desk.fit
    fit(desk, "soil -> gene")
    assert "two ways" in desk.status.value and desk.fit is before
    soil, gene, _ = desk.choices.widget.children
    soil.value, gene.value = "merge them", "keep them apart"
    fit(desk, "soil -> gene")
    assert desk.fit.model.states == {"soil": ("Clay", "sand"), "gene": ("AA", "Aa", "aa")}
    assert np.allclose(desk.fit.model.tables["soil"].values, [4 / 6, 2 / 6])


@pytest.mark.parametrize(("answer", "share"), [("is missing", 2 / 4), ("is a label", 2 / 7)])
def test_the_reader_says_what_na_means(desk, answer, share):
    upload(desk, "doubts.csv", DOUBTS)
    desk.choices.widget.children[2].value = answer
    fit(desk, "region")
    assert desk.fit.model.tables["region"]["EU"] == pytest.approx(share)


def test_measurements_are_refused(desk):
    upload(desk, "heights.csv", "\n".join(["height", *(f"1.{i}1" for i in range(30))]).encode())
    fit(desk, "height")
    assert "bin them" in desk.status.value
