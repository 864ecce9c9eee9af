"""Language identification, which must not mistake an accent for another language.

A small Whisper gives each passage's probabilities. It often leans towards a speaker's first
language, so the probabilities are smoothed over time. A change of language is then tested: the
transcript in the new language must be likelier than one in the usual language.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import exp, log

import numpy as np
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from vivavoce_common.fillers import is_hesitation
from vivavoce_speech.asr.hallucinations import confidence
from vivavoce_speech.asr.interface import Hearing
from vivavoce_speech.asr.two_pass import TwoPassDecoder
from vivavoce_speech.asr.whisper.recogniser import WhisperRecogniser
from vivavoce_speech.audio.masks import Mask, runs
from vivavoce_speech.audio.speech import Speech
from vivavoce_speech.audio.vad import CERTAIN_SHARE
from vivavoce_speech.audio.windows import FEW_WORDS_FRAMES
from vivavoce_speech.settings import PARAKEET_LANGUAGES

_FEWEST_SPOKEN_FRAMES = 60
"""The language of less than 1.2 s of speech is a guess."""
_PAUSE_FRAMES = 20
"""A silence of 0.4 s may end a sentence."""
_MOST_SPOKEN_FRAMES = 350
"""More than 7 s of speech is cut at any silence, since some people switch without a pause."""

SURE_OF_LANGUAGE = 0.7
"""Under this probability, detection goes on to the next window. If it stays under, the result is
flagged."""
_DETECTION_WINDOWS = 3
_WORD_FRAMES = 15
"""0.3 s of certain speech is enough for detection. An answer may be one word, which a large model
can transcribe though the small one cannot."""
_MARGIN_FRAMES = 8
_LEAST_PROBABILITY = 0.002
"""The floor of a probability, so that no single passage can rule a language out."""
_ACCENT_COST = log(8)
"""The penalty on any language but the usual one. A strong accent makes another language up to this
much likelier in nearly every passage."""
_SWITCH_COST = log(3)
"""The penalty on a change of language. Changing and changing back costs more than the most heavily
accented passage gains."""
_TESTED_FRAMES = 500
"""Ten seconds of transcript are enough to compare."""
_READABLE_CONFIDENCE = 0.45
"""A small Whisper scores more in a language that is really spoken, and less in a wrong one."""
_ALIKE = [
    {"bs", "hr", "sr"},
    {"cs", "sk"},
    {"hi", "ur"},
    {"id", "ms"},
    {"nb", "nn", "no"},
    {"az", "tr"},
    {"es", "gl"},
    {"yue", "zh"},
    {"fil", "tl"},
    {"jv", "jw"},
]
"""Languages that the model cannot tell apart, and pairs of codes for one language."""


def passages(spoken: Mask) -> list[tuple[int, int]]:
    """Cut a window at its pauses, which is where a speaker may change language.

    The passages cover all the frames, and each has enough speech to tell its language.
    """
    before = np.append(0, spoken.cumsum())
    cuts = [0, len(spoken)]
    for start, end in sorted(runs(~spoken), key=lambda silence: silence[0] - silence[1]):
        cut = (start + end) // 2
        at = int(np.searchsorted(cuts[1:], cut)) + 1
        sides = before[cut] - before[cuts[at - 1]], before[cuts[at]] - before[cut]
        is_due = end - start >= _PAUSE_FRAMES or sum(sides) > _MOST_SPOKEN_FRAMES
        if is_due and min(sides) >= _FEWEST_SPOKEN_FRAMES:
            cuts.insert(at, cut)
    return list(pairwise(cuts))


@dataclass(frozen=True)
class Opinion:
    """The probability of each language in one passage."""

    probabilities: Mapping[str, float]

    def evidence(self, language: str) -> float:
        alike = next((group for group in _ALIKE if language in group), {language})
        probability = sum(self.probabilities.get(each, 0) for each in alike)
        return log(max(probability, _LEAST_PROBABILITY))


def listen(checker: WhisperRecogniser, passage: Speech) -> Opinion:
    return Opinion(checker.hear(_trimmed(passage)).languages())


def likeliest_languages(opinions: Sequence[Opinion], usual: str, last: str) -> list[str]:
    """A language for each passage, by the Viterbi algorithm.

    Every language but the `usual` one has a penalty, and so has each change. The path starts from
    the `last` language that was heard.
    """
    pooled: defaultdict[str, float] = defaultdict(float)
    for opinion in opinions:
        for language, probability in opinion.probabilities.items():
            pooled[language] += probability
    # The order settles a tie between languages that are alike.
    languages = dict.fromkeys([usual, last, *sorted(pooled, key=lambda each: -pooled[each])])
    paths: dict[str, tuple[float, list[str]]] = {last: (0.0, [])}
    for opinion in opinions:
        best, best_path = max(paths.values(), key=lambda path: path[0])
        switched, grown = (best - _SWITCH_COST, best_path), {}
        for language in languages:
            score, path = max(paths.get(language, switched), switched, key=lambda path: path[0])
            doubt = 0 if language == usual else _ACCENT_COST
            grown[language] = score + opinion.evidence(language) - doubt, [*path, language]
        paths = grown
    return max(paths.values(), key=lambda path: path[0])[1]


def reads_better(checker: WhisperRecogniser, speech: Speech, language: str, usual: str) -> bool:
    """Whether the speech makes a likelier transcript in the language than in the usual one."""
    sample = _trimmed(speech).part(0, _TESTED_FRAMES)
    if not _is_plainly_speech(sample):
        return False
    hearing = checker.hear(sample)
    found = _confidence_in(hearing, language)
    return found >= _READABLE_CONFIDENCE and found > _confidence_in(hearing, usual)


def intelligibility(checker: WhisperRecogniser, speech: Speech, language: str) -> float:
    """How likely the speech is to be in the language, times the confidence of its transcript."""
    if not speech.voice.likely.any():
        return 0.0
    hearing = checker.hear(speech)
    return exp(Opinion(hearing.languages()).evidence(language)) * _confidence_in(hearing, language)


def _confidence_in(hearing: Hearing, language: str) -> float:
    words = [word for word in hearing.read(language) if not is_hesitation(word.text, language)]
    return confidence(words) if words else 0.0


def detect(
    checker: WhisperRecogniser, speeches: Iterator[Speech]
) -> tuple[str, float, list[Speech]]:
    """The likeliest language, its probability, and the windows that were consumed to find it."""
    votes: defaultdict[str, float] = defaultdict(float)
    heard: list[Speech] = []
    doubtful = deque[Speech](maxlen=_DETECTION_WINDOWS)
    for speech in speeches:
        hearing = checker.hear(speech)
        probabilities = hearing.languages()
        likeliest = max(probabilities, key=probabilities.__getitem__)
        # Music sounds like some language too, whose model would be downloaded for nothing.
        is_speech = _is_plainly_speech(speech, _WORD_FRAMES)
        if not is_speech and not TwoPassDecoder(likeliest).draft(hearing):
            doubtful.append(speech)
            continue
        heard.append(speech)
        for candidate, probability in probabilities.items():
            votes[candidate] += probability * int(speech.voice.likely.sum())
        is_sure = max(votes.values()) >= SURE_OF_LANGUAGE * sum(votes.values())
        if is_sure or len(heard) == _DETECTION_WINDOWS:
            break
    if not heard:
        return "", 0.0, heard
    language, *others = sorted(votes, key=lambda each: -votes[each])
    total = sum(votes.values())
    is_unsure = votes[language] < SURE_OF_LANGUAGE * total
    if is_unsure and reads_better(checker, heard[0], others[0], language):
        language = others[0]
    taken = sorted([*doubtful, *heard], key=lambda speech: speech.start)
    return language, round(votes[language] / total, 2), taken


def written_language(text: str) -> str:
    """Which of Parakeet's languages a text is in."""
    return str(_text_identifier().classify(text.lower())[0])


@cache
def _text_identifier() -> LanguageIdentifier:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(sorted(PARAKEET_LANGUAGES))
    return identifier


def _is_plainly_speech(speech: Speech, fewest: int = FEW_WORDS_FRAMES) -> bool:
    certain, likely = int(speech.voice.certain.sum()), int(speech.voice.likely.sum())
    return certain >= max(fewest, CERTAIN_SHARE * likely)


def _trimmed(speech: Speech) -> Speech:
    spoken = np.flatnonzero(speech.voice.likely)
    return speech.part(max(int(spoken[0]) - _MARGIN_FRAMES, 0), int(spoken[-1]) + _MARGIN_FRAMES)
