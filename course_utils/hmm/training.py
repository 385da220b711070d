"""Baum-Welch: EM for a hidden Markov model."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from course_utils import fitting
from course_utils.hmm.model import HiddenChain
from course_utils.hmm.priors import Prior
from course_utils.hmm.trellis import Trellis
from course_utils.randomness import Rng

Model = TypeVar("Model", bound=HiddenChain)


def baum_welch(
    model: Model,
    sequences: Iterable[Any],
    max_iterations: int = 100,
    *,
    tolerance: float = 1e-8,
    prior: Prior | float = 1.0,
    restarts: int = 0,
    rng: Rng = 0,
    trace: bool = False,
    progress: fitting.Progress | None = None,
) -> fitting.Fit[Model]:
    """Improve `model` on a list of sequences, until an iteration gains under `tolerance` a step.

    `prior` may be one Dirichlet alpha for all the tables. A zero in `model` is taken as part of
    its structure: neither a prior nor a restart fills it.
    """
    priors = prior if isinstance(prior, Prior) else Prior(prior, prior, prior)
    encoded = _encode_all(model, sequences)
    data, lengths = np.concatenate(encoded), list(map(len, encoded))
    pseudo_start = fitting.pseudo_counts(priors.start, model.start)
    pseudo_moves = fitting.pseudo_counts(priors.transition, model.transition)

    def assess(now: Model, keep: bool = True) -> fitting.Assessment[Model]:
        trellis = Trellis(now.start, now.transition, *now.log_outputs(data), lengths)
        log_likelihood = trellis.log_likelihood(keep)
        if log_likelihood == -np.inf:
            trellis.check_possible()

        def improve() -> Model:
            occupancy, firsts, moves = trellis.expected_counts()
            start = fitting.normalize_rows(firsts + pseudo_start, now.start)
            transition = fitting.normalize_rows(moves + pseudo_moves, now.transition)
            return now.refitted((start, transition), data, occupancy, priors)

        log_prior = now.log_output_prior(data, priors)
        log_prior += fitting.log_dirichlet(pseudo_start, now.start)
        log_prior += fitting.log_dirichlet(pseudo_moves, now.transition)
        return log_likelihood, log_prior, improve

    def randomize(generator: np.random.Generator) -> Model:
        chain = [fitting.random_rows(table, generator) for table in (model.start, model.transition)]
        return model.randomized(chain, data, generator)

    return fitting.climb(
        model, assess, randomize, max_iterations=max_iterations, least_gain=tolerance * len(data),
        restarts=restarts, rng=rng, trace=trace, progress=progress,
        assess_last=partial(assess, keep=False),
    )  # fmt: skip


def _encode_all(model: HiddenChain, sequences: Iterable[Any]) -> list[np.ndarray]:
    if isinstance(sequences, pd.DataFrame | Mapping) or not isinstance(sequences, Iterable):
        raise ValueError(f"Give a list of sequences, not a {type(sequences).__name__}.")
    listed = list(sequences)
    if not listed:
        raise ValueError("There are no sequences to fit.")
    # One sequence would otherwise pass for many of a single step each.
    column = isinstance(sequences, np.ndarray) and sequences.shape[1:] == (1,)
    symbols = getattr(model, "symbols", ())
    if column or all(x in symbols if isinstance(x, str) else not np.iterable(x) for x in listed):
        raise ValueError("Give a list of sequences. For a single one, write [sequence].")
    encoded = []
    for number, sequence in enumerate(listed):
        try:
            encoded.append(model.encode(sequence))
        except ValueError as error:
            raise ValueError(f"Sequence {number}: {error}") from None
    return encoded
