"""TLS, passwords and timeouts of a shared store, on loopback."""

import threading

import keyring
import pytest
from sqlalchemy import make_url

from signenrol.domain.errors import DatabasePasswordError, StoreError, StoreUnavailableError
from signenrol.errors import SignenrolError
from signenrol.machine import get_setting_path, write_machine_setting
from signenrol.services import store_location
from signenrol.store import drivers, server_passwords
from signenrol.store.location import get_store_file, redact_location
from signenrol.store.opening import open_store, store_exists
from tests.store.factories import PASSPHRASE, create_test_store, enrol_signer, list_references
from tests.store.tls_proxy import run_tls_proxy, write_certificate

server_connection = pytest.importorskip("signenrol.store.server_connection")


@pytest.fixture(autouse=True)
def _isolated_libpq(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("PGSSLMODE", "PGSSLROOTCERT", "PGPASSWORD", "PGSERVICE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def certificate_path(tmp_path):
    return write_certificate(tmp_path / "server.crt")


@pytest.fixture
def proxy(server_url, certificate_path):
    with run_tls_proxy(server_url, certificate_path) as proxy:
        yield proxy


@pytest.fixture
def saved_passwords(monkeypatch):
    """The contents of a mock system keyring."""
    passwords = {}
    monkeypatch.setattr(keyring, "set_password", lambda _, *entry: passwords.update([entry]))
    monkeypatch.setattr(keyring, "get_password", lambda _, name: passwords.get(name))
    return passwords


def test_an_unknown_certificate_gets_no_data_until_it_is_pinned(proxy, certificate_path):
    with pytest.raises(StoreUnavailableError, match="not trusted"):
        store_exists(proxy.format_url())
    assert proxy.received_byte_count == 0
    location = store_location.pin_certificate(proxy.format_url(), certificate_path)
    certificate_path.unlink()
    create_test_store(location).close()
    assert store_exists(location)


@pytest.mark.parametrize(
    ("certificate_options", "pinned_name", "expected_message"),
    [
        ({"valid_days": -1}, "server.crt", "has expired"),
        ({"host_name": "other.test"}, "server.crt", "another host name"),
        ({}, "other.crt", "not trusted"),
        ({}, "absent.crt", "missing or unreadable"),
        ({}, "server.key", "missing or unreadable"),
    ],
)
def test_each_tls_failure_names_its_cause(
    server_url, tmp_path, certificate_options, pinned_name, expected_message
):
    write_certificate(tmp_path / "other.crt")
    certificate_path = write_certificate(tmp_path / "server.crt", **certificate_options)
    with run_tls_proxy(server_url, certificate_path) as proxy:
        with pytest.raises(StoreUnavailableError, match=expected_message):
            store_exists(proxy.format_url(sslrootcert=tmp_path / pinned_name))
        assert proxy.received_byte_count == 0


@pytest.mark.parametrize("mode_line", ["sslmode=verify-full", "sslmode=prefer", ""])
def test_a_server_in_a_service_file_is_verified(
    proxy, server_url, certificate_path, tmp_path, monkeypatch, mode_line
):
    url, service_path = make_url(server_url), tmp_path / "services.conf"
    service = f"[bank]\nhost=db.test\nhostaddr=127.0.0.1\nport={proxy.port}\n{mode_line}\n"
    monkeypatch.setenv("PGSERVICEFILE", str(service_path))
    location = f"postgresql://{url.username}:{url.password}@/{url.database}?service=bank"
    service_path.write_text(service)
    with pytest.raises(StoreUnavailableError, match="not trusted"):
        store_exists(location)
    service_path.write_text(f"{service}sslrootcert={certificate_path}\n")
    assert not store_exists(location)
    with pytest.raises(StoreError, match='service "other" not found'):
        store_exists(location.replace("=bank", "=other"))


def test_only_a_certificate_can_be_pinned(certificate_path, tmp_path):
    combined_path = tmp_path / "combined.pem"
    key_path = certificate_path.with_suffix(".key")
    combined_path.write_text(certificate_path.read_text() + key_path.read_text())
    for path, expected_message in [
        (key_path, "no certificate"),
        (combined_path, "private key"),
        (tmp_path / "absent", "Cannot read"),
    ]:
        with pytest.raises(SignenrolError, match=expected_message):
            store_location.pin_certificate("postgresql://db.test/bank", path)


def test_a_frozen_server_times_out_and_a_retry_succeeds(proxy, certificate_path, monkeypatch):
    with create_test_store(proxy.format_url(sslrootcert=certificate_path)) as store:
        with monkeypatch.context() as patch:

            def freeze_during_write():
                with store.open_transaction(write=True) as transaction:
                    patch.setattr(server_connection, "NETWORK_TIMEOUT_S", 0.2)
                    proxy.is_frozen = True
                    transaction.calibrations.save_content(b"{}")

            with pytest.raises(StoreUnavailableError, match="cannot be reached"):
                freeze_during_write()
        proxy.is_frozen = False
        enrol_signer(store, "A-1")
        with monkeypatch.context() as patch:  # now with an idle connection in the pool
            patch.setattr(server_connection, "NETWORK_TIMEOUT_S", 0.2)
            proxy.is_frozen = True
            with pytest.raises(StoreUnavailableError, match="cannot be reached"):
                list_references(store)
        proxy.is_frozen = False
        assert list_references(store) == ["A-1"]


def test_waiting_for_the_write_lock_is_retried_and_then_reported_as_busy(server_url, monkeypatch):
    with create_test_store(server_url) as store:
        short_wait_sql = drivers._BEGIN_WRITE_SQL.replace("'5s'", "'20ms'")
        monkeypatch.setattr(drivers, "_BEGIN_WRITE_SQL", short_wait_sql)
        writer = threading.Thread(target=enrol_signer, args=(store, "A-1"))
        with store.open_transaction(write=True):
            with monkeypatch.context() as patch:
                patch.setattr(drivers, "LOCK_TIMEOUT_S", 0)
                with pytest.raises(StoreUnavailableError, match="busy"):
                    enrol_signer(store, "A-2")
            writer.start()
            writer.join(0.2)
        writer.join()
        assert list_references(store) == ["A-1"]


def test_the_redacted_location_reconnects_only_in_the_same_process(server_url):
    with create_test_store(server_url) as store:
        open_store(store.location, PASSPHRASE).close()
    server_passwords._cached_passwords.clear()
    with pytest.raises(DatabasePasswordError, match="needs a password"):
        store_exists(store.location)


def test_only_an_accepted_password_is_saved_in_the_keyring(server_url, saved_passwords):
    location, password = redact_location(server_url), make_url(server_url).password
    with pytest.raises(DatabasePasswordError, match="refused"):
        store_location.set_database_password(location, "mistyped")
    assert saved_passwords == {}
    store_location.set_database_password(location, password)
    server_passwords._cached_passwords.clear()
    assert (saved_passwords, store_exists(location)) == ({location: password}, False)


@pytest.mark.parametrize("has_keyring", [True, False])
def test_a_password_in_the_location_file_is_moved_out(request, has_keyring):
    saved_passwords = request.getfixturevalue("saved_passwords") if has_keyring else {}
    write_machine_setting("store-location", "postgresql://kiosk:se%40cret@db.test:5432/bank")
    location = store_location.get_default_location()
    assert location == "postgresql://kiosk@db.test:5432/bank"
    assert get_setting_path("store-location").read_text() == location
    assert server_passwords.find_cached_password(location) == "se@cret"
    assert saved_passwords == ({location: "se@cret"} if has_keyring else {})


def test_whitespace_around_a_url_is_ignored(server_url):
    with create_test_store(f" \t{server_url}\n") as store:
        assert store.location == redact_location(server_url)
    assert store_exists(server_url)


@pytest.mark.parametrize(
    "location",
    [
        "'postgresql://kiosk:secret@db.test/bank'",
        "\ufeffpostgresql://kiosk:secret@db.test/bank",
        "postgresql:/kiosk:secret@db.test/bank",
        "host=db.test password=secret",
    ],
)
def test_a_malformed_url_never_becomes_a_path(location):
    with pytest.raises(StoreError, match="not a valid postgresql") as error_info:
        get_store_file(location)
    assert "secret" not in str(error_info.value)


@pytest.mark.parametrize("location", [r"\\files\kiosk\store.db", r"\\?\UNC\files\kiosk\store.db"])
def test_a_path_on_a_network_share_is_named_as_such(location):
    with pytest.raises(StoreError, match="network share"):
        get_store_file(location)
