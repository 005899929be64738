import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QPdfWriter
from PySide6.QtWidgets import QApplication
from sqlalchemy import make_url

from signenrol.services.accounts import renew_recovery_code
from signenrol.services.login import get_default_location, sign_in, store_exists
from signenrol.services.maintenance import create_backup
from signenrol.services.signer_index import load_signer_index
from signenrol.store import server_passwords
from signenrol.ui.common.credentials import RecoveryCodeView
from signenrol.ui.common.theme import Severity
from tests.store import factories, postgres
from tests.store.freeze import FROZEN_DIRECTORY
from tests.store.tls_proxy import run_tls_proxy, write_certificate
from tests.stores import (
    OPERATOR_NAME,
    PASSPHRASE,
    SUPERVISOR_NAME,
    create_operator_session,
    create_session,
    enrol_synthetic_signer,
)
from tests.ui.helpers import (
    click_button,
    find_widget,
    get_active_dialog,
    get_visible_text,
    press_key,
    type_into,
    wait_until_idle,
)

NEW_PASSPHRASE = "another long passphrase"


@pytest.fixture
def closed_store(tmp_path):
    with create_session(tmp_path) as session:
        return session.location


def choose_passphrase(root, label, passphrase, confirmation=None):
    type_into(root, label, passphrase)
    type_into(root, "The same again", confirmation or passphrase)


def set_up_store(window):
    click_button(window, "Set up this kiosk")
    type_into(window, "Your account name", SUPERVISOR_NAME)
    choose_passphrase(window, "Passphrase", PASSPHRASE)
    click_button(window, "Create the store")
    return window.findChild(RecoveryCodeView).code


def confirm_code(window, code_text):
    click_button(window, "I have it on paper")
    type_into(window, "Recovery code", code_text)
    click_button(window, "Open the kiosk")


def restore_backup(window, path):
    click_button(window, "Restore a backup")
    type_into(window, "Backup file", str(path))
    type_into(window, "Passphrase or recovery code", PASSPHRASE)
    click_button(window, "Restore")


def unlock_store(window, passphrase):
    type_into(window, "Passphrase", passphrase)
    click_button(window, "Unlock")


def test_enter_moves_through_the_set_up_form_without_an_error(open_window, tmp_path):
    window = open_window(location=str(tmp_path / "store.db"))
    click_button(window, "Set up this kiosk")
    for text in (SUPERVISOR_NAME, PASSPHRASE, PASSPHRASE):
        assert not window.login_stack.current_step.banner.text()
        window.focusWidget().insert(text)
        press_key(window.focusWidget(), Qt.Key.Key_Return)
    assert "Keep this recovery code" in get_visible_text(window)


def test_first_start_leads_through_the_recovery_code_into_the_kiosk(open_window, tmp_path):
    window = open_window(location=str(tmp_path / "store.db"))
    code = set_up_store(window)
    confirm_code(window, code[::-1])
    assert "That is not the code" in get_visible_text(window)
    assert code not in get_visible_text(window)

    click_button(window, "Show the code again")
    confirm_code(window, code.lower().replace("-", " ").replace("0", "o"))
    assert window.context.session.account.name == SUPERVISOR_NAME
    assert window.context.session.is_supervisor


@pytest.mark.parametrize(
    ("first", "second", "expected_message"),
    [("short", "short", "at least"), (PASSPHRASE, NEW_PASSPHRASE, "differ")],
)
def test_a_bad_passphrase_creates_nothing(open_window, tmp_path, first, second, expected_message):
    location = str(tmp_path / "store.db")
    window = open_window(location=location)
    click_button(window, "Set up this kiosk")
    type_into(window, "Your account name", SUPERVISOR_NAME)
    choose_passphrase(window, "Passphrase", first, second)
    click_button(window, "Create the store")
    assert expected_message in window.login_stack.current_step.banner.text()
    assert not store_exists(location)


