import gzip
from datetime import UTC, datetime

import pytest

from course_utils.networks import asia, burglary, dpin, format_bif
from course_utils.show.network_desk import NetworkDesk

HOUSE = format_bif(burglary()).encode()


@pytest.fixture
def desk():
    return NetworkDesk(asia(), "Asia")


def upload(desk, name, content):
    details = {"name": name, "type": "", "size": len(content), "content": memoryview(content)}
    desk.upload.value = ({**details, "last_modified": datetime.fromtimestamp(0, UTC)},)


def observe(desk, variable, state):
    desk.variable.value = variable
    desk.state.value = state


def test_findings_add_up_and_can_be_taken_back(desk):
    observe(desk, "asia", "yes")
    upload(desk, "<b>house.bif.gz", gzip.compress(HOUSE))
    assert "&lt;b&gt;house" in desk.screen.value
    observe(desk, "john", "yes")
    observe(desk, "mary", "yes")
    desk.query.value = "burglary"
    assert "no: 0.716, yes: 0.284" in desk.screen.value
    desk.variable.value = "john"
    assert desk.state.value == "yes"
    desk.state.index = 0
    assert desk.evidence == {"mary": "yes"}
    desk.forget.click()
    assert desk.evidence == {}
    assert "no: 0.999, yes: 0.001" in desk.screen.value


def test_an_impossible_finding_is_refused_and_the_others_are_kept(desk):
    observe(desk, "tub", "yes")
    observe(desk, "either", "no")
    assert "impossible" in desk.status.value
    assert (desk.evidence, desk.state.index) == ({"tub": "yes"}, 0)
    observe(desk, "either", "yes")
    assert desk.status.value == ""


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("empty.bif", b"", "no variables"),
        ("cut.bif", HOUSE[:100], "Line"),
        ("house.xml", b'<?xml version="1.0"?><BIF>', "Only BIF is read"),
        ("house.uai", b"BAYES 1 2", "pyagrum"),
        ("plain.bif.gz", HOUSE, "gzip"),
        ("noise.bif", bytes(range(256)), "UTF-8"),
    ],
)
def test_a_bad_file_is_explained_and_loses_nothing(desk, name, content, words):
    observe(desk, "dysp", "yes")
    before = desk.screen.value
    upload(desk, name, content)
    assert words in desk.status.value
    assert (desk.screen.value, desk.evidence) == (before, {"dysp": "yes"})


def test_paths(desk, tmp_path):
    for path in (tmp_path / "missing.bif", tmp_path, "a" * 5000):
        desk.path.value = str(path)
        assert "Still showing Asia" in desk.status.value
        assert len(desk.status.value) < 1000
    (tmp_path / "my house.bif").write_bytes(HOUSE)
    desk.path.value = f' "{tmp_path / "my house.bif"}" '
    assert desk.tree.network.variables == burglary().variables


def test_a_tree_over_the_limit_is_refused():
    desk = NetworkDesk(dpin({"coin": [0.5, 0.5]}), "Coin", memory_limit=200)
    upload(desk, "house.bif", HOUSE)
    assert "memory_limit" in desk.status.value
    assert desk.tree.network.variables == ("coin",)


def test_a_thousand_variables(desk):
    tables = {f"x{i} | x{i - 1}": [[0.99, 0.01], [0.01, 0.99]] for i in range(1, 1000)}
    upload(desk, "chain.bif", format_bif(dpin({"x0": [0.5, 0.5], **tables}, "ab")).encode())
    observe(desk, "x900", "a")
    assert desk.screen.value.count("<tr>") == 1001
    assert f"x999. Bars for its states: a {(1 + 0.98**99) / 2:.3f}" in desk.screen.value
