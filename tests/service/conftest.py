import pytest

from support.server import Server


@pytest.fixture(scope="session")
def server(bundle_path, tmp_path_factory):
    """The whole server, with keys and with limits that are quick to pass."""
    settings = {
        "workers": 2,
        "client_keys": "client-key-0123456789, client-key-abcdefghij",
        "admin_keys": "admin-key-0123456789",
        "metrics_keys": "metrics-key-0123456789",
        "bot_admin_keys": "shop=shop-key-0123456789",
        "max_body_bytes": 200_000,
        "max_upload_bytes": 400_000,
        "max_discover_texts": 2000,
        "header_seconds": 3,
        "detect_seconds": 120,
        "log_level": "debug",
    }
    with Server(bundle_path, tmp_path_factory.mktemp("server"), **settings) as server:
        yield server
