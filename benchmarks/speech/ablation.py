"""What each group of tuned rules is worth: `python -m benchmarks.speech.ablation [RULE...]`.

Each group is switched off in turn, and the sections of the scorecard that it can affect are
replayed. The rows that change are printed. A rule that changes none, and that `benchmarks.damage`
and the real recordings of `tests/integration/speech` do not miss, should be deleted. Two rules can
stand in for each other, so score the deletions together too.
"""

import sys
from functools import cache
from math import inf
from typing import Any
from unittest.mock import patch

from benchmarks.scorecard.card import Cache, print_changes
from benchmarks.scorecard.speech import SECTIONS
from benchmarks.speech.replay import replayed_analyzer

TIMES = ("times", "cuts")
WORDS = ("english", "sentences", "answers", "cuts", "joins")
INVENTIONS = ("no_speech", "scenes", "turkish_scenes")
LANGUAGES = ("languages", "sentences", "answers")
VOICES = ("voices", "english")

OFF: dict[str, tuple[str, dict[str, Any], tuple[str, ...]]] = {
    "vowel_length": ("asr.parakeet.timing", {"_VOWEL_STATES": 1}, TIMES),
    "token_lag": ("asr.parakeet.timing", {"_LAG_FRAMES": 0}, TIMES),
    "hurried_end": ("asr.parakeet.timing", {"_HURRIED_SPREAD_FRAMES": 0}, TIMES),
    "kinds_of_sound": ("asr.parakeet.timing", {"_SOUND_WEIGHT": 0}, TIMES),
    "wordless_speech": ("asr.parakeet.timing", {"_ONSET_FRAMES": inf, "_TAIL_FRAMES": inf}, TIMES),
    "attention_lead": ("asr.whisper.timing", {"_LEAD_FRAMES": 0}, TIMES),
    "word_tail": ("asr.whisper.timing", {"_LONGEST_TAIL_FRAMES": 0}, TIMES),
    "early_word": ("asr.parakeet.decoding", {"_EARLY_STEPS": 0}, WORDS),
    "guessed_last_word": ("asr.parakeet.recogniser", {"_GUESS_CONFIDENCE": 0}, WORDS),
    "cut_in_silence": ("asr.two_pass", {"_CUT_REACH_FRAMES": 0}, WORDS),
    "grounding": ("asr.whisper.grounding", {"_LEAST_FOCUS": 0}, INVENTIONS),
    "muffled_voice": ("measures.reliability", {"_MUFFLED_TREBLE": 0}, INVENTIONS),
    "loud_noise": ("measures.reliability", {"_DROWNING_POWER": inf}, INVENTIONS),
    "benefit_of_doubt": ("measures.reliability", {"_BENEFIT_SECONDS": 1e-9}, WORDS),
    "fillers_by_sound": ("transcript.filled_pauses", {"_SHORTEST_FRAMES": inf}, WORDS),
    "accent_cost": ("language.language_id", {"_ACCENT_COST": 0}, LANGUAGES),
    "switch_cost": ("language.language_id", {"_SWITCH_COST": 0}, LANGUAGES),
    "readable_change": ("language.language_id", {"_READABLE_CONFIDENCE": 0}, LANGUAGES),
    "change_without_pause": ("language.language_id", {"_MOST_SPOKEN_FRAMES": inf}, LANGUAGES),
    "joined_marks": ("diarization.diarizer", {"_LONGEST_PAUSE_STEPS": 0}, VOICES),
}
"""Each group's module, the values with which its rules never apply, and the sections to replay."""


def main():
    kept = Cache("speech")
    with replayed_analyzer(kept) as analyze:

        def rows(sections):
            return [row for section in sections for row in SECTIONS[section](analyze, kept)]

        usual = cache(rows)
        for name in sys.argv[1:] or OFF:
            module, values, sections = OFF[name]
            with patch.multiple(f"vivavoce_speech.{module}", **values):
                without = rows(sections)
            print_changes(name, usual(sections), without)


if __name__ == "__main__":
    main()
