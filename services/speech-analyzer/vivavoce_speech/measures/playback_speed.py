"""Finding sound that plays too fast or too slowly, as it does with a mislabelled sample rate.

The picture's length can show it, and so can a pitch that no adult has. But a slowed woman
sounds much like a slow man. What tells them apart is that a small Whisper reads her better once the
speed is corrected.
"""

import numpy as np

from vivavoce_common.spans import seconds_in
from vivavoce_speech.asr.whisper.recogniser import WhisperRecogniser
from vivavoce_speech.audio.speech import Sound, Speech
from vivavoce_speech.audio.vad import VoiceDetector
from vivavoce_speech.audio.windows import FRAME_SAMPLES
from vivavoce_speech.language.language_id import intelligibility
from vivavoce_speech.measures.reliability import PHRASE_SECONDS
from vivavoce_speech.transcript.assembly import Transcript

_ADULT_HZ = (60, 350)
"""The widest range of a speaking voice's median pitch."""
_USUAL_BRISKNESS = (1500, 4000)
"""Pitch times letters a second, for most people. Half the speed gives a quarter of it."""
_TESTED_FRAMES = 400
"""Eight seconds of sound are enough to compare."""
_CLEARER = 0.15
"""A correction must add this much intelligibility. It takes some away from sound that is right."""


def is_at_wrong_speed(
    sound: Sound, transcript: Transcript, language: str, checker: WhisperRecogniser, doubted: bool
) -> bool:
    """`doubted` says that the transcript is poor, so that its pace is no guide."""
    if not (seconds := seconds_in(words := transcript.answer())):
        return False
    coverage, pitch = sound.recording.sound, transcript.pitch.pitch(words)

    def is_human(speed: float) -> bool:
        return pitch is None or _ADULT_HZ[0] < pitch.median_hz / speed < _ADULT_HZ[1]

    fits_picture_better = coverage.other_speed is not None and is_human(coverage.other_speed)
    if coverage.overruns or fits_picture_better or (seconds >= PHRASE_SECONDS and not is_human(1)):
        return True
    if pitch is None:
        return _is_clearer(sound, [2, 1 / 2], language, checker)
    pace = sum(map(str.isalpha, "".join(word.text for word in words))) / seconds
    is_usual = _USUAL_BRISKNESS[0] < pitch.median_hz * pace < _USUAL_BRISKNESS[1]
    by = 2 if 2 * pitch.median_hz < _ADULT_HZ[1] else 1 / 2
    return (doubted or not is_usual) and _is_clearer(sound, [by], language, checker)


def _is_clearer(
    sound: Sound, corrections: list[float], language: str, checker: WhisperRecogniser
) -> bool:
    """Whether a sample of the sound is read much better when sped up by one of these factors."""
    if not sound.fullest or not checker.knows(language):
        return False
    first = int(sound.fullest.voice.likely.argmax())
    sample = sound.fullest.part(first, first + _TESTED_FRAMES)
    corrected = (_faster(sample, by, sound.detector) for by in corrections)
    to_beat = max(intelligibility(checker, each, language) for each in corrected) - _CLEARER
    return to_beat > 0 and to_beat > intelligibility(checker, sample, language)


def _faster(speech: Speech, by: float, detector: VoiceDetector) -> Speech:
    length = max(round(len(speech.voice.likely) / by), 1) * FRAME_SAMPLES
    samples = (np.fft.irfft(np.fft.rfft(speech.samples), length) / by).astype(np.float32)
    return Speech(speech.start, samples, detector.listen(samples))
