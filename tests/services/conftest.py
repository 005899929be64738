import pytest

from signenrol.services.exchange import apply_import, export_signers, preview_import
from signenrol.services.signer_index import load_signer_index
from tests.stores import PASSPHRASE, create_operator_session, create_session, enrol_synthetic_signer


@pytest.fixture
def session(tmp_path):
    with create_session(tmp_path) as session:
        yield session


@pytest.fixture
def other_session(tmp_path):
    """A supervisor's session on another store."""
    with create_session(tmp_path, "elsewhere.db") as session:
        yield session


@pytest.fixture
def operator(session):
    return create_operator_session(session)


@pytest.fixture
def signer(session):
    """An enrolled synthetic signer with seed 1."""
    return enrol_synthetic_signer(session, 1)


@pytest.fixture
def transfer_bundle(tmp_path):
    def transfer_bundle(source, target):
        export_signers(source, None, tmp_path / "bundle", PASSPHRASE, replace=True)
        original_rows = load_signer_index(target).rows
        preview = preview_import(target, tmp_path / "bundle", PASSPHRASE)
        assert load_signer_index(target).rows == original_rows
        apply_import(target, preview)
        return preview

    return transfer_bundle
