"""The changes that merging a bundle makes to a signer who is already in the store."""

from enum import StrEnum

from signenrol.domain.history import SignerHistory
from signenrol.domain.records import Enrolment


class SignerChange(StrEnum):
    """A change that an import preview names. The command line prints the value."""

    TEMPLATE_REPLACED = "template replaced"
    TEMPLATE_ADAPTED = "template adapted"
    RETIRED = "set aside"
    UNLOCKED = "lock lifted"
    LOCKED = "locked"
    RESUMED = "suspension lifted"
    SUSPENDED = "suspended"
    FRAUD_MARK_WITHDRAWN = "fraud mark withdrawn"
    FRAUD_MARKED = "fraud marked"
    RENAMED = "renamed"

    @property
    def lifts_restriction(self) -> bool:
        """Whether it lifts a lock, suspension or fraud mark, which only a supervisor may import."""
        return self in (
            SignerChange.UNLOCKED,
            SignerChange.RESUMED,
            SignerChange.FRAUD_MARK_WITHDRAWN,
        )

    @property
    def needs_confirmation(self) -> bool:
        """Whether it can change who is accepted under the customer reference."""
        return self not in (SignerChange.LOCKED, SignerChange.SUSPENDED, SignerChange.FRAUD_MARKED)


def list_changes(local: SignerHistory, merged: SignerHistory) -> tuple[SignerChange, ...]:
    """Return the changes from the `local` history to the `merged` one."""
    old_template, new_template = local.active_template, merged.active_template
    old_enrolments, new_enrolments = (
        history.get_active_records(Enrolment) for history in (local, merged)
    )
    is_replaced = new_enrolments != old_enrolments and len(new_enrolments) == 1
    old_fraud_ids, new_fraud_ids = local.fraudulent_attempt_ids, merged.fraudulent_attempt_ids
    changes = {
        SignerChange.TEMPLATE_REPLACED: is_replaced,
        SignerChange.TEMPLATE_ADAPTED: new_template.enrolment == old_template.enrolment
        and new_template.adaptation_sample_ids != old_template.adaptation_sample_ids,
        SignerChange.RETIRED: merged.retired and not local.retired,
        SignerChange.UNLOCKED: local.locked and not merged.locked,
        SignerChange.LOCKED: merged.locked and not local.locked,
        SignerChange.RESUMED: local.suspended and not merged.suspended,
        SignerChange.SUSPENDED: merged.suspended and not local.suspended,
        SignerChange.FRAUD_MARK_WITHDRAWN: bool(old_fraud_ids - new_fraud_ids),
        SignerChange.FRAUD_MARKED: bool(new_fraud_ids - old_fraud_ids),
        SignerChange.RENAMED: (merged.customer_reference, merged.name)
        != (local.customer_reference, local.name),
    }
    return tuple(change for change, applies in changes.items() if applies)
