"""Baum-Welch: EM for a hidden Markov model."""

from collections.abc import Iterable
from functools import partial
from typing import Any, TypeVar

import numpy as np

from course_utils import fitting
from course_utils._support.sequences import named_sequences, read_each
from course_utils.errors import InputError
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
    model, encoded = _encode_all(model, sequences)
    data, lengths = np.concatenate(encoded), list(map(len, encoded))
    priors = model.settled(prior if isinstance(prior, Prior) else Prior(prior, prior, prior), data)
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

        log_prior = now.log_output_prior(priors)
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
        collapsed=lambda fitted: fitted.collapsed(data, lengths),
    )  # fmt: skip


def _encode_all(model: Model, given: Any) -> tuple[Model, list[np.ndarray]]:
    if isinstance(given, np.ndarray) and given.shape[1:] == (1,):
        given = given[:, 0]  # a column is one sequence, not many of a single step each
    sequences = named_sequences(given, getattr(model, "symbols", ()))
    if not sequences:
        raise InputError("There are no sequences to fit.")
    model = model.for_sequences([sequence for _, sequence in sequences])
    return model, read_each(sequences, model.encode)
