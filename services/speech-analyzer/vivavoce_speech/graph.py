"""Writing an ONNX graph from a checkpoint's tensors, with no deep-learning framework."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import helper, numpy_helper

from vivavoce_speech.sessions import Floats

Shape = list[int | str]

_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {
    "DynamicQuantizeMatMul",
    "Gelu",
    "MatMulNBits",
    "MultiHeadAttention",
    "QuickGelu",
}


class GraphWriter:
    """Each method adds nodes and gives the name of their result."""

    def __init__(self, tensor: Callable[[str], Floats]) -> None:
        self.tensor = tensor
        self._model = helper.make_model(
            helper.make_graph([], "speech", [], []),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_DOMAIN, 1)],
            ir_version=9,
        )
        self._graph = self._model.graph

    def input(self, name: str, shape: Shape, whole_numbers: bool = False) -> str:
        kind = onnx.TensorProto.INT64 if whole_numbers else onnx.TensorProto.FLOAT
        self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str) -> str:
        """Renames the value, because an `Identity` would copy it."""
        for node in self._graph.node:
            for names in (node.input, node.output):
                names[:] = [name if each == value else each for each in names]
        self._graph.output.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))
        return name

    def constant(self, value: ArrayLike) -> str:
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def weight(self, name: str) -> str:
        return self.constant(self.tensor(name))

    def op(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self._graph.node)}"
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        node = helper.make_node(operator, inputs, [name], domain=domain, **attributes)
        self._graph.node.append(node)
        return name

    def norm(self, x: str, layer: str) -> str:
        scale, shift = self.weight(f"{layer}.weight"), self.weight(f"{layer}.bias")
        return self.op("LayerNormalization", x, scale, shift)

    def save(self, path: Path) -> None:
        # One protobuf holds 2 GB at most, which the large models pass.
        onnx.save(self._model, path, save_as_external_data=True, location=f"{path.stem}.weights")


def quantize(values: Floats, peak: int) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers up to `peak`, and the scale of each run along the last axis."""
    scales = np.maximum(np.abs(values).max(axis=-1) / peak, np.finfo(np.float32).tiny)
    return np.rint(values / scales[..., None]).astype(np.int8), scales
