"""A panel that walks through an algorithm one step at a time."""

from collections.abc import Callable

import ipywidgets as widgets

from course_utils.errors import InputError
from course_utils.show.controls import Panel, button, explore, row, slider
from course_utils.show.views import View


def stepper(
    draw: Callable[..., View],
    count: int,
    *,
    start: int = 0,
    label: str = "step",
    **controls: widgets.Widget,
) -> Panel:
    """Show `draw(step, name=control.value, ...)` for steps 0 to `count - 1`, from `start`."""
    if not 0 <= start < count:
        raise InputError(f"A stepper of {count} step(s) cannot start at step {start}.")
    step = slider(label, 0, count - 1, start)

    def move(by: int) -> None:
        step.value += by  # the slider stops at its ends

    back, forward = button("Back", lambda: move(-1)), button("Next", lambda: move(1))

    def grey_out(_: object = None) -> None:
        back.disabled, forward.disabled = step.value == step.min, step.value == step.max

    step.observe(grey_out, names="value")
    grey_out()
    panel = explore(lambda step, **values: draw(step, **values), step=step, **controls)
    screen = panel.widget.children[-1]
    panel.widget.children = (row(back, forward, step, *controls.values()), screen)
    return panel
