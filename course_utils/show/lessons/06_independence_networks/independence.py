"""Figures for lesson 06, independence networks."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.ticker import PercentFormatter

from course_utils.networks.separation import Structure
from course_utils.show import figures, graphs
from course_utils.show.graph_layout import Positions
from course_utils.show.views import Picture


def side_by_side(
    title: str,
    panels: Mapping[str, Structure],
    positions: Positions,
    options: Sequence[Mapping[str, Any]] | None = None,
    height: float = 3.6,
) -> Picture:
    """Graphs on the same nodes, each under its caption and with its own `draw_graph` options."""
    margins = {**graphs.MARGINS, "top": 1 - 0.95 / height, "wspace": 0.08}
    figure, row = figures.new_figure(
        1, len(panels), size=(10, height), margins=margins, squeeze=False
    )
    for axes, caption, extras in zip(row[0], panels, options or [{}] * len(panels), strict=True):
        graphs.draw_graph(axes, panels[caption], positions, **extras)
        axes.set_title(figures.literal(caption), loc="center", weight="normal")
    figure.suptitle(figures.literal(title), x=0.02, ha="left")
    described = (f"{caption}. {graphs.describe(graph)}" for caption, graph in panels.items())
    return figures.picture(figure, f"{title}. {' '.join(described)}")


def chances(title: str, quantity: str, values: Mapping[str, float]) -> Picture:
    """A bar for the chance of one thing in each of several situations."""
    margins = {"left": 0.25, "right": 0.92, "bottom": 0.2, "top": 0.85}
    figure, axes = figures.new_figure(size=(9, 3.2), margins=margins)
    bars = axes.barh([figures.literal(name) for name in values], list(values.values()))
    axes.bar_label(bars, fmt="{:.1%}", padding=4)
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlim=(0, 1), xlabel=figures.literal(quantity), title=figures.literal(title))
    listed = "; ".join(f"{name} {value:.1%}" for name, value in values.items())
    return figures.picture(figure, f"{title}. Bars for the {quantity}: {listed}.")


def growth(title: str, sizes: Sequence[int], counts: Mapping[str, Sequence[int]]) -> Picture:
    """Free parameters against the number of variables, on a log scale."""
    figure, axes = figures.new_figure()
    for (name, line), style in zip(counts.items(), ("-", "--", ":", "-."), strict=False):
        axes.semilogy(sizes, [float(count) for count in line], style, label=figures.literal(name))
    axes.set(xlabel="yes-or-no variables", ylabel="free parameters", title=figures.literal(title))
    axes.legend()
    ends = "; ".join(f"{name} {line[-1]:,}" for name, line in counts.items())
    return figures.picture(figure, f"{title}. Free parameters at {sizes[-1]} variables: {ends}.")
