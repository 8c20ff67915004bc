"""A bot's mixed traffic, for Locust: mostly single messages, some batches, a few slow routes."""

import itertools
import os
import random

from locust import FastHttpUser, between, events, task

from intentry.data.readers import read_logs

_numbers = itertools.count()
_texts: list[str] = []


@events.init_command_line_parser.add_listener
def add_options(parser) -> None:
    parser.add_argument("--texts", required=True, help="messages, in any log format")


@events.test_start.add_listener
def read_texts(environment, **_) -> None:
    _texts[:] = (record.text for record in read_logs(environment.parsed_options.texts))


def _some(count: int) -> list[str]:
    """Numbered, so that no cache on the way can answer."""
    return [f"{text} {next(_numbers)}" for text in random.choices(_texts, k=count)]


class _Caller(FastHttpUser):
    abstract = True

    def post(self, route: str, body: dict, name: str | None = None) -> None:
        key = os.environ.get("INTENTRY_KEY")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self.client.post(route, json=body, headers=headers, name=name)


class Bot(_Caller):
    wait_time = between(0.05, 0.15)

    @task(80)
    def detect(self) -> None:
        self.post("/detect", {"texts": _some(1)})

    @task(10)
    def detect_long(self) -> None:
        self.post("/detect", {"text": " ".join(_some(7))}, "/detect, long")

    @task(8)
    def parse_as_rasa(self) -> None:
        self.post("/model/parse", {"text": _some(1)[0]})

    @task(2)
    def detect_batch(self) -> None:
        self.post("/detect", {"texts": _some(64)}, "/detect, 64 texts")


class Analyst(_Caller):
    fixed_count = 1
    wait_time = between(5, 10)

    @task(2)
    def name(self) -> None:
        self.post("/name", {"texts": _some(5)})

    @task
    def discover(self) -> None:
        self.post("/discover", {"texts": _some(200)})
