"""Store and workflow errors, with one class for each case that a front end handles separately."""

from enum import StrEnum
from uuid import UUID

from signenrol.errors import SignenrolError
from signenrol.signature.acquisition import AcquisitionFailure


class StoreError(SignenrolError):
    """The store rejected a request and changed nothing."""


class StoreNotFoundError(StoreError):
    """No store exists at the given location."""

    code = "store_not_found"


class WrongPassphraseError(StoreError):
    """The passphrase, account name or recovery code is wrong."""

    code = "wrong_passphrase"


class AccountNameRequiredError(StoreError):
    """The store has several accounts, and no account name was given."""

    code = "account_required"


class AccountDisabledError(StoreError):
    """The account was disabled, or got another passphrase, after it signed in."""

    code = "account_disabled"


class AccountPendingError(StoreError):
    """The passphrase is right, but the keys were rotated before the account had a key pair."""

    def __init__(self) -> None:
        super().__init__(
            "The store's keys were replaced before this account first signed in to this version, "
            "so a colleague must sign in with you once."
        )


class NewerVersionError(StoreError):
    """The store or file was written by a later version of the program."""

    code = "newer_version"


class CorruptStoreError(StoreError):
    """The database cannot be read, or has been tampered with."""

    code = "corrupt_store"


class CorruptRecordError(CorruptStoreError):
    """One record is altered, missing or out of date; the others remain usable."""


class StoreUnavailableError(StoreError):
    """The server, disk or directory is unavailable. The same request may succeed later."""

    code = "store_unavailable"


class DatabasePasswordError(StoreUnavailableError):
    """The database server's password is missing or wrong."""


class UnknownSignerError(StoreError):
    """The store has no such signer."""

    code = "unknown_signer"


class DuplicateCustomerReferenceError(StoreError):
    """Another signer already has the customer reference."""

    code = "already_enrolled"

    def __init__(self, signer_id: UUID, customer_reference: str) -> None:
        super().__init__(f"A signer with the reference {customer_reference} is already enrolled.")
        self.signer_id = signer_id


class SignerLockedError(StoreError):
    """The signer cannot make live attempts until a supervisor unlocks them."""

    code = "signer_locked"


class SignerSuspendedError(StoreError):
    """The signer cannot be verified or enrolled again until a supervisor resumes them."""

    code = "signer_suspended"


class InvalidArchiveError(StoreError):
    """A bundle or backup is truncated, altered or of another file type."""

    code = "invalid_archive"


class PermissionDeniedError(SignenrolError):
    """The account's role does not permit the operation."""

    code = "permission_denied"


class AlreadyEnrolledError(SignenrolError):
    """The customer reference is in use, so the signer must be re-enrolled instead."""

    code = "already_enrolled"

    def __init__(self, customer_reference: str, signer_id: UUID) -> None:
        super().__init__(
            f"{customer_reference} is already enrolled, and enrolling again needs an ID check."
        )
        self.signer_id = signer_id


class ConflictError(SignenrolError):
    """The signer has several active enrolments, and a supervisor must choose one."""

    code = "enrolment_conflict"

    def __init__(self) -> None:
        super().__init__(
            "This signer was enrolled at two kiosks, and a supervisor must choose one enrolment."
        )


class ApprovalRequiredError(SignenrolError):
    """The enrolment cannot be saved without a supervisor's approval."""

    code = "approval_required"

    def __init__(self) -> None:
        super().__init__(
            "At the strict level, a high-entropy signature needs a supervisor's approval."
        )


class CaptureRejection(StrEnum):
    """Why a well-formed signature was not accepted as a sample or probe."""

    DUPLICATE = "copy"
    NOT_A_PEN = "not-a-pen"

    @property
    def message(self) -> str:
        """The explanation to show to the signer."""
        if self is CaptureRejection.DUPLICATE:
            return "This is a copy of an earlier sample."
        return "Only the pen can be used here."


class CaptureRejectedError(SignenrolError):
    """The capture is unusable. It does not count as an attempt, and the signer may see `reason`."""

    code = "unusable_signature"

    def __init__(self, reason: AcquisitionFailure | CaptureRejection) -> None:
        super().__init__(reason.message)
        self.reason = reason


class UnknownRequestError(SignenrolError):
    """The client has no such API request."""

    code = "unknown_request"

    def __init__(self) -> None:
        super().__init__("This client has no request with this ID.")


class TransactionConflictError(SignenrolError):
    """An earlier request has the same transaction ID and different content."""

    code = "transaction_conflict"


class NotCancellableError(SignenrolError):
    """The request is completed, or is open at another kiosk."""

    code = "not_cancellable"


class QueueFullError(SignenrolError):
    """The kiosk has the maximum number of open requests."""

    code = "queue_full"


class InvalidReceiptError(SignenrolError):
    """The receipt was altered, or none of the public keys signed it."""

    code = "invalid_receipt"


class DocumentMismatchError(InvalidReceiptError):
    """The receipt is authentic, but does not name the document."""

    code = "document_mismatch"
