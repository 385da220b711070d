import numpy as np
import pytest

from course_utils._support.arguments import check_count, check_name


@pytest.mark.parametrize("bad", [0, -1, 1.0, "2", None])
def test_a_count_is_whole_and_large_enough(bad):
    check_count("The length", np.uint8(1), least=1)
    with pytest.raises(ValueError, match="The length must be a whole number, 1 or more, not"):
        check_count("The length", bad, least=1)


def test_a_long_list_of_names_is_cut_and_the_nearest_is_offered():
    names = [*(f"v{i}" for i in range(44)), "pressure"]
    with pytest.raises(ValueError, match=r"'v39' and 5 more\. Did you mean 'pressure'\?"):
        check_name("presure", names)
