"""Functions that are right on many cases, but not on all. None may pass."""

from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax

from course_utils import hmm, learning
from course_utils.exercises import (
    lesson00,
    lesson01,
    lesson02,
    lesson03,
    lesson04,
    lesson05,
    lesson06,
    lesson07,
    lesson08,
    lesson09,
    lesson10,
    lesson11,
    lesson12,
    lesson13,
    lesson14,
    lesson15,
)
from course_utils.networks import triangulate
from tests.exercises.test_every_check import FUNCTIONS


def shares(weights, axis=-1):
    return weights / np.sum(weights, axis=axis, keepdims=True)


def links(arrows):
    return set(map(frozenset, arrows))


def colliders(arrows):
    return [(frozenset([a, b]), c) for a, c, b in nx.dag.v_structures(nx.DiGraph(arrows))]


def same(*features):
    return lambda _, one, two: all(feature(one) == feature(two) for feature in features)


def listed_fill_ins(edges, order):
    """Forgets that a link may be listed either way round."""
    graph, count = nx.Graph(edges), 0
    for node in order:
        new = [pair for pair in combinations(sorted(graph[node]), 2) if pair not in edges]
        count, edges = count + len(new), edges + new
        graph.add_edges_from(new)
        graph.remove_node(node)
    return count


def greedy_ring(sizes, cost):
    total = 0
    while len(sizes) > 2:
        triples = [(sizes[i - 1], s, sizes[(i + 1) % len(sizes)]) for i, s in enumerate(sizes)]
        i = int(np.argmin([cost(*triple) for triple in triples]))
        total += np.prod(triples[i])
        del sizes[i]
    return total


def each_alone(committees, test):
    return {name for name in set().union(*committees) if test([name in c for c in committees])}


def right_to_left(best):
    colours = [best[-1].max(axis=0).argmax()]
    for table in best[::-1]:
        colours.append(table[:, colours[-1]].argmax())
    return colours[::-1]


def flat_start(model):
    return hmm.HMM(shares(np.ones_like(model.start)), model.transition, model.emission)


def quadratic(a, b, ratio):
    """Divides by 0 when the ratio is 1."""
    s = 1 + (a + b) * (ratio - 1)
    return (s - np.sqrt(s * s - 4 * ratio * (ratio - 1) * a * b)) / (2 * (ratio - 1))


def flat(weights):
    return shares(np.ones(np.shape(weights)))


