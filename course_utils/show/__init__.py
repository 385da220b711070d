"""Figures, scores, sound and controls. They replay what the algorithms return.

The shared kit is in this folder. What serves one lesson is in `lessons/`, under its number.
"""

from pathlib import Path

# One flat package over those folders: `show.grids` is lessons/01_priors_on_a_grid/grids.py.
__path__.extend(map(str, sorted(Path(__file__).parent.glob("lessons/[0-9]*"))))
