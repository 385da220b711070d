"""Melodies, in MIDI, MusicXML, ABC and kern."""

import course_utils.music  # it exports this folder's functions, so it must load first
