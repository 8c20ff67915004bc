"""The head's kernel in int8, which NumPy cannot multiply.

Its time is that of reading the landmarks from memory, so a quarter of the bytes is a quarter of it.
"""

from collections.abc import Callable

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from intentry.detection.features import LARGEST, UNIT
from intentry.detection.sessions import open_on_cpu
from intentry.vectors import Floats

_ZERO = 128  # the fast product takes its left side unsigned


def likeness_to(landmarks: np.ndarray) -> Callable[[Floats], Floats]:
    """`likeness(rows, landmarks)` as a function of the rows."""
    constants: dict[str, np.ndarray] = {
        "shift": np.array(_ZERO, np.float32),
        "zero": np.array(_ZERO, np.uint8),
        "landmarks": landmarks.clip(-LARGEST, LARGEST).T,
        "scale": np.array(1 / UNIT**2, np.float32),
    }
    nodes = [
        helper.make_node("Add", ["rows", "shift"], ["shifted"]),
        helper.make_node("Cast", ["shifted"], ["unsigned"], to=TensorProto.UINT8),
        helper.make_node("MatMulInteger", ["unsigned", "landmarks", "zero"], ["products"]),
        helper.make_node("Cast", ["products"], ["widened"], to=TensorProto.FLOAT),
        helper.make_node("Mul", ["widened", "scale"], ["cosines"]),
        helper.make_node("Mul", ["cosines", "cosines"], ["kernel"]),
    ]
    count, size = landmarks.shape
    graph = helper.make_graph(
        nodes,
        "kernel",
        [helper.make_tensor_value_info("rows", TensorProto.FLOAT, ["batch", size])],
        [helper.make_tensor_value_info("kernel", TensorProto.FLOAT, ["batch", count])],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    session = open_on_cpu(model.SerializeToString(), arena=False)
    return lambda rows: session.run(["kernel"], {"rows": rows})[0]
