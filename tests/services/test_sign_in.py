"""Passphrase strength, the delay after wrong passphrases, and rollback detection."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import pytest

from signenrol.domain.credentials import validate_passphrase
from signenrol.domain.errors import AccountPendingError, StoreError, WrongPassphraseError
from signenrol.services import accounts, login
from signenrol.services.audit import read_audit_rows
from signenrol.services.exchange import export_signers
from signenrol.services.maintenance import create_backup, restore_store
from signenrol.store import keyring, sign_in_throttle
from tests.store import factories, postgres
from tests.store.freeze import FROZEN_DIRECTORY
from tests.store.tampering import execute_sql
from tests.stores import OPERATOR_NAME, PASSPHRASE, SUPERVISOR_NAME


@pytest.fixture
def delays_s(monkeypatch):
    """The delays that sign-ins have requested, instead of sleeping."""
    delays_s = []
    monkeypatch.setattr(sign_in_throttle, "sleep", delays_s.append)
    return delays_s


def guess_passphrase(location, account_name=SUPERVISOR_NAME):
    with pytest.raises(WrongPassphraseError):
        login.sign_in(location, "a wrong guess", account_name)


def count_actions(session, action):
    return [row.action for row in read_audit_rows(session, limit=1000)].count(action)


@pytest.mark.parametrize(
    "passphrase", ["password", " " * 8, "qwertyuiop", "ｐａｓｓｗｏｒｄ", "a" * 5000, "Xqzvbranch1"]
)
def test_a_guessable_passphrase_is_rejected(passphrase):
    with pytest.raises(StoreError, match="too easy to guess"):
        validate_passphrase(passphrase, "xqzvbranch")


def test_accounts_and_bundles_need_a_strong_passphrase_but_an_existing_one_opens(session, tmp_path):
    with pytest.raises(StoreError, match="too easy"):
        accounts.change_passphrase(session, PASSPHRASE, "password")
    with pytest.raises(StoreError, match="too easy"):
        export_signers(session, None, tmp_path / "bundle", "password")
    with patch.object(keyring, "validate_passphrase"):
        accounts.change_passphrase(session, PASSPHRASE, "password")
    login.sign_in(session.location, "password").close()


def test_the_delay_grows_to_its_limit_and_every_failure_is_audited(session, delays_s):
    for attempt_index in range(40):
        with patch.object(sign_in_throttle, "get_utc_now") as clock:  # the clock has no effect
            clock.return_value = datetime(2000 + attempt_index % 2 * 99, 1, 1, tzinfo=UTC)
            guess_passphrase(session.location)
    for _ in range(2):
        login.sign_in(session.location, PASSPHRASE, SUPERVISOR_NAME).close()
    assert delays_s == [0, 0, 0, 1, 2, 4, 8, 16, *[30] * 33, 0]
    assert count_actions(session, "sign-in-failed") == 40


def test_neither_concurrency_nor_another_account_shortens_the_delay(session, operator, delays_s):
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(guess_passphrase, [session.location] * 5))
    login.sign_in(session.location, PASSPHRASE, OPERATOR_NAME).close()
    with pytest.raises(WrongPassphraseError, match="next attempt takes 8 s"):
        operator.authenticate_account(SUPERVISOR_NAME.upper(), "a wrong guess")
    assert delays_s == [0, 0, 0, 1, 2, 0, 4]


def test_an_interrupted_attempt_counts_and_an_outage_does_not(session):
    for error_type in (KeyboardInterrupt, StoreError):
        with patch.object(login, "open_store", side_effect=error_type), pytest.raises(error_type):
            login.sign_in(session.location, PASSPHRASE)
    login.sign_in(session.location, PASSPHRASE).close()
    assert count_actions(session, "sign-in-failed") == 1


def test_a_colleague_admits_an_account_that_missed_a_rotation(tmp_path):
    location, passphrase = (
        shutil.copy(FROZEN_DIRECTORY / "0001.store", tmp_path),
        factories.PASSPHRASE,
    )
    with login.sign_in(location, passphrase, SUPERVISOR_NAME) as session:
        accounts.renew_recovery_code(session)
    with pytest.raises(AccountPendingError):
        login.sign_in(location, passphrase, OPERATOR_NAME)
    credentials = (location, passphrase, OPERATOR_NAME)
    with login.sign_in_with_colleague(*credentials, SUPERVISOR_NAME, passphrase) as session:
        assert session.account.name == OPERATOR_NAME
    login.sign_in(*credentials).close()


@pytest.mark.parametrize("padding_count", [0, 9])
def test_a_restarted_kiosk_detects_a_rollback(session, operator, padding_count):
    path = Path(session.location)
    old_content = path.read_bytes()
    factories.enrol_signer(session.store, "A-1")
    path.write_bytes(old_content)
    with login.open_store(path, PASSPHRASE, OPERATOR_NAME) as other_kiosk:
        for index in range(padding_count):
            factories.enrol_signer(other_kiosk, f"B-{index}")
    with pytest.raises(StoreError, match="supervisor must sign in"):
        login.sign_in(session.location, PASSPHRASE, OPERATOR_NAME)
    with login.sign_in(session.location, PASSPHRASE, SUPERVISOR_NAME) as supervisor:
        assert "older than" in supervisor.sign_in_warning
        assert count_actions(supervisor, "rollback-detected") == 1
    with login.sign_in(session.location, PASSPHRASE, OPERATOR_NAME) as restarted:
        assert not restarted.sign_in_warning


@pytest.mark.skipif(not postgres.SERVER_URL, reason=postgres.SKIP_REASON)
def test_a_server_that_has_lost_its_audit_table_still_admits_a_supervisor():
    with postgres.create_scratch_database() as url:
        login.set_up_store(url, SUPERVISOR_NAME, PASSPHRASE)[0].close()
        execute_sql(url, "DROP TABLE audit")
        with login.sign_in(url, PASSPHRASE) as session:
            assert session.is_supervisor


def test_a_restore_or_a_new_store_is_no_rollback_but_undoing_a_restore_is(session, tmp_path):
    def get_warning():
        with login.sign_in(session.location, PASSPHRASE) as restarted:
            return restarted.sign_in_warning

    path = Path(session.location)
    create_backup(session, tmp_path / "backup")
    for index in range(5):
        factories.enrol_signer(session.store, f"A-{index}")
    shutil.move(path, tmp_path / "replaced.db")
    restore_store(session.location, tmp_path / "backup", PASSPHRASE)
    assert not get_warning()
    shutil.move(tmp_path / "replaced.db", path)
    assert get_warning()
    path.unlink()
    login.set_up_store(session.location, SUPERVISOR_NAME, PASSPHRASE)[0].close()
    assert not get_warning()
