"""Controls with which the reader opens a BIF file and questions the network in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import ipywidgets as widgets

from course_utils.distribution import Distribution
from course_utils.errors import InputError
from course_utils.networks import JunctionTree, Network, parse_bif, read_bif
from course_utils.networks.junction_tree import MEMORY_LIMIT
from course_utils.show.beliefs import MOST_BARS, posterior
from course_utils.show.controls import Panel, Screen, button, choice, row
from course_utils.show.file_controls import (
    Action,
    Watcher,
    path_box,
    reason,
    typed_path,
    upload_box,
)
from course_utils.show.views import Bundle, Markup, View, message, stack

# These can be chosen too, so that the reader is told how to convert them.
_OTHER_FORMATS = ".xml,.xmlbif,.bifxml,.net,.xdsl,.uai"


@dataclass(frozen=True)
class _Answers:
    evidence: dict[str, Any]
    log_evidence: float
    marginals: dict[str, Distribution]
    best: dict[str, Any]


class NetworkDesk:
    """Upload a network or type its path, enter findings one at a time, and read every posterior.

    `tree` and `evidence` are those on show. A file or a finding that is refused leaves them as
    they were, and the reason appears under the controls.
    """

    def __init__(self, network: Network, name: str, memory_limit: float = MEMORY_LIMIT) -> None:
        self.upload = upload_box("Upload a BIF file", f".bif,.gz,{_OTHER_FORMATS}")
        self.path = path_box("alarm.bif")
        self.variable, self.state = choice("Observe", []), choice("as", [])
        self.query = choice("Draw", [])
        self.forget = button("Forget all findings", lambda: self._attempt(self._forget))
        self.status, self.screen = widgets.HTML(), Screen()
        self._memory_limit, self._watcher = memory_limit, Watcher(self._attempt)
        self._open(network, name)
        self.widget = widgets.VBox(
            [
                row(self.upload, self.path),
                row(self.variable, self.state, self.forget, self.query),
                self.status,
                self.screen,
            ]
        )
        self._watcher.watch(self.upload, "value", self._open_upload)
        self._watcher.watch(self.path, "value", self._open_path)
        self._watcher.watch(self.variable, "index", self._offer_states)
        self._watcher.watch(self.state, "index", self._observe)
        self._watcher.watch(self.query, "index", self._draw)

    @property
    def evidence(self) -> dict[str, Any]:
        return dict(self._answers.evidence)

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        return Panel(self.widget, self._view)._repr_mimebundle_()

    def _attempt(self, action: Action) -> None:
        self.status.value = message("Working...").html
        try:
            action()
        except InputError as error:
            kept = f"Still showing {self._name}, as it was."
            self.status.value = message(f"{reason(error)}\n{kept}").html
            self._offer_states()
        else:
            self.status.value = ""

    def _open_upload(self) -> None:
        if self.upload.value:
            file = self.upload.value[0]
            self.path.value = ""  # so that the same path can be entered again
            self._open(parse_bif(bytes(file["content"]), file["name"]), file["name"])

    def _open_path(self) -> None:
        if path := typed_path(self.path):
            self._open(read_bif(path), path)

    def _open(self, network: Network, name: str) -> None:
        tree = JunctionTree(network, memory_limit=self._memory_limit)
        self._prior = self._answers = _ask(tree, {})
        self.tree, self._name = tree, name
        names = sorted(network.variables, key=str.casefold)
        self._watcher.refill(self.variable, names, 0)
        self._watcher.refill(self.query, names, len(names) - 1)
        self._offer_states()
        self._draw()

    def _offer_states(self) -> None:
        name, evidence = self.variable.value, self._answers.evidence
        states = self.tree.network.states[name]
        index = 1 + states.index(evidence[name]) if name in evidence else 0
        self._watcher.refill(self.state, ["(not observed)", *map(str, states)], index)

    def _observe(self) -> None:
        name, evidence = self.variable.value, self.evidence
        evidence.pop(name, None)
        if self.state.index:
            evidence[name] = self.tree.network.states[name][self.state.index - 1]
        self._answers = _ask(self.tree, evidence)
        self._draw()

    def _forget(self) -> None:
        if self._answers.evidence:
            self._answers = self._prior
            self._offer_states()
            self._draw()

    def _draw(self) -> None:
        self._view = self.screen.show(self._report)

    def _report(self) -> View:
        answers, name = self._answers, self.query.value
        findings = ", ".join(f"{v} = {state}" for v, state in answers.evidence.items()) or "none"
        heading = (
            f"{self._name}: {len(answers.marginals):,} variables, {len(self.tree.cliques):,} "
            f"cliques, {self.tree.total_size:,} table entries.\n"
            f"Findings: {findings}. log p(e) = {round(answers.log_evidence, 4) + 0:.4f}"
        )
        bars = posterior(name, self._prior.marginals[name], answers.marginals[name])
        return stack(message(heading), bars, _listing(answers, self.query.options))


def _ask(tree: JunctionTree, evidence: dict[str, Any]) -> _Answers:
    best = tree.most_probable(evidence).assignment
    beliefs = tree.propagate(evidence)
    return _Answers(evidence, beliefs.log_evidence, beliefs.marginals(), best)


def _listing(answers: _Answers, names: Sequence[str]) -> Markup:
    """A row for every variable, in a box that scrolls."""
    rows = [_row("th", "variable", "best explanation", "posterior, likeliest state first")]
    for name in names:
        ranked = sorted(answers.marginals[name].items(), key=lambda pair: -round(pair[1], 9))
        chances = ", ".join(f"{state}: {p:.3g}" for state, p in ranked[:MOST_BARS])
        rows.append(
            _row("td", name, answers.best[name], chances + ", …" * (len(ranked) > MOST_BARS))
        )
    html = (
        '<div tabindex="0" style="max-height:230px;overflow:auto;line-height:1.5">'
        f'<table style="margin:0">{"".join(rows)}</table></div>'
    )
    return Markup(html, "A table of every variable's posterior, and of the best explanation.")


def _row(tag: str, *texts: Any) -> str:
    style = "text-align:left;padding:1px 16px 1px 0"
    cells = "".join(f'<{tag} style="{style}">{escape(str(text))}</{tag}>' for text in texts)
    return f"<tr>{cells}</tr>"