# Each takes the right function, `f`, and then the check's own arguments.
NEAR_MISSES = {
    (lesson00, "condition"): [
        lambda f, joint, y: f(joint[:4, :3], min(y, 2)),
        lambda f, joint, y: f(joint, y - 1),
        lambda f, joint, y: joint[:, y] / joint[y].sum(),
    ],
    (lesson01, "all_sprout"): [
        lambda f, theta, p, n: f((np.arange(len(p)) + 0.5) / len(p), p, n),
        lambda f, theta, p, n: f(theta, p, max(n, 2)),
        lambda f, theta, p, n: ((p * theta) ** n).sum(),
    ],
    (lesson01, "knock_rate"): [
        lambda f, rates, prior, counts: f(rates, prior, counts[:100]),
        lambda f, rates, prior, counts: f(rates, prior, counts[counts > 0]),
        lambda f, r, p, c: shares(p * stats.poisson.pmf(c[:, None], r).prod(axis=0) + 1e-300),
    ],
    (lesson01, "arrival"): [
        lambda f, counts, quiet, rates: f(counts, 1, rates),
        lambda f, counts, quiet, rates: f(counts, quiet, np.arange(10) + 0.5),
        lambda f, counts, quiet, rates: shares(
            f(counts, quiet, rates) * (np.arange(len(counts)) > 0)
        ),
    ],
    (lesson02, "path_probability"): [
        lambda f, p0, A, path: f(p0, A, path) if len(path) > 1 else 1,
        lambda f, p0, A, path: p0[path[0]] * np.prod([A[move] for move in set(pairwise(path))]),
        lambda f, p0, A, path: f(p0, np.where(A > 0, A, 1), path),
    ],
    (lesson02, "hitting_times"): [
        lambda f, A, target: f(A, min(target, 2)),
        lambda f, A, target: f(shares(A * (1 - np.eye(len(A)))), target),
        lambda f, A, target: np.append(np.delete(f(A, target), target), 0),
    ],
    (lesson03, "forks"): [
        lambda f, notes, order: f(notes[:-1], order),
        lambda f, notes, order: f(notes + notes[:order], order),
        lambda f, notes, order: f(notes, min(order, 3)),
    ],
    (lesson03, "steer"): [
        lambda f, A, now, goal, steps: f(A, now, goal, max(steps, 2)),
        lambda f, A, now, goal, steps: f(A, now, goal, min(steps, 4)),
        lambda f, A, now, goal, steps: f(A, now, goal, steps) * (A[now] / A[now]),
    ],
    (lesson04, "hastings_matrix"): [
        lambda f, w, Q: f(w, np.where(Q > 0, Q, Q.T)),
        lambda f, w, Q: f(w, shares(Q * (1 - np.eye(len(Q))))),
        lambda f, w, Q: shares(f(w, Q) * (1 - np.eye(len(Q)))),
    ],
    (lesson04, "stretch_chance"): [
        lambda f, log_p, old, new: 1 if log_p(new) > log_p(old) else f(log_p, old, new),
        lambda f, log_p, old, new: min(1, min(1, np.exp(log_p(new) - log_p(old))) * new / old),
    ],
    (lesson05, "wheel_posterior"): [
        lambda f, x, table: f(np.append(x, x[0]), table),
        lambda f, x, table: f(x[:-1], table),
        lambda f, x, table: softmax(np.log(f(x, table)) / (len(x) - 1)),
    ],
    (lesson06, "same_model"): [
        same(links, lambda arrows: links(nx.moral_graph(nx.DiGraph(arrows)).edges)),
        same(links, lambda arrows: len(colliders(arrows))),
        same(links, lambda arrows: {child for _, child in colliders(arrows)}),
        same(links, lambda arrows: {parents for parents, _ in colliders(arrows)}),
        same(len, lambda arrows: set(colliders(arrows))),
        same(links, lambda arrows: set(nx.dag.v_structures(nx.DiGraph(arrows)))),
        lambda f, one, two: links(one) <= links(two) and {*colliders(one)} == {*colliders(two)},
        lambda f, one, two: links(one) == links(two) and {*colliders(one)} <= {*colliders(two)},
    ],
    (lesson07, "count_fill_ins"): [
        lambda f, edges, order: listed_fill_ins(edges, order),
        lambda f, edges, order: f(edges, sorted(order)),
        lambda f, edges, order: max(
            len(s.fill_ins) for s in triangulate(nx.Graph(edges), order).steps
        ),
    ],
    (lesson07, "cut_off"): [
        lambda f, c, edges: f(c, list(pairwise(range(len(c))))),
        lambda f, c, edges: f(c, edges) & each_alone(c, lambda seats: sum(seats) > 2),
        lambda f, c, edges: each_alone(
            c, lambda seats: sum(seats) > 1 and not any(seats[i] and seats[j] for i, j in edges)
        ),
    ],
    (lesson07, "cheapest_ring"): [
        lambda f, sizes: greedy_ring(sizes, lambda a, b, c: a * c),
        lambda f, sizes: greedy_ring(sizes, lambda a, b, c: -b),
        lambda f, sizes: greedy_ring(sizes, lambda a, b, c: 1 / b - 1 / a - 1 / c),
    ],
    (lesson08, "chance_of_all"): [
        lambda f, tree, question, seen: f(tree, dict([*question.items()][:2]), seen),
        lambda f, tree, question, seen: f(tree, question, dict([*seen.items()][:1])),
        lambda f, tree, question, seen: f(tree, dict.fromkeys(question, "yes"), seen),
    ],
    (lesson08, "trace_back"): [
        lambda f, best: right_to_left(best),
        lambda f, best: [best[0].sum(axis=1).argmax(), *f(best)[1:]],
        lambda f, best: f(best[:4]),
    ],
    (lesson09, "next_symbol"): [
        lambda f, model, seen: f(flat_start(model), seen),
        lambda f, model, seen: f(model, seen[-3:]),
    ],
    (lesson09, "never_in_zero"): [
        lambda f, model, seen: np.prod(1 - hmm.filtering(model, seen)[:, 0]),
        lambda f, model, seen: f(model, seen[:-1]),
    ],
    (lesson09, "expected_changes"): [
        lambda f, model, seen: f(model, seen[:-1]),
        lambda f, model, seen: 2 * hmm.forward_backward(model, seen).pairwise[:, 0, 1:].sum(),
        lambda f, model, seen: hmm.forward_backward(model, seen).pairwise[:, [0, 1], [1, 0]].sum(),
    ],
    (lesson10, "leftward_updates"): [
        lambda f, A, fits: shares(f(A, fits)),
        lambda f, A, fits: f(A, fits) / fits[1:-1] * fits[2:],
    ],
    (lesson10, "best_through"): [
        lambda f, start, A, fits: f(flat(start), A, fits),
        lambda f, start, A, fits: f(start, A, fits) / f(start, A, fits).max(),
    ],
    (lesson11, "sprayed_and_sound"): [
        lambda f, a, b, ratio: quadratic(a, b, ratio),
        lambda f, a, b, ratio: f(a, b, max(ratio, 1 / ratio)),
        lambda f, a, b, ratio: a * b * ratio / (a * ratio + 1 - a),
    ],
    (lesson11, "island_misfit"): [
        lambda f, trips: f(trips, start=1.0 * (trips > 0)),
        lambda f, trips: f(trips, sweeps=2),
        lambda f, trips: f((trips + trips.T) / 2),
    ],
    (lesson12, "forward_step"): [
        lambda f, alpha, first, second, fit: f(alpha, second, first, fit),
        lambda f, alpha, first, second, fit: f(alpha, first, second, fit.T),
        lambda f, alpha, *rest: f(np.outer(alpha.sum(1), alpha.sum(0)) / alpha.sum(), *rest),
    ],
    (lesson12, "state_weights"): [
        lambda f, tables, outputs: f(dict(enumerate(tables.values())), outputs),
        lambda f, tables, outputs: f(dict([*tables.items()][:3]), outputs),
        lambda f, tables, outputs: f(tables, outputs + outputs[-1:] * 3)[: len(outputs)],
    ],
    (lesson13, "new_transition"): [
        lambda f, model, nights: f(model, nights[:3]),
        lambda f, model, nights: f(model, [n[: min(map(len, nights))] for n in nights]),
        lambda f, model, nights: f(flat_start(model), nights),
    ],
    (lesson13, "gene_step"): [
        lambda f, genes, people: f(genes, people * [1, 1, 0.5, 1]),
        lambda f, genes, people: f(genes[[0, 0, 2]], people),
    ],
    (lesson14, "mediums"): [
        lambda f, hits, misses: f(hits, misses, alpha=0.5),
        lambda f, hits, misses: f(hits[:-1], misses[:-1]),
    ],
    (lesson14, "lighthouse"): [
        lambda f, nights: f(nights[::-1]),
        lambda f, nights: f(nights[-5:]),
        lambda f, nights: learning.averaged(
            [(sum(nights[c:]) + 1) / (len(nights[c:]) + 2) for c in range(len(nights) + 1)],
            [
                learning.dirichlet_evidence(
                    [[p.count(0), p.count(1)] for p in (nights[:c], nights[c:])]
                )
                for c in range(len(nights) + 1)
            ],
        ),
    ],
    (lesson15, "chance_without"): [
        lambda f, start, A, fits, chord: f(start, A, fits, 0),
        lambda f, start, A, fits, chord: f(flat(start), A, fits, chord),
        lambda f, start, A, fits, chord: f(start, A, fits[:-1] if len(fits) > 2 else fits, chord),
    ],
    (lesson15, "log_z"): [
        lambda f, inns, fares: f(inns, fares * (1 - np.eye(len(fares)))),
        lambda f, inns, fares: f(inns, fares) + np.log(len(inns) / len(fares)),
    ],
}


@pytest.mark.parametrize(
    ("check", "near_miss"),
    [
        pytest.param(getattr(lesson, name), near_miss, id=f"{name}-{number}")
        for (lesson, name), near_misses in NEAR_MISSES.items()
        for number, near_miss in enumerate(near_misses)
    ],
)
def test_a_near_miss_is_refused_for_its_answers(check, near_miss):
    verdict = check(lambda *case: near_miss(check.reference, *case))
    assert verdict.status == "not yet"
    assert not verdict.message.startswith(("This call raised", "Only the form"))


def test_every_function_check_has_near_misses():
    tried = {f"{lesson.__name__.split('.')[-1]}.{name}.1" for lesson, name in NEAR_MISSES}
    assert tried == set(FUNCTIONS)
