"""Cuts an encoder's graph in two, where the layers that training leaves alone end.

Bots trained on one encoder differ only in the last layer and the heads, so a process needs the
first stage once: 32 of MiniLM's 34 MB. ONNX Runtime's shared initializers would not do: each
session packs its own copy of them, and Python cannot share the packed ones.
"""

from collections.abc import Iterable, Sequence

import onnx
from onnx import GraphProto, ModelProto, ValueInfoProto

_NORMS_IN_A_LAYER = 2


def split(graph: bytes) -> list[bytes]:
    """Graphs to run in order. Each takes the first's inputs and the outputs of the one before."""
    model = onnx.load_model_from_string(graph)
    norms = [node for node in model.graph.node if node.op_type == "LayerNormalization"]
    if len(norms) <= _NORMS_IN_A_LAYER or len(model.graph.input) > 1:  # the second is a GPU's
        return [graph]
    cut = norms[-_NORMS_IN_A_LAYER - 1].output[0]
    states = onnx.helper.make_tensor_value_info(cut, onnx.TensorProto.FLOAT, [None] * 3)
    inputs = list(model.graph.input)
    return [_part(model, inputs, [states]), _part(model, [*inputs, states], model.graph.output)]


def _part(
    model: ModelProto, inputs: Sequence[ValueInfoProto], outputs: Iterable[ValueInfoProto]
) -> bytes:
    """onnx's own Extractor needs shapes, which it cannot infer for the runtime's operators."""
    part = ModelProto(ir_version=model.ir_version, opset_import=model.opset_import)
    graph: GraphProto = part.graph
    graph.name = model.graph.name
    graph.input.extend(inputs)
    graph.output.extend(outputs)
    given, needed = {one.name for one in inputs}, {one.name for one in graph.output}
    nodes = []
    for node in reversed(model.graph.node):
        if needed.intersection(node.output) - given - {""}:
            nodes.append(node)
            needed.update(node.input)
    graph.node.extend(reversed(nodes))
    graph.initializer.extend(one for one in model.graph.initializer if one.name in needed)
    return part.SerializeToString(deterministic=True)
