"""Melodies, in MIDI, MusicXML, ABC and kern."""

import course_utils.music  # noqa: F401  (it exports this folder's functions, so it loads first)
