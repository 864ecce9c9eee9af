"""The language that is reported when none is given, when a wrong one is, and when it changes."""

import numpy as np

from benchmarks.scorecard.card import Row
from benchmarks.scorecard.speech.reads import heard
from benchmarks.speech import sentences
from benchmarks.speech.answers import clips
from tests.support.sounds import RATE, read, silence
from vivavoce_common.contracts.results import Span
from vivavoce_common.spans import overlap, seconds_in

WARNED = {"uncertain_language", "mixed_languages", "low_confidence"}
CHANGES = 12


def languages(analyze, _cache):
    spoken = {
        folder.name: sentences.sentences(folder.name) for folder in sentences.FOLDER.iterdir()
    }
    spoken["en"] = clips("en", ("speech", "accents"))
    every = [(code, clip.path) for code, own in sorted(spoken.items()) for clip in own]
    yield _named("with no language given", [(code, analyze(path, None)) for code, path in every])
    mistaken = [(code, analyze(path, "tr" if code == "en" else "en")) for code, path in every[::5]]
    yield _named("with a wrong language given", mistaken)
    for usual, other in (("en", "tr"), ("en", "de"), ("tr", "en")):
        yield _changing(analyze, spoken, usual, other)


def _named(material, results):
    wrong = [result for code, result in results if result.language != code]
    mixed = sum("mixed_languages" in result.flags for _, result in results)
    doubted = sum("uncertain_language" in result.flags for _, result in results)
    accuracy = f"{len(wrong)} wrong, {doubted} uncertain, {mixed} mixed"
    unwarned = sum(result.measurable and WARNED.isdisjoint(result.flags) for result in wrong)
    return Row("Language", f"{len(results)} {material}", accuracy, unwarned)


def _changing(analyze, spoken, usual, other):
    """One sentence in the `other` language, between two in the `usual` one."""
    short = {code: [c for c in spoken[code] if c.seconds < 10] for code in (usual, other)}
    found, spilt = [], 0
    for number in range(CHANGES):
        three = short[usual][number], short[other][number], short[usual][-1 - number]
        parts = [_spaced(read(clip.path), has_pause=number % 2) for clip in three]
        start, end, _ = np.cumsum([len(part) for part in parts]) / RATE
        result = heard(analyze, np.concatenate(parts), usual)
        changed = [segment for segment in result.segments if segment.language != usual]
        inside = overlap(Span(start=start, end=end), [s for s in changed if s.language == other])
        found.append(inside)
        spilt += seconds_in(changed) - inside > 1
    material = f"{CHANGES} answers in {usual} with a sentence in {other}"
    accuracy = f"{np.count_nonzero(found)} found, with {sum(found):.0f} s"
    return Row("Change of language", material, accuracy, spilt)


def _spaced(sound, has_pause):
    """The sentence at a standard level. With no pause, only a breath's length follows it."""
    sound = sound / np.abs(sound).max() / 2
    loud = np.flatnonzero(np.abs(sound) > 0.05)
    return np.append(sound if has_pause else sound[loud[0] : loud[-1]], silence(0.2))
