"""Freeze a store, backup and bundle in the current formats: python -m tests.store.freeze

Run it when a format gets a new version. It never replaces an existing file.
"""

import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

from signenrol.domain.purpose import Purpose
from signenrol.domain.records import (
    EnrolmentRetirement,
    FraudMark,
    FraudMarkWithdrawal,
    IdCheck,
    Resumption,
    ReviewFinding,
    SignerLabel,
    Suspension,
    TemplateChange,
    Unlock,
)
from signenrol.domain.site import Role
from signenrol.signature.model import Signature, SigningArea
from signenrol.store import accounts
from signenrol.store.archive_format import ARCHIVE_VERSION
from signenrol.store.backup import write_backup
from signenrol.store.bundle import export_bundle
from signenrol.store.erasure import erase_by_customer_reference, remove_signers
from signenrol.store.schema import REVISION
from signenrol.verifier.calibration import load_default_calibration
from tests.store.factories import (
    ASSESSMENT,
    PASSPHRASE,
    add_attempt,
    add_record,
    create_test_store,
    enrol_signer,
    lock_signer,
)
from tests.store.frozen_attachments import add_attachments

FROZEN_DIRECTORY = Path(__file__).with_name("frozen")
SIGNER_NAME = "Ünïcödé test"
KIOSK_NAME = "Test kiosk"
PURPOSE = Purpose(text="Test purpose", transaction_id="TX-1", document_sha256="ab" * 32)
SAMPLE = Signature(
    x=[0.1, 2.5, -3.0],
    y=[1 / 3, 0.0, 1e-9],
    t=[0.0, 0.005, 0.005],
    stroke=[0, -1, 1],
    pressure=[0.25, 0.0, 1.0],
    device="Test tablet",
    tilt_x=[1.5, 2.0, 3.0],
    tilt_y=[-4.0, 5.0, 6.0],
    stamps=[1000, 1005, 1005],
    area=SigningArea(-5.0, -1.0, 5.0, 1.0),
    details={"screen": "Test screen"},
)


def populate_store(store):
    """Add one record of every type, and return the IDs of the two remaining signers."""
    accounts.add_account(store, "Test operator", PASSPHRASE, Role.OPERATOR)
    accounts.add_account(store, "Test reviewer", PASSPHRASE, Role.REVIEWER)
    store.install_calibration(load_default_calibration())
    enrol_signer(store, "A-3")
    erase_by_customer_reference(store, "A-3")
    remove_signers(store, [enrol_signer(store, "A-4")])
    active_id, retired_id = (
        enrol_signer(store, reference, samples=[SAMPLE]) for reference in ("A-1", "A-3")
    )
    add_record(store, retired_id, SignerLabel(customer_reference="A-2", name="Test signer"))
    add_record(store, active_id, SignerLabel(customer_reference="A-1", name=SIGNER_NAME))
    lock_signer(store, active_id)
    add_record(store, active_id, Unlock())
    accepted_attempt = add_attempt(
        store, active_id, accepted=True, signature=SAMPLE, purpose=PURPOSE
    )
    add_record(
        store, active_id, IdCheck(confirmed=True, attempt_id=accepted_attempt.id, purpose=PURPOSE)
    )
    template_fields = {"enrolment_id": accepted_attempt.template_id, "assessment": ASSESSMENT}
    add_record(
        store,
        active_id,
        TemplateChange(
            reason="taken-in",
            adaptation_sample_ids=(accepted_attempt.signature_id,),
            **template_fields,
        ),
    )
    add_record(
        store,
        active_id,
        ReviewFinding(enrolment_id=accepted_attempt.template_id, verdict="approved"),
    )
    marked_attempt = add_attempt(store, retired_id, accepted=False)
    for record in (
        FraudMark(attempt_id=marked_attempt.id, note="Test note"),
        FraudMarkWithdrawal(attempt_id=marked_attempt.id),
        Suspension(note="Test note"),
        Resumption(),
    ):
        add_record(store, retired_id, record)
    lock_signer(store, retired_id)
    add_record(
        store,
        retired_id,
        EnrolmentRetirement(supersedes=(store.read_history(retired_id).active_template.id,)),
    )
    add_attachments(store, active_id, retired_id, SAMPLE)
    accounts.renew_recovery_code(store)  # leaves a retired data key
    return active_id, retired_id


def main():
    with (
        tempfile.TemporaryDirectory() as temporary_directory,
        patch("signenrol.machine.read_machine_setting", return_value=KIOSK_NAME),
    ):
        directory = Path(temporary_directory)
        with create_test_store(directory / f"{REVISION}.store") as store:
            export_bundle(
                store, directory / f"{ARCHIVE_VERSION}.bundle", populate_store(store), PASSPHRASE
            )
            write_backup(store, directory / f"{ARCHIVE_VERSION}.backup")
        FROZEN_DIRECTORY.mkdir(exist_ok=True)
        for path in directory.iterdir():
            if not (FROZEN_DIRECTORY / path.name).exists():
                print(shutil.copy(path, FROZEN_DIRECTORY))


if __name__ == "__main__":
    main()
