"""Turn findings into tables to multiply in."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from course_utils.arguments import check_name
from course_utils.networks.factor import Factor, States, state_index

# A finding is a state. Or it is a likelihood for each state, as a dict or a list.
Evidence = Mapping[str, Any]


class ImpossibleEvidence(ValueError):
    """The evidence has probability 0, so nothing can be concluded from it."""

    def __init__(self, evidence: Evidence) -> None:
        listed = f" {dict(evidence)}" if len(evidence) <= 10 else ""
        super().__init__(f"The evidence{listed} is impossible: its probability is 0.")


def likelihoods(states: States, evidence: Evidence) -> list[tuple[tuple[str, ...], np.ndarray]]:
    """Each finding's variable, and a column with a weight for each of its states."""
    return [((name,), _weights(states, name, seen)[:, None]) for name, seen in evidence.items()]


def _weights(states: States, variable: str, finding: Any) -> np.ndarray:
    check_name(variable, states)
    options = states[variable]
    if isinstance(finding, Mapping):
        if set(finding) != set(options):
            raise ValueError(f"A likelihood for {variable!r} needs a weight for each of {options}.")
        finding = [finding[state] for state in options]
    if isinstance(finding, list | np.ndarray):
        return Factor({variable: options}, finding).values
    indicator = np.zeros(len(options))
    indicator[state_index(states, variable, finding)] = 1
    return indicator
