"""Controls with which the reader fits a network to a CSV file, and keeps it as BIF."""

import re
from collections.abc import Callable, Collection
from itertools import pairwise, product

import ipywidgets as widgets
import pandas as pd

from course_utils import learning
from course_utils._support.columns import (
    MISSING,
    doubtful_gaps,
    labels_in,
    marks_a_gap,
    named_columns,
)
from course_utils._support.labels import tidy
from course_utils.arguments import check_name
from course_utils.errors import InputError
from course_utils.fitting import Fit
from course_utils.learning.cases import read_cases
from course_utils.networks import DPIN, format_bif
from course_utils.networks.network import split_names
from course_utils.show import graphs
from course_utils.show.controls import Panel, Screen, button, choice, row
from course_utils.show.file_controls import download_link, reason, upload_box
from course_utils.show.label_choices import MOST_STATES, LabelChoices
from course_utils.show.tables import tables
from course_utils.show.views import Bundle, Markup, View, message, stack
from course_utils.spreadsheets import parse_csv

MOST_PARAMETERS = 100_000  # the whole network travels inside the download link
_MOST_DRAWN = 15
_STATES_LISTED = 8
_ITERATIONS, _RESTARTS = 500, 4


class TableDesk:
    """Upload a table, type arrows between its columns, and fit the network by EM.

    `table` is the open table, and `fit` the last fit that succeeded, whose `model` is the network.
    Whatever is refused leaves both as they were, and the reason appears under the controls.
    """

    def __init__(self, table: pd.DataFrame, name: str, arrows: str) -> None:
        self.upload = upload_box("Upload a CSV file", ".csv,.tsv,.txt")
        self.arrows = widgets.Textarea(
            arrows, description="Arrows", placeholder="rain, hose -> wet", rows=3
        )
        self.hidden = widgets.Text(description="Hidden", placeholder="kind = 2")
        self.alpha = choice("Dirichlet prior", [2, 1.1, 1.01])
        self.start = button("Fit", lambda: self._attempt(self._fit))
        self.bar = widgets.IntProgress(layout={"visibility": "hidden"})
        self.columns, self.status, self.screen = widgets.HTML(), widgets.HTML(), Screen()
        self.choices = LabelChoices()
        self._open(table, name)
        self._fit()
        self.widget = widgets.VBox(
            [
                row(self.upload, self.alpha, self.start, self.bar),
                self.columns,
                self.choices.widget,
                row(self.arrows, self.hidden),
                self.status,
                self.screen,
            ]
        )
        self.upload.observe(lambda _: self._attempt(self._open_upload), names="value")

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return Panel(self.widget, self._still)._repr_mimebundle_()

    def _attempt(self, action: Callable[[], str]) -> None:
        self.status.value = message("Working...").html
        try:
            news = action()
        except InputError as error:
            news = f"{reason(error)}\n{self._name} is still open, and the last fit is still below."
        finally:
            self.bar.layout.visibility = "hidden"
        self.status.value = message(news).html if news else ""

    def _open_upload(self) -> str:
        if not self.upload.value:
            return ""
        file = self.upload.value[0]
        self._open(parse_csv(bytes(file["content"])), file["name"])
        return f"Type the arrows for {self._name}, and press Fit. The last fit is still below."

    def _open(self, table: pd.DataFrame, name: str) -> None:
        columns = named_columns(table)
        lines = [" ".join([f"{name}: {len(table):,} rows.", *table.attrs.get("skipped", [])])]
        lines += [_describe(*pair) for pair in columns.items()]
        self.choices.ask_about(columns)
        self.columns.value = _scrolling(message("\n".join(lines)), 110).html
        self.table, self._name = pd.DataFrame(columns), name

    def _fit(self) -> str:
        hidden = parse_hidden(self.hidden.value, self.table.columns)
        parents = parse_arrows(self.arrows.value, [*self.table.columns, *hidden])
        start, data = _prepare(self.table, parents, hidden, self.choices)
        gaps = (read_cases(data, start.states).codes == MISSING).any()
        restarts = _RESTARTS if hidden or gaps else 0  # complete data have only one summit
        fit = learning.em(
            start, data, _ITERATIONS, tolerance=1e-7, prior=self.alpha.value, restarts=restarts,
            progress=self._advance,
        )  # fmt: skip
        link, still = _download(fit.model), _report(fit, self._name, data.columns)
        self.screen.show(lambda: stack(link, still))
        self.fit, self._still = fit, still
        return ""

    def _advance(self, done: int, most: int) -> None:
        self.bar.max, self.bar.value = most, done
        self.bar.layout.visibility = "visible" if done < most else "hidden"


