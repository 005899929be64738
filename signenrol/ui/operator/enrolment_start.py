"""The steps between the customer form and the consent text: the look-up and the ID check."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from signenrol.domain.errors import AlreadyEnrolledError
from signenrol.domain.records import IdCheck
from signenrol.domain.signer_row import SignerRow
from signenrol.services.enrolment import EnrolmentSession, begin_enrolment, begin_re_enrolment
from signenrol.services.manual_checks import record_id_check
from signenrol.services.session import Session
from signenrol.services.signer_index import load_signer_index
from signenrol.services.signers import find_signer
from signenrol.ui.common.dialogs import request_confirmation
from signenrol.ui.common.formatting import isolate_bidi
from signenrol.ui.common.record_labels import format_signer
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.operator.id_check_dialog import IdentifiedSigner, request_id_check

_MAX_SIMILAR_COUNT = 3  # more would push the dialog off a small screen


class EnrolmentStarter(QObject):
    """Opens its dialogs over `page`, and emits `started` once an ID check has confirmed."""

    started = Signal(object, object)  # the EnrolmentSession, and the SignerRow if already enrolled
    failed = Signal(str)

    def __init__(self, page: QWidget, session: Session) -> None:
        super().__init__(page)
        self.task = BackgroundTask(self)
        self._page, self._session = page, session

    def look_up_customer(self, customer_reference: str, name: str) -> None:
        """Check the ID of a new customer, or offer to enrol an existing one again."""
        session = self._session

        def find_customer() -> SignerRow | tuple[EnrolmentSession, list[SignerRow]]:
            try:
                unchecked_enrolment = begin_enrolment(session, customer_reference, name)
            except AlreadyEnrolledError:
                return find_signer(session, customer_reference)
            return unchecked_enrolment, load_signer_index(session).find_similar_names(name)

        def handle_result(result: SignerRow | tuple[EnrolmentSession, list[SignerRow]]) -> None:
            if isinstance(result, SignerRow):
                self._offer_re_enrolment(result, name.strip())
            else:
                self._check_new_customer(*result)

        self.task.run(find_customer, handle_result, self.failed.emit)

    def start_re_enrolment(self, identified: IdentifiedSigner) -> None:
        """Enrol a signer again whose ID check is already recorded."""
        signer, id_check = identified
        self.task.run(
            partial(begin_re_enrolment, self._session, signer.id, id_check),
            lambda enrolment: self.started.emit(enrolment, signer),
            self.failed.emit,
        )

    def _check_new_customer(self, customer: EnrolmentSession, similar: list[SignerRow]) -> None:
        warning_lines = [format_signer(signer) for signer in similar[:_MAX_SIMILAR_COUNT]]
        if similar:
            heading = self.tr("Is this customer already enrolled? Similar names: {}.")
            warning_lines.insert(0, heading.format(len(similar)))
        request_id_check(
            self._page,
            customer,
            self.tr("Continue"),
            partial(begin_enrolment, self._session, customer.customer_reference, customer.name),
            lambda enrolment: self.started.emit(enrolment, None),
            "\n".join(warning_lines),
        )

    def _offer_re_enrolment(self, signer: SignerRow, name: str) -> None:
        text = self.tr(
            "This reference is already enrolled, as {}. To replace their signature, first check "
            "their ID. The old one stays in force until the new one is saved."
        ).format(isolate_bidi(signer.name))
        title, check_id = self.tr("Already enrolled"), partial(self._check_signer, signer, name)
        request_confirmation(self._page, title, text, self.tr("Check ID"), check_id)

    def _check_signer(self, signer: SignerRow, name: str) -> None:
        def begin_or_record(id_check: IdCheck) -> EnrolmentSession | IdCheck:
            if not id_check.confirmed:  # so that staff are warned at this signer's next visit
                return record_id_check(self._session, signer.id, id_check)
            return begin_re_enrolment(self._session, signer.id, id_check, name, rename=True)

        def handle_result(result: EnrolmentSession | IdCheck) -> None:
            if isinstance(result, IdCheck):
                self.failed.emit(
                    self.tr(
                        "Enrolling again needs an ID check that confirms who they are. "
                        "The failed check is recorded."
                    )
                )
            else:
                self.started.emit(result, signer)

        warning = self.tr(
            "Their name will change from {} to {}. Go on only with proof that both are the same "
            "person; otherwise check the reference."
        ).format(isolate_bidi(signer.name), isolate_bidi(name))
        request_id_check(
            self._page,
            signer._replace(name=name),
            self.tr("Enrol again"),
            begin_or_record,
            handle_result,
            warning if name != signer.name else "",
        )
