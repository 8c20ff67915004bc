"""Writes an encoder and its cluster heads as an ONNX graph of ONNX Runtime's fused operators.

The graph is written directly, since tracing and then pattern-matching loses fusions without a
word whenever a library changes. Its input is `input_ids` (batch, length). An int8 graph takes
no padding. The fp16 graph also takes `lengths` (batch) and `positions` (length): a CUDA graph can
hold no operator that runs on the CPU, as those that read a shape do.
"""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from intentry.vectors import Floats
from intentry_training.backbone import Backbone, Layer

# "int8" scales a whole input by one factor. "int8_blocks" scales every 32 values by their own,
# which is slower, but right for encoders whose activations have large outliers.
Precision = Literal["int8", "int8_blocks", "fp16"]

_FUSED = "com.microsoft"
# Seven bits: on CPUs without VNNI, products with eight-bit weights can overflow.
_WEIGHT_LEVELS = 63
_BLOCK = 32


def encoder_graph(
    backbone: Backbone, last: Layer, heads: Floats, head_bias: Floats, precision: Precision
) -> onnx.ModelProto:
    """`last` replaces the backbone's last layer. heads: (clusters, d), on the unit embedding."""
    graph = _Graph(precision)
    states, bias = _input_states(graph, backbone), _position_bias(graph, backbone.position_bias)
    for layer in [*backbone.layers[:-1], last]:
        states = _layer(graph, layer, states, bias)

    states = graph.op("Cast", states, to=TensorProto.FLOAT)
    if backbone.pooling == "cls":
        pooled = graph.op("Gather", states, graph.constant(np.array(0)), axis=1)
    elif graph.padded:
        pooled = _sum_without_padding(graph, states)
    else:
        pooled = graph.op("ReduceMean", states, axes=[1], keepdims=0)
    graph.op("Div", pooled, graph.op("ReduceL2", pooled, axes=[1]), outputs=["embedding"])
    weights = graph.constant(np.ascontiguousarray(heads.T, np.float32))
    offsets = graph.constant(head_bias.astype(np.float32))
    graph.op("Gemm", "embedding", weights, offsets, outputs=["logits"])
    return graph.model(*heads.shape)


class _Graph:
    def __init__(self, precision: Precision) -> None:
        self.precision = precision
        self.padded = precision == "fp16"
        self.dtype = np.dtype(np.float16 if precision == "fp16" else np.float32)
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, value: np.ndarray) -> str:
        self._constants.append(numpy_helper.from_array(value, f"c{len(self._constants)}"))
        return self._constants[-1].name

    def weight(self, value: Tensor) -> str:
        return self.constant(_array(value).astype(self.dtype))

    def op(self, kind: str, *inputs: str, outputs: Sequence[str] = (), **attributes: Any) -> str:
        outputs = outputs or [f"{kind}{len(self._nodes)}"]
        self._nodes.append(helper.make_node(kind, inputs, outputs, **attributes))
        return outputs[0]

    def linear(self, states: str, weight: Tensor, bias: Tensor) -> str:
        if self.precision == "int8":
            levels, scales = _quantise(_array(weight))
            stored = self.constant(levels.T.astype(np.int8)), self.constant(scales)
            inputs = states, *stored, "", self.weight(bias)
            return self.op("DynamicQuantizeMatMul", *inputs, domain=_FUSED)
        if self.precision == "int8_blocks":
            columns, rows = weight.shape
            levels, scales = _quantise(_array(weight).reshape(columns, -1, _BLOCK))
            stored = self.constant((levels + 128).astype(np.uint8)), self.constant(scales)
            shape: dict[str, Any] = {"K": rows, "N": columns, "bits": 8, "block_size": _BLOCK}
            product = self.op(
                "MatMulNBits", states, *stored, accuracy_level=4, domain=_FUSED, **shape
            )
        else:
            product = self.op("MatMul", states, self.weight(weight.T))
        return self.op("Add", product, self.weight(bias))

    def add_and_norm(self, states: str, skip: str, norm: nn.LayerNorm) -> str:
        """Left unfused: the runtime fuses the two for a GPU, and on a CPU that is slower."""
        inputs = self.op("Add", states, skip), self.weight(norm.weight), self.weight(norm.bias)
        return self.op("LayerNormalization", *inputs, epsilon=norm.eps)

    def model(self, clusters: int, dimensions: int) -> onnx.ModelProto:
        describe = helper.make_tensor_value_info
        inputs = [describe("input_ids", TensorProto.INT32, ["batch", "length"])]
        if self.padded:
            inputs.append(describe("lengths", TensorProto.INT32, ["batch"]))
            inputs.append(describe("positions", TensorProto.INT32, ["length"]))
        outputs = [
            describe("embedding", TensorProto.FLOAT, ["batch", dimensions]),
            describe("logits", TensorProto.FLOAT, ["batch", clusters]),
        ]
        graph = helper.make_graph(self._nodes, "intentry", inputs, outputs, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9)