def test_closing_asks_first_while_the_code_is_unconfirmed(open_window, tmp_path):
    window = open_window(location=str(tmp_path / "store.db"))
    set_up_store(window)
    assert not window.close()
    assert "cannot be shown again" in get_visible_text(get_active_dialog())
    click_button(get_active_dialog(), "Close")
    assert not window.isVisible()


def test_the_recovery_code_can_be_printed(show_widget, tmp_path):
    path = tmp_path / "sheet.pdf"
    show_widget(RecoveryCodeView("ABCDE-FGHJK")).print_code(QPdfWriter(str(path)))
    assert b"/Type /Page" in path.read_bytes()


def test_unlocking_needs_only_the_keyboard(open_window, closed_store):
    window = open_window(location=closed_store)
    QApplication.focusWidget().insert(PASSPHRASE)
    press_key(QApplication.focusWidget(), Qt.Key.Key_Return)
    assert window.workspace.isVisible()


def test_with_several_accounts_the_account_is_asked_for(open_window, tmp_path):
    with create_session(tmp_path) as session:
        create_operator_session(session)
        location = session.location
    window = open_window(location=location)
    type_into(window, "Account", SUPERVISOR_NAME)
    unlock_store(window, PASSPHRASE)
    assert window.context.session.account.name == SUPERVISOR_NAME


def test_each_open_error_has_its_own_message_and_changes_nothing(open_window, closed_store):
    path = Path(closed_store)

    def get_error_message(passphrase=None):
        before, window = path.read_bytes(), open_window(location=closed_store)
        if passphrase:
            unlock_store(window, passphrase)
        assert window.workspace is None
        assert path.read_bytes() == before
        return window.login_stack.current_step.banner.text()

    assert "passphrase" in get_error_message("not the passphrase")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "newer" in get_error_message()
    path.write_bytes(b"x" * 8192)
    assert "damaged" in get_error_message()


def test_the_recovery_code_resets_the_passphrase_and_is_replaced(open_window, tmp_path):
    location = str(tmp_path / "store.db")
    window = open_window(location=location)
    code = set_up_store(window)
    confirm_code(window, code)
    click_button(window, "Lock")
    click_button(window, "Forgotten the passphrase?")
    type_into(window, "Recovery code", code)
    choose_passphrase(window, "New passphrase", NEW_PASSPHRASE)
    click_button(window, "Set the passphrase")
    new_code = window.findChild(RecoveryCodeView).code
    confirm_code(window, new_code)
    assert new_code != code
    assert window.workspace.isVisible()
    with sign_in(location, NEW_PASSPHRASE) as session:
        assert session.account.name == SUPERVISOR_NAME


def test_a_backup_is_restored_on_a_clean_machine(open_window, session, tmp_path):
    signer = enrol_synthetic_signer(session, 1)
    create_backup(session, tmp_path / "backup")
    window = open_window(location=str(tmp_path / "clean" / "store.db"))
    restore_backup(window, tmp_path / "backup")
    assert "Signers: 1" in get_visible_text(window)
    unlock_store(window, PASSPHRASE)
    assert [row.id for row in load_signer_index(window.context.session).rows] == [signer.id]


def test_a_corrupt_store_can_be_replaced_by_a_backup(open_window, tmp_path):
    with create_session(tmp_path) as session:
        create_backup(session, tmp_path / "backup")
    Path(session.location).write_bytes(b"x" * 8192)
    window = open_window(location=session.location)
    restore_backup(window, tmp_path / "backup")
    assert "is kept at" in get_visible_text(window)
    unlock_store(window, PASSPHRASE)
    assert window.workspace.isVisible()


