"""Word times and pauses, against PocketSphinx's forced alignment of the published transcripts."""

import re
import tempfile
from functools import partial
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein

from benchmarks.scorecard.card import Row
from benchmarks.scorecard.speech.reads import heard
from benchmarks.speech import peer
from benchmarks.speech.answers import clips
from tests.support.sounds import RATE, read, silence
from vivavoce_common.contracts.speech import TextSpan
from vivavoce_common.spans import between, overlap, seconds_in

CLEAR_PAUSE_SECONDS = 0.6
ASTRAY_SECONDS = 1.5
"""With a strong accent the aligner loses its place for whole sentences, which are left out."""
CUT_SHARES = (0.45, 0.8)
"""Where in a recording its upload is cut off."""
FEW_WORDS = (2, 4)


def word_times(analyze, cache):
    native, learners = _aligned(clips("en"), cache), _aligned(clips("en", "accents"), cache)
    sets = [("native", native, False), ("second-language", learners, False)]
    sets += [
        ("native, by Whisper", native, True),
        ("second-language, by Whisper", learners[::4], True),
    ]
    for name, aligned, by_whisper in sets:
        pairs = [(said, analyze(path, "en", by_whisper=by_whisper)) for path, said in aligned]
        yield Row("Word times", f"{len(pairs)} {name}", _time_errors(pairs))
        found, real = [], []
        for said, result in pairs:
            gaps = between(said)
            clear = [gap for gap in gaps if seconds_in([gap]) >= CLEAR_PAUSE_SECONDS]
            found += [_is_half_covered(gap, result.pauses) for gap in clear]
            real += [_is_half_covered(pause, gaps) for pause in result.pauses]
        accuracy = f"{sum(found)} of {len(found)} found"
        yield Row("Pauses", f"{len(pairs)} {name}", accuracy, real.count(False))


def cut_off(analyze, cache):
    """Recordings that end inside a sentence, which a model may drop or finish by guessing."""
    aligned = _aligned(clips("en", "speech"), cache)
    for model, by_whisper, own in (("Parakeet", False, aligned), ("Whisper", True, aligned[::2])):
        pairs, lost, added = [], 0, 0
        for (path, said), share in product(own, CUT_SHARES):
            end = share * said[-1].end
            result = heard(analyze, read(path)[: round(end * RATE)], by_whisper=by_whisper)
            begun = [word for word in said if word.start < end]
            pairs.append((begun, result))
            edits = Levenshtein.editops([word.text for word in begun], _texts(result))
            lost += sum(e.tag != "insert" and begun[e.src_pos].end <= end for e in edits)
            added += sum(e.tag == "insert" and e.src_pos == len(begun) for e in edits)
        accuracy = f"{lost} words wrong or lost; {_time_errors(pairs)}"
        yield Row("Cut off", f"{len(pairs)} native, by {model}", accuracy, added)


def cut_after_a_sentence(analyze, cache):
    """Recordings that end a few words into their second sentence, which a model tends to skip."""
    aligned = _aligned(clips("en", "speech"), cache)
    found = said = 0
    for (first, _), (second, words) in pairwise(aligned):
        for count in FEW_WORDS:
            start = read(second)[: round(words[:count][-1].end * RATE)]
            parts = [part / np.abs(part).max() / 2 for part in (read(first), start)]
            result = heard(analyze, np.concatenate([parts[0], silence(0.3), parts[1]]))
            begun = [word.text for word in words[:count]]
            found += LCSseq.similarity(begun, _texts(result)[-count:])
            said += len(begun)
    material = f"{len(FEW_WORDS) * (len(aligned) - 1)} just after a sentence's start"
    yield Row("Cut off", material, f"{found} of its {said} words found")


def _aligned(known, cache):
    """Each clip that can be aligned, with its reference as timed words."""

    def align(clip):
        with tempfile.TemporaryDirectory() as folder:
            return peer.align([clip], Path(folder))[0]

    return [
        (clip.path, [TextSpan(text=text, start=start, end=end) for text, start, end in words])
        for clip in known
        if (words := cache.get(clip.path, partial(align, clip), "aligned"))
    ]


def _texts(result):
    return [re.sub(r"[^\w']", "", word.text.lower()) for word in result.words]


def _time_errors(pairs):
    errors = []
    for said, result in pairs:
        same = Levenshtein.editops(
            [word.text for word in said], _texts(result)
        ).as_matching_blocks()
        for block in same:
            for at in range(block.size):
                true, word = said[block.a + at], result.words[block.b + at]
                if abs(word.start - true.start) <= ASTRAY_SECONDS:
                    errors += [abs(word.start - true.start), abs(word.end - true.end)]
    return (
        f"{1000 * np.mean(errors):.0f} ms off, and {np.mean(np.array(errors) > 0.2):.1%} over 0.2 s"
    )


def _is_half_covered(span, others):
    return overlap(span, others) >= seconds_in([span]) / 2
