"""An HMM written out as a network, with variables H1..HN and O1..ON."""

from itertools import pairwise
from typing import Any

from course_utils._support.arguments import check_count
from course_utils.errors import InputError
from course_utils.hmm import HMM
from course_utils.networks import DPIN, Factor, JunctionTree


def unroll(model: HMM, length: int) -> DPIN:
    """A DPIN for `length` steps, with the same transition and emission at each."""
    _check_discrete(model)
    check_count("The length", length, least=1)
    states, symbols = model.states, model.symbols
    factors = [Factor({"H1": states}, model.start)]
    for i in range(1, length + 1):
        if i > 1:
            factors.append(Factor({f"H{i - 1}": states, f"H{i}": states}, model.transition))
        factors.append(Factor({f"H{i}": states, f"O{i}": symbols}, model.emission))
    return DPIN(factors)


def hmm_tree(model: HMM, length: int) -> JunctionTree:
    """The paper's junction tree: a chain of (H_i-1, H_i), with (H_i, O_i) hanging from each.

    (H1, O1) hangs from (H1, H2). Other trees are as valid, but only this one's separators hold
    alpha, beta and delta.
    """
    network = unroll(model, length)
    chain = [(f"H{i - 1}", f"H{i}") for i in range(2, length + 1)]
    outputs = [(f"H{i}", f"O{i}") for i in range(1, length + 1)]
    edges = [*pairwise(chain), *zip(chain[:1] + chain, outputs, strict=False)]
    return JunctionTree(network, cliques=chain + outputs, edges=edges)


def as_evidence(model: HMM, observations: Any) -> dict[str, Any]:
    """The findings on O1..ON, leaving out the missing ones."""
    _check_discrete(model)
    numbered = enumerate(model.encode(observations).tolist(), start=1)
    return {f"O{i}": model.symbols[code] for i, code in numbered if code < len(model.symbols)}


def _check_discrete(model: HMM) -> None:
    if not isinstance(model, HMM):
        raise InputError(f"Only an HMM that emits symbols unrolls, not a {type(model).__name__}.")
