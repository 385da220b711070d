"""Sequence models written as networks: an HMM unrolled, and the paper's richer HMM(K,J)."""

from course_utils.sequence_models.builders import directed, fast_and_slow, lagged, shared_output
from course_utils.sequence_models.model import SequenceModel
from course_utils.sequence_models.searching import search
from course_utils.sequence_models.unrolling import as_evidence, hmm_tree, unroll
