"""An intent service as BentoML's guides build one: sentence-transformers, batched adaptively."""

import bentoml
import numpy as np
from sentence_transformers import SentenceTransformer

_INTENTS = 77


@bentoml.service
class Stock:
    def __init__(self) -> None:
        self.encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
        # Untrained, since only its speed is measured.
        self.head = np.random.default_rng(0).normal(size=(384, _INTENTS)).astype(np.float32)

    @bentoml.api(batchable=True)
    def detect(self, texts: list[str]) -> list[int]:
        return (self.encoder.encode(texts) @ self.head).argmax(1).tolist()
