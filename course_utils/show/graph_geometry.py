"""The shapes in a drawing of a graph, in inches: nodes that fit, and edges that avoid them."""

from dataclasses import dataclass

import numpy as np

_RADIUS = 0.23  # of a node's round ends, at full size
_LETTER = 0.115  # the width of a letter, at full size
_GAP = 0.2  # between nodes, to leave room for an arrowhead
_CLEARANCE = 0.07
_BENDS = (0, *(side * bend for bend in (0.12, 0.2, 0.3, 0.45, 0.6, 0.8) for side in (1, -1)))
_ALONG = np.linspace(0, 1, 160)[:, None]
_HALF_TURN = np.linspace(-np.pi / 2, np.pi / 2, 20)


@dataclass(frozen=True)
class Pills:
    """Each node is all that lies within `radius` of a level line, `reach` each side of centre."""

    centres: np.ndarray
    reach: np.ndarray
    radius: float
    scale: float  # 1 at full size, for 14-point type

    @classmethod
    def fit(cls, centres: np.ndarray, texts: list[str]) -> "Pills":
        """Nodes round their texts, all shrunk alike if any two would touch."""
        letters = np.array([max(map(len, text.split("\n"))) for text in texts])
        radius = _RADIUS + 0.09 * max(text.count("\n") for text in texts)
        reach = np.maximum(letters * _LETTER / 2 + 0.1 - radius, 0) * (letters > 3)
        first, second = np.triu_indices(len(texts), 1)
        across, up = np.abs(centres[first] - centres[second]).T
        for scale in np.arange(1, 0.25, -0.05):
            gaps = np.hypot(np.maximum(across - scale * (reach[first] + reach[second]), 0), up)
            if (gaps >= scale * (2 * radius + _GAP)).all():
                break
        return cls(centres, scale * reach, float(scale * radius), float(scale))

    def outline(self, node: int) -> np.ndarray:
        end = self.radius * np.column_stack([np.cos(_HALF_TURN), np.sin(_HALF_TURN)])
        end[:, 0] += self.reach[node]
        return self.centres[node] + np.vstack([end, -end])

    def distances(self, points: np.ndarray) -> np.ndarray:
        """From each point (rows) to each node's rim (columns); negative inside."""
        offsets = np.abs(points[:, None] - self.centres)
        return np.hypot(np.maximum(offsets[..., 0] - self.reach, 0), offsets[..., 1]) - self.radius

    def route(self, source: int, target: int) -> np.ndarray:
        """Points from rim to rim, on the straightest arc that clears the other nodes."""
        start, end = self.centres[source], self.centres[target]
        sideways = (end - start)[::-1] * [-1, 1]
        best = (-np.inf, np.array([start, end]))
        for bend in _BENDS:
            arc = start + _ALONG * (end - start) + 2 * _ALONG * (1 - _ALONG) * bend * sideways
            distances = self.distances(arc)
            outside = (distances[:, [source, target]] > 0).all(axis=1)
            distances[:, [source, target]] = np.inf
            if distances.min() > best[0] and outside.sum() > 1:
                best = (distances.min(), arc[outside])
            if best[0] >= _CLEARANCE:
                break
        return best[1]


def arrowhead(route: np.ndarray, length: float) -> tuple[np.ndarray, np.ndarray]:
    """The route cut short of its tip, and the triangle that ends it."""
    tip = route[-1]
    shaft = route[: max(1, int((np.hypot(*(route - tip).T) > 0.8 * length).sum()))]
    back = (shaft[-1] - tip) * length / np.hypot(*(shaft[-1] - tip))
    wing = 0.38 * back[::-1] * [-1, 1]
    return shaft, np.array([tip, tip + back + wing, tip + back - wing])


def halo(points: np.ndarray, margin: float) -> np.ndarray:
    """A convex outline `margin` outside the points."""
    turn = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    directions = np.column_stack([np.cos(turn), np.sin(turn)])
    return points[(points @ directions.T).argmax(axis=0)] + margin * directions
