"""Panels in which the reader pins a chord, or brings a melody to be harmonized."""

from functools import lru_cache

import ipywidgets as widgets

from course_utils.errors import InputError
from course_utils.music.beats import opening
from course_utils.music.chords import CHORDS, KEYS
from course_utils.music.harmonizing import Harmony, bach_models, find_key, harmonize
from course_utils.music.melody import Melody, bar_length
from course_utils.music.writing import to_musicxml
from course_utils.show.controls import Panel, Screen, button, choice, explore, row
from course_utils.show.file_controls import download_link
from course_utils.show.harmony import TEMPO, beliefs, choir
from course_utils.show.tune_picker import TunePicker
from course_utils.show.views import Markup, View, message, stack


def takes(melody: Melody) -> Panel:
    """Harmonies drawn from the posterior, to hear."""
    return explore(
        lambda take: choir(harmonize(melody, rng=take)), take=choice("Draw", range(1, 7))
    )


def pinboard(melody: Melody, beat: int, chord: str) -> Panel:
    """Pin one chord of a melody in a major key, and see and hear the rest adapt."""
    free = harmonize(melody)

    @lru_cache(maxsize=64)
    def draw(beat: int, chord: str) -> View:
        harmony = harmonize(melody, pins={beat: chord})
        changed = [i for i, was in enumerate(free.chords) if harmony.chords[i] != was and i != beat]
        title = f"{chord} pinned at beat {beat}. Other beats that change: {len(changed)}"
        chances = beliefs(harmony.posterior, harmony.chords, title, height=3.1)
        return stack(chances, choir(harmony, pinned=[beat]))

    beats = choice("Beat", range(len(free.chords)), beat)  # engraving is too slow for a slider
    return explore(draw, beat=beats, chord=choice("Chord", list(CHORDS["major"]), chord))


def choir_loft(melody: Melody) -> Panel:
    """Harmonize `melody` until the reader uploads or names a file."""
    loft = Loft(melody)
    return Panel(loft, still=loft.sing())


class Loft(widgets.VBox):
    """`harmony` is the one on show, or None if the melody could not be performed."""

    def __init__(self, melody: Melody) -> None:
        self.melody = melody
        self.harmony: Harmony | None = None
        self.take: int | None = None
        self.picker = TunePicker(self._use)
        self.key = choice("Key", {"find it": ""} | {repr(key): repr(key) for key in KEYS})
        self.bars = choice("Bars", (8, 16, 32))
        self.best = button("Most probable", lambda: self._retake(None))
        self.another = button("Draw another", lambda: self._retake((self.take or 0) + 1))
        self.screen, self.link = Screen(), widgets.HTML()
        for control in (self.key, self.bars):
            control.observe(lambda _: self.sing(), names="value")
        controls = row(self.key, self.bars, self.best, self.another, self.link)
        super().__init__([self.picker, controls, self.screen])

    def sing(self) -> View:
        return self.screen.show(self._draw)

    def _draw(self) -> View:
        self.harmony, self.link.value = None, ""
        # The pickup counts, or the excerpt would end on the next phrase's pickup.
        length = float(self.bars.value * bar_length(self.melody.metre))
        try:
            # The key is the whole tune's, which its opening may not give away.
            key = self.key.value or repr(find_key(self.melody, bach_models()))
            performance = _performance(opening(self.melody, length), key, self.take)
        except InputError as error:
            return message(str(error))
        self.harmony, view, self.link.value = performance
        return view

    def _use(self, melody: Melody) -> None:
        self.melody, self.take = melody, None
        if not self.key.value:
            self.sing()
        self.key.index = 0  # the last tune's key is no guide to this one's

    def _retake(self, take: int | None) -> None:
        self.take = take
        self.sing()


@lru_cache(maxsize=32)
def _performance(melody: Melody, key: str, take: int | None) -> tuple[Harmony, Markup, str]:
    harmony = harmonize(melody, key=key, rng=take)
    kind = "The most probable harmony" if take is None else f"Draw {take}"
    caption = f"{kind}, in {key}."
    if repr(harmony.key) != key:
        caption += f" The melody is moved to suit a soprano, and sung in {harmony.key}."
    elif harmony.voices[0].pitches != melody.pitches:
        caption += " Notes are moved to suit a soprano, by octaves."
    view = stack(message(caption), choir(harmony))
    file = to_musicxml(harmony.voices, tempo=TEMPO).encode()
    mime_type = "application/vnd.recordare.musicxml+xml"
    link = download_link("Download MusicXML", "harmony.musicxml", file, mime_type)
    return harmony, view, link
