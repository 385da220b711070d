"""Split BIF text into words and punctuation, keeping track of where each came from."""

import re

# Commas are optional in BIF, so they are skipped with the spaces and comments.
_TOKEN = re.compile(
    r"""(?: [\s,]++ | //[^\r\n]*+ | /\*.*?\*/ )*+
        ( [{}()|;] | "[^"\r\n]*+" | /\* | (?: [^\s,{}()|;"/]++ | /(?![/*]) )++ | " | \Z )""",
    re.VERBOSE | re.DOTALL,
)
# Free text up to a semicolon. Some files leave the semicolon out, so a closing brace ends it too.
_PROPERTY = re.compile(r'(?: "[^"]*+" | \{[^{}]*+\} | [^;}] )*+ ;?', re.VERBOSE)
_NUMBER = re.compile(r"\+?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]{1,4})?|-0(?:\.0*)?")
_PUNCTUATION = ("{", "}", "(", ")", "|", ";", "")


class BifError(ValueError):
    """The text is not a valid BIF network."""


class Tokens:
    """A cursor in the text. `next` is the coming token, or "" at the end."""

    def __init__(self, text: str) -> None:
        self._text, self._end = text, 0
        self.next, self.offset = "", 0
        self._advance()

    def error(self, problem: str, offset: int | None = None) -> BifError:
        before = self._text[: self.offset if offset is None else offset]
        line = 1 + max(before.count("\n"), before.count("\r"))
        return BifError(f"Line {line}: {problem}")

    def expect(self, *options: str) -> str:
        """Take one of `options`, passing over any properties."""
        self.properties()
        if self.next not in options:
            raise self._unexpected(" or ".join(map(repr, options)))
        return self._advance()

    def properties(self) -> list[str]:
        """The text of the properties that come next."""
        texts = []
        while self.next == "property":
            match = _PROPERTY.match(self._text, self._end)
            assert match  # the pattern fits empty text
            texts.append(match[0])
            self._end = match.end()
            self._advance()
        return texts

    def name(self) -> str:
        if self.next in _PUNCTUATION:
            raise self._unexpected("a name")
        return self._advance().strip('"')

    def names(self, closer: str) -> list[str]:
        names = []
        while self.next not in _PUNCTUATION:
            names.append(self.name())
        self.expect(closer)
        return names

    def numbers(self) -> list[float]:
        """Probabilities up to a semicolon."""
        numbers = []
        while _NUMBER.fullmatch(self.next) and float(self.next) <= 1.05:
            numbers.append(float(self._advance()))
        if self.next != ";":
            raise self._unexpected("a probability or ';'")
        self._advance()
        return numbers

    def _advance(self) -> str:
        match = _TOKEN.match(self._text, self._end)
        assert match  # some alternative fits any text
        taken, self.next = self.next, match[1]
        self.offset, self._end = match.span(1)
        if self.next in ('"', "/*"):
            raise self.error(f"This {self.next} is never closed.")
        return taken

    def _unexpected(self, wanted: str) -> BifError:
        found = repr(self.next[:40]) if self.next else "the end of the file"
        return self.error(f"Expected {wanted}, found {found}.")
