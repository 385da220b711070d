"""Networks, in the Bayesian Interchange Format."""

import course_utils.networks  # noqa: F401  (it exports this folder's functions, so it loads first)
