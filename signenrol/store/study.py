"""The site study's volunteers and signatures, as attachments that belong to no signer."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from uuid import UUID

from signenrol.domain.audit import AuditAction
from signenrol.domain.study import StudySample, Volunteer
from signenrol.domain.values import parse_stored_json
from signenrol.signature.model import Signature
from signenrol.store.attachments import Attachment
from signenrol.store.crypto import create_corrupt_record_error
from signenrol.store.signature_codec import decode_signature, encode_signature
from signenrol.store.store import Store
from signenrol.store.transaction import StoreTransaction

VOLUNTEER_KIND, SIGNATURE_KIND = "study-volunteer", "study-signature"  # stored


class StudyTable:
    """The study during one transaction. `volunteers` is in the order of their consent."""

    def __init__(self, transaction: StoreTransaction) -> None:
        self._transaction = transaction
        volunteers = (
            parse_stored_json(Volunteer, attachment.content, "A volunteer's record")
            for attachment in transaction.attachments.read_all(VOLUNTEER_KIND)
        )
        self.volunteers = sorted(
            volunteers, key=lambda volunteer: (volunteer.consented_at, volunteer.id)
        )

    def read_signatures(self, samples: Iterable[StudySample]) -> list[Signature]:
        """Return the signatures of `samples`, in order. Raise if any is corrupt or missing."""
        signatures = []
        for sample in samples:
            attachment = self._transaction.attachments.find(SIGNATURE_KIND, sample.signature_id.hex)
            if attachment is None:
                raise create_corrupt_record_error("A signature of the study")
            signatures.append(decode_signature(attachment.content))
        return signatures

    def add_volunteer(self, volunteer: Volunteer) -> None:
        """Store the new `volunteer`, and audit that."""
        self._save_volunteer(volunteer)
        self._log_change(f"volunteer {volunteer.id} joined")

    def add_sample(self, volunteer: Volunteer, sample: StudySample, signature: Signature) -> None:
        """Store `signature` as `sample` of `volunteer`."""
        content = encode_signature(signature)
        self._transaction.save_attachments(
            [Attachment(SIGNATURE_KIND, sample.signature_id.hex, content)]
        )
        self._save_volunteer(volunteer.model_copy(update={"samples": (*volunteer.samples, sample)}))

    def delete_samples(
        self, volunteer: Volunteer, should_delete: Callable[[StudySample], bool]
    ) -> None:
        """Delete the samples of `volunteer` for which `should_delete` is true."""
        if keys := [
            sample.signature_id.hex for sample in volunteer.samples if should_delete(sample)
        ]:
            self._transaction.attachments.delete(SIGNATURE_KIND, keys)
            samples = tuple(sample for sample in volunteer.samples if not should_delete(sample))
            self._save_volunteer(volunteer.model_copy(update={"samples": samples}))

    def erase_volunteers(self, volunteer_id: UUID | None) -> None:
        """Erase `volunteer_id` and the forgeries of their signature, or everybody if it is None."""
        for volunteer in list(self.volunteers):
            if volunteer_id in (None, volunteer.id):
                self.delete_samples(volunteer, lambda _: True)
                self._transaction.attachments.delete(VOLUNTEER_KIND, [volunteer.id.hex])
                self._log_change(f"volunteer {volunteer.id} erased")
            else:
                self.delete_samples(volunteer, lambda sample: sample.target_id == volunteer_id)

    def _save_volunteer(self, volunteer: Volunteer) -> None:
        attachment = Attachment(VOLUNTEER_KIND, volunteer.id.hex, volunteer.to_bytes())
        self._transaction.save_attachments([attachment])
        self.volunteers = list(
            (
                {stored_volunteer.id: stored_volunteer for stored_volunteer in self.volunteers}
                | {volunteer.id: volunteer}
            ).values()
        )

    def _log_change(self, detail: str) -> None:
        self._transaction.audit.log_action(AuditAction.STUDY_CHANGED, detail=detail)


@contextmanager
def open_study(store: Store, *, write: bool = False) -> Iterator[StudyTable]:
    """Yield the study of `store`. Changes are saved atomically at the end of the block."""
    with store.open_transaction(write=write) as transaction:
        yield StudyTable(transaction)
