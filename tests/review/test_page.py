"""The review page and report.html, in headless Chromium."""

import pytest
from selenium.webdriver import ActionChains, Keys

from intentry.data.readers import read_logs
from intentry.data.records import LogRecord
from intentry.review.report import write_report
from support import loop
from support.loop import DEMO_LOG, decide, finished_run, ok, view
from support.programs import chromium
from support.server import Server, wait_for

ADMIN_KEY, CLIENT_KEY = "an-admin-key-for-tests", "a-client-key-for-tests"
MARKUP = "</script><img src=x onerror=alert(1)> {{7*7}}"


class Tab:
    def __init__(self, driver, downloads):
        self.driver = driver
        self.downloads = downloads

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(one => one.textContent)"
        return self.driver.execute_script(script, selector)

    def see(self, selector, text=""):
        """Wait until the page is at rest with `text` in such an element."""

        def shown():
            busy = self.texts("body[aria-busy=true]")
            return not busy and any(text in one for one in self.texts(selector))

        wait_for(shown, f"{text!r} in {selector}")

    def find(self, selector):
        self.see(selector)
        return self.driver.find_element("css selector", selector)

    def click(self, label):
        self.see("button, a", label)
        path = f"//*[self::button or self::a][text()='{label}']"
        self.driver.find_element("xpath", path).click()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def errors(self):
        """Script errors and policy violations; the browser also logs each refused request."""
        entries = self.driver.get_log("browser")
        return [one for one in entries if one["level"] == "SEVERE" and one["source"] != "network"]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with chromium(downloads) as driver:
        yield Tab(driver, downloads)


@pytest.fixture
def tab(browser):
    yield browser
    assert browser.errors() == []
    browser.driver.get("about:blank")


@pytest.fixture(scope="module")
def shared_server(browser, small_bundle_path, tmp_path_factory):
    keys = {"admin_keys": ADMIN_KEY, "client_keys": CLIENT_KEY}
    with Server(small_bundle_path, tmp_path_factory.mktemp("page"), **keys) as server:
        yield server


@pytest.fixture
def server(shared_server):
    yield shared_server
    loop.delete_everything(shared_server)


def sign_in(tab, server):
    tab.driver.get(server.url)
    tab.see("main h1")
    if tab.texts("#sign-out:not([hidden])"):
        tab.click("Sign out")
    tab.find("input[type=password]").send_keys(CLIENT_KEY, Keys.ENTER)
    tab.see("[role=alert]", "needs an admin key")
    tab.find("input[type=password]").clear()
    tab.find("input[type=password]").send_keys(ADMIN_KEY, Keys.TAB, "Ada", Keys.ENTER)


def test_from_a_log_to_a_served_intent(tab, server):
    def intent():
        reply = server.client.post("/detect", json={"text": "how much money is on my gift card?"})
        return ok(reply)["results"][0]["intent"]

    before = intent()
    sign_in(tab, server)
    tab.find("input[type=file]").send_keys(str(DEMO_LOG))
    tab.see(".run h1", "logs.csv")
    (run,) = ok(server.client.get("/runs"))["runs"]
    tab.find(f"#candidate-{loop.candidate_about(server, run['id'], 'gift card')}").click()
    tab.see("#detail .message", "gift card")
    tab.press("r", "gift_card_balance", Keys.ENTER)
    tab.see("#detail h2", "gift_card_balance")
    tab.click("Accept")
    tab.see(".run", "Decisions so far recover")

    tab.click("Export or retrain")
    tab.click("Export Rasa YAML")
    exported = tab.downloads / "accepted.yml"
    wait_for(
        lambda: exported.exists() and "gift_card_balance" in exported.read_text(), "the export"
    )
    tab.click("Retrain")
    tab.see(".job")
    tab.see(".model, [role=alert]", "new: gift_card_balance")
    assert not tab.texts(".model .bad")
    tab.click("Promote")
    wait_for(lambda: intent() == "gift_card_balance", "the new intent to be served")
    tab.click("Roll back")
    wait_for(lambda: intent() == before, "the old model to be served")


