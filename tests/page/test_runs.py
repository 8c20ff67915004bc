"""Reviewing a run: decisions, two reviewers, undo and the guided merge."""

from selenium.webdriver import Keys

from support import loop
from support.browser import MARKUP
from support.loop import decide, ok, view


def open_run(tab, server, run, **account):
    tab.sign_in(f"{server.url}/#/discovery/{run}", **account)
    tab.see("#detail .message")


def verdicts(server, run):
    return [candidate["verdict"] for candidate in view(server, run)["candidates"]]


def dropped(server, run, candidate):
    return [one["text"] for one in loop.messages(server, run, candidate["id"]) if one["dropped"]]


def decisions(server, run):
    return ok(server.client.get(f"/runs/{run}/decisions"))["decisions"]


def question(server, run):
    return ok(server.client.get(f"/runs/{run}/question"))["question"]


def test_every_decision_from_the_keyboard(tab, server, run):
    first, second, third, *_ = view(server, run)["candidates"]
    open_run(tab, server, run)
    tab.see(".effect strong", str(first["effect"]["recovers"]))

    tab.does("Dropped 1", "e", "j", "d")
    tab.does("Split ", "j", " ", "j", " ", "s")
    tab.does("Undid: Split", "u")
    tab.does(f"to {MARKUP}", "r", MARKUP, Keys.ENTER)
    tab.does(f"Accepted {MARKUP}", "a")
    tab.does(f"Rejected {second['name']}", "x")
    tab.does(f"Added {third['name']} to track_order", "m", "track_ord", Keys.ENTER)
    tab.does("Undid: Added", "u")

    assert MARKUP in tab.texts(".candidate strong")
    assert not tab.texts("img")
    assert dropped(server, run, first) == [loop.messages(server, run, first["id"])[1]["text"]]
    assert verdicts(server, run)[:3] == ["accepted", "rejected", "open"]
    assert decisions(server, run)[-1]["reviewer"] == "Ada"
    tab.driver.refresh()
    tab.see("#detail h2", third["name"])


def test_nobody_changes_a_decision_that_they_have_not_seen(tab, server, run):
    first, second, *_ = view(server, run)["candidates"]
    open_run(tab, server, run)
    with tab.new_tab():
        open_run(tab, server, run, name="Grace")
        tab.does("Accepted", "a")

    tab.does("You have changed nothing in this tab", "u")
    for _ in range(2):
        tab.press("x")
        tab.see("dialog", "ccepted")  # as a conflict, or as a question if it has been drawn since
    tab.press(Keys.ENTER)
    tab.see("#detail .tag", "accepted")
    tab.press("x")
    tab.see("dialog", "It is already accepted.")
    tab.press(Keys.ENTER)
    tab.click("Undo", "#detail")
    tab.see("dialog", f"Accepted {first['name']}. Grace did this")
    tab.press(Keys.ENTER)
    tab.miss("dialog")
    assert verdicts(server, run)[0] == "accepted"

    tab.press("j")
    tab.click("Rename")
    ok(decide(server, run, "accept", candidate=second["id"], name="theirs"))
    tab.press("mine", Keys.ENTER)
    tab.see("dialog", "Another reviewer was first")
    tab.see("#detail h2", "theirs")


def test_a_double_click_or_a_held_key_acts_once(tab, server, run):
    open_run(tab, server, run)
    tab.double_click("Accept")
    tab.double_click("Reject")
    tab.hold("a")
    assert verdicts(server, run)[:4] == ["accepted", "rejected", "accepted", "open"]
    tab.hold("u")
    tab.driver.execute_script("arguments[0].focus()", tab.control("Reject"))
    tab.hold("Enter")
    assert verdicts(server, run)[:4] == ["accepted", "rejected", "rejected", "open"]
    tab.double_click("Undo", "#toast")
    assert verdicts(server, run)[:4] == ["accepted", "rejected", "open", "open"]

    made = len(decisions(server, run))
    tab.press("g")
    tab.double_click("Next")
    tab.hold("Enter")
    assert len(decisions(server, run)) == made + 2


