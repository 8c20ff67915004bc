"""The words by which logs say which side of a conversation a sender is on."""

import re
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
    *("оператор", "бот", "客服"),
}
_STAFF = {
    *("ai", "gpt", "model", "out", "team", "rep", "employee", "company", "business", "brand"),
    *("customerservice", "wizard", "sys", *_STAFF_WORDS),
}
_NOBODY = {"system", "tool", "function", "developer", "button", "trigger", "workflow", "automation"}
_WORD = re.compile(r"[A-Z][a-z]++|[A-Z]++(?![a-z])|[^\W\d_A-Z]++")


@lru_cache(maxsize=4096)
def side_of(sender: str) -> Side | None:
    """None for a name or an id, which could be anyone's."""
    whole = re.sub(r"[\W_]+", "", sender[:100].casefold())
    if whole in _CUSTOMER:
        return "customer"
    if whole in _NOBODY:
        return "nobody"
    words = {word.casefold() for word in _WORD.findall(sender[:100])}
    return "staff" if whole in _STAFF or words & _STAFF_WORDS else None
