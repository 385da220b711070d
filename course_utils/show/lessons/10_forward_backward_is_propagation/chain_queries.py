"""An unrolled HMM: its two graphs, what it costs to propagate, and what can be asked of it."""

from collections.abc import Mapping, Sequence
from itertools import cycle

from course_utils.networks import DPIN, moralize
from course_utils.show.figures import literal, new_figure, picture
from course_utils.show.graphs import draw_graph
from course_utils.show.views import Picture

Counts = Mapping[int, tuple[int, int]]  # a size, to the operations of the tree and of the trellis


def two_graphs(network: DPIN) -> Picture:
    places = {name: (int(name[1:]), int(name[0] == "H")) for name in network.variables}
    outputs = [name for name in network.variables if name[0] == "O"]
    margins = {"left": 0.01, "right": 0.99, "top": 0.74, "bottom": 0.02, "wspace": 0.08}
    figure, panels = new_figure(1, 2, size=(10, 2.7), margins=margins)
    graphs = {"directed (DPIN)": network, "moralized (UPIN)": moralize(network)}
    for axes, (name, graph) in zip(panels, graphs.items(), strict=True):
        draw_graph(axes, graph, places, observed=outputs)
        axes.set_title(name, loc="center")
    title = "No variable has two parents, so moralizing adds no link"
    figure.suptitle(title)
    return picture(figure, f"{title}. A chain of hidden states, each with its own output.")


def costs(by_length: Counts, by_states: Counts) -> Picture:
    figure, panels = new_figure(1, 2, size=(9.5, 3.8))
    sizes = {"steps, N": by_length, "hidden states, m": by_states}
    for axes, (name, counts) in zip(panels, sizes.items(), strict=True):
        tree, trellis = zip(*counts.values(), strict=True)
        axes.loglog(list(counts), tree, "o-", label="propagation")
        axes.loglog(list(counts), trellis, "s--", label="forward-backward")
        axes.set(xlabel=name, ylabel="arithmetic operations")
        axes.set_xticks(list(counts), map(str, counts))
        axes.minorticks_off()
    panels[0].legend()
    title = "Both grow in step with N, and with the square of m"
    figure.suptitle(title)
    return picture(figure, f"{title}. Counts by steps: {by_length}. By states: {by_states}.")


def chances(title: str, curves: Mapping[str, Sequence[float]], label: str) -> Picture:
    """A probability for each step, under each of several sets of evidence."""
    margins = {"left": 0.09, "right": 0.72, "top": 0.88, "bottom": 0.17}
    figure, axes = new_figure(size=(9.5, 3.5), margins=margins)
    for (name, curve), style in zip(curves.items(), cycle(["o-", "s--", "^:"])):
        steps = range(1, len(curve) + 1)
        axes.plot(steps, curve, style, markersize=8, label=literal(name))
        axes.set_xticks(steps)
    axes.set(title=literal(title), xlabel="day", ylabel=literal(label), ylim=(-0.04, 1.04))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    listed = (f"{name}: {', '.join(f'{p:.2f}' for p in curve)}" for name, curve in curves.items())
    return picture(figure, f"{title}. {'; '.join(listed)}.")
