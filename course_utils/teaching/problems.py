"""Problems small enough for pencil and paper, with random numbers and computed answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd

from course_utils import grid, hmm, learning, markov, metropolis, networks
from course_utils._support.numerics import settled

_TENTHS = np.arange(1, 10) / 10


@dataclass(frozen=True)
class Problem:
    """`given` holds prose, tables and graphs, in order. A part is a question and its answer."""

    title: str
    lesson: int
    given: Sequence[str | pd.DataFrame | nx.DiGraph]
    parts: Sequence[tuple[str, str]]


def _grid_update(rng: np.random.Generator) -> Problem:
    prior, n = _row(4, rng), int(rng.integers(3, 6))
    k, axis = int(rng.integers(1, n)), grid.Axis(0, 1, cells=4)
    after = grid.update(grid.prior(prior, theta=axis), grid.binomial(k, n))
    thetas = [f"θ = {eighths}/8" for eighths in (1, 3, 5, 7)]
    return Problem(
        "A grid update",
        1,
        [
            f"A bent coin lands heads with probability θ. In {n} tosses the number of heads is "
            f"{k}. Before the tosses, your beliefs about θ were these.",
            pd.DataFrame([prior], ["prior"], thetas),
        ],
        [
            (
                "Find the evidence: the probability of that count.",
                _list([np.exp(after.log_evidence)]),
            ),
            ("Find the posterior.", _list(after.probabilities)),
            ("What is the probability that the next toss is a head?", _list([after.mean()])),
        ],
    )


def _stationary_distribution(rng: np.random.Generator) -> Problem:
    rooms = ["attic", "hall", "cellar"]
    matrix = np.array([[*_row(2, rng), 0], _row(3, rng), _row(3, rng)])
    chain = markov.MarkovChain.from_matrix(matrix, rooms)
    room = rooms[rng.integers(3)]
    after_two = (chain.matrix @ chain.matrix)[rooms.index(room)]
    return Problem(
        "A stationary distribution",
        2,
        [
            "A ghost moves once a night. The row is the room that it leaves.",
            pd.DataFrame(matrix, rooms, rooms),
        ],
        [
            (f"It starts in the {room}. Find its distribution after two nights.", _list(after_two)),
            ("Find the stationary distribution.", _list(chain.stationary().values())),
            (f"Find the mean return time of the {room}.", _list([chain.mean_return_time(room)])),
        ],
    )


def _metropolis_step(rng: np.random.Generator) -> Problem:
    weights = rng.choice(np.arange(1, 13), 5, replace=False)
    start = int(weights.argmax())  # so that the first proposal is not a certainty

    def run(offers: Iterable[int], seed: int) -> metropolis.Trace[int]:
        queue = list(offers)
        return metropolis.sample(
            lambda x: np.log(weights[x]),
            start,
            lambda x, _: (x + queue.pop(0)) % 5,
            len(queue),
            seed,
        )

    while True:  # until the draws, printed to two decimals, settle each step as the real ones did
        trace = run(rng.choice([-1, 1], 3).tolist(), int(rng.integers(2**32)))
        if np.abs(trace.draws - trace.chances).min() >= 0.01:
            break
    before = [start, *trace.states]
    turns = [
        "next" if (b - a) % 5 == 1 else "previous"
        for a, b in zip(before, trace.proposals, strict=False)
    ]
    leaving = sum(run([turn], 0).chances[0] for turn in (-1, 1)) / 2
    names, draws = "ABCDE", [f"{u:.2f}" for u in trace.draws]
    return Problem(
        "Metropolis steps",
        4,
        [
            "Five islands lie in a ring, with A after E. The target is proportional to their "
            "weights. A fair coin proposes the next island or the previous one, and the move is "
            f"made if a uniform draw is below the acceptance probability. Start on {names[start]}.",
            pd.DataFrame([weights], ["weight"], list(names)),
            pd.DataFrame([turns, draws], ["proposal", "draw"], ["step 1", "step 2", "step 3"]),
        ],
        [
            ("Find the acceptance probability at each step.", _list(trace.chances)),
            ("Where is the chain after each step?", ", ".join(names[x] for x in trace.states)),
            (
                f"Before the coin is tossed, how likely is the chain to stay on {names[start]}?",
                _list([1 - leaving]),
            ),
        ],
    )


def _junction_tree(rng: np.random.Generator) -> Problem:
    names, pairs = "ABCDEF", list(combinations("ABCDEF", 2))
    while True:  # until every part of the problem has something to find
        graph = nx.empty_graph(names, nx.DiGraph)
        graph.add_edges_from(pairs[i] for i in sorted(rng.choice(len(pairs), 7, replace=False)))
        sizes = dict(zip(names, rng.integers(2, 4, 6).tolist(), strict=True))
        order = rng.permutation(list(names)).tolist()
        moral, result = networks.moralize(graph), networks.triangulate(graph, order, sizes)
        married = [pair for pair in pairs if moral.has_edge(*pair) and not graph.has_edge(*pair)]
        if nx.is_connected(moral) and married and result.fill_ins and len(result.cliques) >= 3:
            break
    tree = networks.spanning_tree(result)
    cliques = ["".join(clique) for clique in tree.cliques]
    joins = [
        f"{cliques[a]} –[{''.join(tree.separator(a, b))}]– {cliques[b]}" for a, b in tree.edges
    ]
    return Problem(
        "A junction tree",
        7,
        [
            "Here is a DPIN, and the number of states of each variable.",
            graph,
            pd.DataFrame([sizes], ["states"]),
        ],
        [
            ("Which links does moralization add?", ", ".join(map("".join, married))),
            (
                f"Eliminate in the order {', '.join(order)}. List the fill-ins.",
                ", ".join(map("".join, result.fill_ins)),
            ),
            (
                "List the maximal cliques and their total table size.",
                f"{', '.join(cliques)}; {tree.total_size} entries",
            ),
            (
                "Draw a junction tree, with its separators.",
                f"{'; '.join(joins)}. Any tree with the same separators is also right.",
            ),
        ],
    )


def _forward_and_viterbi(rng: np.random.Generator) -> Problem:
    states, symbols = ["calm", "cross"], ["purr", "stare", "hiss"]
    while True:  # until one path is clearly the best
        tables = _row(2, rng), [_row(2, rng) for _ in states], [_row(3, rng) for _ in states]
        model, seen = hmm.HMM(*tables, states, symbols), rng.choice(symbols, 3).tolist()
        best, result = hmm.viterbi(model, seen), hmm.forward_backward(model, seen)
        paths = np.einsum("ab,bc,b->abc", *result.pairwise, 1 / result.posterior[1])
        second, first = np.sort(paths, axis=None)[-2:]
        if first > 1.05 * second and len(set(seen)) > 1:
            break
    return Problem(
        "Forward and Viterbi",
        9,
        [
            f"A cat's mood is hidden. On three days you observe: {', '.join(seen)}.",
            pd.DataFrame(
                np.column_stack(tables), states, ["start", *(f"to {s}" for s in states), *symbols]
            ),
        ],
        [
            ("Find α for each mood on each day.", _by_step(result.alpha)),
            ("Find the probability of the observations.", _list([np.exp(result.log_likelihood)])),
            ("Find δ for each mood on each day.", _by_step(best.delta)),
            ("Find the most probable path.", ", ".join(best.path)),
        ],
    )


def _em_step(rng: np.random.Generator) -> Problem:
    rain, wet = _row(2, rng), np.sort(rng.choice(_TENTHS, 2, replace=False))[::-1]
    model = networks.dpin({"rain": rain, "wet | rain": np.c_[wet, 1 - wet]}, ["yes", "no"])
    kinds = pd.DataFrame(product(["yes", "no", "?"], ["yes", "no"]), columns=["rain", "wet"])
    days = rng.integers(1, 6, len(kinds))
    data = kinds.loc[kinds.index.repeat(days)]
    tree, new = networks.JunctionTree(model), learning.em(model, data, max_iterations=1).model
    guesses = [tree.propagate({"wet": seen}).marginal("rain")["yes"] for seen in ("yes", "no")]
    counts = learning.expected_counts(model, data)["wet"]
    return Problem(
        "An EM step",
        13,
        [
            "A diary records whether it rained and whether the lawn was wet, but some entries are "
            f"smudged. Start from p(rain) = {rain[0]:.1f}, p(wet | rain) = {wet[0]:.1f} and "
            f"p(wet | no rain) = {wet[1]:.1f}.",
            kinds.assign(days=days).T.set_axis([""] * len(kinds), axis=1),
        ],
        [
            ("Find p(rain | wet) and p(rain | not wet).", _list(guesses)),
            (
                "E step: find the expected count for each of the first four columns.",
                _list(counts.ravel()),
            ),
            (
                "M step: find the three new probabilities.",
                _list([new.tables["rain"]["yes"], *new.tables["wet"].values[:, 0]]),
            ),
        ],
    )


_MAKERS = (
    _grid_update,
    _stationary_distribution,
    _metropolis_step,
    _junction_tree,
    _forward_and_viterbi,
    _em_step,
)


def make_problems(seed: int) -> list[Problem]:
    """One problem from each maker. Each has its own stream, so a new one changes no other."""
    generators = np.random.default_rng(seed).spawn(len(_MAKERS))
    return [make(rng) for make, rng in zip(_MAKERS, generators, strict=True)]


def _row(length: int, rng: np.random.Generator) -> np.ndarray:
    """Probabilities in whole tenths, none of them 0."""
    cuts = np.sort(rng.choice(np.arange(1, 10), length - 1, replace=False))
    return np.diff([0, *cuts, 10]) / 10


def _list(numbers: Iterable[float]) -> str:
    return ", ".join(f"{settled(number):.4g}" for number in numbers)


def _by_step(table: np.ndarray) -> str:
    return "; ".join(f"day {i + 1}: {_list(row)}" for i, row in enumerate(table))
