"""Read and write BIF, the Bayesian Interchange Format."""

import gzip
import re
import reprlib
import zlib
from dataclasses import dataclass, field
from io import BytesIO
from itertools import product
from math import prod
from os import PathLike
from os.path import expanduser
from pathlib import Path
from typing import Any

import numpy as np

from course_utils.arguments import check_name
from course_utils.networks.bif_tokens import BifError, Tokens
from course_utils.networks.factor import Factor
from course_utils.networks.network import DPIN, sums_to_one

MOST_BYTES = 64 * 2**20  # after decompression
MOST_ENTRIES = 2**25  # in all the tables, which `default` rows can make far larger than the file
MOST_PARENTS = 30

_Positions = dict[str, int]  # a variable's states in order, each with its position


@dataclass
class _Block:
    """A probability block as written. Each row is its offset, its label and its numbers."""

    offset: int
    names: list[str]
    noisy_max: bool = False
    rows: list[tuple[int, str | tuple[str, ...], list[float]]] = field(default_factory=list)


def read_bif(path: str | PathLike[str]) -> DPIN:
    """Read a .bif or .bif.gz file."""
    with open(expanduser(path), "rb") as file:
        return parse_bif(file.read(MOST_BYTES + 1), Path(path).name)


def parse_bif(content: str | bytes, name: str = "") -> DPIN:
    """Read BIF text, or the bytes of a file called `name`."""
    tokens = Tokens(content if isinstance(content, str) else _decode(content, name))
    states: dict[str, _Positions] = {}
    declared: dict[str, int] = {}
    blocks: dict[str, _Block] = {}
    while tokens.next:
        offset = tokens.offset
        keyword = tokens.expect("network", "variable", "probability")
        if keyword == "network":
            tokens.names("{")
            tokens.expect("}")
        elif keyword == "variable":
            variable = tokens.name()
            if variable in states:
                raise tokens.error(f"{variable!r} is declared twice.", offset)
            states[variable], declared[variable] = _read_states(tokens), offset
        else:
            block = _read_block(tokens, offset)
            if blocks.setdefault(block.names[-1], block) is not block:
                raise tokens.error(f"{block.names[-1]!r} has two probability blocks.", offset)
    if not states:
        raise tokens.error("The file declares no variables.")

    tables, room = {}, MOST_ENTRIES
    for variable, block in blocks.items():
        tables[variable] = _table(block, states, tokens, room)
        room -= tables[variable].values.size
    # The dialect with noisy-max blocks may also declare a variable that it never uses.
    if any(block.noisy_max for block in blocks.values()):
        used = {name for block in blocks.values() for name in block.names}
        states = {name: options for name, options in states.items() if name in used}
    for variable in states:
        if variable not in tables:
            raise tokens.error(f"{variable!r} has no probability block.", declared[variable])
    try:
        return DPIN(tables[variable] for variable in states)
    except ValueError as error:  # a cycle, which belongs to no one line
        raise BifError(str(error)) from None


