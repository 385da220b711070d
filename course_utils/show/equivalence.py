"""An HMM's junction tree above its trellis, with each chain separator over its own column."""

from collections.abc import Mapping, Sequence
from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes

from course_utils.equivalence import SWEEPS, Comparison, Match, compare
from course_utils.hmm import HMM
from course_utils.networks import Factor, JunctionTree
from course_utils.sequence_models import hmm_tree
from course_utils.show.controls import Panel, choice
from course_utils.show.figures import BLUE, GREEN, INK, ORANGE, PALE, new_figure, picture
from course_utils.show.steppers import stepper
from course_utils.show.tables import tables
from course_utils.show.trees import draw_tree, junction_tree
from course_utils.show.trellis import draw_trellis
from course_utils.show.views import Markup, Picture, View, message, stack

_STAGES = {
    "collect rightward": "Collect, left to right",
    "collect leftward": "Collect, right to left",
    "distribute": "Distribute",
    "max-collect": "Max-collect",
}
_PLAIN = ("α", "β", "δ", "B")  # what a trellis algorithm stores, as opposed to a product of them


def positions(tree: JunctionTree) -> dict[int, tuple[float, float]]:
    """The chain in a row with the first leaf at its left end, and the other leaves above it."""
    steps = [int(clique[-1][1:]) for clique in tree.cliques]
    places: dict[int, tuple[float, float]] = {}
    for i, (clique, step) in enumerate(zip(tree.cliques, steps, strict=True)):
        if clique[-1].startswith("H") or step == 1:
            places[i] = (step, 0)
        else:
            (holder,) = tree.structure.graph[i]
            crowded = step == steps[holder] and _twins(tree, holder)
            places[i] = (steps[holder] + 1, 0) if crowded else (steps[holder], 1)
    return places


def flow_picture(model: HMM, observations: Sequence[Any], sweep: str, step: int) -> Picture:
    """The tree and the trellis at flow number `step` of a sweep, counting from 1."""
    return _picture(model, observations, sweep, compare(model, observations, sweep), step)


def flow_view(model: HMM, observations: Sequence[Any], sweep: str, step: int) -> Markup:
    """`flow_picture`, and under it both sides' numbers for that flow."""
    comparison = compare(model, observations, sweep)
    drawing = _picture(model, observations, sweep, comparison, step)
    return stack(drawing, match_tables(comparison.matches[step - 1]))


def match_tables(match: Match) -> Markup:
    flow, (separator, update) = match.flow, match.formulas
    states = flow.update.states
    numbers = {
        "tree: b*": flow.separator_after.values,
        f"trellis: {separator}": match.separator,
        "tree: λ": flow.update.values,
        f"trellis: {update}": match.update,
    }
    factors = {caption: Factor(states, _tidy(values)) for caption, values in numbers.items()}
    ((name, options),) = states.items()
    dead = [{name: state} for state, live in zip(options, match.live, strict=True) if not live]
    verdict = "✓ They agree." if match.agrees else "✗ They differ."
    verdict += " Shaded: the old separator is 0, so λ is 0." * bool(dead)
    both = stack(tables(factors, dict.fromkeys(list(numbers)[2:], dead)), message(verdict))
    return Markup(f'<div style="line-height:1.2">{both.html}</div>', both.alt)


def flow_stepper(models: Mapping[str, HMM], observations: Sequence[str]) -> Panel:
    """Step through any sweep. The reader may retype the observations, but not change how many."""
    length = len(observations)

    def draw(step: int, sweep: str, model: HMM, typed: str) -> View:
        words = typed.replace(",", " ").lower().split()
        known = {str(symbol).lower(): symbol for symbol in model.symbols}
        if len(words) != length or not known.keys() >= set(words):
            return message(f"Type {length} observations, each one of: {', '.join(known)}.")
        if step == 0:
            return _before(model, length)
        try:
            return flow_view(model, [known[word] for word in words], sweep, step)
        except ValueError as error:
            return message(str(error))

    text = widgets.Text(" ".join(observations), description="observed", continuous_update=False)
    sweep, model = choice("sweep", list(SWEEPS)), choice("model", models)
    flows = 2 * length - 2
    return stepper(draw, flows + 1, start=length + 1, sweep=sweep, model=model, typed=text)


def agreement(model: HMM, observations: Sequence[Any]) -> Picture:
    """Every chain separator and update factor of the four sweeps, against the trellis's number."""
    margins = {"left": 0.1, "right": 0.98, "top": 0.8, "bottom": 0.17, "wspace": 0.3}
    figure, panels = new_figure(1, 2, size=(9.5, 4), margins=margins)
    flows = agreeing = 0
    for sweep, marker, size in zip(SWEEPS, "os^x", (9, 8, 7, 6), strict=True):
        chain = [match for match in compare(model, observations, sweep).matches if match.on_chain]
        flows, agreeing = flows + len(chain), agreeing + sum(match.agrees for match in chain)
        separators = [(m.separator, m.flow.separator_after.values) for m in chain]
        updates = [(m.update[m.live], m.flow.update.values[m.live]) for m in chain]
        for axes, pairs in zip(panels, (separators, updates), strict=True):
            points = np.hstack(pairs)
            logs = np.log10(points[:, points.all(axis=0)])
            axes.plot(*logs, marker, markersize=size, fillstyle="none", label=sweep)
    for axes, name in zip(panels, ("separators", "update factors"), strict=True):
        axes.axline((0, 0), slope=1, color=PALE, zorder=0)
        axes.set(title=name, xlabel="log₁₀ of the trellis's number", ylabel="log₁₀ of the tree's")
        axes.locator_params(nbins=4)
    panels[0].legend(loc="upper left", handletextpad=0, borderaxespad=0)
    title = f"{agreeing} of {flows} flows along the chain agree with the trellis"
    figure.suptitle(title)
    return picture(figure, f"{title}. Two plots set the tree's numbers against the trellis's.")


