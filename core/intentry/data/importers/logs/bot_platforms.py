"""The logs of Watson Assistant, Amazon Lex, Dialogflow and the Bot Framework."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from intentry.data.importers.interface import at, list_at, text_at
from intentry.data.importers.logs.turns import Turn, json_log

_QUERY_RESULTS = ("jsonPayload.queryResult", "queryResult", "response.queryResult")


def _watson(log: Any) -> Iterator[Turn]:
    if text := text_at(log, "request.input.text"):  # a conversation opens with an empty request
        guesses = list_at(log, "response.intents") or list_at(log, "response.output.intents")
        conversation = text_at(
            log,
            *("session_id", "response.context.conversation_id", "request.context.conversation_id"),
            "response.context.global.session_id",
        )
        time = at(log, "request_timestamp")
        yield Turn(
            text, "user", time, conversation, at(guesses, "intent"), at(guesses, "confidence")
        )


def _lex(log: Any) -> Iterator[Turn]:
    with suppress(ValueError, RecursionError):
        log = json.loads(text_at(log, "message"))  # as CloudWatch wraps it
    if text := text_at(log, "inputTranscript"):
        intent = text_at(log, "sessionState.intent.name", "intent")
        missed = at(log, "missedUtterance") is True or intent == "FallbackIntent"
        score = at(log, "interpretations.nluConfidence") or at(log, "nluIntentConfidence")
        guess = (None, None) if missed else (intent, at(score, "score") or score)
        yield Turn(text, "user", at(log, "timestamp"), at(log, "sessionId"), *guess)


def _dialogflow(log: Any) -> Iterator[Turn]:
    """Requests are logged too, but each response repeats what its request said."""
    result = next(filter(None, (at(log, path) for path in _QUERY_RESULTS)), None)
    if text := text_at(result, "queryText", "text", "transcript"):
        intent = at(result, "intent") or at(result, "match.intent")
        yield Turn(
            text,
            "user",
            at(log, "timestamp") or at(log, "request_time"),
            text_at(log, "labels.session_id", "session", "conversation_name").rpartition("/")[2],
            None if at(intent, "isFallback") else at(intent, "displayName"),
            at(result, "intentDetectionConfidence") or at(result, "match.confidence"),
        )


def _bot_framework(activity: Any) -> Iterator[Turn]:
    if at(activity, "type") == "message" and (text := text_at(activity, "text")):
        role = text_at(activity, "from.role", "from.name", "from.id")
        role = {"0": "bot", "1": "user"}.get(role, role)  # as Copilot Studio numbers them
        yield Turn(text, role, at(activity, "timestamp"), at(activity, "conversation.id"))


WATSON = json_log(
    "Watson Assistant log",
    lambda file: any(
        file.has(f"{under}request", f"{under}response")
        and file.has_any(f"{under}request_timestamp", f"{under}log_id")
        and file.has_any(f"{under}request.input", f"{under}response.output")
        for under in ("", "logs.")
    ),
    _watson,
    ("logs",),
)
LEX = json_log(
    "Amazon Lex log",
    lambda file: (
        file.has("messageVersion", "sessionId")
        or file.has("inputTranscript", "sessionId")
        or (
            file.has_any("events.message", "logStreamName")
            and '\\"inputTranscript\\"' in file.start
        )
    ),
    _lex,
    ("events",),
)
DIALOGFLOW = json_log(
    "Dialogflow log",
    lambda file: file.has_any(*_QUERY_RESULTS, "jsonPayload.queryInput"),
    _dialogflow,
)
BOT_FRAMEWORK = json_log(
    "Bot Framework transcript",
    lambda file: (
        file.has("activities.type")
        or file.has("type", "channelId", "conversation")
        or (file.suffix == ".transcript" and file.has("type"))
    ),
    _bot_framework,
    ("activities",),
    "activity",
)
