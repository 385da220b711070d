"""Lay the problems out as a page to print, with or without the answers."""

from hashlib import sha256
from html import escape

import networkx as nx
import numpy as np
import pandas as pd

from course_utils.teaching.problems import Problem, make_problems

_STYLE = """
body { font: 11pt/1.4 Georgia, serif; max-width: 44em; margin: 2em auto; padding: 0 1em; }
h1 { font-size: 16pt; } h2 { font-size: 12.5pt; margin-bottom: 0; } small { font-weight: normal; }
section { break-inside: avoid; } li { margin: .2em 0; } .answer { font-weight: bold; }
table, svg { display: inline-table; vertical-align: middle; margin-right: 2em; }
table { border-collapse: collapse; } th { font-weight: normal; font-style: italic; }
td, th { padding: 1px .7em; text-align: center; } td { border: 1px solid #888; }
@page { margin: 18mm; } @media print { body { margin: 0; padding: 0; max-width: none; } }
"""


def homework_files(seed: int) -> dict[str, str]:
    """The sheet and its key, as HTML by file name. Only the key gives the seed."""
    label, problems = sha256(str(seed).encode()).hexdigest()[:6], make_problems(seed)
    instructions = "Name: ____________________ Show your working, to three significant figures."
    return {
        f"homework-{label}.html": _page(f"Homework {label}", instructions, problems, False),
        f"homework-{label}-key.html": _page(
            f"Key to homework {label}", f"Seed {seed}.", problems, True
        ),
    }


def _page(title: str, preface: str, problems: list[Problem], answers: bool) -> str:
    sections = "".join(_section(n, problem, answers) for n, problem in enumerate(problems, 1))
    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f"<style>{_STYLE}</style><h1>Chains and Trees: {title}</h1>"
        f"<p>{preface}</p>{sections}</html>\n"
    )


def _section(number: int, problem: Problem, answers: bool) -> str:
    parts = "".join(
        f"<li>{escape(question)}"
        + (f'<div class="answer">{escape(answer)}</div>' if answers else "")
        for question, answer in problem.parts
    )
    return (
        f"\n<section><h2>{number}. {problem.title} <small>(lesson {problem.lesson:02})</small></h2>"
        f'{"".join(map(_given, problem.given))}<ol type="a">{parts}</ol></section>'
    )


def _given(item: str | pd.DataFrame | nx.DiGraph) -> str:
    if isinstance(item, str):
        return f"<p>{escape(item)}</p>"
    if isinstance(item, pd.DataFrame):
        return str(item.to_html(border=0, float_format="{:g}".format, header=any(item.columns)))
    return _ring(item)


def _ring(graph: nx.DiGraph) -> str:
    """With the nodes on a circle, no arrow can pass through one."""
    places = {name: 66 * place for name, place in nx.circular_layout(graph).items()}
    shapes = []
    for parent, child in graph.edges:
        along = 13 * (gap := places[child] - places[parent]) / np.linalg.norm(gap)
        ends = (*(places[parent] + along), *(places[child] - along))
        shapes.append(
            '<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" marker-end="url(#head)"/>'.format(*ends)
        )
    for name, (x, y) in places.items():
        shapes.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="12" fill="none"/>')
        shapes.append(f'<text x="{x:.1f}" y="{y + 5:.1f}" stroke="none">{name}</text>')
    arrows = ", ".join(f"{parent} to {child}" for parent, child in graph.edges)
    return (
        '<svg viewBox="-82 -74 164 148" width="180" stroke="black" text-anchor="middle" role="img" '
        f'aria-label="Arrows from {arrows}"><marker id="head" viewBox="0 -4 9 8" refX="9" '
        'markerWidth="9" markerHeight="8" orient="auto"><path d="M0-3L9 0L0 3z" stroke="none"/>'
        f"</marker>{''.join(shapes)}</svg>"
    )
