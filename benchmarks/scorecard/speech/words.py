"""The words, fillers and pace of real recordings, against their published transcripts."""

import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.scorecard.card import MEDIA, Row
from benchmarks.scorecard.speech.reads import (
    PACE_SHARE,
    WARNINGS,
    Read,
    excerpts_of,
    listed,
    word_errors,
)
from benchmarks.speech import scoring, sentences, speakers
from vivavoce_common.spans import seconds_in

LONE_VIDEOS = ("video/wh_", "video/hdtf_", "video/grid_", "video/lecture_", "video/rotated_")
WRONG_RATE, RIGHT_RATE = 0.25, 0.1
"""Of word errors: above the one a transcript must be flagged, and under the other it should not."""


def english(analyze, cache):
    native = listed(analyze, "speech/LJ", "speech/fleurs-en", "speech/mfa", "video/grid_")
    accents = listed(analyze, "accents/")
    excerpts = excerpts_of(accents, analyze, cache)
    yield word_errors("native English", native)
    yield word_errors("second-language English", accents)
    yield word_errors("excerpts of those", excerpts)
    yield _doubt("English", [*native, *accents, *excerpts])
    yield _pace("English", [*native, *accents])
    by_whisper = [replace(r, result=analyze(MEDIA / r.name, "en", by_whisper=True)) for r in native]
    yield word_errors("native English, by Whisper", by_whisper)
    for model, reads in (("Parakeet", native), ("Whisper", by_whisper)):
        references, texts = [r.reference for r in reads], [r.result.text for r in reads]
        found, said, added = scoring.fillers(references, texts)
        yield Row("Fillers", f"{len(reads)} native, by {model}", f"{found} of {said} found", added)
    added = sum(len(read.result.fillers) for read in accents)
    yield Row("Fillers", f"{len(accents)} second-language, read aloud", f"{added} found")
    acted = [Read(p.name, "en", None, analyze(p, "en")) for p in sorted(MEDIA.glob("acted/*"))]
    yield _alone([*listed(analyze, "speech/", *LONE_VIDEOS), *accents, *excerpts, *acted])


def other_languages(analyze, _cache):
    reads = []
    for folder in sorted((MEDIA / "languages").iterdir()):
        code = folder.name
        own = [
            Read(path.name, code, path.with_suffix(".txt").read_text(), analyze(path, code))
            for path in sorted(folder.glob("*.mp3"))
        ]
        yield word_errors(f"{code}, by {own[0].result.provenance.models['transcript']}", own)
        reads += own
    for family in ("parakeet", "whisper"):
        own = [r for r in reads if family in r.result.provenance.models["transcript"]]
        yield _doubt(f"sentences by {family.capitalize()}", own)
    yield _pace("sentences", reads)
    yield _alone(reads)


def long_answers(analyze, _cache):
    """Answers of about a minute, in which a model can skip or repeat a sentence."""
    people = [speaker for speaker in speakers.speakers() if speaker.held_out]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sets = {
            ("en", condition): [speaker.recording(condition, folder) for speaker in people]
            for condition in ("noisy", "telephone")
        }
        for kind in (("de", "clean"), ("ru", "noisy"), ("tr", "clean"), ("tr", "noisy")):
            sets[kind] = sentences.recordings(*kind, folder)
        for (code, condition), own in sets.items():
            reads = [Read(c.path.name, code, c.reference, analyze(c.path, code)) for c in own]
            row = word_errors(f"long answers in {code}, {condition}", reads)
            fillers = sum(len(read.result.fillers) for read in reads)
            mixed = sum("mixed_languages" in read.result.flags for read in reads)
            yield replace(row, accuracy=f"{row.accuracy}, {fillers} fillers, {mixed} mixed")


def _doubt(material, reads):
    wrong = [read.result for read in reads if read.errors.word_error_rate > WRONG_RATE]
    right = [read.result for read in reads if read.errors.word_error_rate < RIGHT_RATE]
    caught, alarms = (sum("low_confidence" in r.flags for r in group) for group in (wrong, right))
    accuracy = (
        f"on {caught} of {len(wrong)} over {WRONG_RATE:.0%} wrong, "
        f"and {alarms} of {len(right)} under {RIGHT_RATE:.0%}"
    )
    unwarned = sum(WARNINGS.isdisjoint(result.flags) for result in wrong)
    return Row("`low_confidence`", f"{len(reads)} {material}", accuracy, unwarned)


def _pace(material, reads):
    """Against the reference's words, over the time from the first word to the last."""
    errors = []
    for each in reads:
        if (pace := each.result.words_per_minute) is not None:
            seconds = each.result.words[-1].end - each.result.words[0].start
            error = abs(pace * seconds / 60 / each.errors.words - 1)
            errors.append((error, WARNINGS.isdisjoint(each.result.flags)))
    mean = np.mean([error for error, _ in errors])
    false = sum(error > PACE_SHARE and is_unwarned for error, is_unwarned in errors)
    return Row("Pace", f"{len(reads)} {material}", f"given in {len(errors)}, {mean:.1%} off", false)


def _alone(reads):
    """No flag on the sound, and no stretch left out, is due where nothing is wrong with it."""
    flags = Counter(flag for read in reads for flag in read.result.flags)
    unreliable = seconds_in(span for read in reads for span in read.result.unreliable)
    share = unreliable / sum(read.result.duration_seconds for read in reads)
    undue = ("other_voice", "mixed_languages", "wrong_speed", "echo", "noisy")
    named = ", ".join(f"{flags[flag]} `{flag}`" for flag in undue)
    accuracy = f"{named}; {share:.1%} of the time unreliable"
    return Row("One voice", f"{len(reads)} lone speakers", accuracy, flags["other_voice"])
