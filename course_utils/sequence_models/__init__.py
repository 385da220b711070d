"""Sequence models written as networks. This is the one place where `hmm` and `networks` meet."""

from course_utils.sequence_models.unrolling import as_evidence, hmm_tree, unroll

__all__ = ["as_evidence", "hmm_tree", "unroll"]
