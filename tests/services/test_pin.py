import pytest

from signenrol.domain.audit import AuditAction
from signenrol.domain.errors import WrongPassphraseError
from signenrol.errors import SignenrolError
from signenrol.services.accounts import reset_passphrase
from signenrol.services.audit import read_audit_rows
from signenrol.services.pin import KioskExitGuard, set_pin
from tests.stores import PASSPHRASE, create_operator_session

PIN = "2718"


def test_three_wrong_pins_in_a_row_need_the_passphrase(session):
    set_pin(session, PASSPHRASE, PIN)
    guard = KioskExitGuard(session)
    with pytest.raises(WrongPassphraseError, match="Tries left: 2"):
        guard.verify_secret("0000")
    guard.verify_secret(PIN)
    for pin, expected_message in (
        ("0001", "Tries left: 2"),
        ("0002", "Tries left: 1"),
        ("0003", "type your passphrase"),
        (PIN, "type your passphrase"),
    ):
        with pytest.raises(WrongPassphraseError, match=expected_message):
            guard.verify_secret(pin)
    assert not guard.is_pin_accepted()
    guard.verify_secret(PASSPHRASE)
    guard.verify_secret(PIN)
    assert len(read_audit_rows(session, action=AuditAction.SIGN_IN_FAILED)) == 5


def test_a_pin_only_returns_the_screen_to_its_own_account_until_it_is_removed(session):
    set_pin(session, PASSPHRASE, PIN)
    with pytest.raises(WrongPassphraseError):
        session.authenticate_account(None, PIN)
    with pytest.raises(WrongPassphraseError):
        set_pin(session, PIN, "3141")
    with pytest.raises(WrongPassphraseError):
        KioskExitGuard(create_operator_session(session)).verify_secret(PIN)
    set_pin(session, PASSPHRASE, None)
    with pytest.raises(WrongPassphraseError):
        KioskExitGuard(session).verify_secret(PIN)


def test_a_malformed_or_obvious_pin_is_rejected(session):
    for pin in ("", "271", "2718281", "27a8", "٢٧١٨", "7777", "1234", "987654"):
        with pytest.raises(SignenrolError, match="digits"):
            set_pin(session, PASSPHRASE, pin)
    assert not KioskExitGuard(session).is_pin_accepted()


def test_resetting_a_passphrase_removes_the_pin(session, operator):
    set_pin(operator, PASSPHRASE, PIN)
    reset_passphrase(session, operator.account.name, "walnut ferry carpet 71")
    assert not KioskExitGuard(operator).is_pin_accepted()
