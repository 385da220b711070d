"""Learn a network's tables from data, and choose between models."""

from course_utils.learning.expectation_maximization import em, expected_counts, log_likelihoods
from course_utils.learning.proportional_fitting import g_squared, ipf, tree_ipf
from course_utils.learning.scores import (
    averaged,
    bic,
    cross_validate,
    dirichlet_evidence,
    log_marginal_likelihood,
    posterior_weights,
)
from course_utils.learning.starting import starting_network
from course_utils.learning.tying import TiedNetwork, free_parameters, tie
