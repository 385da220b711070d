"""Every engine reads a table by its labels, under one rule for rounding."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from course_utils import hmm, learning, networks, sequence_models
from course_utils.markov import MarkovChain
from course_utils.networks import Factor
from course_utils.show.tables import tables

seeds = st.integers(0, 2**32 - 1)
label_sets = st.sampled_from(
    [["yes", "no", "maybe"], [2, 0, 1], ["I", "i", "IV"], ["3.1", "3.10", "31"], [(1, 2), "x", 7]]
)


def index(labels, name=None):
    return pd.Index(labels, name=name, tupleize_cols=False)


def shuffled(table, rng):
    return table.iloc[tuple(rng.permutation(size) for size in table.shape)]


def test_a_crosstab_is_read_by_its_labels():
    rain, wet = ["yes", "no", "no", "no", "no"], ["dry", "dry", "damp", "damp", "damp"]
    data = pd.DataFrame({"rain": rain, "wet": wet})
    states = {"rain": ["yes", "no"], "wet": ["dry", "damp"]}
    crossed = pd.crosstab(data.rain, data.wet)
    for table in (crossed, crossed.T, crossed.stack(), crossed.to_dict("index")):
        assert Factor(states, table).values.tolist() == [[1, 0], [1, 3]]
    shares = data.rain.value_counts(normalize=True)
    for names in (["yes", "no"], None):
        assert networks.dpin({"rain": shares}, names).tables["rain"]["yes"] == pytest.approx(0.2)


@pytest.mark.parametrize(
    "labels", [["yes", "nope"], ["yes", "yes"], ["yes"], ["yes", "no", "All"], [1, 2]], ids=str
)
def test_labels_that_do_not_match_are_refused(labels):
    row, names = pd.Series(1 / len(labels), labels), ["yes", "no"]
    for build in (
        lambda: Factor({"a": names}, row),
        lambda: networks.dpin({"a": row}, names),
        lambda: networks.upin({"a": row}, names),
        lambda: hmm.HMM(row, np.eye(2), np.eye(2), names),
        lambda: MarkovChain.from_matrix([row, row], names),
        lambda: networks.JunctionTree(networks.asia()).propagate({"xray": row}),
    ):
        with pytest.raises(ValueError, match="has the labels"):
            build()


@given(label_sets, label_sets, seeds)
def test_relabelling_and_reordering_change_no_hmm_or_chain(states, symbols, seed):
    rng = np.random.default_rng(seed)
    plain, steps = hmm.HMM.random(3, 3, rng), rng.integers(3, size=6)
    start = shuffled(pd.Series(plain.start, index(states)), rng)
    moves = shuffled(pd.DataFrame(plain.transition, index(states), index(states)), rng)
    outputs = shuffled(pd.DataFrame(plain.emission, index(states), index(symbols)), rng)
    alpha = rng.uniform(1, 3, 3)
    wanted = hmm.baum_welch(plain, [steps], 2, prior=hmm.Prior(emission=alpha))
    prior = hmm.Prior(emission=shuffled(pd.Series(alpha, index(symbols)), rng))
    for names in ((states, symbols), (None, None)):
        model = hmm.HMM(start, moves, outputs, *names)
        found = hmm.baum_welch(model, [[symbols[i] for i in steps]], 2, prior=prior)
        assert_allclose(found.objectives, wanted.objectives)
    shares = MarkovChain.from_matrix(moves).stationary()
    assert_allclose(
        [shares[s] for s in states], MarkovChain.from_matrix(plain.transition).stationary()
    )
    assert_allclose(hmm.HMM(shares, moves, outputs, states).start, [shares[s] for s in states])


@given(label_sets, label_sets, seeds)
def test_relabelling_and_reordering_change_no_network(first, second, seed):
    rng = np.random.default_rng(seed)
    plain = learning.starting_network(["c | a, b"], states=dict.fromkeys("abc", range(3)), rng=rng)
    states = {"a": first, "b": second, "c": ["x", "y", "z"]}
    rows = pd.MultiIndex.from_product([index(first), index(second)], names=["a", "b"])
    table = pd.DataFrame(plain.tables["c"].values.reshape(9, 3), rows, states["c"]).swaplevel()
    given = {v: shuffled(pd.Series(plain.tables[v].values, index(states[v])), rng) for v in "ab"}
    network = networks.dpin({**given, "c | a, b": shuffled(table, rng)})
    codes = networks.sample(plain, 12, rng)
    gaps = rng.random(codes.shape) < 0.2
    data = pd.DataFrame(
        {v: pd.Series([states[v][i] for i in codes[v]], dtype=object) for v in codes}
    )
    wanted = learning.em(plain, codes.mask(gaps), 2).log_likelihoods
    assert_allclose(learning.em(network, shuffled(data.mask(gaps), rng), 2).log_likelihoods, wanted)


@given(seeds)
def test_reordering_changes_no_gaussian_model(seed):
    rng, names, columns = np.random.default_rng(seed), ["low", "high"], ["x", "y"]
    means, spreads = rng.normal(size=(2, 2)), [[[1, 0.3], [0.3, 2]], [[3, 0], [0, 0.5]]]
    chain = [0.3, 0.7], [[0.9, 0.1], [0.4, 0.6]]
    plain = hmm.GaussianHMM(*chain, means, spreads)
    covariances = {
        s: shuffled(pd.DataFrame(c, columns, columns), rng)
        for s, c in zip(names, spreads, strict=True)
    }
    model = hmm.GaussianHMM(
        *chain, shuffled(pd.DataFrame(means, names, columns), rng), covariances, states=names
    )
    points = pd.DataFrame(plain.sample(30, rng).observations, columns=columns)
    wanted = hmm.baum_welch(plain, [points.to_numpy()] * 2, 2).log_likelihoods
    for start in (plain, model):
        fit = hmm.baum_welch(start, [points, points[["y", "x"]]], 2)
        assert_allclose(fit.log_likelihoods, wanted)
        assert 2 * hmm.log_likelihood(fit.model, points[["y", "x"]]) == pytest.approx(wanted[-1])


@given(st.lists(st.integers(1, 3), min_size=1, max_size=3), seeds)
def test_a_factor_reads_its_own_frame_back(shape, seed):
    rng = np.random.default_rng(seed)
    states = {f"v{i}": list("pqr"[:size]) for i, size in enumerate(shape)}
    factor = Factor(states, rng.random(shape))
    assert_allclose(Factor(states, shuffled(factor.to_frame(), rng)).values, factor.values)


def test_numbered_labels_are_labels_and_keep_their_order():
    counted = pd.Series([1, 1, 1, 0]).value_counts(normalize=True)
    network = networks.dpin({"a": counted, "b | a": [[1, 0], [0.5, 0.5]]})
    assert network.tables["a"].values.tolist() == [0.25, 0.75]
    assert Factor({"a": ["x", "y"]}, pd.Series([1, 2]))["y"] == 2


ROW_READERS = [
    lambda row: networks.dpin({"a": row}).tables["a"].values,
    lambda row: hmm.HMM(row, np.eye(3), np.eye(3)).start,
    lambda row: MarkovChain.from_matrix([row] * 3).matrix[0],
    lambda row: MarkovChain.from_rows({i: dict(enumerate(row)) for i in range(3)}).matrix[0],
    lambda row: sequence_models.directed(1, 1, 3, 2).with_tables(start_H=row).tables["start_H"],
]


@pytest.mark.parametrize("read", ROW_READERS)
def test_one_rule_for_rounding(read):
    assert_allclose(read([0.33, 0.33, 0.33]), 1 / 3)
    assert_allclose(read(np.float32([0.1, 0.2, 0.7])).sum(), 1, rtol=1e-14)
    with pytest.raises(ValueError, match=r"sums to 0\.9,"):
        read([0.3, 0.3, 0.3])


@pytest.mark.parametrize("rake", [learning.ipf, learning.tree_ipf])
@pytest.mark.parametrize("seed", range(5))
def test_ipf_takes_rounded_targets(rake, seed):
    joint = Factor(dict.fromkeys("abc", range(3)), np.random.default_rng(seed).random((3, 3, 3)))
    exact = [joint.sum_to(*pair) for pair in ("ab", "bc", "ca")]
    assert rake([Factor(t.states, t.values.astype("float32")) for t in exact]).converged
    assert rake([Factor({"a": "xyz"}, [0.33] * 3), Factor({"b": "xy"}, [0.4, 0.6])]).converged


def test_scores_are_matched_by_label():
    scores, priors = pd.Series({"p": 0.0, "q": 0.0}), pd.Series({"q": 3, "p": 1})
    assert_allclose(learning.posterior_weights(scores, priors), [0.25, 0.75])
    assert learning.averaged(pd.Series({"q": 1, "p": 0}), scores, priors) == pytest.approx(0.75)
    assert learning.dirichlet_evidence({"p": 1, "q": 0}, priors) == pytest.approx(np.log(0.25))
    data = pd.DataFrame({"tune": list("aabbbc")})
    groups = data.tune[::-1]
    counts = learning.cross_validate(lambda _, held: held.tune.nunique(), data, 3, groups=groups)
    assert counts.tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: learning.bic(np.nan, 1, 1), "a number"),
        (lambda: learning.bic(0, np.nan, 1), "parameters"),
        (lambda: learning.starting_network("a", states={"a": [0], "b": [0]}), "'b' is not"),
        (lambda: networks.triangulate(nx.path_graph("ab"), sizes={"B": 3}), "'B' is not"),
        (lambda: networks.triangulate(nx.path_graph("ab"), sizes={"b": 0}), "1 or more"),
        (lambda: networks.triangulate(networks.asia(), sizes={"tub": 3}), "its own sizes"),
        (lambda: Factor({"a": {"x", "y"}}, [1, 2]), "in the order of the table"),
    ],
)
def test_nothing_is_ignored(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("nodes", [[0, 1, 2], [(0, 0), (0, 1), (1, 1)]])
def test_any_node_can_be_separated(nodes):
    first, middle, last = nodes
    for graph in (nx.path_graph(nodes), nx.path_graph(nodes, nx.DiGraph)):
        assert networks.separated(graph, first, [last], middle)
        assert list(networks.open_paths(graph, first, last)) == [nodes]


def test_evidence_finds_a_state_however_it_was_typed():
    network = networks.dpin({"a": [0.3, 0.7], "b | a": [[1, 0], [0.5, 0.5]]}, ["0", "1"])
    tree = networks.JunctionTree(network)
    for finding in (1, 1.0, "1", " 1", np.int64(1)):
        evidence = pd.Series({"a": finding, "b": np.nan}, dtype=object)
        assert tree.propagate(evidence).log_evidence == pytest.approx(np.log(0.7))
    for states, finding in [(["3.1", "3.10"], 3.1), (["I", "V"], "i"), (["None", "x"], None)]:
        with pytest.raises(ValueError, match="not a known state"):
            networks.JunctionTree(networks.dpin({"a": [0.3, 0.7]}, states)).propagate(
                {"a": finding}
            )


def test_dollars_are_never_paired_as_mathematics():
    names = ["$10-$20", "\\(a_\\)"]
    chain, factor = MarkovChain.fit([names]), Factor({"$a_$": names}, [1, 2])
    shown = [
        x._repr_html_() for x in (chain, chain.stationary(), factor, hmm.HMM.random(names, 2, 0))
    ]
    for html in [*shown, tables({"$x$": factor}).html]:
        assert "<span>$</span>10-<span>$</span>20" in html
        assert html.count("$") == html.count("<span>$</span>") and "\\(" not in html


def test_no_result_can_be_edited_to_spoil_another():
    tree = networks.JunctionTree(networks.asia())
    model = sequence_models.directed(1, 1, 2, 2)
    potentials = tree.propagate().potentials
    shared = [*potentials.cliques, *potentials.separators, model.tables["emission"]]
    for array in [*shared, learning.tie(networks.asia()).tables["tub"]]:
        with pytest.raises(ValueError, match="read-only"):
            array[...] = 0


@pytest.mark.parametrize(
    "model",
    [
        sequence_models.directed(2, 2, 2, 2),
        sequence_models.lagged([1], 2, 2),
        sequence_models.fast_and_slow(2, 2, 2),
    ],
)
def test_sequence_models_and_their_fits_pickle(model):
    seen = model.sample(5, 4, rng=0).observations
    fit = model.fit(seen, max_iterations=1)
    again = pickle.loads(pickle.dumps(fit))
    assert_allclose(again.model.log_likelihoods(seen), fit.model.log_likelihoods(seen))