def parse_arrows(text: str, names: Collection[str]) -> dict[str, list[str]]:
    """Each variable's parents, from lines such as `rain, hose -> wet -> slip`, or a lone name."""
    parents: dict[str, list[str]] = {}
    for line in filter(str.strip, text.splitlines()):
        groups = [_listed(tidy(side).strip(), names) for side in re.split("-+>|→", line)]
        if not all(groups):
            raise InputError(f"An arrow needs a name at each end: {line.strip()!r}.")
        for name in (name for group in groups for name in group):
            check_name(name, names, "column or hidden variable")
            parents.setdefault(name, [])
        for tails, heads in pairwise(groups):
            for tail, head in product(tails, heads):
                parents[head] += [tail] * (tail not in parents[head])
    if not parents:
        raise InputError("Type some arrows, a line each, such as: rain, hose -> wet")
    return parents


def parse_hidden(text: str, columns: Collection[str]) -> dict[str, range]:
    """The states of each hidden variable, from `kind = 2, mood = 3`."""
    hidden = {}
    for entry in filter(str.strip, text.split(",")):
        name, _, count = (tidy(part).strip() for part in entry.partition("="))
        if not (name and count.isdecimal() and 2 <= int(count) <= MOST_STATES):
            raise InputError(
                f"Give each hidden variable 2 to {MOST_STATES} states, as in kind = 2, "
                f"not {entry.strip()!r}."
            )
        if name in columns:
            raise InputError(f"{name!r} is a column, so it is not hidden. Choose another name.")
        hidden[name] = range(1, int(count) + 1)
    return hidden


def _listed(side: str, names: Collection[str]) -> list[str]:
    return [side] if side in names else split_names(side)


def _prepare(
    table: pd.DataFrame,
    parents: dict[str, list[str]],
    hidden: dict[str, range],
    choices: LabelChoices,
) -> tuple[DPIN, pd.DataFrame]:
    """A network to start from, and the columns that it uses."""
    data = table[[name for name in parents if name not in hidden]]
    if unused := [name for name in hidden if name not in parents]:
        raise InputError(f"The hidden variable {unused[0]!r} is on no arrow.")
    if data.empty:
        raise InputError("The arrows must reach at least one column of the table.")
    for name in parents:
        if re.search("[,|]", name):
            raise InputError(f"Rename {name!r}: a variable's name may not hold a comma or a bar.")
    families = [f"{child} | {', '.join(given)}" for child, given in parents.items()]
    read = {name: choices.read(name, column) for name, column in data.items()}
    data = pd.DataFrame({name: column for name, (column, _) in read.items()})
    states = {name: found for name, (_, found) in read.items()}
    start = learning.starting_network(families, states={**states, **hidden})
    if start.free_parameters > MOST_PARAMETERS:
        raise InputError(
            f"That network has {start.free_parameters:,} parameters, and this panel takes "
            f"{MOST_PARAMETERS:,}. Use fewer parents, or call learning.em."
        )
    return start, data


def _describe(name: str, column: pd.Series) -> str:
    """A column's states, and whatever was taken as missing, so that a misreading can be seen."""
    doubtful = doubtful_gaps(column)
    states = labels_in(column) + doubtful
    listed = ", ".join(map(str, states[:_STATES_LISTED]))
    listed += f", … ({len(states):,} values)" * (len(states) > _STATES_LISTED)
    if len(states) > MOST_STATES:
        return f"{name}: {listed}, too many to use"
    gaps = [
        f"{count:,} {label or 'blank'}"
        for label, count in column.astype(object).fillna("").value_counts().items()
        if marks_a_gap(label) and label not in doubtful
    ]
    return f"{name}: {listed}" + (f" (missing: {', '.join(gaps)})" if gaps else "")


def _report(fit: Fit[DPIN], name: str, observed: Collection[str]) -> View:
    network, ends = fit.model, [run.objectives[-1] for run in fit.runs]
    heading = f"{name}: log-likelihood {fit.log_likelihood:,.1f}, "
    heading += "converged." if fit.converged else f"not converged in {_ITERATIONS} iterations."
    if len(ends) > 1:
        agreeing = sum(end > max(ends) - 0.1 for end in ends)
        heading += f" {agreeing} of {len(ends)} starts came within 0.1 of the best."
    views: list[View] = [message(heading)]
    if len(network.variables) <= _MOST_DRAWN:
        title = "The fitted network (columns are shaded)"
        views.append(graphs.network(network, title=title, size=(8, 2.2), observed=list(observed)))
    return stack(*views, _scrolling(tables(network.tables, digits=2), 170))


def _download(network: DPIN) -> Markup:
    text, content = "Download this network as BIF", format_bif(network).encode()
    return Markup(download_link(text, "fitted.bif", content, "text/plain"), text)


def _scrolling(view: View, height: int) -> Markup:
    style = f"max-height:{height}px;overflow:auto;line-height:1.4"
    return Markup(f'<div tabindex="0" style="{style}">{view.html}</div>', view.alt)
