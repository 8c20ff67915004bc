"""One server and one headless Chromium for all the page's tests."""

from contextlib import contextmanager

import pytest

from support import loop
from support.browser import ADMIN_KEY, CLIENT_KEY, SHOP_KEY, Tab
from support.loop import ok
from support.programs import chromium
from support.server import Server


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with chromium(downloads) as driver:
        yield Tab(driver, downloads)


@pytest.fixture(scope="session")
def server(browser, small_bundle_path, tmp_path_factory):
    """The bots default, shop and live all start with the demo's model."""
    settings = {
        "admin_keys": ADMIN_KEY,
        "client_keys": CLIENT_KEY,
        "bot_admin_keys": f"shop={SHOP_KEY}",
        "bots": f"shop={small_bundle_path},live={small_bundle_path}",
    }
    with Server(small_bundle_path, tmp_path_factory.mktemp("page"), **settings) as server:
        yield server


@pytest.fixture
def tab(browser):
    """A new tab, which has no key and has changed nothing."""
    with browser.new_tab():
        yield browser
        assert browser.errors() == []


@contextmanager
def _undone_afterwards(bot):
    start = ok(bot.client.get("/changes"))["revision"]
    yield
    for change in ok(bot.client.get("/changes", params={"limit": 1000}))["changes"]:
        stands = change["kind"] not in ("undo", "erasure") and not change["undone_by"]
        if change["id"] > start and stands:
            ok(bot.client.post(f"/changes/{change['id']}/undo"))


@pytest.fixture(scope="session")
def _shared_run(server):
    return loop.finished_run(server)


@pytest.fixture
def run(server, _shared_run):
    """The demo's log, in the bot default, with nothing decided."""
    with _undone_afterwards(server):
        yield _shared_run


@pytest.fixture
def shop(server):
    """The bot shop, with the catalogue of its model."""
    with loop.for_bot(server, "shop") as bot, _undone_afterwards(bot):
        yield bot
