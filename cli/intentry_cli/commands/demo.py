"""`intentry demo`"""

import json
import time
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
    print(f"\n# Open {url}: its inbox has the log as today's traffic. Correct an answer there,")
    print(f"# and put it live. To review the candidates, upload {logs}\n", flush=True)
    _replay(model, logs, _FOLDER / "data")
    serve(model, port=port, data_dir=_FOLDER / "data")


def _replay(model: Path, logs: Path, data_dir: Path) -> None:
    """Turn capture on, and store the log as /detect would have, unless there is traffic."""
    from intentry.data.readers import read_logs
    from intentry.detection.detector import Detector
    from intentry_service.bots.context import Context
    from intentry_service.jobs.job_runner import JobRunner
    from intentry_service.settings import DEFAULT_BOT, Settings
    from intentry_service.store.answered import Answered

    runner = JobRunner(Context(Settings.read(model=model, data_dir=data_dir)))
    runner.prepare()
    bot = runner.bot(DEFAULT_BOT)
    if not bot.traffic.page("", None, 1):
        bot.registry.configure(bot.registry.settings().model_copy(update={"capture": True}))
        detector = Detector.load(model)
        texts = [detector.mask(record.text) for record in read_logs(logs)]
        answers = zip(texts, detector.detect(texts), strict=True)
        now = time.time()
        bot.traffic.add_captured([Answered.of(now, *pair, detector.bundle) for pair in answers])
    runner.database.engine.dispose()
