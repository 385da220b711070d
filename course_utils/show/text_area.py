"""A box for several lines of the reader's text, however much they paste."""

from collections.abc import Callable
from pathlib import Path

import traitlets

from course_utils.errors import InputError
from course_utils.show.fields import Line


class TextArea(Line):
    """Ctrl+Enter calls `on_enter`. The browser sends one character past the limit, and no more."""

    _esm = Path(__file__).with_suffix(".js")

    rows = traitlets.Int().tag(sync=True)
    most_characters = traitlets.Int().tag(sync=True)

    def __init__(
        self,
        description: str,
        on_enter: Callable[[], object],
        value: str,
        *,
        rows: int,
        most_characters: int,
        placeholder: str = "",
    ) -> None:
        super().__init__(description, on_enter, value, placeholder, width=860)
        self.rows, self.most_characters = rows, most_characters

    def read(self) -> str:
        """The text, unless it is past the limit."""
        if len(self.value) > self.most_characters:
            raise InputError(f"The text is past the limit of {self.most_characters:,} characters.")
        return str(self.value)
