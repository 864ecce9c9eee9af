"""Whisper's linear layers in int8."""

from functools import partial
from pathlib import Path

import numpy as np

from vivavoce_speech.graph import GraphWriter, quantize
from vivavoce_speech.whisper.checkpoint import read_tensor
from vivavoce_speech.whisper.engine import Floats

_BULK_PEAK = 63
"""Seven bits, because eight overflow on processors that have AVX2 and no VNNI."""
_STEPWISE_BLOCK = 128
"""Weights that share one scale. Every Whisper's width is a multiple of it."""


class Graph(GraphWriter):
    def __init__(self, checkpoint: Path, weights: Path, stepwise: bool) -> None:
        """One int8 kernel is quickest on many rows, and the `stepwise` one on a row or two."""
        super().__init__(partial(read_tensor, checkpoint), weights)
        self._stepwise = stepwise

    def linear(self, x: str, layer: str, bias: bool = True, scale: float = 1.0) -> str:
        shift = self.tensor(f"{layer}.bias") * scale if bias else None
        return self.multiply(x, self.tensor(f"{layer}.weight") * scale, shift)

    def multiply(self, x: str, matrix: Floats, shift: Floats | None = None) -> str:
        """`x` times the transposed matrix in int8, plus `shift`."""
        rows, columns = matrix.shape
        added = "" if shift is None else self.constant(shift)
        if not self._stepwise:
            levels, scales = quantize(matrix, _BULK_PEAK)
            weights = self.constant(levels.T), self.constant(scales)
            return self.op("DynamicQuantizeMatMul", x, *weights, "", added)  # No zero points.
        levels, scales = quantize(matrix.reshape(rows, -1, _STEPWISE_BLOCK), 127)
        unsigned = levels.view(np.uint8) ^ np.uint8(128)
        layout = {"K": columns, "N": rows, "bits": 8, "block_size": _STEPWISE_BLOCK}
        weights = self.constant(unsigned), self.constant(scales)
        product = self.op("MatMulNBits", x, *weights, accuracy_level=4, **layout)
        return self.op("Add", product, added) if added else product
