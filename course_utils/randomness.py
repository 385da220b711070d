"""The type of every `rng` argument: a generator to draw from, or a seed for a new one."""

import numpy as np

Rng = np.random.Generator | int
