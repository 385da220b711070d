"""The algorithms of Chains and Trees. Import what you need: `from course_utils import markov`."""
