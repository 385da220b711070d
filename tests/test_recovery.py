import numpy as np
import pandas as pd
import pytest

from course_utils import paths, recovery
from scripts import recover_structure


@pytest.fixture(scope="module")
def study():
    return pd.read_csv(paths.DATA / "structure_recovery.csv")


@pytest.mark.parametrize(("K", "J"), recovery.TRUTHS)
def test_each_truth_has_the_structure_that_names_it(K, J):
    truth = recovery.TRUTHS[K, J]
    assert (len(truth.hidden), truth.tables["emission"].ndim) == (J, K * J + 1)


def test_the_study_is_complete_and_counts_whole_sequences(study):
    sizes = study.groupby(["true K", "true J", "sequences", "K", "J"]).size()
    assert len(sizes) == len(recovery.TRUTHS) * len(recover_structure.SIZES) * 4
    assert set(sizes) == {recover_structure.DATA_SETS}
    assert study.parameters.equals(3 * study.J + 3 * 2 ** (study.K * study.J))
    penalty = study.parameters / 2 * np.log(study.sequences)
    assert np.allclose(study.BIC, study["log-likelihood"] - penalty, rtol=0, atol=0.011)


def test_the_script_reproduces_a_saved_data_set(study):
    saved = study.query("`true K` == 2 and sequences == 30 and `data set` == 0")
    fresh = recover_structure.scores(2, 1, 30, 0)
    assert np.allclose(saved[fresh.columns], fresh, rtol=0, atol=0.011)
