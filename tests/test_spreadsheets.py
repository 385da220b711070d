import pytest

from course_utils.spreadsheets import parse_csv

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


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "column names"),
        (b"a,b\n", "one line of data"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        (b"PK\x03\x04", "workbook"),
        (b"My garden\na,b\n1,2", "title"),
        (b"My garden,\na,b\n1,2", "title"),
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
