"""Networks, in the Bayesian Interchange Format."""

import course_utils.networks  # it exports this folder's functions, so it must load first
