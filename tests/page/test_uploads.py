"""Files that are refused, several at once, and a bot that starts with nothing."""

import re
from itertools import cycle, islice

import pytest
from selenium.webdriver import Keys

from support import loop
from support.loop import DEMO_LOG, ok

FOR_PROGRAMS = re.compile(r" --[a-z]|curl|docs\.json|(GET|POST) /")
SAID = ["where is my order", "it ships today", "le café est froid", "sorry to hear that"]


@pytest.fixture
def uploads(tab, server, shop):
    tab.sign_in(f"{server.url}/bots/shop/#/discovery")
    yield shop
    loop.delete_everything(shop)


def texts_read(bot, name):
    run = next(one for one in ok(bot.client.get("/runs"))["runs"] if one["name"] == name)
    lines = bot.client.get(f"/runs/{run['id']}/assignments.csv").text.splitlines()
    return {line.split(",")[0] for line in lines[1:]}


def test_each_refused_log_stays_with_the_control_that_reads_it(tab, uploads, tmp_path):
    turns = islice(zip(cycle(["Kim", "Lee"]), cycle(SAID)), 12)
    contents = {
        "parties.csv": "speaker,text\n" + "".join(f"{who},{text}\n" for who, text in turns),
        "columns.csv": "ref,wording\n" + "".join(f"{n},{text}\n" for n, text in enumerate(SAID)),
        "windows.csv": "text\n" + "\n".join(SAID),
        "empty.csv": "",
    }
    for name, content in contents.items():
        (tmp_path / name).write_text(content, "cp1252" if name == "windows.csv" else "utf-8")
    tab.give("logs", *(tmp_path / name for name in contents))
    tab.wait(lambda: len(tab.texts(".ended")) == 4, "four failures")
    tab.see(".ended", "The file is empty")
    assert not FOR_PROGRAMS.search(tab.texts("main")[0])

    tab.click("Send it again", ".ended:has([name=customer])")
    tab.see("dialog", "Mark at least one sender")
    tab.click("Close")
    tab.find("[name=customer][value=Kim]").click()
    tab.click("Send it again", ".ended:has([name=customer])")
    tab.see(".runs", "parties.csv")
    tab.choose("text_place", "1")
    tab.click("Send it again", ".ended:has([name=text_place])")
    tab.see(".runs", "columns.csv")
    tab.click("Dismiss", ".ended:has(details)")
    tab.driver.refresh()  # the file is no longer at hand
    tab.choose("encoding", "windows-1252")
    tab.find(".ended input[type=file]").send_keys(str(tmp_path / "windows.csv"))
    tab.see(".run h1", "windows.csv")

    assert texts_read(uploads, "parties.csv") == set(SAID[::2])
    assert texts_read(uploads, "columns.csv") == texts_read(uploads, "windows.csv") == set(SAID)


def test_every_dropped_file_is_taken(tab, uploads):
    drop = """
    const dataTransfer = new DataTransfer();
    for (const name of ["one.csv", "two.csv"]) dataTransfer.items.add(new File([], name));
    arguments[0].dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    """
    tab.driver.execute_script(drop, tab.find(".drop-zone"))
    tab.see(".ended", "two.csv failed")
    tab.see(".ended", "one.csv failed")


def test_a_cancelled_job_and_a_deleted_run_say_so(tab, uploads, tmp_path):
    long = tmp_path / "long.txt"
    long.write_text("".join(f"where is parcel {n} of mine\n" for n in range(20_000)))
    tab.give("logs", long)
    tab.wait(lambda: tab.texts(".job") and "Uploading" not in tab.texts(".job")[0], "job")
    tab.click("Cancel")
    tab.see(".ended", "long.txt was cancelled")

    tab.give("logs", DEMO_LOG)
    tab.click("logs.csv")
    tab.see("#detail .message")
    (run,) = ok(uploads.client.get("/runs"))["runs"]
    uploads.client.delete(f"/runs/{run['id']}").raise_for_status()
    tab.press("a")
    tab.see("main h2", "This run no longer exists")
    assert not FOR_PROGRAMS.search(tab.texts("#app")[0])


def test_a_new_bot_is_served_from_an_export_and_a_log(tab, server, tmp_path):
    rows = (DEMO_LOG.parent / "examples.csv").read_text().splitlines()[1:46]
    (export := tmp_path / "export.csv").write_text("\n".join(["text,meaning", *rows]))
    tab.sign_in(server.url)
    tab.press("b", "Fresh Bot", Keys.ENTER)
    tab.see("dialog [role=alert]", "lower-case")
    tab.press(Keys.ESCAPE)
    tab.press("b", "fresh", Keys.ENTER)
    tab.see("h1", "Set up fresh")
    tab.click("Settings")
    tab.choose("namer", "none")
    tab.click("Save", "form:has([name=namer])")
    tab.see("#toast", "Saved")
    ok(server.client.patch("/bots/fresh", json={"settings": {"calibration_folds": 1}}))
    tab.click("Try it")
    tab.press("hello", Keys.ENTER)
    tab.click("Set this bot up", "main")

    tab.give("exports", export)
    tab.see("dialog [role=alert]", "no intent column")
    tab.choose("intent_place", "1")
    tab.click("Read it again")
    tab.see("dialog .figure", "45added")
    tab.click("Import")
    tab.give("logs", DEMO_LOG)
    tab.click("Build and serve a model")
    tab.see("h1", "fresh is being served")
    text, intent = rows[0].rsplit(",", 1)
    with loop.for_bot(server, "fresh") as bot:
        assert ok(bot.client.post("/detect", json={"text": text}))["results"][0]["intent"] == intent
    tab.click("Review what was found")
    tab.see("#detail .message")

    tab.click("Settings")
    tab.click("Delete this bot…")
    tab.press("fresh", Keys.ENTER)
    tab.see(".switcher", "default")
    assert "fresh" not in [one["name"] for one in ok(server.client.get("/bots"))["bots"]]
