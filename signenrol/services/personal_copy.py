"""A person's copy of their data, in open formats, and the part that a supervisor reviews first."""

import io
import json
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from uuid import UUID

from signenrol.domain.audit import AuditAction
from signenrol.domain.history import SignerHistory
from signenrol.domain.records import (
    Attempt,
    Enrolment,
    EnrolmentRetirement,
    IdCheck,
    Lockout,
    SignerLabel,
    TemplateChange,
    Unlock,
)
from signenrol.domain.site import Permission
from signenrol.domain.values import equals_ignoring_case
from signenrol.files import OutputKind, check_overwrite, write_atomically
from signenrol.formats.delimited import encode_delimited
from signenrol.formats.images import encode_svg
from signenrol.services.audit import AuditRow, read_audit_rows
from signenrol.services.permissions import requires_permission
from signenrol.services.receipts import load_receipts
from signenrol.services.session import Session

type _ZipMember = tuple[str, str | bytes]  # the name and content of a file in a ZIP archive

_CUSTOMER_README = """\
This is your copy of the data that signenrol holds about you. Keep it safe: it shows how you sign.

records.json   Your name and reference, your consent, each enrolment, and each check of your
               signature with its result. Oldest first; times are UTC.
set-aside/     The same for any other enrolment under your reference that is no longer in use.
access.json    Each time that staff used or looked at your data. Newest first.
signatures/    Each signature, named by the ID that it has in the records: a picture (.svg),
               and every movement of the pen (.csv).
receipts/      The signed receipt of each visit.

Notes and findings by staff, and the scores and causes behind each result, are in a separate
file, which a supervisor reviews first. You may ask for it.
"""
_REVIEW_README = """\
A supervisor reviews this file before any of it is handed over.

It holds the complete records and access log. Unlike the customer's copy, they include notes and
findings by staff, which may concern other people or an investigation, and the score and cause
of each result, which could help someone to imitate the signature.

A set-aside enrolment under another name may be another person's, so it is only in this file.
"""

# Allow lists, so that a new kind of record or audit entry is reviewed by default.
_CUSTOMER_RECORD_TYPES = (
    SignerLabel,
    Enrolment,
    TemplateChange,
    Attempt,
    IdCheck,
    Lockout,
    Unlock,
    EnrolmentRetirement,
)
_CUSTOMER_DETAIL_ACTIONS = (
    AuditAction.ENROLLED,
    AuditAction.VERIFIED,
    AuditAction.COMPARED,
    AuditAction.ID_CHECKED,
    AuditAction.VIEWED,
    AuditAction.EXPORTED,
)
_STAFF_FIELDS = {"note", "score", "threshold", "cause", "reason", "contributions"}


@requires_permission(Permission.ADMINISTER)
def export_personal_data(session: Session, signer_id: UUID, path: Path) -> Path:
    """Write the signer's copy to `path`, and return the path of the part for review beside it.

    Both are unencrypted ZIP files, built in memory. They include retired duplicates of the signer.
    """
    review_path = path.with_name(f"{path.stem}-for-review{path.suffix}")
    session.require_export_allowed(path)
    check_overwrite(review_path, OutputKind.PERSONAL_COPY)
    store = session.store
    history = store.read_history(signer_id)
    duplicates = store.find_by_customer_reference(history.customer_reference)
    histories = [
        history,
        *(
            signer_history
            for signer_history in duplicates
            if signer_history.retired and signer_history != history
        ),
    ]
    # A duplicate with another name may be another person, who was given the same reference.
    names = [label.name for label in history.get_records(SignerLabel)]
    own_histories = [
        signer_history
        for signer_history in histories
        if any(equals_ignoring_case(signer_history.name, name) for name in names)
    ]
    own_ids = {signer_history.id for signer_history in own_histories}
    members_by_id = {
        signer_history.id: _read_attached_members(session, signer_history)
        for signer_history in histories
    }
    audit_rows: list[AuditRow] = []
    for signer_history in histories:
        store.log_action(AuditAction.EXPORTED, signer_history.id, "personal copy")
        audit_rows += read_audit_rows(session, signer_id=signer_history.id, limit=None)
    audit_rows = sorted((row for row in audit_rows if row.signer_id), key=lambda row: -row.number)
    _write_zip(
        path,
        ("README.txt", _CUSTOMER_README),
        *_iter_record_members(own_histories, _encode_customer_records),
        _encode_access_log(
            [row for row in audit_rows if row.signer_id in own_ids], _CUSTOMER_DETAIL_ACTIONS
        ),
        *[*members_by_id[signer_history.id] for signer_history in own_histories],
    )
    _write_zip(
        review_path,
        ("README.txt", _REVIEW_README),
        *_iter_record_members(
            histories, lambda signer_history: signer_history.model_dump_json(indent=2)
        ),
        _encode_access_log(audit_rows, tuple(AuditAction)),
        *[
            *members_by_id[signer_history.id]
            for signer_history in histories
            if signer_history.id not in own_ids
        ],
    )
    return review_path


def _read_attached_members(session: Session, history: SignerHistory) -> list[_ZipMember]:
    """Return the members that hold the signatures and receipts of `history`."""
    signature_ids = sorted(history.signature_ids)
    signatures = session.store.read_signatures(history.id, signature_ids)
    members: list[_ZipMember] = []
    for signature_id, signature in zip(signature_ids, signatures, strict=True):
        members += [
            (f"signatures/{signature_id}.csv", encode_delimited(signature, separator=",")),
            (f"signatures/{signature_id}.svg", encode_svg(signature)),
        ]
    receipts = load_receipts(session, history.id)
    return members + [(f"receipts/{key}.jws", receipt.jws) for key, receipt in receipts.items()]


def _iter_record_members(
    histories: Sequence[SignerHistory], encode: Callable[[SignerHistory], str]
) -> Iterator[_ZipMember]:
    """Yield a member for the first of `histories`, the signer's own, and for each duplicate."""
    yield "records.json", encode(histories[0])
    for history in histories[1:]:
        yield f"set-aside/{history.id}.json", encode(history)


def _encode_customer_records(history: SignerHistory) -> str:
    """Return `history` as JSON, without the records and fields that need a review."""
    records = tuple(record for record in history.records if type(record) in _CUSTOMER_RECORD_TYPES)
    return history.model_copy(update={"records": records}).model_dump_json(
        indent=2, exclude={"records": {"__all__": _STAFF_FIELDS}}
    )


def _encode_access_log(
    rows: Sequence[AuditRow], detail_actions: Sequence[AuditAction]
) -> _ZipMember:
    """Return the member that lists `rows`, with the detail of `detail_actions` only."""
    entries = [
        {
            "at": str(row.at),
            "by": row.account,
            "action": row.action,
            "detail": row.detail if row.action in detail_actions else "",
        }
        for row in rows
    ]
    return "access.json", json.dumps(entries, indent=2, ensure_ascii=False)


def _write_zip(path: Path, *members: _ZipMember) -> None:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members:
            archive.writestr(name, content)
    write_atomically(path, buffer.getvalue())
