"""/docs.json: the table of routes, as OpenAPI."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from fastapi import Request
from fastapi.openapi.utils import get_openapi
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute

from intentry_service.errors import ErrorReply
from intentry_service.routes.table import Operation, RouteTable
from intentry_service.settings import BOT_NAME

router = RouteTable("Operations")
_ERROR = {"application/json": {"schema": {"$ref": "#/components/schemas/ErrorReply"}}}
_BOT = {
    "name": "bot",
    "in": "path",
    "required": True,
    "description": "Without /bots/{bot}, the route is that of the bot `default`.",
    "schema": {"type": "string", "pattern": BOT_NAME},
}


@router.get("/docs.json", role="client", belongs_to="everyone", summary="This description")
def describe(request: Request) -> JSONResponse:
    return JSONResponse(request.app.openapi())


def as_fastapi_route(one: Operation) -> APIRoute:
    return APIRoute(one.path, one.handler, methods=[one.method], **one.details)


def specification(operations: Iterable[Operation]) -> dict[str, Any]:
    described = [(as_fastapi_route(one), one) for one in operations]
    document = get_openapi(
        title="Intentry",
        version=version("intentry"),
        summary="Detect a chatbot's intents, discover the missing ones in its logs, and name them.",
        routes=[route for route, _ in described],
    )
    components, paths = document["components"], document["paths"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    schemas = components["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    error = ErrorReply.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas.update(error.pop("$defs"), ErrorReply=error)

    for route, one in described:
        if not route.include_in_schema:
            continue
        method = one.method.lower()
        entry = paths[route.path_format][method]
        entry["responses"].pop("422", None)
        entry["responses"]["default"] = {"description": "An error", "content": _ERROR}
        if one.policy.role != "anyone":
            entry.update({"security": [{"key": []}], "x-key": one.policy.role})
        if one.policy.belongs_to == "bot":
            paths.setdefault(f"/bots/{{bot}}{route.path_format}", {})[method] = {
                **entry,
                "operationId": f"bot_{entry['operationId']}",
                "parameters": [_BOT, *entry.get("parameters", ())],
            }
    return document
