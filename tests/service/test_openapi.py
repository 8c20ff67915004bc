import hypothesis
import pytest
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from intentry_service.routes import detection, operations

EXAMPLES_FOR_EACH_ROUTE = 12


@pytest.fixture(scope="module")
def specification(server):
    return server.client.get("/docs.json").json()


def test_every_route_is_described_with_its_errors(specification):
    promised = {
        *(one.path for one in [*detection.router, *operations.router]),
        "/bots/{bot}/detect",
        "/bots/{bot}/runs/{id}",
        "/discover",
        "/discover/jobs",
        "/name",
        "/classify",
    }
    assert specification["paths"].keys() >= promised
    for methods in specification["paths"].values():
        for operation in methods.values():
            error = operation["responses"]["default"]["content"]["application/json"]["schema"]
            assert error == {"$ref": "#/components/schemas/ErrorReply"}


def test_no_generated_request_gets_a_5xx_or_an_error_of_another_shape(server, specification):
    # A route under /bots/{bot} has the same handler as without it.
    schema = schemathesis.openapi.from_dict(specification).exclude(path_regex="^/bots/{bot}/")
    key = {"Authorization": server.client.headers["Authorization"]}
    for operation in (result.ok() for result in schema.get_all_operations()):
        for mode in schemathesis.GenerationMode:

            @hypothesis.settings(
                max_examples=EXAMPLES_FOR_EACH_ROUTE,
                derandomize=True,
                deadline=None,
                database=None,
                phases=[hypothesis.Phase.generate],
                suppress_health_check=list(hypothesis.HealthCheck),
            )
            @hypothesis.given(operation.as_strategy(generation_mode=mode))
            def call(case):
                response = case.call(base_url=server.url, headers=key, timeout=120)
                case.validate_response(response, [not_a_server_error, response_schema_conformance])

            try:
                call()
            except hypothesis.errors.Unsatisfiable:  # it takes nothing that could be invalid
                assert mode == schemathesis.GenerationMode.NEGATIVE
