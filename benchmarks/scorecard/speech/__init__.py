"""The speech analyzer's part of the scorecard.

Real recordings are held to their published transcripts and turns. An answer that is put into a
scene is held to the reading of that answer alone.
"""

from benchmarks.scorecard.speech import languages, surroundings, times, words
from benchmarks.speech.replay import replayed_analyzer

SECTIONS = {
    "english": words.english,
    "sentences": words.other_languages,
    "answers": words.long_answers,
    "times": times.word_times,
    "cuts": times.cut_off,
    "joins": times.cut_after_a_sentence,
    "languages": languages.languages,
    "no_speech": surroundings.no_speech,
    "scenes": surroundings.surroundings,
    "turkish_scenes": surroundings.turkish_surroundings,
    "voices": surroundings.several_voices,
}
"""Each takes the analyzer and the cache, and yields rows."""


def score(cache):
    with replayed_analyzer(cache) as analyze:
        for section in SECTIONS.values():
            yield from section(analyze, cache)
