"""Where to put the nodes of a graph. The same graph always gets the same places."""

from collections.abc import Iterable, Mapping
from typing import Any

import networkx as nx
import numpy as np
from scipy.optimize import isotonic_regression

from course_utils.networks.separation import Structure, graph_of

Positions = Mapping[Any, tuple[float, float]]

ASIA: Positions = {
    "asia": (0.0, 3.0),
    "smoke": (3.2, 3.0),
    "tub": (0.0, 1.9),
    "lung": (2.0, 2.1),
    "bronc": (4.2, 1.6),
    "either": (1.6, 1.0),
    "xray": (0.2, 0.0),
    "dysp": (3.2, 0.0),
}

_SWEEPS = 8


def layout(
    graph: Structure, also_edges: Iterable[tuple[Any, Any]] = ()
) -> dict[Any, tuple[float, float]]:
    """Parents above children, or linked nodes close together. `also_edges` will be added later."""
    graph = graph_of(graph)
    links = nx.Graph(graph)
    links.add_edges_from(also_edges)
    places = _in_layers(graph, links) if graph.is_directed() else _on_springs(links)
    return {node: (round(float(x), 3), round(float(y), 3)) for node, (x, y) in places.items()}


def _in_layers(graph: nx.DiGraph, links: nx.Graph) -> dict[Any, Any]:
    depth = {node: i for i, layer in enumerate(nx.topological_generations(graph)) for node in layer}
    for node in graph:
        if not graph.pred[node] and graph.succ[node]:  # a root sits just above its first child
            depth[node] = min(depth[child] for child in graph.succ[node]) - 1
    layers = [[node for node in graph if depth[node] == i] for i in sorted(set(depth.values()))]
    x = {node: i - (len(layer) - 1) / 2 for layer in layers for i, node in enumerate(layer)}
    for layer in (layers + layers[::-1]) * _SWEEPS:
        wish = {n: np.mean([x[m] for m in links[n] if m not in layer] or [x[n]]) for n in layer}
        layer.sort(key=lambda node: round(wish[node], 6))
        # The places nearest to those wished for that are at least 1 apart.
        steps = np.arange(len(layer))
        packed = isotonic_regression([wish[node] for node in layer] - steps).x + steps
        x.update(zip(layer, packed, strict=True))
    return {node: (x[node], -depth[node]) for node in graph}


def _on_springs(links: nx.Graph) -> dict[Any, Any]:
    if len(links) < 3:
        return {node: (i, 0) for i, node in enumerate(links)}
    hops = dict(nx.all_pairs_shortest_path_length(links))
    apart = 1 + max(max(row.values()) for row in hops.values())
    distances = {a: {b: hops[a].get(b, apart) for b in links} for a in links}
    points = np.array(list(nx.kamada_kawai_layout(links, dist=distances).values()))
    # Lay the long side across the page, with the first node at the top left.
    angle = np.angle(((points @ [1, 1j]) ** 2).sum().round(4) + 0) / 2
    turned = (points @ [1, 1j]) * np.exp(-1j * angle)
    x, y = turned.real.round(2), turned.imag.round(2)
    places = zip(x if x[0] <= 0 else -x, y if y[0] >= 0 else -y, strict=True)
    return dict(zip(links, places, strict=True))
