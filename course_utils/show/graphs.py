"""Draw directed and undirected graphs."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgb

from course_utils.networks.separation import Structure, graph_of
from course_utils.show import figures
from course_utils.show.figures import COLOURS, GREY, INK
from course_utils.show.graph_geometry import Pills, arrowhead, halo
from course_utils.show.graph_layout import Positions, layout
from course_utils.show.views import Picture

Edge = tuple[Any, Any]

SHADED = "#BBBBBB"
FADED = "#CCCCCC"
MARGINS = {"left": 0.02, "right": 0.98, "bottom": 0.02, "top": 0.88}
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉", "_")
_BORDER = (0.7, 0.4)  # inches from the outermost centres to the edge of the axes
_MOST_STRETCH = 2.0


def label(node: object) -> str:
    """A node's name as drawn: H1 and H_1 get a subscript."""
    name = str(node)
    return name.translate(_SUBSCRIPTS) if re.fullmatch(r"[^\W\d_]_?[0-9]+", name) else name


def draw_graph(
    axes: Axes,
    graph: Structure,
    positions: Positions | None = None,
    *,
    observed: Collection[Any] = (),
    colours: Mapping[Any, str] | None = None,
    faded: Collection[Any] = (),
    labels: Mapping[Any, str] | None = None,
    edge_colours: Mapping[Edge, str] | None = None,
    extra_edges: Mapping[Edge, str] | None = None,
    cliques: Iterable[Iterable[Any]] = (),
) -> None:
    """Fill `axes` with the graph. Its data coordinates are those of `positions`.

    `extra_edges` are dashed, and `cliques` are shaded. The frame holds all of `positions`, so
    part of a graph stays where it was in the whole.
    """
    graph = graph_of(graph)
    colours, edge_colours, extra_edges = colours or {}, edge_colours or {}, extra_edges or {}
    positions = layout(graph, extra_edges) if positions is None else positions
    inches = _frame(axes, np.array(list(positions.values()), dtype=float))
    if not graph:
        return
    number = {node: i for i, node in enumerate(graph)}
    texts = [(labels or {}).get(node, label(node)) for node in graph]
    pills = Pills.fit(np.array([positions[node] for node in graph]) * inches, texts)

    def fill(name: str, shapes: list[np.ndarray], **style: Any) -> None:
        polygons = PolyCollection([s / inches for s in shapes], gid=name, clip_on=False, **style)
        axes.add_collection(polygons, autolim=False)

    outlines = [pills.outline(i) for i in number.values()]
    groups = [np.vstack([outlines[number[node]] for node in clique]) for clique in cliques]
    shades = [colour for colour, _ in zip(cycle(COLOURS), groups)]
    fill("cliques", [halo(group, 0.1) for group in groups], color=shades, alpha=0.2, zorder=0)

    dashed = {frozenset(edge) for edge in extra_edges}
    solid = [e for e in graph.edges if graph.is_directed() or frozenset(e) not in dashed]
    lines, inks, widths, heads = [], [], [], []
    for i, (a, b) in enumerate([*solid, *extra_edges]):
        chosen = extra_edges if i >= len(solid) else edge_colours
        colour = chosen.get((a, b), chosen.get((b, a)))
        inks.append(colour or (FADED if a in faded or b in faded else INK))
        widths.append((3 if colour else 1.6) * pills.scale)
        ends = sorted([number[a], number[b]])  # so that an edge bends the same way in any graph
        line = pills.route(*ends)[:: 1 if ends[0] == number[a] else -1]
        if graph.is_directed() and i < len(solid):
            line, head = arrowhead(line, (0.18 if colour else 0.14) * pills.scale)
            heads.append(head)
        lines.append(line / inches)
    styles: list[Any] = ["-"] * len(solid) + [(0, (2.5, 1.5))] * len(extra_edges)
    edges = LineCollection(lines, colors=inks, linewidths=widths, linestyles=styles or "-")
    edges.set(gid="edges", clip_on=False, zorder=1)
    axes.add_collection(edges, autolim=False)
    fill("arrowheads", heads, facecolors=inks[: len(heads)], zorder=1)

    faces = [SHADED if n in observed else _tint(colours.get(n, "white")) for n in graph]
    rims = [colours.get(node, FADED if node in faded else INK) for node in graph]
    weights = [(2.8 if node in colours else 1.5) * pills.scale for node in graph]
    fill("nodes", outlines, facecolors=faces, edgecolors=rims, linewidths=weights, zorder=2)
    for node, text in zip(graph, texts, strict=True):
        style: dict[str, Any] = {"size": 14 * pills.scale, "color": GREY if node in faded else INK}
        axes.text(*positions[node], figures.literal(text), ha="center", va="center", **style)


def network(
    structure: Structure,
    positions: Positions | None = None,
    *,
    title: str,
    alt: str | None = None,
    size: tuple[float, float] = (8, 4.2),
    **options: Any,
) -> Picture:
    """One graph as a picture. The options are those of `draw_graph`."""
    margins = {**MARGINS, "top": 1 - (0.5 + 0.25 * title.count("\n")) / size[1]}
    figure, axes = figures.new_figure(size=size, margins=margins)
    draw_graph(axes, structure, positions, **options)
    axes.set_title(figures.literal(title))
    return figures.picture(figure, alt or f"{title.rstrip('.')}. {describe(structure)}")


def describe(structure: Structure) -> str:
    """The edges in words."""
    graph = graph_of(structure)
    kind, word = ("Arrows", "to") if graph.is_directed() else ("Links", "with")
    return f"{kind}: {', '.join(f'{a} {word} {b}' for a, b in graph.edges) or 'none'}."


def _frame(axes: Axes, points: np.ndarray) -> np.ndarray:
    """Set the limits round the points. Returns the inches in a unit of x and of y."""
    room = figures.size_in_inches(axes)
    span = np.ptp(points, axis=0)
    inches = (room - 2 * np.minimum(_BORDER, room * [0.16, 0.25])) / np.maximum(span, 1e-6)
    inches = np.minimum(inches, _MOST_STRETCH * inches.min())
    middle, half = points.min(axis=0) + span / 2, room / inches / 2
    axes.set_xlim(middle[0] - half[0], middle[0] + half[0])
    axes.set_ylim(middle[1] - half[1], middle[1] + half[1])
    axes.set_aspect(inches[1] / inches[0])
    axes.set_axis_off()
    return inches


def _tint(colour: str) -> tuple[float, ...]:
    return tuple(0.7 + 0.3 * part for part in to_rgb(colour))
