"""Several rounds of the daily loop: see a wrong answer, correct it, and serve the correction."""

import pytest
from selenium.webdriver import Keys

from intentry.data.readers import read_examples, read_logs
from support import loop
from support.browser import MARKUP
from support.loop import DEMO_LOG, ok
from support.server import wait_for

WARRANTY = "is the frame still under warranty"
GIFT_CARD = "how much money is on my gift card?"


@pytest.fixture
def live(tab, server):
    with loop.for_bot(server, "live") as bot:
        tab.sign_in(f"{server.url}/bots/live/#/traffic")
        yield bot


def intent_of(bot, text):
    reply = bot.client.post("/detect", json={"text": text, "capture": False})
    return ok(reply)["results"][0]["intent"]


def labels(bot, text):
    found = ok(bot.client.get("/examples", params={"q": text}))["examples"]
    return [one["intent"] for one in found if one["text"] == text]


def captured(bot, words):
    return ok(bot.client.get("/traffic", params={"q": words}))["messages"]


def say(bot, *texts, conversation=None):
    ok(bot.client.post("/detect", json={"texts": texts, "conversation_id": conversation}))
    wait_for(lambda: captured(bot, texts[-1]), "the messages to be captured")


def start_capturing(bot):
    """/detect learns of the setting a moment later."""

    def is_captured():
        return ok(bot.client.post("/detect", json={"text": "a probe"})) and captured(bot, "probe")

    wait_for(is_captured, "capture to start")


def update(tab, bot):
    """Once the page says that a model is being served, it is."""
    earlier = ok(bot.client.get("/status"))["model_id"]
    tab.see(".serving", "not served")
    tab.press("p")
    tab.wait(
        lambda: "Now serving" in (said := tab.texts("#toast")[0]) and earlier not in said, "swap"
    )
    (loaded,) = ok(bot.client.get("/status"))["loaded_models"]
    assert loaded in tab.texts("#toast")[0]
    tab.see(".serving", "up to date")


def message(tab):
    tab.see(".utterance")
    return tab.texts(".utterance")[0]


def test_four_rounds_of_corrections_go_live_and_are_taken_back(tab, live):
    tab.click("Open the capture settings")
    tab.find("[name=capture]").click()
    tab.click("Save")
    tab.see("#toast", "Saved the capture settings")
    start_capturing(live)
    say(live, *(one.text for one in read_logs(DEMO_LOG)), MARKUP, WARRANTY)

    # The bot reports a wrong answer, and a reviewer makes a new intent of it.
    ok(live.client.post("/feedback", json={"text": WARRANTY, "correct": False}))
    tab.click("Inbox")
    tab.see(".item", "reported wrong")
    assert message(tab) == WARRANTY
    tab.does("the new intent warranty", "n", "warranty", Keys.ENTER)
    assert intent_of(live, WARRANTY) != "warranty"
    update(tab, live)
    assert intent_of(live, WARRANTY) == "warranty"

    # A rewording is tried, and corrected in place.
    broken = "the wheel cracked after a month, am I covered"
    tab.click("Try it")
    tab.press(broken, Keys.ENTER, Keys.ESCAPE)
    tab.see(".evidence .message")
    assert tab.texts(".result h2") != ["warranty"]
    tab.does("as warranty", "m", "warranty", Keys.ENTER)
    update(tab, live)
    tab.see(".taught", "the served model agrees")
    assert intent_of(live, broken) == "warranty"
    assert not captured(live, "wheel cracked")

    # Discovery in the traffic finds a whole intent.
    tab.click("Traffic")
    tab.see(".traffic", MARKUP)
    tab.see(".traffic .tag", "labelled warranty")
    tab.click("Discover in traffic…")
    tab.click("Discover")
    tab.find(".runs a").click()
    (run,) = ok(live.client.get("/runs"))["runs"]
    tab.find(f"[data-id='{loop.candidate_about(live, run['id'], 'gift card')}']").click()
    tab.see("#detail .message", "gift card")
    tab.does("to gift_card_balance", "r", "gift_card_balance", Keys.ENTER)
    tab.does("Accepted", "a")
    tab.see(".serving", "Adds gift_card_balance")
    update(tab, live)
    assert intent_of(live, GIFT_CARD) == "gift_card_balance"

    tab.click("Models")
    tab.click("Roll back")
    tab.see("dialog", "Drops gift_card_balance")
    tab.click("Roll back")
    tab.wait(lambda: "serving" not in tab.texts(".model")[0] and tab.texts(".model .good"), "swap")
    tab.see(".model.current .tag", "serving")
    assert intent_of(live, GIFT_CARD) != "gift_card_balance"
    tab.see(".model summary", "Old comparison")
    tab.click("Promote")
    tab.see("dialog", "Adds gift_card_balance")
    tab.press(Keys.ENTER)
    tab.wait(lambda: "serving" in tab.texts(".model")[0], "swap")
    assert intent_of(live, GIFT_CARD) == "gift_card_balance"

    # The last decision is undone in History, and the earlier corrections hold.
    tab.click("History")
    tab.click("Undo", "main")
    tab.see(".serving", "Drops gift_card_balance")
    update(tab, live)
    assert intent_of(live, GIFT_CARD) != "gift_card_balance"
    assert intent_of(live, WARRANTY) == intent_of(live, broken) == "warranty"


