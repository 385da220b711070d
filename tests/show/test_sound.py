import re
from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
import soundfile

from course_utils.music import Melody
from course_utils.show.sound import SAMPLE_RATE, sound, waveform


def test_the_mp3_plays_each_note_at_its_pitch_and_time():
    melody = Melody.from_names("A4 A2 E6", [1, 2, 1])
    markup = sound(melody, alt='"Three"', tempo=60)
    mp3 = b64decode(re.search(r'data:audio/mpeg;base64,([^"]*)', markup.html)[1])
    samples, rate = soundfile.read(BytesIO(mp3))
    seconds = samples[: 4 * rate].reshape(4, rate)
    assert np.abs(np.fft.rfft(seconds)).argmax(axis=1) == pytest.approx(
        [440, 110, 110, 1319], abs=1
    )
    assert len(mp3) < 16_000
    assert markup == sound(melody, alt='"Three"', tempo=60)
    assert '"Three"' not in markup.html


def test_voices_do_not_drift_apart():
    # MIDI note 127 is too high to be sampled, so only each voice's last note sounds.
    triplets = Melody([127] * 90 + [69], [1 / 3] * 90 + [1])
    held = Melody([127, 69], [30, 1])
    onsets = [np.flatnonzero(waveform([voice], 97))[0] for voice in (triplets, held)]
    assert onsets[0] == onsets[1] == pytest.approx(30 * 60 / 97 * SAMPLE_RATE, abs=2)


def test_a_chord_neither_clips_nor_clicks():
    samples = waveform([Melody([pitch], [1]) for pitch in (72, 67, 64, 48)], 120)
    assert 0.5 < np.abs(samples).max() < 0.81
    assert samples[0] == samples[-1] == 0


@pytest.mark.parametrize(("tempo", "cause"), [(30, "limit is 300"), (0, "tempo is 0")])
def test_refusals(tempo, cause):
    with pytest.raises(ValueError, match=cause):
        sound(Melody([60], [200]), alt="", tempo=tempo)
