"""The table of routes. An entry gives a route's routing, role, limits and OpenAPI description."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import partialmethod
from typing import Any

from intentry_service.middleware.admission import Policy

_POLICY_FIELDS = [field.name for field in fields(Policy)]


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    handler: Callable[..., Any]  # its signature and docstring describe the route, as in FastAPI
    policy: Policy
    details: dict[str, Any]  # FastAPI's other keywords, such as `status_code`


class RouteTable:
    """Declares routes as FastAPI's router does, with the fields of a `Policy` as more keywords.

    Keywords given here are the defaults of the table's routes. It does not import FastAPI, which
    the /detect processes go without.
    """

    def __init__(self, tag: str | None = None, **defaults: Any) -> None:
        self._defaults = {"tags": [tag], **defaults} if tag else defaults
        self._operations: list[Operation] = []

    def __iter__(self) -> Iterator[Operation]:
        return iter(self._operations)

    def include(self, other: RouteTable) -> None:
        self._operations += other

    def route[Handler: Callable[..., Any]](
        self, method: str, path: str, **keywords: Any
    ) -> Callable[[Handler], Handler]:
        details = {**self._defaults, **keywords}
        policy = Policy(**{name: details.pop(name) for name in _POLICY_FIELDS if name in details})

        def add(handler: Handler) -> Handler:
            self._operations.append(Operation(method, path, handler, policy, details))
            return handler

        return add

    get = partialmethod(route, "GET")
    post = partialmethod(route, "POST")
    put = partialmethod(route, "PUT")
    patch = partialmethod(route, "PATCH")
    delete = partialmethod(route, "DELETE")
