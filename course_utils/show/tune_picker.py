"""Controls with which the reader brings a tune of their own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets as widgets

from course_utils.music.melody import Melody
from course_utils.music.reading import MOST_BYTES, parse_tunes, read_tunes
from course_utils.music.top_line import Tune
from course_utils.show.controls import choice, row
from course_utils.show.views import message


class TunePicker(widgets.VBox):
    """Upload a file or type its path, then pick a tune and a part.

    `on_melody` gets each Melody picked, and `melody` holds the latest (None at first). A
    ValueError, from the file or from `on_melody`, is shown as text under the controls.
    """

    def __init__(self, on_melody: Callable[[Melody], object]) -> None:
        self.melody: Melody | None = None
        self.upload = widgets.FileUpload(
            accept=",".join(MOST_BYTES), description="Upload a tune", layout={"width": "auto"}
        )
        self.path = widgets.Text(
            description="or its path",
            placeholder="my_tune.mid, then Enter",
            continuous_update=False,
        )
        self.tune, self.part = choice("Tune", []), choice("Part", [])
        self.status = widgets.HTML(message("Bring a MIDI, MusicXML, ABC or kern file.").html)
        self._on_melody = on_melody
        self._tunes: list[Tune] = []
        self._refilling = False
        super().__init__([row(self.upload, self.path), row(self.tune, self.part), self.status])
        self._refill(self.tune, [])
        self._refill(self.part, [])
        self._watch(self.upload, "value", self._open_upload)
        self._watch(self.path, "value", self._open_path)
        self._watch(self.tune, "index", self._pick_tune)
        self._watch(self.part, "index", self._pick_part)

    def _watch(self, control: widgets.Widget, trait: str, action: Callable[[], None]) -> None:
        def respond(_: Any) -> None:
            if not self._refilling:
                with self._errors_as_text():
                    action()

        control.observe(respond, names=trait)

    @contextmanager
    def _errors_as_text(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            kept = f"\nStill using {self.melody.title}." if self.melody else ""
            self.status.value = message(f"{error}{kept}").html

    def _open_upload(self) -> None:
        if self.upload.value:
            file = self.upload.value[0]
            self.path.value = ""  # so that the same path can be entered again
            self._open(lambda: parse_tunes(bytes(file["content"]), file["name"]))

    def _open_path(self) -> None:
        if path := self.path.value.strip().strip("\"'"):  # "Copy as path" adds quotes
            self._open(lambda: read_tunes(path))

    def _open(self, read: Callable[[], list[Tune]]) -> None:
        self.status.value = message("Reading...").html
        self._tunes = read()
        self._refill(self.tune, [tune.title for tune in self._tunes])
        self._pick_tune()

    def _pick_tune(self) -> None:
        self._refill(self.part, [])  # a faulty tune must not offer the last one's parts
        self._refill(self.part, [part.name for part in self._tunes[self.tune.index].read_parts()])
        self._pick_part()

    def _pick_part(self) -> None:
        melody = self._tunes[self.tune.index].read_parts()[self.part.index].melody
        self._on_melody(melody)
        self.melody = melody
        self.status.value = message(repr(melody)).html

    def _refill(self, menu: widgets.Dropdown, names: list[str]) -> None:
        self._refilling = True
        menu.options = [f"{number} {name[:60]}" for number, name in enumerate(names, start=1)]
        menu.index = 0 if names else None
        menu.layout.display = None if len(names) > 1 else "none"
        self._refilling = False
