"""Customer references that look the same are the same, and existing ones are still found."""

import pytest
from sqlalchemy import text

from signenrol.domain.errors import DuplicateCustomerReferenceError, StoreError
from signenrol.domain.values import normalise_label
from signenrol.store import signer_table, signer_transaction
from signenrol.store.erasure import erase_by_customer_reference
from signenrol.store.integrity import check_integrity
from signenrol.store.opening import open_store
from tests.store.factories import PASSPHRASE, enrol_signer, list_references


def test_look_alike_references_are_one_customer(store):
    signer_id = enrol_signer(store, "C  1\N{EN DASH}2\N{HANGUL FILLER}")
    assert list_references(store) == ["C 1-2"]
    for spelling in (
        "c 1-2",
        "C\N{NO-BREAK SPACE} 1\N{MINUS SIGN}2",
        "C \N{ZERO WIDTH SPACE} 1\N{NON-BREAKING HYPHEN}2\N{VARIATION SELECTOR-16}",
    ):
        assert [history.id for history in store.find_by_customer_reference(spelling)] == [signer_id]
        with pytest.raises(DuplicateCustomerReferenceError):
            enrol_signer(store, spelling)
    assert store.find_by_customer_reference("C1-2") == []


@pytest.mark.parametrize(
    "invisible", ["\u3164", "\u2800", "\u115f\u1160", "\u034f", "\ufe0f \u200b"]
)
def test_an_invisible_reference_is_rejected(sqlite_store, invisible):
    with pytest.raises(StoreError, match="must not be empty"):
        enrol_signer(sqlite_store, invisible)


def test_references_that_the_first_release_stored_are_still_found(store, location, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(signer_table, "normalise_customer_reference", normalise_label)
        patch.setattr(signer_transaction, "sanitise_customer_reference", str)
        ids = {
            reference: enrol_signer(store, reference) for reference in ("C 1", "C  1", "D\u20132")
        }
    with store.open_transaction(write=True) as transaction:
        for statement in (
            "DROP TABLE attachments",
            "UPDATE alembic_version SET version_num='0001'",
        ):
            transaction.sql_transaction.execute(text(statement))

    with open_store(location, PASSPHRASE) as migrated:
        enrol_signer(migrated, "E-3")
        for spelling, signer_id in (ids | {"d-2": ids["D\u20132"]}).items():
            assert [entry.id for entry in migrated.find_by_customer_reference(spelling)] == [
                signer_id
            ]
        with pytest.raises(StoreError, match="only in spaces or hyphens"):
            erase_by_customer_reference(migrated, "C   1")
        erase_by_customer_reference(migrated, "C  1")
        assert list_references(migrated) == ["C 1", "D\u20132", "E-3"]
        assert check_integrity(migrated).problems == []
