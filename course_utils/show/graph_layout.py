"""Where the lessons put the nodes of a graph."""

from collections.abc import Mapping
from typing import Any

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
