"""Each declared mistake gets its own diagnosis, and not another's."""

import importlib
import pkgutil

import pytest

from course_utils import exercises
from course_utils.exercises.checking import FunctionCheck, ValueCheck

CHECKS = {
    f"{module.name}.{name}": check
    for module in pkgutil.iter_modules(exercises.__path__)
    for name, check in vars(importlib.import_module(f"{exercises.__name__}.{module.name}")).items()
    if isinstance(check, FunctionCheck | ValueCheck)
}


@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
def test_each_named_mistake_is_diagnosed(check):
    assert check.mistakes
    for diagnosis, wrong in check.mistakes.items():
        verdict = check(wrong)
        assert (verdict.status, verdict.message) == ("not yet", diagnosis)
