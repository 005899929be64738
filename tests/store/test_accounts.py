import pytest

from signenrol.domain import errors
from signenrol.domain.audit import AuditAction
from signenrol.domain.site import Role
from signenrol.store import accounts
from signenrol.store.opening import create_store, open_store, recover_store, requires_account_name
from tests.store.factories import PASSPHRASE, SUPERVISOR_NAME, enrol_signer, list_references
from tests.store.tampering import dump_tables, replace_tables

OTHER_PASSPHRASE = "another passphrase"


def test_each_account_has_its_own_passphrase_and_acts_under_its_own_name(store, location):
    assert not requires_account_name(location)
    operator = accounts.add_account(store, "Test operator", OTHER_PASSPHRASE, Role.OPERATOR)
    assert requires_account_name(location)
    with pytest.raises(errors.AccountNameRequiredError):
        open_store(location, PASSPHRASE)
    for name, passphrase in [
        ("Test operator", PASSPHRASE),
        (SUPERVISOR_NAME, OTHER_PASSPHRASE),
        ("Nobody", OTHER_PASSPHRASE),
    ]:
        with pytest.raises(errors.WrongPassphraseError):
            open_store(location, passphrase, name)
    with open_store(location, OTHER_PASSPHRASE, " test OPERATOR") as operator_store:
        assert operator_store.account == operator
        signer_id = enrol_signer(operator_store, "A-1")
    assert {record.created_by for record in store.read_history(signer_id).records} == {
        operator.actor
    }
    assert store.read_audit_trail(limit=1).entries[0].account_id == operator.id


def test_a_shared_passphrase_still_opens_the_named_account(sqlite_store, store_path):
    names = [f"Test operator {n}" for n in range(25)]  # Two name hints are likely to collide.
    for name in names:
        accounts.add_account(sqlite_store, name, PASSPHRASE, Role.OPERATOR)
    assert [open_store(store_path, PASSPHRASE, name).account.name for name in names] == names


def test_old_passphrase_stays_invalid_after_one_root_copy_is_rolled_back(store, location):
    old_rows = dump_tables(location, ["root"])["root"]
    accounts.set_passphrase(store, store.account_id, OTHER_PASSPHRASE)
    replace_tables(location, {"root": [old_rows[0], dump_tables(location, ["root"])["root"][1]]})
    with pytest.raises(errors.WrongPassphraseError):
        open_store(location, PASSPHRASE)
    open_store(location, OTHER_PASSPHRASE).close()


def test_disabling_ends_sessions_and_a_new_passphrase_enables_again(sqlite_store, store_path):
    operator = accounts.add_account(sqlite_store, "Test operator", OTHER_PASSPHRASE, Role.OPERATOR)
    operator_store = sqlite_store.with_account(
        accounts.authenticate_account(sqlite_store, OTHER_PASSPHRASE, operator.name)
    )
    accounts.set_role(sqlite_store, operator.id, Role.SUPERVISOR)
    assert operator_store.account.role is Role.SUPERVISOR
    accounts.disable_account(sqlite_store, operator.id)
    with pytest.raises(errors.AccountDisabledError):
        enrol_signer(operator_store, "A-1")
    with pytest.raises(errors.WrongPassphraseError):
        open_store(store_path, OTHER_PASSPHRASE, operator.name)
    with pytest.raises(errors.WrongPassphraseError):
        accounts.authenticate_account(operator_store, OTHER_PASSPHRASE)
    accounts.set_passphrase(sqlite_store, operator.id, "a third passphrase")
    assert accounts.authenticate_account(operator_store, "a third passphrase").active


def test_names_are_unique_and_one_supervisor_always_remains(sqlite_store):
    with pytest.raises(errors.StoreError, match="already has that name"):
        accounts.add_account(sqlite_store, SUPERVISOR_NAME.upper(), OTHER_PASSPHRASE, Role.OPERATOR)
    with pytest.raises(errors.StoreError, match="one supervisor"):
        accounts.set_role(sqlite_store, sqlite_store.account_id, Role.OPERATOR)
    with pytest.raises(errors.StoreError, match="one supervisor"):
        accounts.disable_account(sqlite_store, sqlite_store.account_id)


def test_the_recovery_code_works_once_however_it_is_typed(location):
    store, code = create_store(location, SUPERVISOR_NAME, PASSPHRASE)
    with store:
        enrol_signer(store, "A-1")
    typed_code = code.lower().replace("-", " ").replace("0", "o").replace("1", "l")
    store, new_code = recover_store(location, typed_code, None, OTHER_PASSPHRASE)
    with store:
        assert list_references(store) == ["A-1"]
        assert AuditAction.RECOVERED in [entry.action for entry in store.read_audit_trail().entries]
    open_store(location, OTHER_PASSPHRASE).close()
    with pytest.raises(errors.WrongPassphraseError):
        open_store(location, PASSPHRASE)
    with pytest.raises(errors.WrongPassphraseError):
        recover_store(location, code, None, OTHER_PASSPHRASE)
    with recover_store(location, new_code, "New supervisor", OTHER_PASSPHRASE)[0] as store:
        assert [a.name for a in store.read_site().supervisors] == [
            SUPERVISOR_NAME,
            "New supervisor",
        ]


def test_renewing_the_recovery_code_invalidates_the_old_one(store_path):
    store, old_code = create_store(store_path, SUPERVISOR_NAME, PASSPHRASE)
    new_code = accounts.renew_recovery_code(store)
    with pytest.raises(errors.WrongPassphraseError):
        recover_store(store_path, old_code, None, OTHER_PASSPHRASE)
    assert (
        recover_store(store_path, new_code, None, OTHER_PASSPHRASE)[0].account.name
        == SUPERVISOR_NAME
    )
