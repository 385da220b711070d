"""Variable elimination: sum variables out of a network, one at a time."""

from collections.abc import Iterable
from functools import reduce
from operator import mul

from course_utils.networks.network import UPIN, Network


def eliminate(network: Network, variables: Iterable[str]) -> UPIN:
    """The distribution of the other variables. A constant factor changes only Z, and is dropped."""
    factors = list(network.factors)
    for name in variables:
        product = reduce(mul, (factor for factor in factors if name in factor.states))
        factors = [*(f for f in factors if name not in f.states), product.sum_out(name)]
    return UPIN(factor for factor in factors if factor.states)
