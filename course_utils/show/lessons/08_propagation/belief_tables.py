"""Posteriors in a reader's network, as HTML, so that the browser sets its names in any script."""

from collections.abc import Iterable, Mapping
from typing import Any

from course_utils._support.html import as_text
from course_utils.show.figures import BLUE, INK, PALE
from course_utils.show.views import Markup

Chances = Mapping[Any, float]

_IN_SIGHT = 10  # states that need no scrolling
_LISTED = 3


def posterior(variable: str, before: Chances, after: Chances) -> Markup:
    """A bar for every state: in their own order, or the likeliest first if they are many."""
    many = len(after) > _IN_SIGHT
    states = _ranked(after) if many else list(after)
    title = f"Belief about {variable}" + f": {len(after):,} states, likeliest first" * many
    rows = [[as_text(s), _bar(before[s], after[s]), f"{after[s]:.3g}"] for s in states]
    html = _table(["state", "black mark: before any finding", "probability"], rows)
    listed = ", ".join(f"{state} {after[state]:.3f}" for state in states)
    return Markup(f"<b>{as_text(title)}</b>{html}", f"{title}. Bars for its states: {listed}.")


def listing(marginals: Mapping[str, Chances], best: Mapping[str, Any]) -> Markup:
    """A row for each variable, with its state in the `best` explanation."""
    rows = []
    for name, chances in marginals.items():
        likeliest = ", ".join(f"{s}: {chances[s]:.3g}" for s in _ranked(chances)[:_LISTED])
        likeliest += f", … (draw it to see all {len(chances):,})" * (len(chances) > _LISTED)
        rows.append([as_text(text) for text in (name, best[name], likeliest)])
    html = _table(["variable", "best explanation", "likeliest states"], rows)
    return Markup(html, "A table of every variable's posterior, and of the best explanation.")


def _ranked(chances: Chances) -> list[Any]:
    return sorted(chances, key=lambda state: -float(f"{chances[state]:.9g}"))


def _bar(before: float, after: float) -> str:
    return (
        f'<div style="position:relative;min-width:120px;background:{PALE}">'
        f'<div style="width:{after:.1%};height:14px;background:{BLUE}"></div>'
        f'<div style="position:absolute;left:{before:.1%};top:-2px;height:18px;'
        f'margin-left:-1px;border-left:3px solid {INK}"></div></div>'
    )


def _table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        style = "text-align:left;vertical-align:middle;padding:1px 12px 1px 0"
        return "<tr>" + "".join(f'<{tag} style="{style}">{c}</{tag}>' for c in cells) + "</tr>"

    body = "".join(line("td", cells) for cells in rows)
    return f'<table style="margin:0;table-layout:auto">{line("th", headings)}{body}</table>'
