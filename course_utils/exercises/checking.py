"""Compare a learner's answer with the right one, and with the answers that slips lead to."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from html import escape
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

_LOOKS = {  # the sign and colour of each status
    "correct": ("✓", "#009E73"),
    "not yet": ("✗", "#D55E00"),
    "not attempted yet": ("○", "#777777"),
}
_CASES = 12
_LONGEST_QUOTE = 240


@dataclass(frozen=True, repr=False)
class Verdict:
    status: Literal["correct", "not yet", "not attempted yet"]
    message: str

    def __repr__(self) -> str:
        return f"{self.status.capitalize()}. {self.message}"

    def _repr_html_(self) -> str:
        sign, colour = _LOOKS[self.status]
        return (
            f'<div style="border-left:4px solid {colour};padding:4px 12px;white-space:pre-wrap">'
            f"<b>{sign} {self.status.capitalize()}.</b> {escape(self.message)}</div>"
        )


NOT_ATTEMPTED = Verdict("not attempted yet", "Fill in the cell above, run it, then run this one.")


@dataclass(frozen=True)
class ValueCheck:
    """Checks a number, a string, or a list, array or dict of them.

    `mistakes` maps a diagnosis to the wrong answer that deserves it. `advice` is for any other.
    """

    expected: Any
    praise: str
    advice: str
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    tolerance: float = 0.005  # relative, so three significant figures are enough

    def __call__(self, answer: Any) -> Verdict:
        if is_blank(answer):
            return NOT_ATTEMPTED
        if agree(answer, self.expected, self.tolerance):
            return Verdict("correct", self.praise)
        for diagnosis, wrong in self.mistakes.items():
            if agree(answer, wrong, self.tolerance):
                return Verdict("not yet", diagnosis)
        if agree(answer, self.expected, 10 * self.tolerance):
            return Verdict(
                "not yet", f"That is close. If you rounded, keep more digits. {self.advice}"
            )
        return Verdict("not yet", self.advice)


@dataclass(frozen=True)
class FunctionCheck:
    """Runs a function on cases that the lesson has not shown; `case(rng)` makes the arguments.

    `mistakes` maps a diagnosis to a function that makes that mistake. A diagnosis is given only
    when the learner's function agrees with that one on every case.
    """

    reference: Callable[..., Any]
    case: Callable[[np.random.Generator], tuple[Any, ...]]
    praise: str
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    tolerance: float = 1e-6

    def __call__(self, attempt: Any) -> Verdict:
        if is_blank(attempt):
            return NOT_ATTEMPTED
        if not callable(attempt):
            return Verdict("not yet", "Pass the function itself: its name, with no brackets.")
        rng = np.random.default_rng(0)
        cases = [self.case(rng) for _ in range(_CASES)]
        answers = []
        for case in cases:
            try:
                answers.append(_call(attempt, case))
            except Exception as error:
                problem = f"{type(error).__name__}: {error}"
                return Verdict("not yet", f"Your function raised {problem}\n{_given(case)}")
        if all(is_blank(answer) for answer in answers):
            return Verdict("not attempted yet", "Your function does not return anything so far.")

        def first_difference(function: Callable[..., Any]) -> int | None:
            for i, case in enumerate(cases):
                if not agree(answers[i], _call(function, case), self.tolerance):
                    return i
            return None

        failed = first_difference(self.reference)
        if failed is None:
            return Verdict("correct", self.praise)
        for diagnosis, wrong in self.mistakes.items():
            if first_difference(wrong) is None:
                return Verdict("not yet", diagnosis)
        return Verdict(
            "not yet",
            f"Here is a case to look into.\n{_given(cases[failed])}\n"
            f"Expected: {_quote(_call(self.reference, cases[failed]))}\n"
            f"Returned: {_quote(answers[failed])}",
        )


def is_blank(answer: Any) -> bool:
    """Whether a starter's `...` or `None` is still all there is."""
    if isinstance(answer, Mapping):
        answer = list(answer.values())
    if isinstance(answer, list | tuple) and answer:
        return all(is_blank(item) for item in answer)
    return answer is None or answer is Ellipsis


def agree(answer: Any, expected: Any, tolerance: float) -> bool:
    """Equal up to a relative tolerance. Lists, tuples and arrays stand in for one another."""
    if isinstance(expected, Mapping):
        answer = answer.to_dict() if isinstance(answer, pd.Series) else answer
        return (
            isinstance(answer, Mapping)
            and answer.keys() == expected.keys()
            and all(agree(answer[key], expected[key], tolerance) for key in expected)
        )
    answer, expected = _plain(answer), _plain(expected)
    if isinstance(expected, list):
        return (
            isinstance(answer, list)
            and len(answer) == len(expected)
            and all(agree(a, e, tolerance) for a, e in zip(answer, expected, strict=True))
        )
    if isinstance(expected, Real):
        return isinstance(answer, Real) and bool(
            np.isclose(float(answer), float(expected), rtol=tolerance, atol=1e-12, equal_nan=True)
        )
    return bool(answer == expected)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.DataFrame):
        return np.asarray(value).tolist()
    return list(value) if isinstance(value, tuple) else value


def _call(function: Callable[..., Any], case: Sequence[Any]) -> Any:
    with np.errstate(all="ignore"):  # a wrong answer may well divide by zero
        return function(*deepcopy(case))


def _given(case: Sequence[Any]) -> str:
    return "Arguments: " + ", ".join(_quote(argument) for argument in case)


def _quote(value: Any) -> str:
    with np.printoptions(precision=4, threshold=30, legacy="1.25"):
        text = value.__name__ if hasattr(value, "__name__") else " ".join(repr(value).split())
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + " …"