def _input_states(graph: _Graph, backbone: Backbone) -> str:
    table = graph.constant(_array(backbone.words).astype(np.float16))
    kind = helper.np_dtype_to_tensor_dtype(graph.dtype)
    words = graph.op("Cast", graph.op("Gather", table, "input_ids"), to=kind)
    positions = _first(graph, graph.weight(backbone.positions), axis=0)
    norm = backbone.input_norm
    inputs = graph.op("Add", words, positions), graph.weight(norm.weight), graph.weight(norm.bias)
    return graph.op("LayerNormalization", *inputs, epsilon=norm.eps)


def _position_bias(graph: _Graph, bias: Tensor | None) -> str:
    if bias is None:
        return ""
    return _first(graph, _first(graph, graph.weight(bias[None]), axis=2), axis=3)


def _first(graph: _Graph, values: str, axis: int) -> str:
    """As many along `axis` as the input is long."""
    if graph.padded:
        return graph.op("Gather", values, "positions", axis=axis)
    length = graph.op("Shape", "input_ids", start=1, end=2)
    start, axes = graph.constant(np.array([0])), graph.constant(np.array([axis]))
    return graph.op("Slice", values, start, length, axes)


def _sum_without_padding(graph: _Graph, states: str) -> str:
    second = graph.constant(np.array([1]))
    real = graph.op("Less", "positions", graph.op("Unsqueeze", "lengths", second))
    weights = graph.op("Unsqueeze", graph.op("Cast", real, to=TensorProto.FLOAT), second)
    return graph.op("Squeeze", graph.op("MatMul", weights, states), second)


def _layer(graph: _Graph, layer: Layer, states: str, bias: str) -> str:
    joined = graph.linear(states, layer.qkv.weight, layer.qkv.bias)
    parts = [f"{joined}.{part}" for part in "qkv"]
    graph.op("Split", joined, outputs=parts, axis=2)
    inputs = [*parts, "", "lengths" if graph.padded else "", bias]
    mixed = graph.op("MultiHeadAttention", *inputs, num_heads=layer.heads, domain=_FUSED)
    mixed = graph.linear(mixed, layer.mix.weight, layer.mix.bias)
    states = graph.add_and_norm(mixed, states, layer.mix_norm)
    hidden = graph.op("Gelu", graph.linear(states, layer.up.weight, layer.up.bias), domain=_FUSED)
    hidden = graph.linear(hidden, layer.down.weight, layer.down.bias)
    return graph.add_and_norm(hidden, states, layer.down_norm)


def _quantise(weight: Floats) -> tuple[Floats, Floats]:
    """Whole-number levels, and one scale for each run of values along the last axis."""
    scales = np.maximum(np.abs(weight).max(-1), 1e-12) / _WEIGHT_LEVELS
    return np.round(weight / scales[..., None]), scales


def _array(value: Tensor) -> Floats:
    return value.detach().float().cpu().numpy()
