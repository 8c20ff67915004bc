"""Conversations from Intercom, Chatwoot and Amazon Connect, and Zendesk's tickets, in JSON."""

from collections.abc import Iterator
from typing import Any

from intentry.data.importers.interface import at, list_at, text_at
from intentry.data.importers.logs.turns import Turn, iso_time, json_log

_INTERCOM_CUSTOMERS = ("user", "lead", "contact")


def _intercom(conversation: Any) -> Iterator[Turn]:
    first = at(conversation, "source") or at(conversation, "conversation_message")
    parts = list_at(conversation, "conversation_parts.conversation_parts")
    for part in [first, *(parts or list_at(conversation, "conversation_parts"))]:
        if body := text_at(part, "body"):  # assigning and closing are parts too
            role = "user" if at(part, "author.type") in _INTERCOM_CUSTOMERS else "admin"
            time = iso_time(at(part, "created_at") or at(conversation, "created_at"))
            yield Turn(body, role, time, at(conversation, "id"))


def _zendesk(ticket: Any) -> Iterator[Turn]:
    """A ticket's description repeats its first comment."""
    requester = text_at(ticket, "requester_id", "requester.id")
    opening = {
        "body": at(ticket, "description"),
        "author_id": text_at(ticket, "submitter_id", "submitter.id") or requester,
        "created_at": at(ticket, "created_at"),
    }
    for comment in list_at(ticket, "comments") or [opening]:
        if body := text_at(comment, "plain_body", "body", "html_body"):
            is_customer = (
                at(comment, "author_id") == requester and at(comment, "public") is not False
            )
            role = "user" if is_customer else "agent"
            yield Turn(body, role, at(comment, "created_at"), at(ticket, "id"))


def _chatwoot(record: Any) -> Iterator[Turn]:
    for message in list_at(record, "messages") or [record]:
        if text := text_at(message, "content"):
            role = "user" if at(message, "message_type") in ("0", "incoming") else "agent"
            time = iso_time(at(message, "created_at"))
            conversation = at(message, "conversation_id") or at(message, "conversation.id")
            yield Turn(text, role, time, conversation)


def _amazon_connect(contact: Any) -> Iterator[Turn]:
    """A call's turns give only an id, whose role is in the list of participants."""
    roles = {
        text_at(one, "ParticipantId"): text_at(one, "ParticipantRole")
        for one in list_at(contact, "Participants")
    }
    conversation = text_at(contact, "ContactId", "CustomerMetadata.ContactId")
    for turn in list_at(contact, "Transcript"):
        if text := text_at(turn, "Content"):
            id = text_at(turn, "ParticipantId")
            role = text_at(turn, "ParticipantRole") or roles.get(id) or id
            yield Turn(text, role, at(turn, "AbsoluteTime"), conversation)


CHATWOOT = json_log(
    "Chatwoot messages",
    lambda file: (
        any(
            file.has(f"{under}message_type", f"{under}private", f"{under}content")
            for under in ("", "payload.", "messages.", "payload.messages.")
        )
        or file.has("data.payload.messages", "data.payload.inbox_id")
    ),
    _chatwoot,
    ("payload", "data.payload"),
)
AMAZON_CONNECT = json_log(
    "Amazon Connect transcript",
    lambda file: file.has("Participants.ParticipantId", "Transcript"),
    _amazon_connect,
    unit="contact",
)
INTERCOM = json_log(
    "Intercom conversations",
    lambda file: any(
        file.has_any(f"{under}conversation_parts", f"{under}source.author")
        for under in ("", "conversations.")
    ),
    _intercom,
    ("conversations",),
    "conversation",
)
ZENDESK = json_log(
    "Zendesk tickets",
    lambda file: any(
        file.has_any(f"{under}requester_id", f"{under}requester.id")
        and file.has_any(f"{under}comments", f"{under}description")
        for under in ("", "tickets.")
    ),
    _zendesk,
    ("tickets",),
    "ticket",
)
