"""Live controls that leave a picture behind in the saved notebook."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import anywidget
import ipywidgets as widgets

from course_utils.show.views import Bundle, View, message

_LABELLED = {"style": {"description_width": "initial"}}


@dataclass(frozen=True, repr=False)
class Panel:
    """A widget, and the `still` view that stands in for it until the cell is run."""

    widget: widgets.Widget
    still: View

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        data, metadata = self.still._repr_mimebundle_()
        text = f"{self.still.alt}\nRun this cell to use its controls."
        return {**self.widget._repr_mimebundle_(), **data, "text/plain": text}, metadata


class Drawing(anywidget.AnyWidget):
    """A control that the reader clicks or draws on. Give it a `value` trait to `explore` it."""

    def extremes(self) -> list[dict[str, Any]]:
        """Trait settings at the edge of what a reader can reach. The tests try each."""
        raise NotImplementedError


class Screen(widgets.HTML):
    """The part of a panel that shows the current view."""

    def show(self, draw: Callable[[], View]) -> View:
        try:
            view = draw()
        except Exception as error:
            # Jupyter only logs a callback's error, and the old view would pass for the new one.
            self.value = message(f"{type(error).__name__}: {error}").html
            raise
        self.value = view.html
        return view


def row(*controls: widgets.Widget) -> widgets.HBox:
    """Controls side by side, wrapping on a narrow page."""
    return widgets.HBox(controls, layout={"flex_flow": "row wrap", "grid_gap": "0 16px"})


def explore(draw: Callable[..., View], **controls: widgets.Widget) -> Panel:
    """Show `draw(name=control.value, ...)`, and draw it again when a control changes."""
    screen = Screen()

    def redraw(_: object = None) -> View:
        return screen.show(lambda: draw(**{name: c.value for name, c in controls.items()}))

    for control in controls.values():
        control.observe(redraw, names="value")
    return Panel(widgets.VBox([row(*controls.values()), screen]), still=redraw())


def slider(label: str, low: float, high: float, value: float, step: float = 1) -> widgets.Widget:
    """A slider over integers if every number given is one, and over floats otherwise."""
    whole = all(isinstance(number, int) for number in (low, high, value, step))
    kind = widgets.IntSlider if whole else widgets.FloatSlider
    return kind(value, min=low, max=high, step=step, description=label, layout=_wide(), **_LABELLED)


def ladder(label: str, options: Iterable[Any], value: Any) -> widgets.Widget:
    """A slider over listed values, such as 10, 100 and 1000."""
    return widgets.SelectionSlider(
        options=list(options), value=value, description=label, layout=_wide(), **_LABELLED
    )


def choice(
    label: str, options: Iterable[Any] | Mapping[str, Any], value: Any = None
) -> widgets.Widget:
    """A drop-down list of values, or of labels mapped to values. It starts on the first."""
    listed = list(options.items() if isinstance(options, Mapping) else options)
    start = {} if value is None else {"value": value}
    return widgets.Dropdown(
        options=listed, description=label, layout={"width": "max-content"}, **start, **_LABELLED
    )


def switch(label: str, value: bool = False) -> widgets.Widget:
    return widgets.Checkbox(value, description=label, indent=False, layout={"width": "auto"})


def button(label: str, action: Callable[[], object]) -> widgets.Button:
    control = widgets.Button(description=label, layout={"width": "auto"})
    control.on_click(lambda _: action())
    return control


def _wide() -> dict[str, str]:
    return {"width": "400px", "max_width": "95%"}
