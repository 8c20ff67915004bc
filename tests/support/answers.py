def error_of(response, status, code):
    """Check that the response is this error, in the one shape, and return its message."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/json"
    (error,) = response.json().values()
    assert response.json() == {
        "error": {
            "code": code,
            "message": error["message"],
            "request_id": response.headers["x-request-id"],
        }
    }
    return error["message"]
