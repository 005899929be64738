"""Exporting receipts and the store's public keys."""

import json
from pathlib import Path
from uuid import UUID

from signenrol.domain.receipt import Receipt
from signenrol.domain.site import Permission
from signenrol.files import OutputKind, check_overwrite, write_atomically
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.store.receipts import read_public_keys, read_receipts


@requires_permission(Permission.ANY_ROLE)
def load_public_keys(session: Session) -> dict[str, list[dict[str, str]]]:
    """Return the JWK set that checks every receipt of the store."""
    return {"keys": read_public_keys(session.store)}


@requires_permission(Permission.ANY_ROLE)
def export_public_keys(session: Session, path: Path) -> None:
    """Write the store's JWK set to `path`."""
    check_overwrite(path, OutputKind.PUBLIC_KEYS)
    write_atomically(path, json.dumps(load_public_keys(session), indent=2).encode() + b"\n")


@requires_permission(Permission.REVIEW)
def load_receipts(session: Session, signer_id: UUID) -> dict[UUID, Receipt]:
    """Return the signer's receipts, by the ID of the attempt, ID check or enrolment."""
    return read_receipts(session.store, signer_id)
