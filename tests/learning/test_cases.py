"""DataFrames as pandas really makes them."""

from io import StringIO

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from course_utils import learning, networks

pytestmark = pytest.mark.filterwarnings("error")

CODES = {"a": [0, 1, 1, None, 0, 1, None], "b": [1, 1, None, 0, 0, 1, None]}
TABLES = {"a": [0.3, 0.7], "z | a": [[0.6, 0.4], [0.1, 0.9]], "b | z": [[0.8, 0.2], [0.3, 0.7]]}


def through_csv(data, **options):
    return pd.read_csv(StringIO(data.to_csv(index=False)), **options)


FORMS = {
    "objects": lambda data: data,
    "inferred": lambda data: pd.DataFrame(data.to_dict("list")),
    "categorical": lambda data: data.astype("category"),
    "nullable": lambda data: data.convert_dtypes(),
    "strings": lambda data: data.astype("string"),
    "csv": through_csv,
    "csv twice": lambda data: through_csv(through_csv(data)),
    "csv nullable": lambda data: through_csv(data, dtype_backend="numpy_nullable"),
    "csv as text": lambda data: through_csv(through_csv(data), dtype=str, keep_default_na=False),
    "question marks": lambda data: through_csv(data.fillna("?")),
    "typed loosely": lambda data: data.map(lambda x: f" {x} ".upper(), na_action="ignore"),
    "no empty row": lambda data: data.dropna(how="all"),
    "rearranged": lambda data: data.iloc[::-1, ::-1].set_axis([0] * 7).rename(columns=" {}".format),
    "blank hidden column": lambda data: through_csv(data.assign(z=None)),
}


def labelled(states):
    columns = {name: [None if i is None else states[i] for i in c] for name, c in CODES.items()}
    return pd.DataFrame(columns, dtype=object)


def history(states, data):
    return learning.em(networks.dpin(TABLES, states), data, 2).log_likelihoods


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "states",
    [("no", "yes"), (1, 0), ("2", "1"), (True, False), ("TRUE", "FALSE"), ("0.50", "007")],
    ids=str,
)
def test_every_form_gives_the_fit_of_clean_labels(states, form):
    wanted = history(("no", "yes"), labelled(("no", "yes")))
    assert_allclose(history(states, FORMS[form](labelled(states))), wanted)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("states", [("no", "yes"), (1, 2), (False, True)], ids=str)
def test_states_are_found_in_every_form(states, form):
    found = learning.starting_network("b | a", FORMS[form](labelled(states))).states
    names = [
        str(state).lower().removesuffix(".0" * (form == "csv as text")) for state in found["b"]
    ]
    assert names == [str(state).lower() for state in states]


@pytest.mark.parametrize("word", ["None", "NA", "null"])
def test_a_state_that_pandas_reads_as_a_blank(word):
    states = (word, "Mild")
    data, wanted = labelled(states), history((0, 1), labelled((0, 1)))
    assert_allclose(history(states, data), wanted)
    assert_allclose(history(states, through_csv(data, keep_default_na=False)), wanted)
    with pytest.raises(ValueError, match="keep_default_na=False"):
        history(states, through_csv(data))


def test_states_that_differ_only_in_case():
    data = pd.DataFrame({"gene": ["AA", "Aa", "Aa", "aa"]})
    with pytest.raises(ValueError, match=r"'gene' has 'AA' and 'Aa' and 'aa'.* list every state"):
        learning.starting_network(["gene"], data)
    start = learning.starting_network(["gene"], data, {"gene": ["AA", "Aa", "aa"]})
    assert_allclose(learning.em(start, data).model.tables["gene"].values, [0.25, 0.5, 0.25])
    with pytest.raises(ValueError, match="'aA' is not a known state"):
        learning.em(start, pd.DataFrame({"gene": ["aA"]}))


def test_spare_columns_are_ignored_when_nothing_is_hidden():
    data = pd.DataFrame({"id": ["p", "q"], "a": [1, None]})
    assert_allclose(
        learning.log_likelihoods(networks.dpin({"a": [0.3, 0.7]}), data), np.log([0.7, 1])
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.DataFrame({"a": [0, 1.5]}, ["x", "y"]), r"Column 'a', row y: 1.5 .* Choose from 0, 1"),
        (pd.DataFrame({"a": [0], "B": [1]}), r"\['B'\] are not variables"),
        (pd.DataFrame([[0, 1]], columns=["a", "a "]), "same name"),
        (pd.DataFrame({"a": [None, None]}), "Every cell is missing"),
        (pd.DataFrame({"a": []}), "at least one row"),
        ([[0, 1]], "DataFrame"),
    ],
)
def test_bad_data_are_refused(data, message):
    with pytest.raises(ValueError, match=message):
        history((0, 1), data)


@pytest.mark.parametrize(
    ("families", "states", "message"),
    [
        (["a | z"], None, "hidden variable's states"),
        (["a | z"], {"z": 2}, "must be a list"),
        (["a | blank"], None, "'blank' has no labels"),
        (["a | b", "a"], None, "listed twice"),
        (["a | a"], None, "its own parent"),
        (["a | b", "b | a"], None, "cycle"),
        (["a | x, y"], {"x": range(10**4), "y": range(10**4)}, "entries"),
    ],
)
def test_bad_starting_networks_are_refused(families, states, message):
    with pytest.raises(ValueError, match=message):
        learning.starting_network(families, labelled((0, 1)).assign(blank=None), states)


def test_a_start_from_a_network_keeps_its_arrows_and_drops_its_zeros():
    asia = networks.asia()
    start = learning.starting_network(asia)
    assert (start.states, set(start.graph.edges)) == (asia.states, set(asia.graph.edges))
    assert min(factor.values.min() for factor in start.factors) > 0
