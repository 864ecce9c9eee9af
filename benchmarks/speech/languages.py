"""Word errors and CPU time in each language, beside faster-whisper on Whisper large-v3-turbo.

    python -m benchmarks.speech.languages [--model MODEL] [SET...]

A set is a language, such as `de`, or a language and a condition: `tr:noisy`, `tr:opus` or
`tr:singly`. The peer's transcripts and times are cached, so only a first run waits for them.

Each line gives a 95% interval for our word error rate minus the peer's. If the interval includes
zero, the set is too small to tell which of the two is better.
"""

import argparse
import re
import tempfile
from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.speech import peer
from benchmarks.speech.sentences import recordings
from benchmarks.speech.worker import transcriber
from vivavoce_speech.evaluation.scoring import spoken_words
from vivavoce_speech.settings import TURBO

_CONDITIONS = ["", ":noisy", ":opus", ":singly"]
_SETS = [
    *(code + condition for code in ("tr", "el") for condition in _CONDITIONS),
    "de",
    "id",
    "ru",
]
_RESAMPLES = 10_000


def main(sets, model):
    analyze = transcriber(model)
    for name in sets:
        language, _, condition = name.partition(":")
        with tempfile.TemporaryDirectory() as folder:
            clips = recordings(language, condition or "clean", Path(folder))
            theirs = peer.remembered(TURBO, clips, language)
            ours = [analyze(clip.path, language) for clip in clips]
        minutes = sum(clip.seconds for clip in clips) / 60
        our_cost = sum(result.provenance.cpu_seconds for result in ours) / minutes
        their_cost = sum(run["cpuSeconds"] for run in theirs) / minutes
        words, our_errors = by_sentence(clips, [result.text for result in ours], language)
        _, their_errors = by_sentence(clips, [run["text"] for run in theirs], language)
        low, high = 100 * paired_interval(words, our_errors - their_errors)
        print(
            f"{name}, {words.sum()} words in {minutes:.1f} minutes:",
            f"WER {our_errors.sum() / words.sum():.1%}",
            f"against {their_errors.sum() / words.sum():.1%} ({low:+.1f} to {high:+.1f} points);",
            f"{our_cost:.1f} CPU s a minute against {their_cost:.1f},",
            f"{their_cost / our_cost:.1f} times less;",
            f"{sum(len(result.fillers) for result in ours)} fillers;",
            f"flags {dict(Counter(flag for result in ours for flag in result.flags))}",
            flush=True,
        )


def by_sentence(clips, texts, language):
    """For each sentence of the references, its number of words and its number of errors."""
    words, errors = [], []
    for clip, text in zip(clips, texts, strict=True):
        parts = re.split(r"(?<=[.?!;])\s", clip.reference)
        said = [spoken_words(part, language) for part in parts]
        owners = [number for number, sentence in enumerate(said) for _ in sentence]
        edits = Levenshtein.editops(list(chain(*said)), spoken_words(text, language))
        wrong = Counter(owners[min(edit.src_pos, len(owners) - 1)] for edit in edits)
        words += [len(sentence) for sentence in said]
        errors += [wrong[number] for number in range(len(said))]
    return np.array(words), np.array(errors)


def paired_interval(words, extra_errors):
    """A 95% bootstrap interval for the difference between two word error rates.

    Whole sentences are resampled, because the errors within a sentence are not independent.
    """
    drawn = np.random.default_rng(0).integers(len(words), size=(_RESAMPLES, len(words)))
    return np.percentile(extra_errors[drawn].sum(axis=1) / words[drawn].sum(axis=1), [2.5, 97.5])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speech.languages")
    parser.add_argument("--model", help="one model for every language, in place of the defaults")
    parser.add_argument("sets", nargs="*", default=_SETS)
    main(**vars(parser.parse_args()))
