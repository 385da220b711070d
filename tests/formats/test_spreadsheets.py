import csv
from io import StringIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_utils.formats.csv.reading import parse_csv

CLEAN = 'soil,slugs\nclay loam,None\n"é, wet",\n007,Many\n'
CELLS = {"soil": ["clay loam", "é, wet", "007"], "slugs": ["None", "", "Many"]}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n,,,\n"),
        CLEAN.replace("clay loam", "clay\u00a0loam "),
        CLEAN.replace('wet",', 'wet" ,#N/A'),
        "sep=;\nsoil;slugs\nclay loam;None\né, wet;\n007;Many",
        "\nsoil\tslugs\nclay loam\tNone\né, wet\t\n007\tMany",
        ',soil,slugs\n0,"clay\nloam",None\n1,"é, wet",\n2,007,Many\n',
    ],
)
def test_every_way_of_saving_gives_the_same_cells(text):
    assert parse_csv(text.encode()).to_dict("list") == CELLS


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("title", ["", "My garden\n", "My garden, May 2024\n\n"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "rows",
    [
        [["Name", "Height, m"], ["Ann", "1,5"]],
        [["Name", "Height, m"], ["Ann", "2"], ["Bob", "1,5"], ["Cy", "1,7"]],
        [["a", "b", "c"], ["1,5", "2,5", "3,5"], ["1,1", "2,2", "3,3"]],
        [["id", "tags"], ["1", "a;b"], ["2", "c;d"], ["3", "e|f"]],
        [["pipe", "2023", "2024"], ['5" wide', "", ""], ["", "o'clock", ""]],
    ],
)
def test_separators_inside_cells_and_titles(rows, separator, title, quoting):
    file = StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting).writerows(rows)
    table = parse_csv((title + file.getvalue()).encode())
    assert [list(table.columns), *table.to_numpy().tolist()] == rows
    assert table.attrs["skipped"] == (["Line 1 is a title."] if title else [])


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("sep=;\na;b,c\n1;2,3", {"a": ["1"], "b,c": ["2,3"]}),
        ("sep=,\r\na;b,c\r\n1;2,3", {"a;b": ["1;2"], "c": ["3"]}),
        ('"sep=;";\nHeight\n1,5', {"Height": ["1,5"]}),
        ("a\tb,c,d\n1\t2,3,4", {"a": ["1"], "b,c,d": ["2,3,4"]}),
        ("a,\tb\n1,\t2", {"a": ["1"], "b": ["2"]}),
        ("a, b\nx;y, z\nx, w", {"a": ["x;y", "x"], "b": ["z", "w"]}),
        ("a, b\nx, y\nz,", {"a": ["x", "z"], "b": ["y", ""]}),
        ("a, b\nx, y\nz,1\nz,2\nz,3", {"a": ["x", "z", "z", "z"], "b": ["y", "1", "2", "3"]}),
        ("a, b\n1,2\n3,4", {"a": ["1", "3"], "b": ["2", "4"]}),
        ("a,b\n-,-\n+,-", {"a": ["-", "+"], "b": ["-", "-"]}),
        ("a, b\n1,2", {"a": ["1"], "b": ["2"]}),
        (
            "Name;Place, county\nAnn;York, Yorks",
            {"Name": ["Ann"], "Place, county": ["York, Yorks"]},
        ),
        ("soil\nclay\nsand", {"soil": ["clay", "sand"]}),
        (",soil\n0,clay\n1,sand", {"soil": ["clay", "sand"]}),
    ],
)
def test_the_separator(text, cells):
    assert parse_csv(text.encode()).to_dict("list") == cells


