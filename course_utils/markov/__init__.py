"""Markov chains: typed in or fitted to sequences, then sampled or solved for the long run."""

from course_utils.markov.chain import MarkovChain
