"""Writes <version>.zip: a tiny bundle, and the data folder of a server that has used it.

Run it once for a release that changes a stored format, and never change an earlier release's file:

    PYTHONPATH=tests python tests/stored/make_fixture.py
"""

import json
import shutil
import tempfile
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path

import torch
import transformers

from intentry.data.readers import read_examples, read_logs
from intentry_training.api import train
from support import loop
from support.loop import DEMO_LOG, ok
from support.server import Server

EXAMPLES = DEMO_LOG.with_name("examples.csv")
TEXTS = ["I forgot my password", "where is my order", "gift card balance", "qzxv wkrt", ""]


def write_tiny_encoder(folder):
    """Untrained, with the demo's words: it works as a bag of words."""
    texts = [row.text for row in [*read_examples(EXAMPLES), *read_logs(DEMO_LOG)]]
    tokenizer = transformers.BertTokenizer().train_new_from_iterator(texts, 900)
    sizes = {"hidden_size": 64, "num_hidden_layers": 1, "intermediate_size": 64}
    config = transformers.BertConfig(vocab_size=len(tokenizer), num_attention_heads=2, **sizes)
    torch.manual_seed(0)
    model = transformers.BertModel(config)
    model.embeddings.position_embeddings.weight.data *= 0.1
    model.embeddings.token_type_embeddings.weight.data *= 0
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def review_and_retrain(server):
    """Makes one decision of each kind. Returns the run's id."""
    run = loop.finished_run(server)
    first, second, *_ = (one["id"] for one in loop.view(server, run)["candidates"])
    one, two, three, *_ = (message["id"] for message in loop.messages(server, run, first))
    split_off = f"{first}-4"
    for action, fields in [
        ("rename", {"candidate": first, "name": "renamed"}),
        ("drop", {"candidate": first, "messages": [one]}),
        ("answer", {"candidate": first, "messages": [two], "shown": [second], "chosen": [second]}),
        ("split", {"candidate": first, "messages": [three]}),
        ("merge", {"candidate": second, "others": [split_off]}),
        ("undo", {"decision": 5}),
        ("accept", {"candidate": first}),
        ("add", {"candidate": second, "intent": "track_order"}),
        ("reject", {"candidate": split_off}),
    ]:
        ok(loop.decide(server, run, action, **fields))
    job = ok(server.client.post("/models/jobs", json={}))["id"]
    assert loop.ended(server, job, "models")["state"] == "done"
    newest = ok(server.client.get("/models"))["models"][0]["version"]
    ok(server.client.post(f"/models/{newest}/promote", json={"force": True}))
    return run


def main(archive):
    write_tiny_encoder("tiny-encoder")
    model = train(EXAMPLES, "kept/model", logs=DEMO_LOG, encoder="tiny-encoder", namer=None)
    kept = Path("kept").absolute()
    expected = {"detected": {text: model.detect([text])[0].intent for text in TEXTS}}
    with Server(kept / "model", Path.cwd(), data_dir=kept / "data") as server:
        run = review_and_retrain(server)
        paths = ["/runs", f"/runs/{run}", f"/runs/{run}/decisions", "/accepted", "/models"]
        expected["replies"] = {path: ok(server.client.get(path)) for path in paths}
        server.stop()
    for manifest in kept.rglob("manifest.json"):  # without the scratch folder's name
        manifest.write_text(manifest.read_text().replace(f"{Path.cwd()}/", ""))
    (kept / "expected.json").write_text(json.dumps(expected))
    shutil.make_archive(archive, "zip", kept)


if __name__ == "__main__":
    target = Path(__file__).absolute().with_name(version("intentry"))
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main(str(target))
