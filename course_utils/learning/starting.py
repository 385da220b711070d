"""A network for EM to start from."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from course_utils.arguments import check_name
from course_utils.learning.cases import learnable_states, named_columns
from course_utils.networks import DPIN, Factor, TooLarge
from course_utils.networks.network import split_names
from course_utils.randomness import Rng

MOST_ENTRIES = 10**7


def starting_network(
    families: DPIN | Iterable[str],
    data: pd.DataFrame | None = None,
    states: Mapping[str, Sequence[Any]] | None = None,
    rng: Rng = 0,
) -> DPIN:
    """Random tables with no zeros, for a DPIN's arrows or for `["rain", "wet | rain, hose"]`.

    A variable takes its states from `states`, or else from its column of `data`. One that is
    named only as a parent has no parents itself.
    """
    parents: dict[str, Sequence[str]] = {}
    if isinstance(families, DPIN):
        parents, states = (
            {name: families.parents(name) for name in families.states},
            families.states,
        )
    else:
        for line in [families] if isinstance(families, str) else families:
            child, _, listed = (part.strip() for part in line.partition("|"))
            if child in parents:
                raise ValueError(f"{child!r} is listed twice. Name all its parents at once.")
            parents[child] = split_names(listed)
        parents |= {p: [] for given in parents.values() for p in given if p not in parents}
    named, columns = dict(states or {}), {} if data is None else named_columns(data)
    for name in parents:
        if name not in named:
            check_name(name, columns, "column (give a hidden variable's states in `states`)")
            named[name] = learnable_states(name, columns[name])
        elif isinstance(named[name], str) or not np.iterable(named[name]):
            raise ValueError(f"The states of {name!r} must be a list, not {named[name]!r}.")
    generator = np.random.default_rng(rng)
    factors = []
    for child, given in parents.items():
        family = {name: named[name] for name in (*given, child)}
        *rows, options = shape = list(map(len, family.values()))
        if child in given:
            raise ValueError(f"{child!r} cannot be its own parent.")
        if np.prod(shape, dtype=float) > MOST_ENTRIES:
            raise TooLarge(
                f"The table of {child!r} would have shape {shape}: over {MOST_ENTRIES:,} entries."
            )
        factors.append(Factor(family, generator.dirichlet(np.full(options, 2.0), rows)))
    return DPIN(factors)