@pytest.fixture
def busy(tab, server, live):
    """The bot live, with new wordings of its examples in its traffic, and its inbox open."""
    ok(server.client.patch("/bots/live", json={"settings": {"capture": True}}))
    start_capturing(live)
    examples = read_examples(DEMO_LOG.with_name("examples.csv"))
    say(live, *(f"{one.text} before the weekend" for one in examples))
    tab.click("Inbox")
    return live


def test_each_key_settles_one_message_and_only_the_one_on_the_screen(tab, busy):
    tab.see(".answer.primary")
    first, guess = message(tab), tab.texts(".answer .clip")[0]
    tab.hold("a")
    assert labels(busy, first) == [None if guess == "out of scope" else guess]
    second, alternative = message(tab), tab.texts(".answer .clip")[1]
    assert labels(busy, second) == []
    tab.does(f"as {alternative}", "1")
    tab.does("Undid", "u")
    assert (message(tab), labels(busy, second)) == (second, [])
    tab.double_click("Out of scope")
    assert (labels(busy, second), labels(busy, message(tab))) == ([None], [])
    third = message(tab)
    tab.does("Dismissed", "d")
    assert (message(tab) != third, labels(busy, third)) == (True, [])

    fourth = message(tab)
    theirs = {"examples": [{"text": fourth, "intent": "talk_to_human"}]}
    ok(busy.client.post("/examples", json=theirs))
    tab.press("o")
    tab.see("dialog", "Someone else has settled that message")
    assert labels(busy, fourth) == ["talk_to_human"]


def test_quality_says_when_it_cannot_tell_and_then_plots_the_estimates(tab, busy):
    tab.click("Quality")
    tab.see("main h2", "too few labels")
    while (quality := ok(busy.client.get("/quality")))["note"]:
        items = ok(busy.client.get("/inbox", params={"limit": 200}))["items"]
        for item in [one for one in items if one["why"] == "random"][:32]:
            busy.client.post(
                f"/inbox/{item['id']}", json={"intent": item["guess"] or "check_stock"}
            )
    tab.driver.refresh()
    tab.see(".plot")
    shown = [int(text.rstrip("%")) for text in tab.texts(".estimate strong")]
    figures = [quality["overall"][name]["value"] for name in ("accuracy", "precision", "coverage")]
    assert shown == pytest.approx([100 * one for one in figures], abs=0.5)
    assert len(tab.texts(".plot .point")) >= 3


def test_a_conversation_and_a_text_are_erased(tab, server, live):
    ok(server.client.patch("/bots/live", json={"settings": {"capture": True}}))
    start_capturing(live)
    say(live, "my neighbour Quentin has it", conversation="c-17")
    say(live, "I live in Zanzibar")
    tab.click("Erase…")
    tab.find("dialog [name=value]").send_keys("c-17", Keys.ENTER)
    tab.see("dialog", "1 message.")
    tab.click("Close")
    tab.press("/", "zanzibar", Keys.ESCAPE)
    tab.wait(lambda: len(tab.texts(".traffic li")) == 1, "search")
    tab.press("j", "x")
    tab.click("Erase")
    tab.see("main h2", "No message matches")
    assert not captured(live, "Quentin") and not captured(live, "Zanzibar")


def test_an_update_that_does_worse_is_held_back_and_says_why(tab, server, run):
    for intent in ("track_order", "return_item", "shipping_cost", "reset_password"):
        found = ok(server.client.get("/examples", params={"intent": intent}))["examples"]
        ok(server.client.delete("/examples", params={"id": [one["id"] for one in found[1:]]}))
    earlier = ok(server.client.get("/models"))["current"]
    tab.sign_in(f"{server.url}/#/history")
    tab.click("Update model")
    tab.click("See why")
    tab.see(".comparison[open]", "Lost: ")
    tab.click("Promote anyway")
    tab.see("dialog", "It did worse")
    tab.press(Keys.ENTER)
    tab.miss("dialog")
    assert ok(server.client.get("/models"))["current"] == earlier
