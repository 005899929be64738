from pathlib import Path

import pytest

from signenrol.domain.errors import (
    AccountDisabledError,
    PermissionDeniedError,
    WrongPassphraseError,
)
from signenrol.domain.site import Role
from signenrol.errors import SignenrolError
from signenrol.services import (
    accounts,
    audit,
    login,
)
from tests.stores import OPERATOR_NAME, PASSPHRASE, SUPERVISOR_NAME, enrol_synthetic_signer

NEW_PASSPHRASE = "another test passphrase"


def test_role_change_and_disabling_apply_to_open_sessions(session, operator):
    accounts.set_role(session, OPERATOR_NAME, Role.SUPERVISOR)
    assert len(accounts.list_accounts(operator)) == 2
    accounts.set_role(session, OPERATOR_NAME, Role.OPERATOR)
    with pytest.raises(PermissionDeniedError):
        accounts.list_accounts(operator)
    accounts.disable_account(session, OPERATOR_NAME)
    with pytest.raises(AccountDisabledError):
        enrol_synthetic_signer(operator, 1)
    with pytest.raises(SignenrolError, match="signed in with"):
        accounts.disable_account(session, SUPERVISOR_NAME)


def test_passphrase_change_requires_the_old_one_and_failures_are_audited(session, operator):
    with pytest.raises(WrongPassphraseError):
        accounts.change_passphrase(operator, "a wrong passphrase", NEW_PASSPHRASE)
    accounts.change_passphrase(operator, PASSPHRASE, NEW_PASSPHRASE)
    assert operator.authenticate_account(None, NEW_PASSPHRASE).account.name == OPERATOR_NAME
    with pytest.raises(WrongPassphraseError):
        operator.authenticate_account(SUPERVISOR_NAME, NEW_PASSPHRASE)
    session.authenticate_account(None, PASSPHRASE)
    actions = [row.action for row in audit.read_audit_rows(session)]
    assert (actions[:2], actions.count("sign-in-failed")) == (["signed-in", "sign-in-failed"], 2)


def test_default_location_is_the_data_directory_until_another_is_saved(tmp_path):
    assert Path(login.get_default_location()).name == "store.db"
    login.save_default_location(str(tmp_path / "Ünïcödé.db"))
    assert login.get_default_location() == str(tmp_path / "Ünïcödé.db")
