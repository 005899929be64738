"""Enrolment and re-enrolment. Nothing is stored before `save`; to cancel, discard the object."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from uuid import UUID, uuid4

from signenrol.domain.enums import AdviceResponse, CaptureSource
from signenrol.domain.errors import ApprovalRequiredError, CaptureRejectedError, CaptureRejection
from signenrol.domain.records import Actor, Consent, Enrolment, IdCheck
from signenrol.domain.signer_row import SignerRow
from signenrol.domain.site import Permission
from signenrol.domain.values import validate_text
from signenrol.errors import InconsistentSamplesError, SignenrolError
from signenrol.formats.options import ReadOptions
from signenrol.formats.pressure_range import (
    PressureRange,
    apply_pressure_range,
    unify_pressure_ranges,
)
from signenrol.formats.reading import read_timed
from signenrol.matching.attack_detection import find_replay_source
from signenrol.quality.model import EntropyCategory, EntropyPrototypes, Quality
from signenrol.services.active_visit import ActiveVisit
from signenrol.services.calibration import get_active_calibration
from signenrol.services.capture_checks import require_live_source, require_usable_signature
from signenrol.services.enrolment_request import (
    EnrolmentRequest,
    create_enrolment_request,
    create_re_enrolment_request,
)
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.services.settings import get_settings
from signenrol.services.signers import load_signer_row
from signenrol.services.templates import create_assessment
from signenrol.signature.model import Signature
from signenrol.verifier.constants import FULL_ENROLMENT_SAMPLES, SecurityLevel
from signenrol.verifier.template import Template, enrol

MAX_RETAKES = 3  # of outlier samples; more would hide the signer's real variability

_RESPONSE_BY_CATEGORY = {
    EntropyCategory.LOW: AdviceResponse.NONE_NEEDED,
    EntropyCategory.MEDIUM: AdviceResponse.KEPT_SIGNATURE,
    EntropyCategory.HIGH: AdviceResponse.ACCEPTED_RISK,
}


@dataclass(frozen=True)
class EnrolmentAssessment:
    """The quality of the captured samples, and what saving them requires."""

    quality: Quality
    prototypes: EntropyPrototypes
    outlier_index: int | None  # the sample to offer for a retake; None if no retakes remain
    excluded_indices: tuple[int, ...]  # samples of another signature, which `save` rejects
    advice_response: AdviceResponse  # what saving will record
    requires_approval: bool


class EnrolmentSession:
    """An enrolment in progress: the consent and samples captured so far."""

    required_sample_count = FULL_ENROLMENT_SAMPLES

    @requires_permission(Permission.SERVE)
    def __init__(self, session: Session, request: EnrolmentRequest) -> None:
        self._session = session
        self._request = request
        self.customer_reference, self.name = request.customer_reference, request.name
        self.settings = get_settings(session)
        self.left_handed = False
        self.visit: ActiveVisit | None = None  # set if an API client asked for this enrolment
        self._consent: Consent | None = None
        self._restart_count = 0
        self._reset_capture()

    def _reset_capture(self) -> None:
        self._live = True
        self.sample_paths: dict[int, Path] = {}  # by index, for samples read from files
        self.remaining_retakes = MAX_RETAKES
        self._set_samples(())

    def _set_samples(self, samples: tuple[Signature, ...]) -> None:
        """Replace the samples, invalidating the template and approval of the previous ones."""
        self.samples = samples
        self._template: Template | None = None
        self._approved_by: Actor | None = None
        self._record_id = uuid4()

    @property
    def is_complete(self) -> bool:
        """Whether all required samples have been captured."""
        return len(self.samples) >= self.required_sample_count

    @property
    def language(self) -> str | None:
        """The language in which consent was given, or `None`."""
        return self._consent.language if self._consent else None

    def was_begun_by(self, other_session: Session) -> bool:
        """Return whether `other_session` has the account and open store of this enrolment."""
        session = self._session
        return (other_session.account.id, other_session.exit_stack) == (
            session.account.id,
            session.exit_stack,
        )

    def give_consent(self, language: str) -> None:
        """Record that the signer agreed to the site's consent text, shown in `language`."""
        consent = self.settings.consent
        language, text = consent.get_translation(language)
        self._consent = Consent(
            text=text, version=consent.version, language=language, given_at=self._session.clock()
        )

    def record_external_consent(self, text: str) -> None:
        """Record consent that was taken elsewhere, as described by `text`."""
        text = validate_text(text, "consent", required=True)
        self._consent = Consent(text=text, given_at=self._session.clock())

    def validate_practice_sample(self, signature: Signature, source: CaptureSource) -> None:
        """Apply the capture checks to `signature` without keeping it."""
        require_live_source(self._session, source)
        require_usable_signature(signature)

    def add_sample(self, signature: Signature, source: CaptureSource) -> None:
        """Append the live `signature`, or raise `CaptureRejectedError`."""
        require_live_source(self._session, source)
        if self.is_complete:
            raise SignenrolError(
                f"All {self.required_sample_count} samples have already been captured."
            )
        self._set_sample(len(self.samples), signature)

    def add_file(
        self,
        path: Path,
        options: ReadOptions | None = None,
        pressure_ranges: Collection[PressureRange] = (),
    ) -> None:
        """Append the signature at `path`. One file makes the whole enrolment non-live.

        The files share one pressure range, with each other and with `pressure_ranges`.
        """
        signature = apply_pressure_range(read_timed(path, options), pressure_ranges)
        try:
            self._set_sample(len(self.samples), signature)
        except SignenrolError as error:
            raise SignenrolError(f"{path}: {error}") from None
        self._set_samples(tuple(unify_pressure_ranges(self.samples)))
        self._live = False
        self.sample_paths[len(self.samples) - 1] = path

    def remove_outlier_files(self) -> list[str]:
        """Remove the files' samples that are unlike the majority, and return a message for each.

        Raise `InconsistentSamplesError` if there is no clear majority.
        """
        messages = []
        while excluded_indices := self._get_template().excluded_indices:
            paths, samples = self.sample_paths, self.samples
            messages += [
                f"{paths[index]} is unlike the other samples, and was left out."
                for index in excluded_indices
            ]
            inlier_indices = self._get_template().reference_indices
            self.sample_paths = dict(enumerate(paths[index] for index in inlier_indices))
            self._set_samples(tuple(samples[index] for index in inlier_indices))
        return messages

    def replace_sample(self, index: int, signature: Signature, source: CaptureSource) -> None:
        """Replace the sample at `index`. If `signature` is rejected, the old sample stays."""
        require_live_source(self._session, source)
        if index not in range(len(self.samples)):
            raise SignenrolError(f"There is no sample {index + 1} to replace.")
        is_retake = index == self._outlier_index
        self._set_sample(index, signature)
        self.remaining_retakes -= is_retake

    def _set_sample(self, index: int, signature: Signature) -> None:
        """Validate `signature` and set it as the sample at `index`."""
        self._require_consent()
        require_usable_signature(signature)
        if find_replay_source(signature, self.samples) is not None:
            raise CaptureRejectedError(CaptureRejection.DUPLICATE)
        self._set_samples((*self.samples[:index], signature, *self.samples[index + 1 :]))

    def _require_consent(self) -> Consent:
        if self._consent is None:
            raise SignenrolError("The signer has not given their consent.")
        return self._consent

    @property
    def _outlier_index(self) -> int | None:
        if self._template is None or self._template.excluded_indices or not self.remaining_retakes:
            return None
        return self._template.references.outlier_index

    def assess_samples(self) -> EnrolmentAssessment:
        """Return the quality of the samples, and whether saving them requires approval.

        Raise `InconsistentSamplesError` if no clear majority of them is one signature.
        """
        quality = self._get_template().quality
        is_strict = get_settings(self._session).level is SecurityLevel.STRICT
        is_high_entropy = quality.effective_category is EntropyCategory.HIGH
        return EnrolmentAssessment(
            quality,
            get_active_calibration(self._session).calibration.prototypes,
            self._outlier_index,
            self._get_template().excluded_indices,
            _RESPONSE_BY_CATEGORY[quality.effective_category],
            requires_approval=is_strict and is_high_entropy and not self._approved_by,
        )

    def _get_template(self) -> Template:
        """Return the template of the current samples, computing it on first use."""
        if self._live and not self.is_complete:
            raise SignenrolError(
                f"Only {len(self.samples)} of {self.required_sample_count} samples are captured."
            )
        if self._template is None:
            self._template = enrol(self.samples, get_active_calibration(self._session).calibration)
        return self._template

    def restart_capture(self) -> None:
        """Discard the samples so that the signer can use another signature. Consent is kept."""
        self._restart_count += 1
        self._reset_capture()

    @requires_permission(Permission.ADMINISTER)
    def approve_samples(self, supervisor: Session) -> None:
        """Record that `supervisor` approves the current samples."""
        self._approved_by = supervisor.account.actor

    @requires_permission(Permission.SERVE)
    def save(self, *, advice_shown: bool = True) -> SignerRow:
        """Store the enrolment and return the signer. After a failure it can be called again.

        `advice_shown` is false if no signer was present to respond to the advice.
        """
        assessment = self.assess_samples()
        if assessment.excluded_indices:
            raise InconsistentSamplesError(
                f"Sample {assessment.excluded_indices[0] + 1} is unlike the others; retake it."
            )
        if assessment.requires_approval:
            raise ApprovalRequiredError
        advice_response = assessment.advice_response
        if not advice_shown and advice_response is not AdviceResponse.NONE_NEEDED:
            advice_response = AdviceResponse.NOT_ASKED
        create_record = partial(
            Enrolment,
            created_at=self._session.clock(),
            assessment=create_assessment(self._get_template()),
            consent=self._require_consent(),
            live=self._live,
            left_handed=self.left_handed,
            advice_response=advice_response,
            restart_count=self._restart_count,
            retake_count=MAX_RETAKES - self.remaining_retakes,
            approved_by=self._approved_by,
        )
        history = self._request.store_enrolment(
            self._session, self._record_id, self.samples, create_record, self.visit
        )
        return load_signer_row(self._session, history)


@requires_permission(Permission.SERVE)
def begin_enrolment(
    session: Session, customer_reference: str, name: str, id_check: IdCheck | None = None
) -> EnrolmentSession:
    """Return an enrolment session for a new signer, or raise `AlreadyEnrolledError`."""
    request = create_enrolment_request(session, customer_reference, name, id_check)
    return EnrolmentSession(session, request)


@requires_permission(Permission.SERVE)
def begin_re_enrolment(
    session: Session,
    signer_id: UUID,
    id_check: IdCheck,
    name: str | None = None,
    *,
    rename: bool = False,
) -> EnrolmentSession:
    """Return an enrolment session for an existing signer, whom `id_check` must confirm.

    The old template stays active until the new one is saved, and is kept in the history.
    With `rename`, saving also changes the signer's name to `name`.
    """
    request = create_re_enrolment_request(session, signer_id, id_check, name, rename=rename)
    return EnrolmentSession(session, request)
