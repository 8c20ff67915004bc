"""How far the encoder is from this CPU's arithmetic limit, on one core."""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from loadtests.timing import seconds_of
from onnx import helper, numpy_helper
from tokenizers import Tokenizer

from intentry.data.readers import read_logs
from intentry.detection.bundle import GRAPHS, TOKENIZER, Bundle
from intentry.detection.detector import Detector
from intentry.detection.tokens import Vocabulary

_SIDE = 1536  # of the square matrices that find the peak rates
_TEXTS = 2000


def report(bundle: Bundle, texts: list[str]) -> None:
    vocabulary = Vocabulary(Tokenizer.from_file(str(bundle.file(TOKENIZER))))
    tokens = np.mean([len(one.ids) for one in vocabulary.encode(texts)])
    stored = onnx.load(bundle.file(GRAPHS["cpu"])).graph.initializer
    eight_bit = (onnx.TensorProto.INT8, onnx.TensorProto.UINT8)
    weights = sum(np.prod(one.dims) for one in stored if one.data_type in eight_bit)
    print(f"A message has {tokens:.1f} tokens, each multiplied by {weights / 1e6:.1f}M weights")
    for kind, product in {"int8": _int8_product(), "bf16": _bf16_product()}.items():
        rate = 2 * _SIDE**3 / min(seconds_of(product) for _ in range(20))
        floor = 2 * weights * tokens / rate
        print(f"{kind}: {rate / 1e9:,.0f} billion operations a second, so {floor * 1e3:.2f} ms")
    detector = Detector(bundle, "cpu", threads=1)
    for title, work in {"Encoding": detector.encoder.encode, "Detecting": detector.detect}.items():
        seconds = min(seconds_of(work, texts) for _ in range(3))
        print(f"{title}: {seconds / len(texts) * 1e3:.2f} ms")


def _int8_product() -> Callable[[], object]:
    ones, kinds = np.ones((_SIDE, _SIDE), np.uint8), onnx.TensorProto
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["left", "right"], ["product"])],
        "peak",
        [helper.make_tensor_value_info("left", kinds.UINT8, ones.shape)],
        [helper.make_tensor_value_info("product", kinds.INT32, ones.shape)],
        [numpy_helper.from_array(ones.astype(np.int8), "right")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda: session.run(None, {"left": ones})


def _bf16_product() -> Callable[[], object]:
    torch.set_num_threads(1)
    ones = torch.ones(_SIDE, _SIDE, dtype=torch.bfloat16)
    return lambda: ones @ ones


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a folder that `intentry train` wrote")
    parser.add_argument("texts", type=Path, help="messages, in any log format")
    given = parser.parse_args()
    messages = [record.text for record in read_logs(given.texts)]
    report(Bundle.open(given.model), messages[:: -(-len(messages) // _TEXTS)])
