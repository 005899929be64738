import shutil
from types import SimpleNamespace

import pytest

from signenrol.api.server import ApiServer
from signenrol.services.api_clients import create_client
from signenrol.services.login import sign_in
from signenrol.services.request_queue import RequestQueue
from tests.api.helpers import HttpClient
from tests.stores import PASSPHRASE, create_session, enrol_synthetic_signer


@pytest.fixture(scope="session")
def _template_store_cache():
    return SimpleNamespace(path=None)


@pytest.fixture
def session(tmp_path, tmp_path_factory, _template_store_cache):
    """A supervisor's session on a store in which T-1 is enrolled."""
    cache = _template_store_cache
    if cache.path is None:
        directory = tmp_path_factory.mktemp("template")
        with create_session(directory) as session:
            enrol_synthetic_signer(session, 1)
        cache.path = directory / "store.db"
    with sign_in(shutil.copy(cache.path, tmp_path), PASSPHRASE) as session:
        yield session


@pytest.fixture
def clock():
    return SimpleNamespace(time_s=0)


@pytest.fixture
def queue(session, clock):
    return RequestQueue(session, lambda: clock.time_s)


@pytest.fixture
def server(queue):
    server = ApiServer(queue, port=0)
    yield server
    queue.expire_all_requests()
    server.stop()


@pytest.fixture
def client(session, server):
    return HttpClient(server.port, create_client(session, "Teller"))
