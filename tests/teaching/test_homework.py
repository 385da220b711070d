"""Each key is worked again from what the student is given, without the engines."""

import re
from itertools import pairwise, product
from math import comb

import networkx as nx
import numpy as np
import pytest

from course_utils.teaching import cli
from course_utils.teaching.homework import homework_files
from course_utils.teaching.problems import make_problems


@pytest.fixture(scope="module", params=range(25))
def sheet(request):
    return make_problems(request.param)


def assert_answers(problem, *expected):
    for (_, answer), value in zip(problem.parts, expected, strict=True):
        if isinstance(value, str):
            assert answer == value
        else:
            numbers = [float(x) for x in re.split("[,;]", re.sub(r"day \d:", "", answer))]
            assert numbers == pytest.approx(np.ravel(value), rel=1e-3)


def test_grid_update(sheet):
    story, table = sheet[0].given
    n, k = map(int, re.findall(r"\d+", story))
    theta = np.array([int(name[-3]) / 8 for name in table.columns])
    joint = table.to_numpy()[0] * comb(n, k) * theta**k * (1 - theta) ** (n - k)
    assert_answers(sheet[0], joint.sum(), joint / joint.sum(), joint @ theta / joint.sum())


def test_stationary_distribution(sheet):
    table = sheet[1].given[1]
    (room,) = (i for i, name in enumerate(table.index) if name in sheet[1].parts[0][0])
    pi = np.linalg.matrix_power(table.to_numpy(), 2000)[0]
    assert_answers(sheet[1], (table @ table).iloc[room], pi, 1 / pi[room])


def test_metropolis_steps(sheet):
    story, weights, steps = sheet[2].given
    w, here = weights.to_numpy()[0], "ABCDE".index(story[-2])
    stay = 1 - sum(min(1, w[(here + turn) % 5] / w[here]) for turn in (-1, 1)) / 2
    chances, visited = [], []
    for turn, draw in steps.T.to_numpy():
        there = (here + (1 if turn == "next" else -1)) % 5
        chances.append(min(1, w[there] / w[here]))
        here = there if float(draw) < chances[-1] else here
        visited.append("ABCDE"[here])
    assert_answers(sheet[2], chances, ", ".join(visited), stay)


def test_junction_tree(sheet):
    _, graph, sizes = sheet[3].given
    married, fill_ins, cliques, tree = (answer for _, answer in sheet[3].parts)
    moral = nx.moral_graph(graph)
    assert nx.utils.edges_equal([*graph.edges, *map(tuple, married.split(", "))], moral.edges)
    filled, left = moral.copy(), set(moral)
    for name in re.findall(r"\b[A-F]\b", sheet[3].parts[1][0]):
        left.remove(name)
        filled.add_edges_from(nx.complete_graph(left & set(filled[name])).edges)
    assert nx.utils.edges_equal([*moral.edges, *map(tuple, fill_ins.split(", "))], filled.edges)
    found = {"".join(sorted(clique)) for clique in nx.find_cliques(filled)}
    assert set(re.findall("[A-F]+", cliques)) == found
    assert f"; {sum(sizes[list(clique)].prod(axis=None) for clique in found)} entries" in cliques
    joined = nx.Graph(re.findall(r"(\w+) –\[\w*\]– (\w+)", tree))
    assert set(joined) == found
    assert all(nx.is_tree(joined.subgraph(c for c in found if name in c)) for name in graph)


def test_forward_and_viterbi(sheet):
    story, table = sheet[4].given
    seen = story.rstrip(".").split(": ")[1].split(", ")

    def joint(path):
        moves = [table.loc[a, f"to {b}"] for a, b in pairwise(path)]
        emissions = [table.loc[state, symbol] for state, symbol in zip(path, seen, strict=False)]
        return np.prod([table.loc[path[0], "start"], *moves, *emissions])

    def trellis(combine):
        starts = [list(product(table.index, repeat=day)) for day in range(3)]
        return [[combine(joint((*p, s)) for p in paths) for s in table.index] for paths in starts]

    best = max(product(table.index, repeat=3), key=joint)
    assert_answers(sheet[4], trellis(sum), sum(trellis(sum)[-1]), trellis(max), ", ".join(best))


def test_em_step(sheet):
    story, table = sheet[5].given
    rain, if_rain, if_dry = map(float, re.findall(r"0\.\d", story))
    joint = np.array([[if_rain, 1 - if_rain], [if_dry, 1 - if_dry]]) * [[rain], [1 - rain]]
    days = table.loc["days"].to_numpy(float)
    posterior = joint / joint.sum(axis=0)
    counts = days[:4].reshape(2, 2) + posterior * days[4:]
    new = [counts[0].sum() / counts.sum(), *counts[:, 0] / counts.sum(axis=1)]
    assert_answers(sheet[5], posterior[0], counts, new)


def test_a_seed_fixes_the_sheet_and_other_seeds_change_every_problem():
    assert homework_files(5) == homework_files(5)
    for versions in zip(*map(make_problems, range(8)), strict=True):
        assert len({tuple(problem.parts) for problem in versions}) == 8


def test_the_sheet_gives_away_neither_answers_nor_seed():
    (name, sheet), (_, key) = homework_files(987654).items()
    assert "987654" not in name + sheet
    assert "987654" in key
    assert 'class="answer"' not in sheet
    assert all(answer in key for p in make_problems(987654) for _, answer in p.parts)


def test_the_command_writes_both_files_and_overwrites_neither(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli.main(["--homework", "0"]) == 0
    files = sorted((tmp_path / cli.HOMEWORK).iterdir())
    assert {file.name: file.read_text("utf-8") for file in files} == homework_files(0)
    files[0].write_text("edited")
    cli.main(["--homework", "0"])
    assert files[0].read_text() == "edited"


def test_a_negative_seed_is_explained(capsys):
    with pytest.raises(SystemExit):
        cli.main(["--homework", "-1"])
    assert "0 or more" in capsys.readouterr().err
