"""Tell how a CSV file is laid out: its separator, any title, and any row of units.

Each answer is either evident or refused, with the edit that would settle it.
"""

import re
from itertools import pairwise

from course_utils.errors import InputError

Lines = dict[int, list[str]]  # cells by line number

_SEPARATORS = ",;\t|"
_QUOTED = re.compile(r'(?<![^,;\t| \r\n])"(?:[^"]++|"")*+"')
_LINE_BREAK = re.compile(r"\r\n?|\n")
_NUMBER = re.compile(r"[-+−$£€]?[.,]?[0-9][0-9.,' ]*+(?:[eE][-+]?[0-9]+)?%?")
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
_MEASURE = r"""(?: [kdcmµμun]? (?:m|g|s|l|L|mol|Hz|Pa|J|W|V|cal) | °\ ?[CF]? | deg\ ?[CF]? | [%$£€]
    | (?:year|yr|month|week|day|hour|hr|minute|min|second|sec|lb|mile|metre|meter|gram|degree)s?
    | h | in | ft | oz | mph | bpm | ppm | mmHg | hPa | dB | percent | count | USD | EUR | GBP
    ) (?: \^?[23²³] )?"""
_UNIT = re.compile(rf"[(\[]? {_MEASURE} (?: / {_MEASURE} )* [)\]]?", re.VERBOSE)
_FILLER = re.compile(r"[-–—]*|units?:?", re.IGNORECASE)
_BRACKETED = re.compile(r"[(\[][^,]*[)\]]")
# What people write where a measurement is missing or inexact.
_NO_MEASUREMENT = re.compile(
    r"\W*+(?:[0-9].*|unknown|missing|absent|blank|none|null|nan?|n\W[ad]|nd|no\b.*|not\b.*)?\W*",
    re.IGNORECASE,
)


def find_separator(text: str) -> str:
    """The mark that is as good as any other on every count, and better on one."""
    lines = list(filter(str.strip, _LINE_BREAK.split(_QUOTED.sub("x", text))))
    faults = {mark: found for mark in _SEPARATORS if (found := _faults(mark, lines))}
    if not faults:
        return max(_SEPARATORS, key="".join(lines[:1]).count)
    least = tuple(map(min, zip(*faults.values(), strict=True)))
    if len(best := [mark for mark in faults if faults[mark] == least]) == 1:
        return best[0]
    raise InputError(
        f"The cells might be separated by {' or by '.join(map(repr, faults))}. Say which in a new "
        "first line, such as sep=; or sep=, alone."
    )


def _faults(mark: str, lines: list[str]) -> tuple[int, ...]:
    """What counts against a mark as the separator, or nothing if it runs through no table.

    It may start late, come unevenly, be spaced like punctuation, or not be a tab.
    """
    counts = [line.count(mark) for line in lines]
    start = next((i for i, pair in enumerate(pairwise(counts)) if all(pair)), len(counts))
    tight = counts and counts[-1] and not _is_spaced(lines[-1], mark)
    while start + 1 < len(lines) and _is_spaced(lines[start], mark) and tight:
        start += 1  # here the mark is punctuation, unlike in the last row
    counts = counts[start:]
    if 2 * counts.count(0) >= len(counts):
        return ()
    uneven = len(counts) - counts.count(counts[0])
    # Nobody types a tab inside a cell, though some put one after each separator.
    if mark == "\t" and re.search("[,;|]\t", lines[start]):
        return start, uneven, True, True
    return start, uneven, _is_spaced(lines[start], mark), mark != "\t"


def _is_spaced(line: str, mark: str) -> bool:
    """Whether the mark has a space after it wherever it occurs, as in a sentence."""
    line = _QUOTED.sub("x", line).rstrip(f"{mark} ")
    return 0 < line.count(mark) == line.count(f"{mark} ")


def title_lines(lines: Lines, text: str, separator: str) -> list[int]:
    """The numbers of the lines above the column names: those of one cell, or of prose."""
    typed = _LINE_BREAK.split(text)
    filled = {number: sum(map(bool, cells)) for number, cells in lines.items()}
    spaced = {number for number in lines if _is_spaced(typed[number - 1], separator)}
    # In a file typed with a space after each separator, that is no sign of prose.
    for prose in (spaced if 2 * len(spaced) < len(lines) else set(), set()):
        top = next((n for n in lines if filled[n] > 1 and n not in prose), 0)
        title = [number for number in lines if number < top]
        if not title:
            return []
        last = title[-1]
        if len(lines[last]) == len(lines[top]) == 2 and not lines[last][0]:
            return title[:-1]  # one column, beside row labels that have no name
        named = _are_names(lines[top], [lines[number] for number in lines if number > top])
        if named or last not in prose:
            break
    # A blank line sets a title apart. Without one, the two lines may belong to one table.
    alike = filled[last] >= filled[top] or top in spaced
    if not named or (alike and top == last + 1):
        raise InputError(
            f"Line {last} may be a title, or may name the columns. If it is a title, delete it. "
            "If not, name every column, with no space after the separators. For a single column "
            "with commas in its cells, add the first line sep=; above it."
        )
    return title


def _are_names(cells: list[str], rows: list[list[str]]) -> bool:
    """Names are not measurements, and do not come again in their own columns."""
    if any(_NUMBER.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in cells):
        return False
    others = (row for row in rows if row != cells)
    return not any(a and a == b for row in others for a, b in zip(cells, row, strict=False))


def is_units(number: int, rows: list[list[str]]) -> bool:
    """Whether the first of the rows under the names, on line `number`, gives units."""
    first, *rest = rows
    cells = {i: cell for i, cell in enumerate(first) if cell}
    cells = {i: cell for i, cell in cells.items() if not _FILLER.fullmatch(cell)} or cells
    recurs = any(row[i] == cell for row in rest for i, cell in cells.items())
    if recurs or not rest or any(map(_NUMBER.fullmatch, cells.values())):
        return False
    below = [(cell, *_tally([row[i] for row in rest])) for i, cell in cells.items()]
    if below and all(_UNIT.fullmatch(c) and numbers and not words for c, numbers, words in below):
        return True
    over_numbers = [cell for cell, numbers, words in below if numbers > words]
    apart = len(over_numbers) == len(cells) or all(map(_BRACKETED.fullmatch, cells.values()))
    explained = all(map(_NO_MEASUREMENT.fullmatch, cells.values()))
    dashes = all(map(_FILLER.fullmatch, cells.values()))
    if (
        any(map(_UNIT.fullmatch, over_numbers))
        or (apart and not explained)
        or (dashes and over_numbers)
    ):
        raise InputError(
            f"Line {number} may give units, or may be a case. If it gives units, delete it. If it "
            "is a case, move it below another."
        )
    return False


def _tally(column: list[str]) -> tuple[int, int]:
    """How many cells are numbers, and how many are labels, leaving out those for a gap."""
    others = [cell for cell in column if not _NUMBER.fullmatch(cell)]
    return len(column) - len(others), sum(not _NO_MEASUREMENT.fullmatch(cell) for cell in others)
