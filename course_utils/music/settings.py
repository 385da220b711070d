"""Bach's settings of hymn tunes, with the chord that music21 hears on each beat."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, groupby

import networkx as nx
import numpy as np
import pandas as pd

from course_utils.music.chords import Key
from course_utils.paths import DATA

FILE = DATA / "chorale_chords.csv"
UNLABELLED = "?"

_PHRASE = 6  # moves of the melody
_SHARED_PHRASES = 0.4  # generous, since joining two tunes does less harm than a leak


@dataclass(frozen=True, repr=False)
class Setting:
    """One chorale. Settings of the same melody have the same `tune`.

    notes:  the soprano on each beat, in semitones above the key note, from 0 to 11.
    chords: each beat's name in `CHORDS`, or None.
    """

    name: str
    tune: str
    key: Key
    notes: tuple[int, ...]
    chords: tuple[str | None, ...]

    def __repr__(self) -> str:
        return f"Setting {self.name}: {len(self.notes)} beats in {self.key}"


@cache
def bach_settings() -> tuple[Setting, ...]:
    listed = [
        Setting(
            name,
            tune,
            Key.named(key),
            tuple(map(int, notes.split())),
            tuple(None if chord == UNLABELLED else chord for chord in chords.split()),
        )
        for name, tune, key, notes, chords in pd.read_csv(FILE).to_numpy()
    ]
    return join_tunes(listed)


def join_tunes(settings: Sequence[Setting]) -> tuple[Setting, ...]:
    """Give one name to tunes that share many phrases, in whatever order and key.

    Comparing whole melodies misses a setting that writes out a repeat, or adds a second hymn.
    """
    alike = nx.empty_graph(setting.tune for setting in settings)
    for (one, ours), (other, theirs) in combinations([(s.tune, _phrases(s)) for s in settings], 2):
        if len(ours & theirs) > _SHARED_PHRASES * min(len(ours), len(theirs)):
            alike.add_edge(one, other)
    names = {tune: min(group) for group in nx.connected_components(alike) for tune in group}
    return tuple(replace(setting, tune=names[setting.tune]) for setting in settings)


def _phrases(setting: Setting) -> set[tuple[int, ...]]:
    moves = (np.diff([note for note, _ in groupby(setting.notes)]) % 12).tolist()
    return {tuple(moves[i : i + _PHRASE]) for i in range(len(moves) - _PHRASE + 1)}


def split() -> tuple[list[Setting], list[Setting]]:
    """The settings to train on, and those held out: every setting of a fifth of the tunes."""
    settings = bach_settings()
    tunes = sorted({setting.tune for setting in settings})
    held = set(np.random.default_rng(0).permutation(tunes)[: len(tunes) // 5])
    return [s for s in settings if s.tune not in held], [s for s in settings if s.tune in held]