def _decode(content: bytes, name: str) -> str:
    if name.lower().endswith(".gz") and len(content) <= MOST_BYTES:
        try:
            content = gzip.GzipFile(fileobj=BytesIO(content)).read(MOST_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise BifError(f"{name} is not a whole gzip file: {error}") from None
    if len(content) > MOST_BYTES:
        raise BifError(f"The file holds more than the limit of {MOST_BYTES >> 20} MiB of text.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise BifError(f"Line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None


def _read_states(tokens: Tokens) -> _Positions:
    tokens.expect("{")
    offset = tokens.offset
    tokens.expect("type")
    kind = re.fullmatch(r"discrete\[([0-9]{1,9})\]", "".join(tokens.names("{")))
    if not kind:
        raise tokens.error("Expected a type such as 'discrete [ 2 ]'.", offset)
    states = tokens.names("}")
    if not 0 < int(kind[1]) == len(states) == len(set(states)):
        found = f"{len(states)}: {reprlib.repr(states)}"
        raise tokens.error(f"Expected {kind[1]} different states, found {found}.", offset)
    if tokens.expect(";", "}") == ";":
        tokens.expect("}")
    return {state: i for i, state in enumerate(states)}


def _read_block(tokens: Tokens, offset: int) -> _Block:
    tokens.expect("(")
    child = tokens.name()
    if tokens.next == "|":
        tokens.expect("|")
    block = _Block(offset, [*tokens.names(")"), child])
    tokens.expect("{")
    while True:
        block.noisy_max |= any(re.search(r"function\W+max", text) for text in tokens.properties())
        offset = tokens.offset
        kind = tokens.expect("(", "table", "default", "}")
        if kind == "}":
            return block
        label = tuple(tokens.names(")")) if kind == "(" else kind
        block.rows.append((offset, label, tokens.numbers()))


def _table(block: _Block, states: dict[str, _Positions], tokens: Tokens, room: int) -> Factor:
    *parents, child = block.names
    offset = block.offset
    try:
        for name in block.names:
            check_name(name, states)
        if len(set(block.names)) < len(block.names):
            raise ValueError(f"The block of {child!r} names a variable twice.")
        if len(parents) > MOST_PARENTS:
            raise ValueError(f"{child!r} has more than the limit of {MOST_PARENTS} parents.")
        shape = [len(states[name]) for name in block.names]
        if prod(shape) > room:
            raise ValueError(f"The tables pass the limit of {MOST_ENTRIES:,} entries in all.")
        table = np.full(shape, np.nan)
        unset = np.ones(shape[:-1], dtype=bool)
        seen = set()
        # A default fills whatever the other rows leave, wherever it is written.
        for offset, label, numbers in sorted(block.rows, key=lambda row: row[1] == "default"):  # noqa: B007
            where = unset if label == "default" else _rows_named(label, parents, states)
            if label in seen or (label != "default" and not unset[where].all()):
                raise ValueError(f"A row of {child!r} is given twice.")
            seen.add(label)
            table[where] = _rows(numbers, shape if label == "table" else shape[-1:], child)
            unset[where] = False
        offset = block.offset
        if block.noisy_max and unset.any():
            table[unset] = _noisy_max(table)[unset]
            unset = np.isnan(table[..., 0])
        if unset.any():
            index = np.unravel_index(unset.argmax(), unset.shape)
            case = ", ".join([*states[name]][i] for name, i in zip(parents, index, strict=True))
            raise ValueError(f"The table of {child!r} has no row for ({case}).")
        return Factor({name: states[name] for name in block.names}, table)
    except ValueError as error:
        raise tokens.error(str(error), offset) from None


def _rows_named(label: Any, parents: list[str], states: dict[str, _Positions]) -> Any:
    if label == "table":
        return ...
    if len(label) != len(parents):
        raise ValueError(f"A row needs one state for each of {parents}, but has {len(label)}.")
    for parent, state in zip(parents, label, strict=True):
        if state not in states[parent]:
            check_name(state, states[parent], f"state of {parent!r}")
    return tuple(states[parent][state] for parent, state in zip(parents, label, strict=True))


def _rows(numbers: list[float], shape: list[int], child: str) -> np.ndarray:
    if len(numbers) != prod(shape):
        raise ValueError(f"Expected {prod(shape)} numbers for {child!r}, found {len(numbers)}.")
    # In a whole table the child changes slowest.
    rows = np.array(numbers).reshape(shape[-1], -1).T
    if not sums_to_one(rows).all():
        total = rows[sums_to_one(rows).argmin()].sum()
        raise ValueError(f"A row of {child!r} sums to {total:g}, not 1.")
    return rows.reshape(shape)


def _noisy_max(table: np.ndarray) -> np.ndarray:
    """Each parent away from its first state draws from its own row; the child is the highest."""
    at_most = np.ones(table.shape[-1])
    for parent in range(table.ndim - 1):
        alone = table[tuple(slice(None) if i == parent else 0 for i in range(table.ndim - 1))]
        own = alone.cumsum(axis=1) / alone.sum(axis=1, keepdims=True)
        own[0] = 1
        at_most = at_most[..., None, :] * own
    at_most[(0,) * (table.ndim - 1)] = np.nan  # the row with no cause must be written out
    return np.diff(at_most, prepend=0)


def format_bif(network: DPIN) -> str:
    """The network as BIF text. States that are not strings are read back as strings."""
    if not isinstance(network, DPIN):
        raise ValueError("BIF holds directed networks only.")
    lines = ["network unknown {", "}"]
    quoted = {name: list(map(_quote, states)) for name, states in network.states.items()}
    for name, states in quoted.items():
        if len(set(states)) < len(states):
            raise ValueError(f"Two states of {name!r} would be written as the same text.")
        kind = f"  type discrete [ {len(states)} ] {{ {', '.join(states)} }};"
        lines += [f"variable {_quote(name)} {{", kind, "}"]
    for name, table in network.tables.items():
        parents = network.parents(name)
        given = f" | {', '.join(map(_quote, parents))}" if parents else ""
        lines.append(f"probability ( {_quote(name)}{given} ) {{")
        rows = table.values.reshape(-1, len(quoted[name])).tolist()
        for case, row in zip(product(*(quoted[p] for p in parents)), rows, strict=True):
            label = f"({', '.join(case)})" if parents else "table"
            lines.append(f"  {label} {', '.join(map(repr, row))};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def write_bif(network: DPIN, path: str | PathLike[str]) -> None:
    """Write a .bif file, or a compressed one if the name ends in .gz."""
    content = format_bif(network).encode()
    compress = Path(path).suffix.lower() == ".gz"
    Path(expanduser(path)).write_bytes(gzip.compress(content, mtime=0) if compress else content)


def _quote(name: object) -> str:
    text = str(name)
    if re.search(r'["\r\n]', text):
        raise ValueError(
            f"BIF cannot hold {text!r}: a name may have no double quote or line break."
        )
    return text if re.fullmatch(r"[\w.+<>=-]+", text) and text != "property" else f'"{text}"'
