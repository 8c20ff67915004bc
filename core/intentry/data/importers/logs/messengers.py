"""The JSON exports of Telegram, Slack, and Facebook Messenger and Instagram."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from intentry.data.importers.interface import at, list_at, text_at
from intentry.data.importers.logs.turns import Turn, iso_time, json_log

_SLACK_LINK = re.compile(r"<(?:[^<>|]*+\|)?([^<>]*+)>")
_ONE_CHAT = "chat"


def _telegram(chat: Any) -> Iterator[Turn]:
    for message in list_at(chat, "messages"):
        runs = list_at(message, "text") or [text_at(message, "text")]  # a run for each style
        text = "".join(run if isinstance(run, str) else text_at(run, "text") for run in runs)
        if text and at(message, "type") == "message":
            sender = text_at(message, "from", "from_id")
            yield Turn(text, sender, at(message, "date"), at(chat, "id") or _ONE_CHAT)


def _slack(message: Any) -> Iterator[Turn]:
    is_notice = at(message, "subtype") not in (
        None,
        "bot_message",
        "thread_broadcast",
        "file_share",
    )
    if (text := text_at(message, "text")) and not is_notice:
        sender = (
            "bot" if at(message, "bot_id") else text_at(message, "user_profile.real_name", "user")
        )
        thread = text_at(message, "thread_ts") or _ONE_CHAT
        yield Turn(_SLACK_LINK.sub(r"\1", text), sender, iso_time(at(message, "ts")), thread)


def _messenger(thread: Any) -> Iterator[Turn]:
    for message in reversed(list_at(thread, "messages")):  # the newest is first
        if text := text_at(message, "content"):
            time = iso_time(at(message, "timestamp_ms"), 1000)
            sender, path = text_at(message, "sender_name"), at(thread, "thread_path") or _ONE_CHAT
            yield Turn(_from_bytes(text), _from_bytes(sender), time, path)


def _from_bytes(text: str) -> str:
    """Meta writes each byte of UTF-8 as a character of its own."""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text


TELEGRAM = json_log(
    "Telegram export",
    lambda file: (
        file.has("chats.list")
        or file.has("type", "messages.type", "messages.date", "messages.text")
    ),
    _telegram,
    ("chats.list",),
    "chat",
)
SLACK = json_log(
    "Slack export",
    lambda file: file.has("type", "ts", "text") and file.has_any("user", "bot_id"),
    _slack,
    project=True,  # the export's lists of users and channels hold no messages
)
MESSENGER = json_log(
    "Messenger export",
    lambda file: file.has("messages.sender_name", "messages.timestamp_ms"),
    _messenger,
    unit="thread",
)