@pytest.mark.skipif(not postgres.SERVER_URL, reason=postgres.SKIP_REASON)
def test_a_shared_store_is_remembered_only_once_it_has_been_opened(open_window):
    with postgres.create_scratch_database() as database_url:
        url, original_location = make_url(database_url), get_default_location()
        window = open_window()
        click_button(window, "Connect to a shared store")
        type_into(window, "Server", url.host)
        find_widget(window, "Port").setValue(url.port)
        type_into(window, "User", url.username)
        type_into(window, "Database password", url.password)
        type_into(window, "Database", f"{url.database}_miscode_text")
        click_button(window, "Connect")
        assert window.login_stack.current_step.banner.severity is Severity.ERROR
        type_into(window, "Database", url.database)
        click_button(window, "Connect")
        assert get_default_location() == original_location
        confirm_code(window, set_up_store(window))
        window.shut_down()

        restarted = open_window()
        unlock_store(restarted, PASSPHRASE)
        assert make_url(restarted.context.session.location).database == url.database
        restarted.shut_down()


def test_the_demo_is_marked_and_can_be_left_without_creating_a_store(open_window, tmp_path):
    location = str(tmp_path / "store.db")
    window = open_window(location=location)
    click_button(window, "Try the demo")
    demo_location = window.context.session.location
    assert "Demo" in get_visible_text(window.workspace.sidebar)
    click_button(window, "Leave the demo")
    assert "Welcome" in get_visible_text(window)
    assert not store_exists(location)
    assert not store_exists(demo_location)


@pytest.mark.skipif(not postgres.SERVER_URL, reason=postgres.SKIP_REASON)
def test_a_pinned_server_works_for_recovery_and_after_a_restart(open_window, tmp_path):
    certificate_path = write_certificate(tmp_path / "server.crt", "localhost")
    with (
        postgres.create_scratch_database() as database_url,
        run_tls_proxy(database_url, certificate_path) as proxy,
    ):
        url, window = make_url(database_url), open_window()
        click_button(window, "Connect to a shared store")
        find_widget(window, "Port").setValue(proxy.port)
        for name, text in {
            "Server": "localhost",
            "Database": url.database,
            "User": url.username,
            "Database password": url.password,
            "Certificate file": str(certificate_path),
        }.items():
            type_into(window, name, text)
        click_button(window, "Connect")
        confirm_code(window, code := set_up_store(window))
        window.lock_workspace()
        click_button(window, "Forgotten the passphrase?")
        type_into(window, "Recovery code", code)
        choose_passphrase(window, "New passphrase", NEW_PASSPHRASE)
        click_button(window, "Set the passphrase")
        confirm_code(window, window.findChild(RecoveryCodeView).code)
        window.context.close_store()  # as a restore does
        wait_until_idle()
        unlock_store(window, NEW_PASSPHRASE)
        assert "sslmode=verify-full" in window.context.session.location
        window.shut_down()

        assert url.password not in get_default_location()
        server_passwords._cached_passwords.clear()  # a restart without a system keyring
        restarted = open_window()
        for password in ("mistyped", url.password):
            type_into(restarted, "Database password", password)
            click_button(restarted, "Connect")
        unlock_store(restarted, NEW_PASSPHRASE)
        assert restarted.workspace is not None
        restarted.shut_down()


def test_a_colleague_admits_an_account_that_missed_a_rotation(open_window, tmp_path):
    location = shutil.copy(FROZEN_DIRECTORY / "0001.store", tmp_path)
    with sign_in(location, factories.PASSPHRASE, SUPERVISOR_NAME) as session:
        renew_recovery_code(session)
    window = open_window(location=location)
    type_into(window, "Account", OPERATOR_NAME)
    unlock_store(window, factories.PASSPHRASE)
    type_into(window, "Colleague’s account", SUPERVISOR_NAME)
    type_into(window, "Colleague’s passphrase", factories.PASSPHRASE)
    click_button(window, "Unlock")
    assert window.context.session.account.name == OPERATOR_NAME


def test_a_rollback_is_shown_before_the_workspace_opens(open_window, closed_store):
    old_content = Path(closed_store).read_bytes()
    sign_in(closed_store, PASSPHRASE).close()
    Path(closed_store).write_bytes(old_content)
    window = open_window(location=closed_store)
    unlock_store(window, PASSPHRASE)
    assert window.workspace is None
    assert "older than when this kiosk last used it" in get_visible_text(window)
    click_button(window, "Continue")
    assert window.workspace is not None
