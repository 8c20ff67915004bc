"""Signing in, going between bots and screens, and addresses that lead nowhere."""

from selenium.webdriver import Keys

from support.browser import ADMIN_KEY, CLIENT_KEY, SHOP_KEY


def test_a_refused_key_is_explained_and_quotes_are_no_part_of_one(tab, server):
    tab.open(f"{server.url}/#/models")
    for key, outcome in [
        (CLIENT_KEY, "needs an admin key"),
        ("no-key-of-this-server", "not one of this server's keys"),
        ("ключ", "a character that no key has"),
    ]:
        tab.find("[name=key]").clear()
        tab.find("[name=key]").send_keys(key, Keys.ENTER)
        tab.see("[role=alert]", outcome)
    tab.find("[name=key]").clear()
    tab.find("[name=key]").send_keys(f"“{ADMIN_KEY}”", Keys.ENTER)
    tab.see("h1", "Models")
    tab.click("Sign out")
    tab.driver.refresh()
    tab.see("h1", "Sign in")


def test_a_bots_own_key_leads_to_that_bot(tab, server):
    tab.sign_in(server.url, SHOP_KEY)
    assert tab.driver.current_url.startswith(f"{server.url}/bots/shop/")
    tab.press("b")
    tab.see("dialog .choice")
    assert tab.texts("dialog .choice strong") == ["shop"]


def test_bots_and_screens_are_reached_by_keyboard_and_by_back(tab, server):
    tab.sign_in(f"{server.url}/#/history")
    tab.press("b", "shop", Keys.ENTER)
    tab.see(".switcher", "shop")
    tab.press(".", "models", Keys.ENTER)
    tab.see("h1", "Models")
    tab.press(".", "track order", Keys.ENTER)
    tab.see("#detail h2", "track_order")
    tab.press("?")
    tab.see("dialog", "Rename the intent")
    tab.driver.back()
    tab.see("h1", "Models")
    assert not tab.texts("dialog")


def test_an_address_that_leads_nowhere_offers_a_way_on(tab, server):
    tab.sign_in(server.url)
    for address, problem, way_on in [
        ("/#/nothing", "no such screen", "Go to the start"),
        ("/#/intents/%zz", "no such intent", "All examples"),
        ("/#/discovery/nothing", "run no longer exists", "Open Discovery"),
        ("/bots/nobody/", "no bot nobody", "Choose a bot"),
    ]:
        tab.open(server.url + address)
        tab.see("main h2", problem)
        tab.control(way_on, "main")
