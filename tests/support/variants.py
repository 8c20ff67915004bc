"""Makes many bots from one bundle, in less time than training them takes."""

import json

import numpy as np
import onnx

from intentry.detection.bundle import GRAPHS, MANIFEST, Bundle, sha256_of

_MATRICES_IN_A_LAYER = 4


def variant(source, folder, seed):
    """A bundle whose last layer has weights of its own, as a bot trained on other examples has."""
    for name in Bundle.open(source).manifest.files.keys() - {GRAPHS["cpu"]}:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(source.absolute() / name)
    model, random = onnx.load(source / GRAPHS["cpu"]), np.random.default_rng(seed)
    quantised = (onnx.TensorProto.INT8, onnx.TensorProto.UINT8)
    matrices = [one for one in model.graph.initializer if one.data_type in quantised]
    for matrix in matrices[-_MATRICES_IN_A_LAYER:]:
        levels = np.frombuffer(matrix.raw_data, np.uint8)
        matrix.raw_data = (levels ^ (random.random(len(levels)) < 0.05)).tobytes()
    onnx.save(model, folder / GRAPHS["cpu"])

    manifest = json.loads((source / MANIFEST).read_text())
    manifest["model_version"] = f"variant-{seed}"
    manifest["files"][GRAPHS["cpu"]] = sha256_of(folder / GRAPHS["cpu"])
    (folder / MANIFEST).write_text(json.dumps(manifest))
    return folder
