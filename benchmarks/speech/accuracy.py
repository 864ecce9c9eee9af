"""`python -m benchmarks.speech.accuracy [MODEL]`: short answers, word times, and no speech."""

import re
import sys
import tempfile
from collections import Counter
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.speech import peer, scoring
from benchmarks.speech.answers import MEDIA, clips
from benchmarks.speech.worker import transcriber
from tests.support.sounds import noise, silence, write

_SHORT_SECONDS = 8
_CLEAR_PAUSE_SECONDS = 0.6
_ASTRAY_SECONDS = 1.5
"""With a strong accent the aligner loses its place for whole sentences, which are left out."""
_WORDLESS = ["speech/music_vibe_ace.ogg", "video/mediarecorder_chrome57.webm"]


def main(model=None):
    analyze = transcriber(model)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for language in ("de", "en"):
            known = clips(language)
            results = [analyze(clip.path, None) for clip in known]
            report_words(language, known, results)
        report_times("Native", peer.align(known, folder), results)
        learners = clips("en", "accents")
        pairs = zip(peer.align(learners, folder), learners, strict=True)
        # The alignment's settings were chosen on the others.
        aligned, held_out = zip(*[pair for pair in pairs if pair[0]][1::2], strict=True)
        report_times("Second language", aligned, [analyze(clip.path) for clip in held_out])

        wordless = [MEDIA / name for name in _WORDLESS]
        for name, sound in {
            "silence": silence(30),
            "hiss": noise(30),
            "fan": noise(30, slope=1),
        }.items():
            wordless.append(write(folder / f"{name}.wav", sound))
        runs = [analyze(path, given) for path in wordless for given in (None, "en")]
        print(f"No speech: text in {sum(run.measurable for run in runs)} of {len(runs)} runs")


def report_words(language, known, results):
    rate = scoring.word_error_rate([clip.reference for clip in known], [r.text for r in results])
    detected = sum(result.language == language for result in results)
    print(f"{language}: WER {rate:.1f}%, detected in {detected} of {len(known)} clips", flush=True)
    flags = Counter(flag for result in results for flag in result.flags)
    print(f"{language}: flags: {dict(flags)}")
    if short := [result for result in results if result.duration_seconds <= _SHORT_SECONDS]:
        seconds = np.mean([result.duration_seconds for result in short])
        cpu = np.mean([result.provenance.cpu_seconds for result in short])
        print(f"{len(short)} short clips: {cpu:.2f} CPU-s for {seconds:.1f} s on average")


def report_times(name, alignments, results):
    errors, astray, pauses_found, pauses_real = [], 0, [], []
    for aligned, result in zip(alignments, results, strict=True):
        if not aligned:
            continue
        ours = [re.sub(r"[^\w']", "", word.text.lower()) for word in result.words]
        matcher = SequenceMatcher(None, [text for text, *_ in aligned], ours, autojunk=False)
        for theirs_at, ours_at, size in matcher.get_matching_blocks():
            for (_, start, end), word in zip(
                aligned[theirs_at:][:size], result.words[ours_at:], strict=False
            ):
                if abs(word.start - start) > _ASTRAY_SECONDS:
                    astray += 1
                else:
                    errors += [abs(word.start - start), abs(word.end - end)]
        gaps = [(before[2], after[1]) for before, after in pairwise(aligned)]
        pauses = [(pause.start, pause.end) for pause in result.pauses]
        clear = [gap for gap in gaps if gap[1] - gap[0] >= _CLEAR_PAUSE_SECONDS]
        pauses_found += [_half_covered(gap, pauses) for gap in clear]
        pauses_real += [_half_covered(pause, gaps) for pause in pauses]
    print(
        f"{name}: {len(errors)} word edges, mean error {np.mean(errors):.3f} s,",
        f"{np.mean(np.array(errors) <= 0.2):.0%} within 0.2 s; {astray} words left out",
    )
    print(
        f"Pauses: {sum(pauses_found)} of {len(pauses_found)} found,",
        f"{sum(pauses_real)} of {len(pauses_real)} reported are real",
        flush=True,
    )


def _half_covered(span, others):
    start, end = span
    return sum(max(min(end, b) - max(start, a), 0) for a, b in others) >= (end - start) / 2


if __name__ == "__main__":
    main(*sys.argv[1:])
