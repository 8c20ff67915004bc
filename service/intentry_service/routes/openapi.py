"""/docs.json: the worker's routes, and those that the edge and the front processes answer."""

from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI, Request
from fastapi.openapi.utils import get_openapi
from fastapi.responses import JSONResponse, PlainTextResponse

from intentry_service.errors import ErrorReply
from intentry_service.middleware.edge import Health
from intentry_service.middleware.policy import Policies
from intentry_service.routes import rasa
from intentry_service.routes.schemas import DetectReply, DetectRequest

router = APIRouter()

# Signatures only, for FastAPI to describe. This router is never served.
_elsewhere = APIRouter()


@_elsewhere.post("/detect", tags=["Intents"], response_model=DetectReply)
def detect(request: DetectRequest) -> None:
    """Each message's intent, in order. Nothing is stored."""


@_elsewhere.post("/model/parse", tags=["Rasa"], response_model=rasa.ParseReply)
def parse(request: rasa.ParseRequest) -> None:
    """As Rasa's. A message with no known intent gets `nlu_fallback`."""


@_elsewhere.get("/status", tags=["Rasa"], response_model=rasa.StatusReply)
def status() -> None:
    """The model being served."""


@_elsewhere.get("/version", tags=["Rasa"], response_model=rasa.VersionReply)
def api_version() -> None:
    """The version of Rasa's API that these routes follow."""


@_elsewhere.get("/livez", tags=["Operations"], response_model=Health)
def livez() -> None:
    """The process answers."""


@_elsewhere.get("/readyz", tags=["Operations"], response_model=Health)
def readyz() -> None:
    """The model works, and the server is not shutting down; otherwise 503."""


@_elsewhere.get("/metrics", tags=["Operations"], response_class=PlainTextResponse)
def metrics() -> None:
    """Prometheus metrics, added up over the server's processes."""


@router.get("/docs.json", tags=["Operations"], summary="This description")
def describe(request: Request) -> JSONResponse:
    return JSONResponse(_specification(request.app))


@cache
def _specification(app: FastAPI) -> dict[str, Any]:
    specification = get_openapi(
        title="Intentry",
        version=version("intentry"),
        summary="Detect a chatbot's intents, discover the missing ones in its logs, and name them.",
        routes=[*_elsewhere.routes, *app.routes],
    )
    components = specification["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    schemas = components["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    error = ErrorReply.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas.update(error.pop("$defs"), ErrorReply=error)

    policies = Policies(app.state.context.settings)
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/ErrorReply"}}}
    for path, operations in specification["paths"].items():
        audience = policies.of(path).audience
        for operation in operations.values():
            operation["responses"].pop("422", None)
            operation["responses"]["default"] = {"description": "An error", "content": content}
            if audience != "anyone":
                operation.update({"security": [{"key": []}], "x-key": audience})
    return specification
