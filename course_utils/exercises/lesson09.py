"""Checks for lesson 09, hidden Markov models."""

from functools import partial

import numpy as np

from course_utils import hmm
from course_utils.exercises.cases import drawn, normalized, small_hmm
from course_utils.exercises.checking import FunctionCheck, ValueCheck

Array = np.ndarray

_TRANSPOSED = "Your transitions run backwards. The row of A is the state that you leave."

_BELIEF = np.array([0.6, 0.4])  # hunting, resting
_MOVES, _SILENCE = np.array([[0.7, 0.3], [0.1, 0.9]]), np.array([0.8, 0.3])
_PREDICTED = _BELIEF @ _MOVES


owl = ValueCheck(
    expected=normalized(_PREDICTED * _SILENCE)[0],
    praise="The passing hour lowered the chance to 0.46, and the silence raised it again.",
    advice="Move the belief on an hour, multiply by the chance of silence, and normalize.",
    mistakes={
        "An hour has passed. Apply the transitions before the silence.": (
            normalized(_BELIEF * _SILENCE)[0]
        ),
        "That is the prediction. Now take the silence into account.": _PREDICTED[0],
        "That is the chance of hunting and silence. Divide by the chance of silence.": (
            _PREDICTED[0] * _SILENCE[0]
        ),
        _TRANSPOSED: normalized((_MOVES @ _BELIEF) * _SILENCE)[0],
    },
)


def _case(rng: np.random.Generator) -> tuple[hmm.HMM, Array]:
    model = small_hmm(rng)
    return model, model.sample(int(rng.integers(2, 7)), rng).observations


def _next_symbol(model: hmm.HMM, observations: Array) -> Array:
    return hmm.filtering(model, observations)[-1] @ model.transition @ model.emission


next_symbol = FunctionCheck(
    _next_symbol,
    drawn(_case, 40),
    praise="The last filtered belief holds all that the past can say about the future.",
    mistakes={
        "The state moves before it emits again. Apply the transitions first.": (
            lambda model, seen: hmm.filtering(model, seen)[-1] @ model.emission
        ),
        "That is the next hidden state. Go on to the symbol that it emits.": (
            lambda model, seen: hmm.filtering(model, seen)[-1] @ model.transition
        ),
        "Those are joint with the observations. Normalize, so that they sum to 1.": (
            lambda model, seen: _next_symbol(model, seen) * np.exp(hmm.log_likelihood(model, seen))
        ),
        _TRANSPOSED: (
            lambda model, seen: model.transition @ hmm.filtering(model, seen)[-1] @ model.emission
        ),
    },
)


def _joint_with_never(model: hmm.HMM, observations: Array) -> float:
    log_fits = np.log(model.emission.T[observations])
    log_fits[:, 0] = -np.inf
    return float(np.exp(hmm.Trellis(model.start, model.transition, log_fits).log_likelihood()))


def _never(model: hmm.HMM, observations: Array) -> float:
    return _joint_with_never(model, observations) / np.exp(hmm.log_likelihood(model, observations))


never_in_zero = FunctionCheck(
    _never,
    drawn(_case, 40),
    praise="One forward pass has summed over exactly the paths that keep out of state 0.",
    mistakes={
        "You multiplied the steps' posteriors, but the steps are not independent.": (
            lambda model, seen: np.prod(1 - hmm.forward_backward(model, seen).posterior[:, 0])
        ),
        "That is joint with the observations. Divide by p(e).": _joint_with_never,
        "That is the chance of at least one visit.": lambda model, seen: 1 - _never(model, seen),
    },
)


def _changes(model: hmm.HMM, observations: Array, *, fit: bool = True) -> float:
    pairs = hmm.forward_backward(model, observations).pairwise
    if not fit:
        pairs = pairs / model.emission.T[observations[1:], None, :]
    return float(pairs.sum() - np.trace(pairs.sum(axis=0)))


def _changes_if_independent(model: hmm.HMM, observations: Array) -> float:
    posterior = hmm.forward_backward(model, observations).posterior
    return float(np.sum(1 - (posterior[:-1] * posterior[1:]).sum(axis=1)))


expected_changes = FunctionCheck(
    _changes,
    drawn(_case, 40),
    praise="You have counted transitions that nobody saw. Lesson 13 learns a model that way.",
    mistakes={
        "Neighbouring states are dependent: their joint is not the product of their posteriors.": (
            _changes_if_independent
        ),
        "That counts the changes on the best path. Average over all the paths.": (
            lambda model, seen: np.count_nonzero(np.diff(hmm.viterbi(model, seen).numbers))
        ),
        "One factor is missing. Neither alpha nor beta holds the later step's own observation.": (
            partial(_changes, fit=False)
        ),
        "Your pairs are joint with the observations. Divide by p(e).": (
            lambda model, seen: _changes(model, seen) * np.exp(hmm.log_likelihood(model, seen))
        ),
        "That is the expected number of stays.": (
            lambda model, seen: len(seen) - 1 - _changes(model, seen)
        ),
    },
)