def test_undo_takes_back_the_same_change_after_a_reload_or_a_failure(tab, server, run):
    first, second, *_ = view(server, run)["candidates"]
    open_run(tab, server, run)
    tab.does("Rejected", "x")
    tab.does("Accepted", "a")
    later = ok(decide(server, run, "rename", candidate=second["id"], name="theirs"))["change"]
    for _ in range(2):
        tab.press("u")
        tab.see("dialog", f"(Renamed {second['name']} to theirs) depends on it")
        tab.click("Close")
    assert verdicts(server, run)[:2] == ["rejected", "accepted"]

    ok(server.client.post(f"/changes/{later}/undo"))
    tab.driver.refresh()
    tab.see("#detail .message")
    tab.does(f"Undid: Accepted {second['name']}", "u")
    tab.does(f"Undid: Rejected {first['name']}", "u")
    tab.see("#detail h2", first["name"])


def test_any_dropped_message_is_restored_and_history_says_which_is_which(tab, server, run):
    first = view(server, run)["candidates"][0]
    open_run(tab, server, run)
    for count, keys in enumerate(["ed", "jd", "jd"], 1):
        tab.press(keys)
        tab.wait(lambda count=count: len(tab.texts(".message.dropped")) == count, "drop")
    texts = dropped(server, run, first)
    tab.click("History", "main")
    tab.see(".change .struck")
    assert tab.texts(".change .struck") == texts[::-1]

    tab.click("Back to the run")
    tab.click("Restore")
    tab.see("#toast", "Restored 1")
    assert dropped(server, run, first) == texts[1:]


def test_marks_outlast_a_rename_and_are_what_is_added(tab, server, run):
    first = view(server, run)["candidates"][0]
    marked = {one["text"] for one in loop.messages(server, run, first["id"])[:2]}
    open_run(tab, server, run)
    tab.does("Renamed", "e", " ", "j", " ", "r", "renamed", Keys.ENTER)
    tab.click("Add 2 to…")
    tab.does("Added 2 of the examples of renamed to return_item", "return_i", Keys.ENTER)
    found = ok(server.client.get("/examples", params={"intent": "return_item", "source": "run"}))
    assert {one["text"] for one in found["examples"]} == marked
    assert verdicts(server, run)[0] == "open"


def test_the_guided_merge_says_what_an_answer_does_and_takes_it_back(tab, server, run):
    asked = question(server, run)
    place, intent = next((n, one) for n, one in enumerate(asked["options"], 1) if one["is_intent"])
    with tab.sized(1366, 650):
        open_run(tab, server, run)
        tab.press("g")
        tab.see(".consequence", f"keeps {asked['candidate']['name']} apart")
        tab.press(str(place))
        tab.see(".consequence", f"to the intent {intent['name']}")
        tab.find(".choice:last-child").location_once_scrolled_into_view  # noqa: B018
        assert all(map(tab.is_in_view, ["dialog h2", ".asked strong", "dialog .primary"]))
        shown = tab.texts(".asked li")
        tab.press(Keys.ENTER)
        tab.see(".outcome", f"to {intent['name']}")

    found = ok(server.client.get("/examples", params={"intent": intent["name"], "source": "run"}))
    assert {one["text"] for one in found["examples"]} == set(shown)
    tab.press("u")
    tab.see(".asked strong", asked["candidate"]["name"])
    assert set(verdicts(server, run)) == {"open"}


def test_a_doubtful_part_goes_to_the_one_cluster_that_is_marked(tab, server, run):
    while not (asked := question(server, run))["messages"]:
        shown = [option["id"] for option in asked["options"]]
        ok(
            decide(
                server, run, "answer", candidate=asked["candidate"]["id"], shown=shown, chosen=[]
            )
        )
    open_run(tab, server, run)
    tab.press("g")
    tab.see(".consequence", f"leaves these {len(asked['messages'])} messages where they are")
    assert len(tab.texts(".asked li")) == len(asked["messages"])
    tab.press("2")
    tab.see(".consequence", asked["options"][1]["name"])
    tab.press(Keys.ENTER)
    tab.see(".outcome", asked["options"][1]["name"])
    last = decisions(server, run)[-1]["decision"]
    assert (last["messages"], last["chosen"]) == (asked["messages"], [asked["options"][1]["id"]])
