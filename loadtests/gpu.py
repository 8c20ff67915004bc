"""Times the encoder on the GPU, beside sentence-transformers in fp16."""

import argparse
import statistics
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from loadtests.timing import seconds_of

from intentry.data.readers import read_logs
from intentry.detection.bundle import GRAPHS, TOKENIZER
from intentry.detection.encoder import Encoder
from intentry.devices import has_gpu
from intentry_training.settings import DEFAULT_ENCODER, PUBLISHED_ENCODER

_BULK, _SINGLE_CALLS = 100_000, 2000


def compare(texts: list[str]) -> None:
    from intentry_training.backbone import load_reference
    from intentry_training.export.frozen import export_frozen

    with TemporaryDirectory() as name:
        export_frozen(DEFAULT_ENCODER, folder := Path(name, "encoder"))
        ours = Encoder(folder / GRAPHS["cuda"], folder / TOKENIZER, "cuda")
    ours.prepare_for_requests()
    theirs = load_reference(PUBLISHED_ENCODER).half().to("cuda")
    bulk = [f"{texts[row % len(texts)]} {row // len(texts)}" for row in range(_BULK)]
    encoders = {
        "Intentry": ours.embed,
        "sentence-transformers": lambda batch: theirs.encode(batch, batch_size=512),
    }
    print("| | One text, with tokenising: p50, ms | Texts a second in bulk |\n| --- | --- | --- |")
    for title, embed in encoders.items():
        embed(bulk[:4096])  # warm up
        alone = statistics.median(seconds_of(embed, [text]) for text in bulk[:_SINGLE_CALLS])
        print(f"| {title} | {1000 * alone:.2f} | {_BULK / seconds_of(embed, bulk):,.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    demo = files("intentry_cli") / "demo_data" / "logs.csv"
    parser.add_argument("texts", nargs="?", type=Path, default=demo, help="default: the demo's log")
    log = parser.parse_args().texts
    if has_gpu():
        compare([record.text for record in read_logs(log)])
    else:
        print("The GPU benchmark is skipped: no NVIDIA driver with a GPU is present.")
