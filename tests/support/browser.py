"""A browser tab, used as a person would use it."""

import time
from contextlib import contextmanager

from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys

from support.server import PATIENCE

ADMIN_KEY, CLIENT_KEY = "an-admin-key-for-tests", "a-client-key-for-tests"
SHOP_KEY = "the-shops-own-admin-key"
MARKUP = "</script><img src=x onerror=alert(1)> {{7*7}}"
PHONE = (390, 844)

_TEXTS = "return [...document.querySelectorAll(arguments[0])].map(one => one.textContent)"
_AT_REST = "body:not([aria-busy=true], .loading)"
_CONTROL = """
const [label, within] = arguments;
const scope = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
const named = (one) => (one.querySelector(":scope > span") ?? one).textContent === label;
return [...scope.querySelectorAll(`${within} :is(button, a)`)].find(
    (one) => named(one) && !one.disabled && one.checkVisibility());
"""
# What sticks out of the window, and text that is squeezed into a narrow column.
_MISFITS = """
const width = document.documentElement.clientWidth;
const misfits = document.documentElement.scrollWidth > width ? ["the page scrolls sideways"] : [];
for (const one of document.querySelectorAll("h1, h2, p, td, a, button, input, select, .text")) {
    const box = one.getBoundingClientRect();
    const isSqueezed = box.width < 64 && box.height > 64 && one.textContent.length > 12;
    if (!one.checkVisibility() || one.closest(".matrix, .numbers, .clip")) continue;
    if (box.right > width + 1 || box.left < -1 || isSqueezed) misfits.push(one.outerHTML);
}
return misfits;
"""


class Tab:
    def __init__(self, driver, downloads):
        self.driver = driver
        self.downloads = downloads

    def open(self, url):
        self.driver.get("about:blank")  # so that an address with only a new fragment loads too
        self.driver.get(url)

    def sign_in(self, url, key=ADMIN_KEY, name="Ada"):
        self.open(url)
        self.find("[name=reviewer]").clear()
        self.find("[name=key]").send_keys(key, Keys.TAB, name, Keys.ENTER)
        self.see(".serving")

    @contextmanager
    def new_tab(self):
        earlier = self.driver.current_window_handle
        self.driver.switch_to.new_window("tab")
        try:
            yield
        finally:
            self.driver.close()
            self.driver.switch_to.window(earlier)

    def texts(self, selector):
        return self.driver.execute_script(_TEXTS, selector)

    def wait(self, condition, what):
        """Until the page is at rest, and `condition()` gives something. Returns that."""
        deadline = time.monotonic() + PATIENCE
        while not (self.texts(_AT_REST) and (value := condition())):
            assert time.monotonic() < deadline, f"No {what} in: {self.texts('#app') or ''}"
            time.sleep(0.02)
        return value

    def see(self, selector, text=""):
        shown = f"{_AT_REST} :is({selector})"
        self.wait(lambda: any(text in one for one in self.texts(shown)), f"{text!r} in {selector}")

    def miss(self, selector, text=""):
        self.wait(
            lambda: not any(text in one for one in self.texts(selector)), f"end of {selector}"
        )

    def find(self, selector):
        self.see(selector)
        return self.driver.find_element("css selector", selector)

    def control(self, label, within=""):
        """The button or link with that label, in the top dialog if there is one."""
        return self.wait(lambda: self.driver.execute_script(_CONTROL, label, within), repr(label))

    def click(self, label, within=""):
        try:
            self.control(label, within).click()
        except StaleElementReferenceException:
            self.control(label, within).click()

    def double_click(self, label, within=""):
        """Slowly enough that the first click's answer is on the screen by the second."""
        box = self.driver.execute_script(
            "return arguments[0].getBoundingClientRect()", self.control(label, within)
        )
        place = {"x": box["x"] + 8, "y": box["y"] + 8, "button": "left"}
        for count in (1, 2):
            for kind in ("mousePressed", "mouseReleased"):
                event = {"type": kind, "clickCount": count, **place}
                self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", event)
            self.see("main")

    def press(self, *keys):
        self.see("main")
        ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def does(self, outcome, *keys):
        """Press keys, and wait to be told of the outcome."""
        self.press(*keys)
        self.see("#toast", outcome)

    def hold(self, key, repeats=3):
        """`key` is a letter, or "Enter"."""
        event = {"key": key, "text": "\r" if key == "Enter" else key}
        for place in range(1 + repeats):
            self.see("main")
            down = {"type": "keyDown", "autoRepeat": place > 0, **event}
            self.driver.execute_cdp_cmd("Input.dispatchKeyEvent", down)
        self.driver.execute_cdp_cmd("Input.dispatchKeyEvent", {"type": "keyUp", "key": key})
        self.see("main")

    def give(self, name, *paths):
        """Choose files for the picker with that name."""
        self.find(f"input[type=file][name={name}]").send_keys("\n".join(map(str, paths)))

    def choose(self, name, value):
        self.find(f"select[name={name}] option[value='{value}']").click()

    @contextmanager
    def sized(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 0, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        try:
            yield
        finally:
            self.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})

    def misfits(self):
        return self.driver.execute_script(_MISFITS)

    def is_in_view(self, selector):
        script = """
        const box = arguments[0].getBoundingClientRect();
        return arguments[0].contains(document.elementFromPoint(box.x + 12, box.y + box.height / 2));
        """
        return self.driver.execute_script(script, self.find(selector))

    def errors(self):
        """Script errors and policy violations; the browser also logs each refused request."""
        entries = self.driver.get_log("browser")
        return [one for one in entries if one["level"] == "SEVERE" and one["source"] != "network"]
