"""What a Whisper checkpoint in Hugging Face's layout says about itself."""

import json
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from vivavoce_speech.checkpoints import TOKENIZER, WEIGHTS, read_weights

CONFIGS = ("config.json", "generation_config.json")
FILES = (*CONFIGS, TOKENIZER, WEIGHTS)


class Config(BaseModel):
    """The fields that matter here, under the checkpoint's own names."""

    vocab_size: int
    d_model: int
    num_mel_bins: int
    encoder_layers: int
    encoder_attention_heads: int
    decoder_layers: int
    decoder_attention_heads: int
    alignment_heads: list[tuple[int, int]]
    """The layer and number of each cross-attention head that follows the speech in time."""
    suppress_tokens: list[int]
    begin_suppress_tokens: list[int]
    decoder_start_token_id: int
    eos_token_id: int
    no_timestamps_token_id: int
    prev_sot_token_id: int
    lang_to_id: dict[str, int] = {}
    """Empty in a model that knows only English."""
    task_to_id: dict[str, int] = {}

    @classmethod
    def read(cls, folder: Path) -> Self:
        model, generation = (json.loads((folder / name).read_bytes()) for name in CONFIGS)
        return cls.model_validate(model | generation)


def read_tensor(folder: Path, name: str) -> NDArray[np.float32]:
    return read_weights(folder, f"model.{name}")
