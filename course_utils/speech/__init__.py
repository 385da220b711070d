"""Lesson 12's simulated speakers, and a contest between structured and plain HMMs on them."""

from course_utils.speech.contest import LENGTH, TASKS, accuracy, costs, counts, train, trial
from course_utils.speech.rivals import Entrant, plain_hmm
from course_utils.speech.speakers import coarticulation, fusion, in_concert, lips_and_tongue
