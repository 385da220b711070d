import numpy as np
import pandas as pd
import pytest

from course_utils import hmm, learning, paths, speech
from course_utils.sequence_models import lagged
from scripts import compare_richer_hmms as script


def test_counts_are_those_of_the_e_step_on_complete_data():
    model = speech.fusion()
    states, outputs = model.sample(20, 5, rng=1)
    streams = states | outputs
    columns = {f"{s}{i + 1}": c for s, rows in streams.items() for i, c in enumerate(rows.T)}
    expected = learning.expected_counts(model.tied(5), pd.DataFrame(columns))
    for name, table in speech.counts(model, streams).items():
        np.testing.assert_allclose(table, expected[name], atol=1e-9)


def test_ipf_recovers_the_speaker():
    speaker = speech.coarticulation()
    states, outputs = speaker.sample(4000, 5, rng=2)
    fitted = speech.train(lagged([0, 2], 3, 3), states | outputs)
    np.testing.assert_allclose(
        fitted.smooth([0, 1, 2, 1, 1])["H"], speaker.smooth([0, 1, 2, 1, 1])["H"], atol=0.05
    )


def test_labels_hold_a_slow_state_and_repeat_the_first_phone():
    fusion, slur = (speech.TASKS[task].entrants["product"] for task in ("fusion", "coarticulation"))
    states = {"F": np.array([[0, 1, 2, 2]]), "S": np.array([[1, 0]])}
    assert fusion.labels(states)["H"].tolist() == [[1, 4, 6, 6]]
    assert slur.labels({"H": np.array([[1, 2, 0, 1]])})["H"].tolist() == [[13, 22, 7, 11]]


def test_training_keeps_impossible_moves_and_allows_all_others():
    speaker, entrants = speech.TASKS["coarticulation"]
    states, outputs = speaker.sample(2, 6, rng=0)
    rival = entrants["product"]
    tables = speech.train(rival.model, rival.labels(states) | outputs).tables
    assert np.count_nonzero(tables["transition"], axis=1).tolist() == [3] * 27
    assert np.flatnonzero(tables["start"]).tolist() == [0, 13, 26]


def test_the_product_hmm_can_equal_the_speaker():
    speaker, entrants = speech.TASKS["lips and tongue"]
    t, rival = speaker.tables, entrants["product"]
    start, moves = (np.kron(t[f"{name}_A"], t[f"{name}_B"]) for name in ("start", "transition"))
    emission = t["emission"].reshape(9, 5)
    model = rival.model.with_tables(start=start, transition=moves, emission_O=emission)
    heard = {"O": np.array([[2, 0, 3, 4, 1]])}
    lips = speech.Entrant(model, rival.parts).posterior(heard)
    pairs = hmm.forward_backward(hmm.HMM(start, moves, emission), heard["O"][0]).posterior
    np.testing.assert_allclose(lips, speaker.smooth(heard)["A"])
    np.testing.assert_allclose(lips[0], np.reshape(pairs, (5, 3, 3)).sum(axis=2))


def test_a_rival_sees_each_video_frame_once_at_its_own_step():
    network = speech.TASKS["fusion"].entrants["plain"].model.unroll(6)
    assert [network.parents(f"V{i}") for i in (1, 2, 3)] == [("H1",), ("H3",), ("H5",)]


def test_no_entrant_starts_with_the_speakers_numbers():
    for _, entrants in speech.TASKS.values():
        assert all(np.ptp(table) == 0 for table in entrants["structured"].model.tables.values())


def test_costs_by_hand():
    costs = speech.costs("coarticulation")
    assert costs.loc["product"].tolist() == [2 + 27 * 2 + 27 * 2, 11 * 81 + 12 * 81]
    assert costs.loc["plain"].tolist() == [2 + 6 + 6, 11 * 9 + 12 * 9]


def test_the_saved_results_are_the_scripts():
    saved = pd.read_csv(paths.DATA / "richer_hmms.csv", index_col=[0, 1, 2]).sort_index()
    assert len(saved) == len(speech.TASKS) * len(script.SIZES) * script.DATA_SETS
    again = script.study("lips and tongue", 16, range(script.DATA_SETS))
    np.testing.assert_allclose(again, saved.loc["lips and tongue", 16], rtol=0, atol=0.0051)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="fusion"):
        speech.trial("fission", 4, rng=0)
    with pytest.raises(ValueError, match="imaginary"):
        speech.trial("fusion", 4, rng=0, imaginary=[0])
