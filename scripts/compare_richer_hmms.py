"""Run lesson 12's contest on many simulated data sets, into data/richer_hmms.csv."""

from collections.abc import Iterable

import pandas as pd

from course_utils import paths, speech
from course_utils._support.numerics import first_best

SIZES = (4, 16, 64, 256)
DATA_SETS = 10
IMAGINARY = (0.5, 2, 8)


def study(task: str, sequences: int, seeds: Iterable[int]) -> pd.DataFrame:
    """A row for each data set. Each entrant keeps the imaginary data that suits it on average."""
    trials = {seed: speech.trial(task, sequences, seed, IMAGINARY) for seed in seeds}
    scores = pd.concat(trials, names=["data set"])
    best = scores.groupby("imaginary").mean().apply(lambda means: means.index[first_best(means)])
    return pd.DataFrame({name: scores[name].xs(best[name], level="imaginary") for name in scores})


def main() -> None:
    seeds = range(DATA_SETS)
    studies = {(task, n): study(task, n, seeds) for task in speech.TASKS for n in SIZES}
    results = pd.concat(studies, names=["task", "sequences"])
    results.to_csv(paths.DATA / "richer_hmms.csv", float_format="%.2f")


if __name__ == "__main__":
    main()
