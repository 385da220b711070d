"""Search many simulated data sets for K and J, into data/structure_recovery.csv."""

import pandas as pd

from course_utils import paths, recovery

SIZES = (3, 10, 30, 100, 300)
DATA_SETS = 8


def scores(memory: int, chains: int, sequences: int, data_set: int) -> pd.DataFrame:
    """A row for each candidate."""
    seed = 1000 * sequences + data_set  # so that no two sizes share their data
    found, of_truth = recovery.trial(recovery.TRUTHS[memory, chains], sequences, seed)
    table = found.table.droplevel("m").sort_index()[["parameters", "log-likelihood", "BIC"]]
    return table.assign(**{"true log-likelihood": of_truth})


def main() -> None:
    cases = [(*truth, n, i) for truth in recovery.TRUTHS for n in SIZES for i in range(DATA_SETS)]
    names = ["true K", "true J", "sequences", "data set"]
    results = pd.concat({case: scores(*case) for case in cases}, names=names)
    results.to_csv(paths.DATA / "structure_recovery.csv", float_format="%.2f")


if __name__ == "__main__":
    main()