@pytest.mark.parametrize("units", [",m,kg", "-,(m),[kg]", "Units,cm,%", ",°C,", ",m/s,µg/m³"])
def test_a_title_and_units_are_not_cases(units):
    text = f"Survey,,\n# May,,\n,,\nname,height,mass\n{units}\nAnn,1.5,60\nBob,NA,70\n"
    table = parse_csv(text.encode())
    assert table["mass"].to_dict() == {6: "60", 7: "70"}
    assert table.attrs["skipped"] == ["Lines 1 to 2 are a title.", "Line 5 gives units."]


@pytest.mark.parametrize(
    "case",
    [
        "Cy,unknown,unknown",
        ",unknown,",
        ",<5,<5",
        ",(none),?",
        "m,,",
        "m,-,",
        "Cy,tall,heavy",
        ",m,80",
    ],
)
def test_a_first_case_is_not_taken_for_units(case):
    table = parse_csv(f"name,height,mass\n{case}\nAnn,1.5,60\nBob,1.7,70\n".encode())
    assert (table.loc[2].tolist(), table.attrs["skipped"]) == (case.split(","), [])


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*',,,;\t|"\n\n\r a1-', ", ", "kg", "b"]), max_size=30).map("".join)
)
def test_any_text_gives_a_table_or_our_refusal(text):
    try:
        table = parse_csv(text.encode())
    except ValueError as error:
        assert str(error).startswith(("Line ", "The file ", "The cells "))
    else:
        assert len(table) and all(table.columns) and table.columns.is_unique


def test_a_label_that_is_spelt_like_a_unit():
    assert parse_csv(b"sex,size\nm,m\nf,1\nm,2\nf,m\nf,3").index.tolist() == [2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "column names"),
        (b"a,b\n", "one line of data"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        (b"PK\x03\x04", "workbook"),
        (b"a;b,c\n1;2,3", "',' or by ';'.* sep=;"),
        (b"a, b\nx;y, z\nx;z, w", "might be separated"),
        (b"a,\n1,2\n3,4", "Line 1 may be a title"),
        (b"soil,\nclay,many\nsand,few\nclay,few", "Line 1 may be a title"),
        (b"a,b\n1,2,3\n4,5,6", "Line 2 has '3'"),
        (b"Height\n1,5\n1,7", "Line 1 may be a title.*sep=;"),
        (b"Place\nYork, UK\nNice, France", "Line 1 may be a title.*sep=;"),
        (b"My garden, May\nsoil,slugs\nclay,many", "Line 1 may be a title"),
        (b"Name;Height, m\nAnn;1,5\nBob;1,6;x", "sep=;"),
        (b"name,race\n,furlongs\nAnn,5\nBob,6", "Line 2 may give units"),
        (b"name,height\n,-\nAnn,5\nBob,6", "Line 2 may give units"),
        (b"name,size\n,m\nAnn,5\nBob,6\nCy,xl", "Line 2 may give units"),
        (b"name,height\nAnn,m\nBob,2\nCy,1", "Line 2 may give units"),
        (b"soil,slugs\n(kind),(how many)\nclay,few", "Line 2 may give units"),
        (b"a,a\n1,2", "'a' twice"),
        (b"a,b\n1,2\n\n1,2,3", "Line 4 has '3'"),
        (b"a,b\n1,2\nSource: me", "Line 3 has 1 cell"),
        (b'a,b\n"1,2\n3,4', "Line 2 has a quotation mark"),
        (b"a,b\n1,2\na,b\n3,4", "Line 3 repeats"),
        (b"a,b\nx,2\nTotal,2", "totals"),
    ],
)
def test_a_refusal_names_the_cause(content, cause):
    with pytest.raises(ValueError, match=cause):
        parse_csv(content)


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (b"a\n" * 5_000_001, "10 MB"),
        (b",".join(b"c%d" % i for i in range(1001)) + b"\n" + b"x," * 1000 + b"x", "1,000"),
    ],
    ids=["bytes", "columns"],
)
def test_a_file_past_a_limit_is_refused(content, limit):
    with pytest.raises(ValueError, match=f"past the limit of {limit}"):
        parse_csv(content)
