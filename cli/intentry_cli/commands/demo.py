"""`intentry demo`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from intentry.data.private_files import create_private_folder
from intentry_cli.commands.discover import discover
from intentry_cli.commands.serve import serve
from intentry_cli.commands.train import train
from intentry_cli.terminal import say

DEMO_DATA = Path(__file__).parent.parent / "demo_data"
_FOLDER = Path("intentry-demo")
_REQUESTS = [
    ("An intent that the bot has", "detect", {"text": "my parcel still has not arrived"}),
    ("One that it discovered", "detect", {"text": "how much money is on my gift card"}),
    ("Off topic", "detect", {"text": "who painted the Mona Lisa"}),
    ("The nearest clusters", "discover", {"texts": ["is my refund coming", "cancel my order"]}),
    (
        "A name for some messages",
        "name",
        {"texts": ["can you gift wrap this", "please wrap it as a present", "add gift wrapping"]},
    ),
]


def demo(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 3000,
    namer: Annotated[
        str | None,
        typer.Option(help="The naming model, as for `intentry train`. small is a quick download."),
    ] = None,
) -> None:
    """Train an example shop's bot into ./intentry-demo, find what it lacks, and serve it."""
    model, logs = _FOLDER / "model", DEMO_DATA / "logs.csv"
    create_private_folder(_FOLDER)
    say("1. Training on a made-up shop's intents and log, both model-written\n")
    train(model, DEMO_DATA / "examples.csv", logs=[logs], namer=namer)
    say("\n2. Discovering the intents that the bot lacks\n")
    discover(model, logs, _FOLDER / "discovery")
    say("\n3. Serving. Once it is ready, try these in another terminal:\n")
    url = f"http://127.0.0.1:{port}"
    for title, route, body in _REQUESTS:
        print(f"# {title}")
        print(f"curl {url}/{route} -H 'Content-Type: application/json' -d '{json.dumps(body)}'")
    print(f"\n# To review candidates, open {url} and upload {logs}\n", flush=True)
    serve(model, port=port, data_dir=_FOLDER / "data")