def _before(model: HMM, length: int) -> Markup:
    tree = hmm_tree(model, length)
    title = "Before any evidence, each separator holds a prior marginal"
    chain = tree.edges[: length - 2]
    priors = {f"b at step {i}": tree.initial.separator(*e) for i, e in enumerate(chain, start=2)}
    return stack(junction_tree(tree, positions(tree), title=title), tables(priors))


def _twins(tree: JunctionTree, holder: int) -> bool:
    """Whether a chain clique holds two leaves, neither of them the first."""
    outputs = [tree.cliques[i][-1] for i in tree.structure.graph[holder]]
    return sum(name.startswith("O") and name != "O1" for name in outputs) > 1


def _picture(
    model: HMM, observations: Sequence[Any], sweep: str, comparison: Comparison, step: int
) -> Picture:
    if not 1 <= step <= len(comparison.matches):
        raise ValueError(f"This sweep has flows 1 to {len(comparison.matches)}, not {step}.")
    passed = comparison.matches[:step]
    now, tree = passed[-1], hmm_tree(model, len(observations))
    by_update = now.formulas[1] in _PLAIN
    formula, held = now.formulas[by_update], "λ" if by_update else "b*"
    alike = [match for match in passed if match.on_chain == now.on_chain]

    margins = {"left": 0.0, "right": 0.98, "top": 0.96, "bottom": 0.55}
    figure, above = new_figure(size=(9, 4.9), margins=margins)
    edges = [
        (tree.structure.index(m.flow.source), tree.structure.index(m.flow.target)) for m in passed
    ]
    lit = dict.fromkeys(edges[:-1], BLUE) | {edges[-1]: ORANGE}
    last = tree.structure.index(comparison.matches[-1].flow.target)
    root = edges[0][0] if sweep == "distribute" else last
    draw_tree(
        above, tree.cliques, tree.edges, positions(tree),
        lit_edges=lit, arrows=edges[-1:], colours={root: GREEN},
    )  # fmt: skip

    first, spacing = _columns(above)
    for match in alike:
        table = match.flow.update if by_update else match.flow.separator_after
        figure.text(
            first + spacing * (match.step - 1), 0.52, _written(table.values, "\n"),
            ha="center", va="center", size=12, color=INK,
            weight="bold" if match is now else "normal",
        )  # fmt: skip
    below = figure.add_axes((first - spacing / 2, 0.15, spacing * len(observations), 0.29))
    shown = {match.step - 1 for match in alike}
    leftward = formula == "β"
    if now.on_chain:  # the recursion's first column is given, not computed
        shown.add(len(observations) - 1 if leftward else 0)
    draw_trellis(
        below, _tidy(comparison.trellis[formula]), model.states, observations,
        lit_step=now.step - 1, shown=shown, allowed=model.transition,
        lit_from=("right" if leftward else "left") if now.on_chain else None,
    )  # fmt: skip
    for height, label in ((0.52, f"tree: {held}"), (0.44, f"trellis: {formula}")):
        figure.text(0.01, height, label, va="center", size=13, weight="bold")

    what = "update factor" if by_update else "separator"
    title = f"{_STAGES[sweep]}, flow {step}: the {what} is {formula} at step {now.step}"
    title += ", or 0" * (by_update and not now.live.all())
    figure.suptitle(title, x=0.01, y=0.99, ha="left")
    ours = (now.flow.update if by_update else now.flow.separator_after).values
    theirs = comparison.trellis[formula][now.step - 1]
    numbers = [_written(side, ", ") for side in (ours, theirs)]
    return picture(figure, f"{title}. The tree has {numbers[0]}; the trellis has {numbers[1]}.")


def _tidy(values: np.ndarray) -> np.ndarray:
    """Without rounding noise, which could tip 0.12345 up on one side and down on the other."""
    return np.array([float(f"{x:.10g}") for x in values.flat]).reshape(values.shape)


def _written(values: np.ndarray, between: str) -> str:
    return between.join(f"{x:.4g}" for x in _tidy(values))


def _columns(axes: Axes) -> tuple[float, float]:
    """Where the first separator is drawn, and the distance to the next, in figure widths."""
    to_figure = axes.transData + axes.figure.transFigure.inverted()
    ends = np.unique([to_figure.transform(line.get_xydata())[:, 0] for line in axes.lines])
    return float(ends[:2].mean()), float(ends[1] - ends[0])
