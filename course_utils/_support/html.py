"""Put a reader's text into HTML so that it stays text."""

import re
from html import escape
from typing import Any

import pandas as pd


def as_text(text: object) -> str:
    """For use between tags. It is neither markup nor mathematics."""
    return _unmatched(escape(str(text)))


def frame_html(table: pd.DataFrame, **options: Any) -> str:
    """`DataFrame.to_html`, with its labels as text."""
    return _unmatched(table.to_html(**options))


def _unmatched(html: str) -> str:
    # MathJax pairs no delimiter that stands in an element of its own.
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html)
