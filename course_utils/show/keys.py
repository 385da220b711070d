"""The keys of a chorale: on its score, and beat by beat against other analyses."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes

from course_utils.music import keys
from course_utils.music.chorales import Chorale, read_chorale
from course_utils.show import figures, scores
from course_utils.show.figures import INK, PALE, new_figure, picture
from course_utils.show.views import Markup, Picture

Keys = Sequence[int] | np.ndarray
_COLOURS = (figures.BLUE, figures.RED, figures.GREEN, figures.PURPLE, figures.ORANGE, figures.SKY)


def note_chances(chances: np.ndarray, *names: str) -> Picture:
    """What each of two or more keys expects to hear."""
    figure, row = new_figure(1, len(names), size=(10, 3.2), sharey=True)
    described = []
    for axes, name, colour in zip(row, names, _COLOURS, strict=False):
        heights = chances[keys.KEYS.index(name)]
        axes.bar(keys.NOTES, heights, color=colour)
        axes.set(title=name, xlabel="note")
        rare = [note for note, height in zip(keys.NOTES, heights, strict=True) if height < 0.01]
        described.append(f"{name} almost never has {', '.join(rare)}.")
    row[0].set_ylabel("p(note | key)")
    figure.suptitle("Neighbouring keys differ in very few notes")
    return picture(figure, f"Bars of the chance of each note. {' '.join(described)}")


def keyed_score(chorale: Chorale, path: Keys) -> Markup:
    """The score and its sound. Notes take their key's colour, and each new key is named."""
    palette, numbers = _palette(path), chorale.note_numbers
    colours: dict[tuple[int, int], str] = {}
    for voice, melody in enumerate(chorale.voices):
        onsets = np.cumsum([0, *melody.durations[:-1]])
        colours |= {(voice, note): palette[path[int(beat)]] for note, beat in enumerate(onsets)}
    labels = {(3, int(numbers[beat, 3])): keys.KEYS[key] for key, beat, _ in _runs(path)}
    changes = ", ".join(f"{keys.KEYS[key]} from beat {beat + 1}" for key, beat, _ in _runs(path))
    alt = f"Bach's chorale {chorale.name} in four parts: {changes}."
    return scores.play(*chorale.voices, alt=alt, tempo=100, colours=colours, labels=labels)


def comparison(name: str, stay: float) -> Picture:
    """The HMM's posterior, over its best path and two other analyses of the same chorale."""
    chorale = read_chorale(name)
    trellis = keys.key_trellis(chorale, stay)
    posterior, path, analyst = trellis.posterior(), trellis.viterbi()[0], keys.analyst_keys(name)
    rows: dict[str, Keys] = {"Viterbi": path, "window": keys.windowed_keys(chorale)}
    agree = [np.mean(np.equal(row, analyst)) for row in rows.values()]
    title = f"{name}: Viterbi agrees with the analyst on {agree[0]:.0%} of beats, the window on "
    title += f"{agree[1]:.0%}"
    margins = {"left": 0.12, "right": 0.98, "top": 0.91, "bottom": 0.12, "hspace": 0.08}
    figure, (above, below) = new_figure(2, size=(10, 5), margins=margins, sharex=True)
    likeliest = np.argsort(-posterior.sum(axis=0).round(6), kind="stable")[:6]
    extent = (0.5, len(path) + 0.5, len(likeliest) - 0.5, -0.5)
    above.imshow(posterior.T[likeliest], "Greys", vmin=0, vmax=1, aspect="auto", extent=extent)
    above.set_yticks(range(len(likeliest)), [keys.KEYS[key] for key in likeliest])
    above.set_title(title, size=13)
    _ribbons(below, {**rows, "analyst": analyst}, _palette([*analyst, *path]))
    below.set_xlabel(
        "beat (above: the smoothed chance of each key, from white for 0 to black for 1)"
    )
    found = ", ".join(keys.KEYS[key] for key, _, _ in _runs(path))
    return picture(figure, f"{title}. The best path goes through {found}.")


def _ribbons(axes: Axes, rows: Mapping[str, Keys], palette: Mapping[int, str]) -> None:
    for height, path in enumerate(rows.values()):
        runs = _runs(path)
        axes.broken_barh(
            [(beat + 0.5, length) for _, beat, length in runs], (height - 0.42, 0.84),
            facecolors=[palette.get(key, PALE) for key, _, _ in runs], edgecolor="white", alpha=0.5,
        )  # fmt: skip
        for key, beat, length in runs:
            short = keys.NOTES[key % 12] + "m" * (key >= 12)
            if length / len(path) > 0.014 * len(short):
                middle = beat + 0.5 + length / 2
                axes.text(middle, height, short, ha="center", va="center", color=INK, size=12)
    axes.set_yticks(range(len(rows)), list(rows))
    axes.set_ylim(len(rows) - 0.5, -0.5)


def _runs(path: Keys) -> list[tuple[int, int, int]]:
    """Each stretch in one key, as (key, first beat, length)."""
    stretches = [(int(key), len(list(beats))) for key, beats in groupby(path)]
    firsts = np.cumsum([0] + [length for _, length in stretches]).tolist()
    return [(key, first, length) for (key, length), first in zip(stretches, firsts, strict=False)]


def _palette(path: Keys) -> dict[int, str]:
    """A colour for each key in order of appearance, and grey when the colours run out."""
    order = dict.fromkeys(map(int, path))
    return dict.fromkeys(order, figures.GREY) | dict(zip(order, _COLOURS, strict=False))