def test_every_decision_from_the_keyboard(tab, server):
    run = finished_run(server)
    first, second, third, *_ = view(server, run)["candidates"]
    sign_in(tab, server)
    tab.see(".effect strong", str(first["effect"]["recovers"]))

    for keys, outcome in [
        (["e", "j", "d"], "Dropped 1"),
        ([" ", "j", " ", "s"], "Split "),
        (["u"], "Undid: Split"),
        (["r", MARKUP, Keys.ENTER], f"to {MARKUP}"),
        (["a"], f"Accepted {MARKUP}"),
        (["x"], f"Rejected {second['name']}"),
        (["m", "track_ord", Keys.ENTER], f"Added {third['name']} to track_order"),
        (["u"], "Undid: Added"),
    ]:
        tab.press(*keys)
        tab.see("#toast", outcome)
    assert MARKUP in tab.texts(".candidate strong")
    assert not tab.texts("img")
    dropped = [one["dropped"] for one in loop.messages(server, run, first["id"])]
    assert dropped[1] and sum(dropped) == 1
    verdicts = [candidate["verdict"] for candidate in view(server, run)["candidates"]]
    assert verdicts[:3] == ["accepted", "rejected", "open"]

    question = ok(server.client.get(f"/runs/{run}/question"))["question"]
    tab.press("g")
    tab.see("dialog .notice", question["candidate"]["examples"][0])
    tab.press("1", Keys.ENTER)
    tab.see("dialog .grow.clip.soft", question["candidate"]["name"])
    last = ok(server.client.get(f"/runs/{run}/decisions"))["decisions"][-1]
    assert last["decision"]["chosen"] == [question["options"][0]["id"]]
    assert last["reviewer"] == "Ada"


def test_a_doubtful_part_goes_to_the_one_cluster_that_is_marked(tab, server):
    run = finished_run(server)
    while not (question := ok(server.client.get(f"/runs/{run}/question"))["question"])["messages"]:
        shown = [option["id"] for option in question["options"]]
        candidate = question["candidate"]["id"]
        ok(decide(server, run, "answer", candidate=candidate, shown=shown, chosen=[]))
    sign_in(tab, server)
    tab.see("#detail h2")
    tab.press("g")
    tab.see("dialog .notice", f"only {len(question['messages'])} of its messages")
    assert tab.find("dialog input").is_selected()
    tab.press("2", Keys.ENTER)
    tab.see("dialog .grow.clip.soft", question["options"][1]["name"])
    last = ok(server.client.get(f"/runs/{run}/decisions"))["decisions"][-1]["decision"]
    assert last["messages"] == question["messages"]
    assert last["chosen"] == [question["options"][1]["id"]]


def test_a_reviewer_who_comes_second_is_told_and_shown(tab, server):
    run = finished_run(server)
    first = view(server, run)["candidates"][0]["id"]
    sign_in(tab, server)
    tab.click("Rename")
    ok(decide(server, run, "accept", candidate=first, name="theirs"))
    tab.press("mine", Keys.ENTER)
    tab.see("#toast.bad", "Another reviewer was first")
    tab.see("#detail h2", "theirs")


def test_the_report_is_one_read_only_file(tab, discover_in, tmp_path):
    discovery = discover_in([*read_logs(DEMO_LOG), *[LogRecord(MARKUP)] * 5])
    write_report(discovery, tmp_path / "report.html")
    tab.driver.get((tmp_path / "report.html").as_uri())
    tab.see("#detail h2", discovery.candidates[0].name)
    tab.press("j")
    tab.see("#detail h2", discovery.candidates[1].name)
    assert tab.texts(".candidate strong") == [one.name for one in discovery.candidates]
    assert len(tab.texts(".map .disc")) == len(discovery.centres)
    assert any(MARKUP in text for text in tab.texts("main .message"))
    assert not tab.texts("main :is(button, input, img)")
    assert tab.driver.execute_script("return performance.getEntriesByType('resource')") == []
