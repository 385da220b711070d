"""Read a table of labels from a CSV file, as a spreadsheet saves it."""

import csv
import re
from io import StringIO

import pandas as pd

_SEPARATORS = ",;\t|"
_EMPTY_FORMULA = "#N/A"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx, .ods and .xls files begin
_SAVE_AS = 'Save it as "CSV UTF-8".'

_Lines = dict[int, list[str]]  # cells by line number


def parse_csv(content: bytes) -> pd.DataFrame:
    """Every cell as text, so that "None" and "007" survive. The index holds the line numbers."""
    lines = _split(_decode(content))
    if len(lines) < 2:
        raise ValueError("The file needs a line of column names, and at least one line of data.")
    first = min(lines)
    names = lines.pop(first)
    _check_rows(names, first, lines)
    rows = [(cells + [""] * len(names))[: len(names)] for cells in lines.values()]
    table = pd.DataFrame(rows, index=list(lines), columns=names).replace(_EMPTY_FORMULA, "")
    return table.loc[:, table.columns != ""]


def _decode(content: bytes) -> str:
    if content.startswith(_WORKBOOKS):
        raise ValueError(f"This is a workbook or an archive, not a CSV file. {_SAVE_AS}")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"The file is not UTF-8 text. {_SAVE_AS}") from None
    if "\0" in text:
        raise ValueError(f"The file is not UTF-8 text. {_SAVE_AS}")
    return text


def _split(text: str) -> _Lines:
    """The lines that hold something, cut at the separator that is commonest in the first."""
    text = re.sub(r"\Asep=.(?=[\r\n])", "", text)  # Excel's hint
    unquoted = re.sub(r'"[^"]*"', "x", text)
    top = next((line for line in unquoted.splitlines() if line.strip()), "")
    separator = max(_SEPARATORS, key=lambda mark: (top.count(mark), unquoted.count(mark)))
    source = StringIO(re.sub(r'" +(?=[,;\t|\r\n]|\Z)', '"', text), newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    lines, number = {}, 1
    try:
        for cells in reader:
            if any(tidy := [" ".join(cell.split()) for cell in cells]):
                lines[number] = tidy
            number = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"Line {number} has a quotation mark out of place ({error}).") from None
    return lines


def _check_rows(names: list[str], first: int, lines: _Lines) -> None:
    named = [name for name in names if name]
    if twice := [name for name in named if named.count(name) > 1]:
        raise ValueError(f"Line {first} should name the columns, but has {twice[0]!r} twice.")
    width = max(i for i, name in enumerate(names) if name) + 1
    # pandas and R write row labels in a first column with no name.
    labelled = not names[0] and len({cells[0] for cells in lines.values()}) == len(lines)
    for number, cells in lines.items():
        for i, cell in enumerate(cells):
            if cell and (i >= width or not names[i]) and not (i == 0 and labelled):
                raise ValueError(
                    f"Line {number} has {cell!r} in column {i + 1}, which line {first} does not "
                    "name. Delete any title above the column names, name every column, and put "
                    "quotes round a cell that holds the separator."
                )
        if len(cells) < width:
            raise ValueError(
                f"Line {number} has {len(cells)} cell(s), but there are {width} columns. "
                "Delete it if it is a note, or else give it a separator for each empty cell."
            )
        if [cell for cell in cells if cell] == named and len(named) > 1:
            raise ValueError(f"Line {number} repeats the column names. Delete it.")
    last, label = max(lines), next(cell for cell in lines[max(lines)] if cell)
    alone = sum(label in cells for cells in lines.values()) == 1
    if alone and re.fullmatch(r"(grand )?totals?:?", label, re.IGNORECASE):
        raise ValueError(f"Line {last} is a row of totals, not a case. Delete it.")
