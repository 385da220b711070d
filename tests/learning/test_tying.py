import numpy as np
import pytest

from course_utils import learning, networks
from tests.learning.reference import cycle, directed_network, jacobian_rank, tied_whole


def undirected(scopes, size):
    rng = np.random.default_rng(0)
    return networks.upin({", ".join(s): rng.uniform(1, 2, [size] * len(s)) for s in scopes.split()})


@pytest.mark.parametrize(
    "model",
    [
        learning.tie(cycle(0)),
        learning.tie(undirected("abc bcd ab d", 3)),
        learning.tie(undirected("ab ba", 1)),
        tied_whole(undirected("ab bc ca", 3)),
        tied_whole(undirected("ab bc cd", 3)),
        tied_whole(undirected("ab ba", 3)),
        tied_whole(undirected("ab ac ad", 2)),
        tied_whole(undirected("abc bcd cde", 2)),
        learning.tie(undirected("ab bc cd da a c", 3), [["a, b", "c, d"], ["a", "c"]]),
    ],
)
def test_undirected_free_parameters_are_the_rank_of_the_jacobian(model):
    def log_joint(tables):
        return np.log(networks.enumerate_joint(model.with_tables(tables).network).values)

    assert learning.free_parameters(model) == jacobian_rank(log_joint, model.tables)


def test_a_tied_table_is_counted_once_and_takes_the_first_numbers():
    rows = [[0.1, 0.2, 0.7], [0.3, 0.3, 0.4]]
    network = networks.dpin({"z": [0.4, 0.6], "x | z": rows, "y | z": rows[::-1]})
    tied = learning.tie(network, [["x", "y"]])
    assert (learning.free_parameters(network), learning.free_parameters(tied)) == (9, 5)
    assert tied.network.tables["y"].values.tolist() == rows


def test_potentials_on_the_same_variables_are_multiplied():
    factor = networks.Factor({"a": "xy"}, [2, 3])
    assert learning.tie(networks.UPIN([factor, factor])).tables["a"].tolist() == [4, 9]


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ([["b", "c"]], "differ in shape"),
        ([["b", "z"]], "not a known table"),
        ([["b"], ["b"]], "two groups"),
        (["b", "c"], "list of tables"),
    ],
)
def test_bad_groups_are_refused(groups, message):
    with pytest.raises(ValueError, match=message):
        learning.tie(directed_network(0), groups)
