"""A temporary store of synthetic signers, with enough history to try every page.

The history is generated through the real workflows, so every score is computed by the verifier.
"""

from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self
from uuid import UUID, uuid4

from signenrol.domain.consent import ConsentText
from signenrol.domain.enums import CaptureSource, IdDocument
from signenrol.domain.records import Consent, Enrolment, IdCheck, ReviewVerdict
from signenrol.domain.site import Permission
from signenrol.domain.values import get_utc_now
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.store.opening import create_store
from signenrol.verifier.constants import FULL_ENROLMENT_SAMPLES

# Lazy: the login page imports this module, and must not wait for Numba.
lazy from signenrol.services import api_clients
lazy from signenrol.services.demo_signatures import DemoSignatureGenerator, format_demo_identity
lazy from signenrol.services.enrolment import begin_enrolment
lazy from signenrol.services.enrolment_request import create_enrolment_request
lazy from signenrol.services.review import record_finding
lazy from signenrol.services.templates import create_assessment
lazy from signenrol.services.verification import NextStep, VerificationSession
lazy from signenrol.verifier.template import enrol

DEMO_ACCOUNT = "demo"
DEMO_PASSPHRASE = "signenrol demo"
_API_CLIENT_NAME = "Demo client"
_KIOSK_NAME = "Demo kiosk"

# For each demo signer: days since enrolment, language, and the attempts since then: g for a genuine
# signature and f for a forgery.
_SCENARIOS = (
    (420, "en", "ggggg"),
    (300, "en", "ggfg"),
    (210, "fr", "gg"),
    (2100, "de", "g"),
    (150, "es", "gfff"),
    (90, "en", "g"),
    (45, "en", "fffff"),
    (12, "de", ""),
    (3, "fr", ""),
)
_OUTLIER_SIGNER_NUMBER, _OUTLIER_SAMPLE_INDEX = 8, 6
_OUTLIER_WRITER_SEED = "another hand"  # seeds the signer who writes that sample
_FINDINGS = {  # by signer number
    1: (ReviewVerdict.APPROVED, ""),
    6: (ReviewVerdict.RE_ENROL, "Synthetic note: ask for the full name at the next visit."),
}


@dataclass(frozen=True, repr=False)
class DemoApi:
    """The settings with which the demo runs the local API."""

    port: int
    token: str
    origins: tuple[str, ...] = ()


@dataclass(eq=False, repr=False)
class DemoSession(Session):
    """A session that also accepts pointer input, and has synthetic signatures to play back."""

    signatures: DemoSignatureGenerator = field(kw_only=True)

    @classmethod
    @requires_permission(Permission.ANY_ROLE)
    def from_session(cls, session: Session) -> Self:
        """Return a demo session with the store, account and resources of `session`."""
        return cls(
            session.store,
            session.account,
            session.exit_stack,
            session.clock,
            signatures=DemoSignatureGenerator(),
        )

    @property
    def is_demo(self) -> bool:
        """Whether the store is a temporary demo store."""
        return True


@requires_permission(Permission.ANY_ROLE)
def get_demo_signatures(session: Session) -> DemoSignatureGenerator | None:
    """Return the signature generator of a demo `session`, or `None` for a real store."""
    return session.signatures if isinstance(session, DemoSession) else None


def open_demo(api: DemoApi | None = None) -> DemoSession:
    """Return a session on a new demo store, with `api` enabled. Closing it deletes the store."""
    with ExitStack() as exit_stack:
        directory = exit_stack.enter_context(TemporaryDirectory(prefix="signenrol-demo-"))
        path = Path(directory) / "demo.db"
        store, _ = create_store(path, DEMO_ACCOUNT, DEMO_PASSPHRASE, is_demo=True)
        store.encrypted_database.kiosk_name = _KIOSK_NAME
        session = Session.from_store(store)
        exit_stack.enter_context(session)
        demo_session = DemoSession.from_session(session)
        if api:
            _enable_api(demo_session, api)
        _populate_store(demo_session)
        demo_session.exit_stack = exit_stack.pop_all()
    return demo_session


def _enable_api(session: Session, api: DemoApi) -> None:
    api_clients.set_api_port(session, api.port)
    api_clients.register_client(session, _API_CLIENT_NAME, api.token)
    for origin in api.origins:
        api_clients.add_origin(session, origin)


class _OffsetClock:
    """A clock that runs `days_ago` days behind the real time."""

    days_ago = 0.0

    def __call__(self) -> datetime:
        return get_utc_now() - timedelta(days=self.days_ago)


def _populate_store(session: DemoSession) -> None:
    """Enrol, verify and review the demo signers at past dates."""
    clock = _OffsetClock()
    session = replace(session, clock=clock)
    for signer_number, (age_days, language, attempt_codes) in enumerate(_SCENARIOS, start=1):
        clock.days_ago = age_days
        has_outlier = signer_number == _OUTLIER_SIGNER_NUMBER
        store_signer = _store_signer_with_outlier if has_outlier else _enrol_demo_signer
        signer_id = store_signer(session, signer_number, language)
        verification = VerificationSession(session, session.store.read_history(signer_id))
        for attempt_code in attempt_codes:
            clock.days_ago -= age_days / (len(attempt_codes) + 1)
            _simulate_attempt(verification, session.signatures, genuine=attempt_code == "g")
        if signer_number in _FINDINGS:
            clock.days_ago = 1
            record_finding(session, signer_id, *_FINDINGS[signer_number])


def _enrol_demo_signer(session: DemoSession, signer_number: int, language: str) -> UUID:
    """Enrol the signer `signer_number` with consent in `language`, and return their ID."""
    enrolment = begin_enrolment(session, *format_demo_identity(signer_number))
    enrolment.give_consent(language)
    while not enrolment.is_complete:
        sample = session.signatures.generate_genuine(enrolment.customer_reference)
        enrolment.add_sample(sample, CaptureSource.POINTER)
    return enrolment.save().id


def _store_signer_with_outlier(session: DemoSession, signer_number: int, language: str) -> UUID:
    """Store the signer `signer_number` with one sample by another writer, and return their ID.

    The wizard rejects such a sample, so this simulates an enrolment by an earlier release.
    """
    request = create_enrolment_request(session, *format_demo_identity(signer_number), None)
    samples = [
        session.signatures.generate_genuine(
            _OUTLIER_WRITER_SEED if index == _OUTLIER_SAMPLE_INDEX else request.customer_reference
        )
        for index in range(FULL_ENROLMENT_SAMPLES)
    ]
    consent = ConsentText()
    language, text = consent.get_translation(language)
    create_record = partial(
        Enrolment,
        created_at=session.clock(),
        assessment=create_assessment(enrol(samples)),
        consent=Consent(
            text=text, version=consent.version, language=language, given_at=session.clock()
        ),
        live=True,
    )
    return request.store_enrolment(session, uuid4(), samples, create_record).id


def _simulate_attempt(
    verification: VerificationSession, generator: DemoSignatureGenerator, *, genuine: bool
) -> None:
    """Verify a `genuine` or forged probe, and record an ID check if one is due."""
    generate_probe = generator.generate_genuine if genuine else generator.generate_forgery
    probe = generate_probe(verification.signer.customer_reference)
    verification.verify_probe(probe, CaptureSource.POINTER)
    if verification.retry_state.next_step is NextStep.CHECK_ID:
        verification.record_id_check(IdCheck(document=IdDocument.PASSPORT, confirmed=genuine))
