import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from course_utils import grid

FINE = grid.Axis(0, 1, 2000)


def two_humps(theta):
    """Lesson 01's class: Cs near 0.55 and As near 0.9. Its student scores 8 out of 10."""
    return 0.6 * stats.beta.pdf(theta, 33, 27) + 0.4 * stats.beta.pdf(theta, 54, 6)


def table(heights):
    return grid.prior(heights, x=grid.Axis(0, len(heights), len(heights)))


def test_a_case_worked_by_hand():
    before = grid.prior([1, 0, 3, 2, 0], theta=grid.Axis(0, 1, 5))
    after = grid.update(before, grid.binomial(2, 3))
    joint = np.array([0.027, 0, 3 * 0.375, 2 * 0.441, 0]) / 6
    assert after.probabilities == pytest.approx(joint / joint.sum())
    assert np.exp(after.log_evidence) == pytest.approx(joint.sum())
    assert before.probabilities == pytest.approx(np.array([1, 0, 3, 2, 0]) / 6)


@pytest.mark.parametrize(("a", "b", "k", "n"), [(1, 1, 14, 20), (5, 5, 14, 20), (2, 7, 0, 3)])
def test_agrees_with_conjugacy(a, b, k, n):
    after = grid.update(grid.prior(stats.beta(a, b).pdf, theta=FINE), grid.binomial(k, n))
    exact = stats.beta(a + k, b + n - k)
    assert after.density == pytest.approx(exact.pdf(FINE.points), abs=1e-4)
    assert (after.mean(), after.sd()) == pytest.approx((exact.mean(), exact.std()), abs=1e-5)
    assert after.credible_interval(0.8) == pytest.approx(exact.interval(0.8), abs=1e-5)
    assert after.log_evidence == pytest.approx(stats.betabinom.logpmf(k, n, a, b), abs=1e-5)


def test_two_humps_match_the_exact_mixture_and_give_two_intervals():
    after = grid.update(grid.prior(two_humps, theta=FINE), grid.binomial(8, 10))
    shares = np.array([0.6, 0.4]) * stats.betabinom.pmf(8, 10, [33, 54], [27, 6])
    humps, weights = stats.beta([41, 62], [29, 8]), shares / shares.sum()
    assert after.mean() == pytest.approx(weights @ humps.mean())
    intervals = after.highest_density_set(0.9)
    assert len(intervals) == 2
    held = sum(weights @ (humps.cdf(high) - humps.cdf(low)) for low, high in intervals)
    assert held == pytest.approx(0.9, abs=1e-3)
    shore = [weights @ humps.pdf(end) for interval in intervals for end in interval]
    assert shore == pytest.approx([shore[0]] * 4, rel=0.03)


def test_ten_thousand_flips_do_not_underflow():
    after = grid.update(grid.prior(1, theta=FINE), grid.binomial(7000, 10_000))
    assert after.mean() == pytest.approx(7001 / 10_002)
    assert after.log_evidence == pytest.approx(-np.log(10_001))


def test_batches_that_pull_opposite_ways_lose_nothing():
    heads = grid.update(grid.prior(1, theta=FINE), grid.binomial(7000, 7000))
    both = grid.update(heads, grid.binomial(0, 3000))
    assert both.mean() == pytest.approx(7001 / 10_002)
    assert both.log_evidence == pytest.approx(-stats.beta.logpdf(0.5, 7001, 3001) - np.log(2) * 1e4)


def test_a_density_that_is_infinite_at_the_ends_gives_finite_weights():
    before = grid.prior(stats.beta(0.5, 0.5).pdf, theta=grid.Axis(0, 1, 25))
    assert before.probabilities.sum() == pytest.approx(1)
    assert grid.update(before, grid.binomial(14, 20)).mean() == pytest.approx(14.5 / 21)


def test_two_parameters_match_students_t():
    data = np.array([3.1, 5.2, 4.4, 6.9, 2.0, 4.8, 5.5, 3.9])
    axes = {"mu": grid.Axis(-4, 12, 300), "sigma": grid.Axis(0, 12, 200)}
    after = grid.update(
        grid.prior(lambda mu, sigma: 1 / sigma, **axes),
        lambda mu, sigma: sum(stats.norm.logpdf(x, mu, sigma) for x in data),
    )
    exact = stats.t(len(data) - 1, data.mean(), stats.sem(data))
    assert after.marginal("mu").credible_interval() == pytest.approx(exact.interval(0.9), abs=0.005)
    assert after.density.sum() * axes["mu"].width * axes["sigma"].width == pytest.approx(1)


@pytest.mark.parametrize(
    ("heights", "level", "intervals"),
    [
        ([5, 0, 1, 4], 0.9, [(0, 1), (3, 4)]),
        ([5, 0, 1, 4], 0.91, [(0, 1), (2, 4)]),
        ([5, 0, 1, 4], 0.3, [(0, 1)]),
        ([1, 1, 1, 0], 0.5, [(0, 3)]),
        ([7], 0.999, [(0, 1)]),
    ],
)
def test_highest_density_sets_by_hand(heights, level, intervals):
    assert table(heights).highest_density_set(level) == intervals


@given(st.lists(st.integers(0, 9), min_size=1, max_size=12).filter(any), st.floats(0.01, 0.99))
def test_both_summaries_hold_their_level(heights, level):
    belief = table(heights)

    def held(low, high):
        starts = np.arange(len(heights))
        return (np.clip(high - starts, 0, 1) - np.clip(low - starts, 0, 1)) @ heights / sum(heights)

    assert held(*belief.credible_interval(level)) == pytest.approx(level)
    assert sum(held(*interval) for interval in belief.highest_density_set(level)) > level - 1e-8


def test_displays_as_a_summary():
    assert repr(table([1, 3])) == "x: 2 cells from 0 to 2, mean 1.25, SD 0.433"


PAIR = grid.prior(1, a=grid.Axis(0, 1, 2), b=grid.Axis(0, 1, 3))


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: grid.update(table([1, 0]), lambda x: np.where(x > 1, 0, -np.inf)), "impossible"),
        (lambda: grid.update(table([1, 1]), grid.binomial(1, 2)), "NaN or .inf at x=1.5"),
        (lambda: grid.update(PAIR, lambda a, b: [0, 0, 0]), r"grid has shape \(2, 3\)"),
        (lambda: table([0, 0]), "zero in every cell"),
        (lambda: table([1, -1]), "negative, infinite or NaN at x=1.5"),
        (lambda: table([np.inf, 1]), "at x=0.5"),
        (lambda: grid.prior(1), "named Axis"),
        (lambda: grid.prior(1, theta=np.linspace(0, 1, 5)), "named Axis"),
        (lambda: grid.prior(1, **dict.fromkeys("abcdef", grid.Axis(0, 1, 1000))), "1(,000){6} "),
        (lambda: grid.Axis(1, 0, 5), "low < high"),
        (lambda: grid.Axis(0, np.inf, 5), "finite"),
        (lambda: grid.Axis(0, 1, 2.5), "whole number"),
        (lambda: grid.binomial(20, 14), "k <= n"),
        (lambda: grid.binomial(0.7, 20), "whole numbers"),
        (lambda: table([1]).credible_interval(90), "between 0 and 1"),
        (lambda: table([1]).highest_density_set(0), "between 0 and 1"),
        (lambda: PAIR.mean(), r"marginal\(name\), from \['a', 'b'\]"),
        (lambda: PAIR.marginal("c"), "Choose from 'a', 'b'"),
    ],
)
def test_refuses_naming_the_cause(attempt, cause):
    with pytest.raises(ValueError, match=cause):
        attempt()
