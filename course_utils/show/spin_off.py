"""A panel in which the reader brings a tune, hears spin-offs of it and keeps one."""

from functools import lru_cache

import ipywidgets as widgets

from course_utils.errors import InputError
from course_utils.music import Melody, composing, write_melody
from course_utils.music.writing import to_midi, to_musicxml
from course_utils.show.controls import Panel, Screen, button, choice, row, switch
from course_utils.show.file_controls import download_link
from course_utils.show.music import play_with_copy
from course_utils.show.tune_picker import TunePicker
from course_utils.show.views import View, message


def studio(tune: Melody) -> Panel:
    """Compose from `tune` until the reader uploads or names a file."""
    desk = Studio(tune)
    return Panel(desk, still=desk.compose())


class Studio(widgets.VBox):
    """`piece` is the spin-off on show, or None while the settings cannot give one."""

    def __init__(self, tune: Melody) -> None:
        self.source = tune
        self.piece: Melody | None = None
        self.take = 1
        self.picker = TunePicker(self._use)
        self.order = choice("Order", range(1, 5))
        self.bars = choice("Bars", (4, 8, 16, 32), 8)
        self.tempo = choice("Tempo", (60, 90, 120, 150, 180), 150)
        self.keep_beat = switch("Keep the beat", True)
        self.another = button("Another take", self._next_take)
        self.file_name = widgets.Text("spin_off.mid", description="File name")
        self.save = button("Save", self._save)
        self.screen, self.links, self.receipt = Screen(), widgets.HTML(), widgets.HTML()
        settings = (self.order, self.bars, self.tempo, self.keep_beat)
        for control in settings:
            control.observe(lambda _: self.compose(), names="value")
        keeping = row(self.links, self.file_name, self.save)
        super().__init__(
            [self.picker, row(*settings, self.another), self.screen, keeping, self.receipt]
        )

    def compose(self) -> View:
        return self.screen.show(self._draw)

    def _draw(self) -> View:
        self.piece, self.links.value, self.receipt.value = None, "", ""
        try:
            piece = composing.spin_off(
                [self.source],
                rng=self.take,
                order=self.order.value,
                bars=self.bars.value,
                keep_beat=self.keep_beat.value,
            )
            view = play_with_copy(piece, [self.source], self.tempo.value)
        except InputError as error:
            return message(str(error))
        self.piece, self.links.value = piece, _download_links(piece, self.tempo.value)
        return view

    def _use(self, tune: Melody) -> None:
        self.source = tune
        self.compose()

    def _next_take(self) -> None:
        self.take += 1
        self.compose()

    def _save(self) -> None:
        if self.piece is None:
            outcome = "There is no spin-off to save yet."
        else:
            try:
                path = write_melody(
                    self.piece, self.file_name.value.strip(), tempo=self.tempo.value
                )
                outcome = f"Saved {path.absolute()}"
            except InputError as error:
                outcome = str(error)
        self.receipt.value = message(outcome).html


@lru_cache(maxsize=32)
def _download_links(piece: Melody, tempo: float) -> str:
    musicxml = to_musicxml([piece], tempo=tempo).encode()
    files = (
        ("MIDI", "spin_off.mid", to_midi(piece, tempo), "audio/midi"),
        ("MusicXML", "spin_off.musicxml", musicxml, "application/vnd.recordare.musicxml+xml"),
    )
    return "Download " + " or ".join(download_link(*file) for file in files)
