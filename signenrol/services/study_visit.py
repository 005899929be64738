"""One volunteer's visit to the site study. Each signature is stored as soon as it is written."""

from enum import Enum, auto
from typing import NamedTuple
from uuid import UUID

from signenrol.domain.enums import CaptureSource
from signenrol.domain.errors import CaptureRejectedError, CaptureRejection
from signenrol.domain.site import Permission
from signenrol.domain.study import (
    SIGNATURES_PER_STAGE,
    STUDY_CONSENT,
    StudySample,
    StudyStage,
    StudyTask,
    Volunteer,
    find_next_task,
)
from signenrol.domain.values import equals_ignoring_case, validate_label
from signenrol.errors import SignenrolError
from signenrol.services.capture_checks import require_live_source, require_usable_signature
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.services.settings import get_settings
from signenrol.services.study import get_local_date
from signenrol.signature.model import Signature
from signenrol.store.study import StudyTable, open_study
lazy from signenrol.matching.references import ReferenceSet
lazy from signenrol.services.duplicate_search import is_enrolled_signature

FORGERY_PRACTICE_COUNT = 3
_FIRST_DAY_PRACTICE_COUNT = 3  # the volunteer has just made the signature up


class StudyAction(Enum):
    """What the volunteer is asked to do."""

    CONSENT = auto()
    PRACTISE = auto()  # the signature is not stored
    SIGN = auto()
    RESTART = auto()  # the first day's signatures were unusable, and are deleted
    FINISH = auto()


class StudyStep(NamedTuple):
    """The next step of a visit: signature `number` of `total`, for the two signing actions."""

    action: StudyAction
    stage: StudyStage = StudyStage.FIRST_DAY
    number: int = 0
    total: int = 0
    model: Signature | None = None  # the colleague's study signature to imitate


class StudyVisit:
    """Guides the volunteer called `name`, who is new unless `volunteer_id` is given."""

    @requires_permission(Permission.ADMINISTER)
    def __init__(self, session: Session, name: str, volunteer_id: UUID | None = None) -> None:
        self._session, self._volunteer_id = session, volunteer_id
        self.name = validate_label(name, "name")
        self.settings = get_settings(session)
        self.language: str | None = None
        self._practice_counts: dict[StudyStage, int] = {}
        self._is_finished = False
        with open_study(session.store) as study:
            if volunteer_id:
                self.language = self._get_volunteer(study).language
                self.step = self._find_step(study)
            else:
                self._require_unused_name(study)
                self.step = StudyStep(StudyAction.CONSENT)

    @requires_permission(Permission.ADMINISTER)
    def give_consent(self, language: str) -> StudyStep:
        """Store the volunteer with the consent text in `language`, and return the next step."""
        language, text = STUDY_CONSENT.get_translation(language)
        volunteer = Volunteer(
            name=self.name, consented_at=self._session.clock(), consent_text=text, language=language
        )
        with open_study(self._session.store, write=True) as study:
            self._require_unused_name(study)
            study.add_volunteer(volunteer)
        self._volunteer_id = volunteer.id
        return self.advance_step()

    @requires_permission(Permission.ADMINISTER)
    def submit_signature(self, signature: Signature, source: CaptureSource) -> StudyStep:
        """Take `signature` for the current step, and return the next step."""
        require_live_source(self._session, source)
        require_usable_signature(signature)
        stage = self.step.stage
        if self.step.action is StudyAction.PRACTISE:
            self._practice_counts[stage] = self.step.number
        elif self.step.action is not StudyAction.SIGN:
            raise SignenrolError("This step of the study takes no signature.")
        elif not self._store_signature(signature):
            self._practice_counts.clear()
            self.step = StudyStep(StudyAction.RESTART)
            return self.step
        return self.advance_step()

    @requires_permission(Permission.ADMINISTER)
    def advance_step(self) -> StudyStep:
        """Set `step` from the stored state of the study, and return it."""
        with open_study(self._session.store) as study:
            self.step = self._find_step(study)
        return self.step

    def _store_signature(self, signature: Signature) -> bool:
        """Store `signature`, or delete the unusable first day that it ends and return False."""
        store, stage = self._session.store, self.step.stage
        with open_study(store) as study:
            earlier_signatures = study.read_signatures(
                self._get_volunteer(study).get_samples(stage)
            )
        if signature in earlier_signatures:
            raise CaptureRejectedError(CaptureRejection.DUPLICATE)
        is_last = self.step.number == SIGNATURES_PER_STAGE
        is_usable = not (
            stage is StudyStage.FIRST_DAY and is_last
        ) or self._is_usable_forgery_target([*earlier_signatures, signature])
        with open_study(store, write=True) as study:
            volunteer, task = self._get_volunteer(study), self._find_task(study)
            if task is None or task != self._task:
                raise SignenrolError("The study was changed elsewhere; continue this visit again.")
            if is_usable:
                today = get_local_date(self._session)
                sample = StudySample(stage=stage, captured_on=today, target_id=task.target_id)
                study.add_sample(volunteer, sample, signature)
            else:
                study.delete_samples(volunteer, lambda _: True)
        self._is_finished = stage is StudyStage.FORGERY and is_last
        return is_usable

    def _is_usable_forgery_target(self, samples: list[Signature]) -> bool:
        """Return whether `samples` are one signature, and one that colleagues may be shown."""
        is_consistent = ReferenceSet.from_samples(samples).is_consistent
        return is_consistent and not is_enrolled_signature(self._session, samples)

    def _find_step(self, study: StudyTable) -> StudyStep:
        self._task = task = self._find_task(study)
        if task is None or self._is_finished:
            has_signed_twice = self._get_volunteer(study).has_completed(StudyStage.SECOND_DAY)
            next_stage = StudyStage.FORGERY if has_signed_twice else StudyStage.SECOND_DAY
            return StudyStep(StudyAction.FINISH, next_stage)
        target_signature, required_practice_count = None, 0
        if task.target_id:
            [target] = [
                colleague for colleague in study.volunteers if colleague.id == task.target_id
            ]
            samples = study.read_signatures(target.get_samples(StudyStage.FIRST_DAY))
            # A reference, and so not a sample that the verifier would exclude.
            target_signature = samples[ReferenceSet.from_samples(samples).reference_indices[-1]]
            required_practice_count = FORGERY_PRACTICE_COUNT
        elif task == StudyTask(StudyStage.FIRST_DAY, 0):
            required_practice_count = _FIRST_DAY_PRACTICE_COUNT
        if (practice_count := self._practice_counts.get(task.stage, 0)) < required_practice_count:
            return StudyStep(
                StudyAction.PRACTISE,
                task.stage,
                practice_count + 1,
                required_practice_count,
                target_signature,
            )
        number = task.completed_count + 1
        return StudyStep(
            StudyAction.SIGN, task.stage, number, SIGNATURES_PER_STAGE, target_signature
        )

    def _find_task(self, study: StudyTable) -> StudyTask | None:
        today = get_local_date(self._session)
        return find_next_task(self._get_volunteer(study), study.volunteers, today)

    def _get_volunteer(self, study: StudyTable) -> Volunteer:
        for volunteer in study.volunteers:
            if volunteer.id == self._volunteer_id:
                return volunteer
        raise SignenrolError(f"{self.name} is no longer in the study.")

    def _require_unused_name(self, study: StudyTable) -> None:
        if any(equals_ignoring_case(volunteer.name, self.name) for volunteer in study.volunteers):
            raise SignenrolError(f"A volunteer is already called {self.name}.")
