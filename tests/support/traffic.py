"""Steady /detect traffic from a few threads, for as long as a test does something else."""

import threading
from collections import Counter

import httpx

from support.server import PATIENCE, wait_for

TEXTS = ["where is my order?", "I forgot my password", "can I talk to a person"] * 4


class Traffic:
    """`outcomes` counts each (status, model version), and each kind of connection failure."""

    def __init__(self, choose_url, callers=4):
        self.outcomes = Counter()
        self._choose_url = choose_url
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._threads = [threading.Thread(target=self._call) for _ in range(callers)]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        self.wait_for_more()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def wait_for_more(self, count=20):
        goal = self._total() + count
        wait_for(lambda: self._total() >= goal, "more answers")

    def _total(self):
        with self._lock:
            return self.outcomes.total()

    def _call(self):
        with httpx.Client(timeout=PATIENCE, trust_env=False, verify=False) as client:
            while not self._stopping.wait(0.01):
                try:
                    response = client.post(f"{self._choose_url()}/detect", json={"texts": TEXTS})
                    outcome = (response.status_code, response.json().get("model"))
                except httpx.TransportError as error:
                    outcome = type(error).__name__
                with self._lock:
                    self.outcomes[outcome] += 1
