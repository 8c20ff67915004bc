"""Every screen at 390 px, with names and messages that have nowhere to break."""

from selenium.webdriver import Keys

from support.browser import PHONE
from support.loop import decide, ok, view

LONG = "an_intent_with_a_very_long_name_" * 3
SCREENS = ["Inbox", "Intents", "Try it", "Discovery", "Traffic", "Quality", "Models", "History"]


def test_every_screen_fits(tab, server, run):
    first = view(server, run)["candidates"][0]["id"]
    ok(decide(server, run, "accept", candidate=first, name=LONG))
    ok(server.client.post("/feedback", json={"text": "w" * 300, "correct": False, "intent": LONG}))
    with tab.sized(*PHONE):
        tab.sign_in(server.url, name="R" * 100)
        tab.does("Labelled", Keys.ENTER)
        tab.does("Undid", "u")
        for screen in [*SCREENS, "Settings"]:
            tab.click("Menu")
            tab.control("Sign out")
            assert tab.misfits() == []
            tab.click(screen, "nav")
            tab.see("h1", screen)
            assert tab.misfits() == [], screen
        for address, keys, part in [
            (f"intents/{first}", "", ".example"),
            (f"intents/{first}", "x", "dialog"),
            (f"try?text={LONG}", "", ".evidence"),
            (f"discovery/{run}/{first}", "", "#detail .message"),
            (f"discovery/{run}", "m", "dialog .choice"),
            (f"discovery/{run}", "g", "dialog .choice"),
            ("start", "", "pre"),
        ]:
            tab.open(f"{server.url}/#/{address}")
            tab.see("h1")
            tab.press(keys)
            tab.see(part)
            assert tab.misfits() == [], address
