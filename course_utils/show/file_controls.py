"""The parts of a panel that opens a reader's file, or offers one to download."""

from collections.abc import Callable, Sequence
from html import escape

import ipywidgets as widgets

from course_utils.show.views import data_uri

Action = Callable[[], None]

_LONGEST_REASON = 600


def upload_box(label: str, suffixes: str) -> widgets.FileUpload:
    return widgets.FileUpload(accept=suffixes, description=label, layout={"width": "auto"})


def path_box(example: str) -> widgets.Text:
    """Goes beside an upload box, for a file that is already on the kernel's machine."""
    return widgets.Text(
        description="or its path", placeholder=f"{example}, then Enter", continuous_update=False
    )


def typed_path(box: widgets.Text) -> str:
    return str(box.value).strip().strip("\"'")  # "Copy as path" adds quotes


def reason(error: Exception) -> str:
    """An error's text, cut short if it quotes a great deal of a file."""
    text = str(error)
    return text if len(text) <= _LONGEST_REASON else text[:_LONGEST_REASON] + " …"


def download_link(text: str, file_name: str, content: bytes, mime_type: str) -> str:
    """The link carries the file, so it reaches the reader's own machine from Binder too."""
    uri = data_uri(content, mime_type)
    style = "color:var(--jp-content-link-color);text-decoration:underline"
    return f'<a download="{escape(file_name)}" href="{uri}" style="{style}">{escape(text)}</a>'


class Watcher:
    """Passes an action to `attempt` when the reader changes a control, but not on a refill."""

    def __init__(self, attempt: Callable[[Action], None]) -> None:
        self._attempt, self._refilling = attempt, False

    def watch(self, control: widgets.Widget, trait: str, action: Action) -> None:
        control.observe(lambda _: None if self._refilling else self._attempt(action), names=trait)

    def refill(self, menu: widgets.Dropdown, options: Sequence[str], index: int | None) -> None:
        self._refilling = True
        try:
            menu.options = options
            menu.index = index
        finally:
            self._refilling = False
