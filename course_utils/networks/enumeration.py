"""Answers by brute force over every assignment: slow, plainly right, and the tests' reference."""

from functools import reduce
from math import prod
from operator import mul

from course_utils.errors import TooLarge
from course_utils.networks.evidence import Evidence, likelihoods
from course_utils.networks.factor import Factor
from course_utils.networks.network import Network

MOST_ASSIGNMENTS = 2**24


def enumerate_joint(network: Network, evidence: Evidence | None = None) -> Factor:
    """p(x, e) for every assignment x. Its total is p(e); normalize it for the posterior."""
    if prod(map(len, network.states.values())) > MOST_ASSIGNMENTS:
        raise TooLarge(
            f"Enumeration stops at {MOST_ASSIGNMENTS:,} assignments. Use a JunctionTree."
        )
    joint = reduce(mul, network.factors).sum_to(*network.variables).normalized()
    for (name,), weights in likelihoods(network.states, {} if evidence is None else evidence):
        joint *= Factor({name: network.states[name]}, weights[:, 0])
    return joint
