"""Work every control of a lesson, inside its kernel, as a restless reader would."""

import json
from collections.abc import Iterator
from copy import deepcopy
from itertools import combinations, product
from pathlib import Path
from time import perf_counter
from typing import Any

import ipywidgets as widgets
from ipywidgets.widgets.widget import _instances
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from course_utils.show.controls import Drawing
from course_utils.show.fields import Line, Upload
from course_utils.show.page import Unseen

AWKWARD_TEXTS = ("", " ", "<b>$\\frac{$ & “é” 🎃</b>", "a" * 5000)
AWKWARD_FILES = {"empty.mid": b"", "<b>noise.xml": bytes(range(256))}
DRIVE = (
    f"import sys; sys.path.append({str(Path(__file__).resolve().parents[1])!r})\n"
    "import scripts.drive_controls; scripts.drive_controls.report()"
)
MOST_OPTIONS = 12  # a longer list is sampled evenly, ends included

_PASSIVE: tuple[type, ...] = (
    widgets.Box,
    widgets.HTML,
    widgets.Label,
    widgets.IntProgress,
    widgets.FloatProgress,
)
_PASSIVE += (Unseen,)
_SLIDERS = (widgets.IntSlider, widgets.FloatSlider, widgets.SelectionSlider)

Setting = dict[str, Any]  # trait name to value


def with_controls_driven(notebook: NotebookNode) -> NotebookNode:
    """A copy with DRIVE as its last cell."""
    notebook = deepcopy(notebook)
    notebook.cells.append(new_code_cell(DRIVE))
    return notebook


def report() -> None:
    """Drive every widget of this kernel, and print the records as JSON."""
    print(json.dumps(drive(list(_instances.values()))))


def drive(created: list[widgets.Widget]) -> list[dict[str, Any]]:
    """Try each control's extremes, alone and in pairs within a panel.

    Returns a record per control: its name, whether it is a slider, and each change's seconds.
    """
    shown = [widget for widget in created if isinstance(widget, widgets.DOMWidget)]
    nested = {child for widget in shown for child in getattr(widget, "children", ())}
    records = []
    for panel in (widget for widget in shown if widget not in nested):
        controls = list(_controls_in(panel))
        buttons = [control for control in controls if isinstance(control, widgets.Button)]
        uploads = [control for control in controls if isinstance(control, Upload)]
        inputs = [control for control in controls if control not in buttons + uploads]
        seconds: dict[widgets.Widget, list[float]] = {control: [] for control in controls}
        _press(buttons)
        for upload, file in product(uploads, AWKWARD_FILES.items()):
            upload.choose(*file)
            _press(buttons)
        for control in inputs:
            start = _current(control)
            for setting in extremes(control):
                _apply(control, setting, seconds[control])
                _press(buttons)
            _apply(control, start, seconds[control])
        for first, second in combinations(inputs, 2):
            for end, other_end in product((0, -1), repeat=2):
                _apply(first, extremes(first)[end], seconds[first])
                _apply(second, extremes(second)[other_end], seconds[second])
        records += [
            {
                "control": getattr(control, "description", "") or type(control).__name__,
                "slider": isinstance(control, _SLIDERS),
                "seconds": seconds[control],
            }
            for control in controls
        ]
    return records


def extremes(control: widgets.Widget) -> list[Setting]:
    """Settings to try. A kind of control that is not known here is an error, never skipped."""
    if isinstance(control, Drawing):
        return control.extremes()
    if hasattr(control, "options"):
        last = len(control.options) - 1
        spread = {round(last * i / (MOST_OPTIONS - 1)) for i in range(MOST_OPTIONS)}
        return [{"index": index} for index in sorted(spread)] if control.options else [{}]
    values: tuple[Any, ...]
    if isinstance(control, widgets.Text | widgets.Textarea | Line):
        values = AWKWARD_TEXTS
    elif isinstance(control, widgets.Checkbox | widgets.ToggleButton):
        values = (False, True)
    elif hasattr(control, "max"):
        values = (control.min, type(control.value)((control.min + control.max) / 2), control.max)
    else:
        raise TypeError(f"Teach drive_controls.extremes about {type(control).__name__}.")
    return [{"value": value} for value in values]


def _controls_in(widget: widgets.Widget) -> Iterator[widgets.Widget]:
    if not isinstance(widget, _PASSIVE):
        yield widget
    for child in getattr(widget, "children", ()):
        yield from _controls_in(child)


def _current(control: widgets.Widget) -> Setting:
    return {name: getattr(control, name) for setting in extremes(control) for name in setting}


def _apply(control: widgets.Widget, setting: Setting, seconds: list[float]) -> None:
    if all(getattr(control, name) == value for name, value in setting.items()):
        return  # no callback runs, so there is nothing to time
    started = perf_counter()
    for name, value in setting.items():
        setattr(control, name, value)
    if isinstance(control, Line):
        control.enter(control.value)
    seconds.append(perf_counter() - started)


def _press(buttons: list[widgets.Button]) -> None:
    for button in buttons:
        if not button.disabled:
            button.click()
