"""The words by which logs say which side of a conversation a sender is on."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Literal

Side = Literal["customer", "staff", "nobody"]

_CUSTOMER = {
    *("user", "usr", "customer", "cust", "human", "visitor", "client", "enduser", "caller"),
    *("lead", "contact", "guest", "consumer", "requester", "shopper", "patient", "prompter"),
    *("in", "inbound", "incoming", "usuario", "usuário", "cliente", "kunde", "nutzer"),
    *("benutzer", "utilisateur", "utente", "klant", "клиент", "пользователь", "用户", "客户"),
}
# These tell staff also as part of a name, such as "Support Agent 7" or "SpokeBot".
_STAFF_WORDS = {
    *("bot", "chatbot", "assistant", "agent", "operator", "admin", "support", "staff"),
    *("representative", "advisor", "adviser", "teammate", "supervisor", "helpdesk"),
    *("help", "helps", "care", "cares"),
    *("outbound", "outgoing", "agente", "asistente", "assistente", "atendente", "mitarbeiter"),
    *("berater", "conseiller", "operador", "operatore", "medewerker", "оператор", "бот", "客服"),
}
_STAFF = {
    *("ai", "gpt", "model", "out", "team", "rep", "employee", "company", "business", "brand"),
    *("customerservice", "wizard", "sys", "appmaker", *_STAFF_WORDS),
}
_NOBODY = {"system", "tool", "function", "developer", "button", "trigger", "workflow", "automation"}
# These say nothing of the side in a name such as "user_message" or "appUser".
_NEUTRAL = re.compile(r"^(?:app|from|message)|(?:message|msg|input|text|turn|utterance|uttered)$")
# A column of any name parts the sides if it has both words of a pair, the customer's first.
_EXCHANGES = [
    ("request", "response"),
    ("question", "answer"),
    ("query", "response"),
    ("input", "output"),
    ("prompt", "completion"),
]
_MOST_KINDS = 8
_WORD = re.compile(r"[A-Z][a-z]++|[A-Z]++(?![a-z])|[^\W\d_A-Z]++")


@lru_cache(maxsize=4096)
def side_of(sender: str) -> Side | None:
    """None for a name or an id, which could be anyone's."""
    whole = re.sub(r"[\W_]+", "", sender[:100].casefold())
    if whole in _CUSTOMER or _NEUTRAL.sub("", whole) in _CUSTOMER:
        return "customer"
    if whole in _NOBODY:
        return "nobody"
    words = {word.casefold() for word in _WORD.findall(sender[:100])}
    return "staff" if whole in _STAFF or words & _STAFF_WORDS else None


def sides_of_exchange(values: Collection[str]) -> dict[str, Side]:
    """The sides that a column's values mean together, though neither would by itself."""
    by_word = {value.casefold(): value for value in values}
    for asking, answering in _EXCHANGES:
        if asking in by_word and answering in by_word:
            return {by_word[asking]: "customer", by_word[answering]: "staff"}
    return {}


def are_directions(values: Collection[str]) -> bool:
    """Whether messages go both ways. Who "sent" them depends on who made the export."""
    words = {word.casefold() for value in values for word in _WORD.findall(value[:100])}
    return len(values) <= _MOST_KINDS and {"sent", "received"} <= words
