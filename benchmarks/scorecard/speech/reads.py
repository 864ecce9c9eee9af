"""The real recordings with their references, and what the analyzer read in them."""

import json
import tempfile
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from benchmarks.scorecard.card import MEDIA, Row
from tests.support.sounds import RATE, read, write
from vivavoce_common.contracts.speech import SpeechResult
from vivavoce_speech.evaluation.scoring import Errors, count_errors, spoken_words

EXCERPT_SECONDS = 11
PACE_SHARE = 0.15
"""A pace that is further than this from the right one is a false statement."""
WARNINGS = {"low_confidence", "noisy", "clipped", "quiet", "echo"}


@dataclass
class Read:
    name: str
    language: str
    reference: str | None
    result: SpeechResult

    @property
    def errors(self):
        return count_errors(self.reference or "", self.result.text, self.language)


def heard(analyze, sound, language="en", **options):
    with tempfile.TemporaryDirectory() as folder:
        return analyze(write(Path(folder, "answer.wav"), sound), language, **options)


def listed(analyze, *prefixes):
    reads = []
    for entry in json.loads((MEDIA / "manifest.json").read_bytes()):
        if (name := entry["file"]).startswith(prefixes):
            code = entry.get("language") or "en"
            reads.append(Read(name, code, entry.get("reference"), analyze(MEDIA / name, code)))
    return reads


def excerpts_of(accents, analyze, cache):
    """The second-language recordings in parts, some of which are as wrong as a strong accent."""
    reads = []
    for whole in accents:
        source = MEDIA / whole.name
        for number, (start, end, text) in enumerate(cache.get(source, partial(_parts, whole))):
            if not (path := cache.folder / f"{source.stem}-{number}.wav").exists() or cache.fresh:
                write(path, read(source)[round(start * RATE) : round(end * RATE)])
            reads.append(Read(str(path), "en", text, analyze(path, "en")))
    return reads


def _parts(whole):
    """Each part's start, end and reference. It ends in a pause after a word that is right."""
    said = spoken_words(whole.reference, "en")
    heard = [(text, word) for word in whole.result.words for text in spoken_words(word.text, "en")]
    pauses = {pause.start: (pause.start + pause.end) / 2 for pause in whole.result.pauses}
    cuts, last = [(0.0, 0)], whole.result.duration_seconds
    for block in Levenshtein.editops(said, [text for text, _ in heard]).as_matching_blocks():
        for at in range(block.size):
            cut = pauses.get(heard[block.b + at][1].end, 0)
            if cuts[-1][0] + EXCERPT_SECONDS <= cut <= last - EXCERPT_SECONDS / 2:
                cuts.append((cut, block.a + at + 1))
    cuts.append((last, len(said)))
    return [(a, b, " ".join(said[first:after])) for (a, first), (b, after) in pairwise(cuts)]


def word_errors(material, reads):
    errors = sum((read.errors for read in reads), Errors())
    rate = errors.word_error_rate or 0
    accuracy = f"{rate:.1%} word errors ({rate * errors.words:.0f} of {errors.words})"
    return Row("Words", f"{len(reads)} {material}", accuracy)
