"""Greedy decoding of all the drafts in one pass, which also gives their attention."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from vivavoce_common.media.audio import Samples
from vivavoce_speech.masks import Mask
from vivavoce_speech.sessions import open_session, release_freed_memory
from vivavoce_speech.whisper.biasing import TermBias
from vivavoce_speech.whisper.checkpoint import Config
from vivavoce_speech.whisper.engine import FRAME_SAMPLES, Draft, Floats, looped_tokens, token_limit
from vivavoce_speech.whisper.on_onnx.network import Decoder, encode, stand_ins


class OnnxEngine:
    def __init__(self, folder: Path, config: Config, threads: int) -> None:
        self._config = config
        self._encoder = open_session(folder / "encoder.onnx", threads, shared=True)
        self._decoder = open_session(folder / "decoder.onnx", threads)

    def encode(self, samples: Samples, empty: Mask | None = None) -> "_Encoding":
        frames = len(samples) // FRAME_SAMPLES
        standing_in = stand_ins(np.zeros(frames, bool) if empty is None else empty)
        sound = encode(self._encoder, self._config, samples, standing_in)
        release_freed_memory()
        return _Encoding(self._decoder, self._config, sound, standing_in[:frames])


@dataclass(frozen=True)
class _Encoding:
    session: InferenceSession
    config: Config
    sound: dict[str, Floats]
    standing_in: NDArray[np.int64]
    """For each frame of the sound, the computed frame that stands for it."""

    def languages(self) -> dict[str, float]:
        decoder = Decoder(self.session, self.config, self.sound)
        (scores,), _ = decoder.step({0: [self.config.decoder_start_token_id]})
        tokens = self.config.lang_to_id
        return dict(zip(tokens, _softmax(scores[list(tokens.values())]).tolist(), strict=True))

    def drafts(self, openings: list[list[int]], bias: TermBias) -> list[Draft]:
        decoder = Decoder(self.session, self.config, self.sound)
        drafts = [Draft() for _ in openings]
        additions = dict(enumerate(openings))
        shares = np.exp(-self.sound["sound_bias"][self.standing_in])
        for written in count():
            if not additions:
                break
            rows = zip(additions, *decoder.step(additions), strict=True)
            additions = {}
            for number, scores, attention in rows:
                draft, opening = drafts[number], openings[number]
                has_room = written < token_limit(opening, len(self.standing_in))
                if has_room and (timestamp := self._timestamp(opening, scores)):
                    additions[number] = [timestamp]
                    continue
                draft.attention.append(attention[:, self.standing_in] * shares)
                if has_room and self._extend(draft, scores, bias):
                    additions[number] = draft.tokens[-1:]
        return drafts

    def _timestamp(self, opening: list[int], scores: Floats) -> int | None:
        """The likeliest timestamp, if any were asked for and together they beat every word.

        It keeps the decoder on course, and is no part of the draft.
        """
        first = self.config.first_timestamp_id
        if opening[-1] != first:
            return None
        chances = _softmax(scores)
        due = chances[first:].sum() > chances[:first].max()
        return first + int(chances[first:].argmax()) if due else None

    def _extend(self, draft: Draft, all_scores: Floats, bias: TermBias) -> bool:
        """Add the likeliest token, and say whether the draft goes on."""
        end = self.config.eos_token_id
        # The tokens after the end of text are timestamps and instructions.
        all_scores[self.config.suppress_tokens] = -np.inf
        scores = all_scores[: end + 1]
        if scores.argmax() == end:
            return False
        token = bias.choose(scores, draft.tokens)
        draft.tokens.append(token)
        draft.probabilities.append(float(_softmax(scores)[token]))
        if looped := looped_tokens(draft.tokens):
            kept = len(draft.tokens) - looped
            del draft.tokens[kept:], draft.probabilities[kept:], draft.attention[kept + 1 :]
        return not looped


def _softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max())
    return np.asarray(weights / weights.sum())
