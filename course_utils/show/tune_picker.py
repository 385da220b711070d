"""Controls with which the reader brings a tune of their own."""

from collections.abc import Callable

import ipywidgets as widgets

from course_utils.errors import InputError
from course_utils.music.default_part import default_part
from course_utils.music.melody import Melody
from course_utils.music.reading import MOST_BYTES, parse_tunes, read_tunes
from course_utils.music.top_line import Tune
from course_utils.show.controls import choice, row
from course_utils.show.file_controls import Action, Watcher, path_box, typed_path, upload_box
from course_utils.show.views import message


class TunePicker(widgets.VBox):
    """Upload a file or type its path, then pick a tune and a part.

    `on_melody` gets each Melody picked, and `melody` holds the latest (None at first). A
    ValueError, from the file or from `on_melody`, is shown as text under the controls.
    """

    def __init__(self, on_melody: Callable[[Melody], object]) -> None:
        self.melody: Melody | None = None
        self.upload = upload_box("Upload a tune", ",".join(MOST_BYTES))
        self.path = path_box("my_tune.mid")
        self.tune, self.part = choice("Tune", []), choice("Part", [])
        self.status = widgets.HTML(message("Bring a MIDI, MusicXML, ABC or kern file.").html)
        self._on_melody = on_melody
        self._tunes: list[Tune] = []
        self._watcher = Watcher(self._attempt)
        super().__init__([row(self.upload, self.path), row(self.tune, self.part), self.status])
        self._refill(self.tune, [])
        self._refill(self.part, [])
        self._watcher.watch(self.upload, "value", self._open_upload)
        self._watcher.watch(self.path, "value", self._open_path)
        self._watcher.watch(self.tune, "index", self._pick_tune)
        self._watcher.watch(self.part, "index", self._pick_part)

    def _attempt(self, action: Action) -> None:
        try:
            action()
        except InputError as error:
            kept = f"\nStill using {self.melody.title}." if self.melody else ""
            self.status.value = message(f"{error}{kept}").html

    def _open_upload(self) -> None:
        if self.upload.value:
            file = self.upload.value[0]
            self.path.value = ""  # so that the same path can be entered again
            self._open(lambda: parse_tunes(bytes(file["content"]), file["name"]))

    def _open_path(self) -> None:
        if path := typed_path(self.path):
            self._open(lambda: read_tunes(path))

    def _open(self, read: Callable[[], list[Tune]]) -> None:
        self.status.value = message("Reading...").html
        self._tunes = read()
        self._refill(self.tune, [tune.title for tune in self._tunes])
        self._pick_tune()

    def _pick_tune(self) -> None:
        self._refill(self.part, [])  # a faulty tune must not offer the last one's parts
        parts = self._tunes[self.tune.index].read_parts()
        self._refill(self.part, [part.name for part in parts], default_part(parts))
        self._pick_part()

    def _pick_part(self) -> None:
        melody = self._tunes[self.tune.index].read_parts()[self.part.index].melody
        self._on_melody(melody)
        self.melody = melody
        self.status.value = message(repr(melody)).html

    def _refill(self, menu: widgets.Dropdown, names: list[str], index: int = 0) -> None:
        options = [f"{number} {name[:60]}" for number, name in enumerate(names, start=1)]
        self._watcher.refill(menu, options, index if names else None)
        menu.layout.display = None if len(names) > 1 else "none"
