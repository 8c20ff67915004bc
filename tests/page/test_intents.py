"""The Intents screen: examples, whole intents, clashes, import and export."""

from selenium.webdriver import Keys

from support.browser import MARKUP
from support.loop import ok
from support.server import wait_for


def labels(bot, words):
    found = ok(bot.client.get("/examples", params={"q": words}))["examples"]
    return [one["intent"] for one in found]


def label(bot, text, intent):
    ok(bot.client.post("/examples", json={"examples": [{"text": text, "intent": intent}]}))


def open_intent(tab, server, name):
    tab.sign_in(f"{server.url}/bots/shop/#/intents")
    tab.press(".", name, Keys.ENTER)
    tab.see("#detail h2", name)


def test_an_intents_whole_life_from_the_keyboard(tab, server, shop):
    tab.sign_in(f"{server.url}/bots/shop/#/intents")
    tab.press("n", "Track_Order", Keys.ENTER)
    tab.see("dialog [role=alert]", "track_order is already an intent")
    tab.press(Keys.ESCAPE)
    tab.does("Created wrapping", "n", "wrapping", Keys.ENTER)
    tab.see("#detail h2", "wrapping")
    tab.press("a")
    for text in ["can you gift wrap it", "zebra paper please", "zebra ribbon too", MARKUP]:
        tab.press(text, Keys.ENTER)
        tab.see(".example", text)
    assert not tab.texts("img")
    tab.see(".serving", "Adds wrapping")

    tab.press(Keys.ESCAPE, "/", "zebra", Keys.ESCAPE)
    tab.wait(lambda: len(tab.texts(".example")) == 2, "search")
    tab.does("Removed 2 examples", "e", " ", "j", " ", "d")
    tab.does("Undid: Removed", "u")
    tab.does("Labelled 1 text as ribbons", "e", "m", "ribbons", Keys.ENTER)
    assert sorted(labels(shop, "zebra")) == ["ribbons", "wrapping"]
    tab.does("Undid: Labelled", "u")
    assert not any("ribbons" in name for name in tab.texts(".entry"))

    tab.does("Renamed wrapping to gift_wrap", "r", "gift_wrap", Keys.ENTER)
    tab.press("x")
    tab.see("dialog", "Its 4 examples will be set aside")
    tab.click("Delete")
    tab.click("Restore")
    tab.see("#toast", "Restored gift_wrap")
    tab.does("Merged gift_wrap into shipping_cost", "g", "shipping", Keys.ENTER)
    tab.see("#detail h2", "shipping_cost")
    assert labels(shop, "zebra") == ["shipping_cost"] * 2


def test_nobody_replaces_a_label_or_a_name_that_they_have_not_seen(tab, server, shop):
    label(shop, "zebra crossing", "track_order")
    open_intent(tab, server, "track_order")
    tab.see(".example", "zebra crossing")
    label(shop, "zebra crossing", "return_item")
    tab.press("e", "d")
    tab.see("dialog", "“zebra crossing” is labelled return_item")
    tab.click("Close")
    tab.press("a", "Zebra crossing", Keys.ENTER)
    tab.see("dialog h2", "Change its label?")
    assert labels(shop, "zebra") == ["return_item"]
    tab.click("Relabel")
    tab.see(".example", "zebra crossing")

    tab.click("Rename")
    id = tab.driver.current_url.rsplit("/", 1)[1]
    ok(shop.client.patch(f"/intents/{id}", json={"name": "theirs"}))
    tab.press("mine", Keys.ENTER)
    tab.see("dialog", "Someone has changed theirs")
    tab.see("#detail h2", "theirs")


def test_clashes_are_flagged_and_settled(tab, server, shop, tmp_path):
    label(shop, "I forgot my password, please reset it", "opening_hours")
    export = tmp_path / "more.csv"
    export.write_text("text,intent\nsend it back,return_item\nsend it back,cancel_order\n")
    open_intent(tab, server, "opening_hours")
    tab.see("#detail .notice", "It clashes with reset_password")
    tab.give("exports", export)
    tab.see("dialog", "1 text with two labels")
    tab.click("Import")
    tab.click("See the clashes")
    tab.click("Keep return_item")
    tab.miss(".subheading", "two labels")
    tab.click("Move to reset_password")
    tab.miss(".clash", "please reset it")
    assert set(labels(shop, "send it back")) == {"return_item"}
    assert labels(shop, "please reset it") == ["reset_password"]

    tab.click("Export")
    tab.choose("format", "rasa")
    tab.click("Download")
    saved = tab.downloads / "examples.yml"
    wait_for(lambda: saved.exists() and "- send it back" in saved.read_text(), "the export")
