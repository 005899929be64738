import pytest

from tests.store import postgres
from tests.store.factories import create_test_store


@pytest.fixture
def server_url():
    if not postgres.SERVER_URL:
        pytest.skip(postgres.SKIP_REASON)
    with postgres.create_scratch_database() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    """An unused store location, once for each database."""
    if request.param == "sqlite":
        return tmp_path / "kiosk" / "store.db"
    return request.getfixturevalue("server_url")


@pytest.fixture
def store(location):
    with create_test_store(location) as store:
        yield store


@pytest.fixture
def store_path(tmp_path):
    return tmp_path / "file" / "store.db"


@pytest.fixture
def sqlite_store(store_path):
    """For SQLite-specific tests, and for tests that do not depend on the database."""
    with create_test_store(store_path) as store:
        yield store


@pytest.fixture
def reviewer_store(tmp_path):
    """A second store, with its own data key."""
    with create_test_store(tmp_path / "reviewer" / "store.db") as store:
        yield store
