"""Small operations on embeddings."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]


def unit(vectors: NDArray) -> Floats:
    """Scale each vector to length 1; a zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-12)).astype(np.float32, copy=False)


def centre(points: NDArray) -> Floats:
    """The direction in which points lie, as a unit vector. They may be float16."""
    return unit(points.sum(0, dtype=np.float32))


def cosine_to_rest(part: NDArray, whole: NDArray) -> Floats:
    """Leave-one-out: between each part and the rest of its group. Both are sums of points."""
    return (unit(part) * unit(whole - part)).sum(-1)


def softmax(logits: NDArray) -> Floats:
    """Softmax over the last axis. SciPy's would add half a second to a /detect worker's start."""
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
