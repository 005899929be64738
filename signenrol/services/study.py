"""The site study as a whole: its progress, its corpus and erasure."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from signenrol.domain.audit import AuditAction
from signenrol.domain.errors import CorruptRecordError
from signenrol.domain.site import Permission
from signenrol.domain.study import (
    SIGNATURES_PER_STAGE,
    StudyStage,
    StudyTask,
    Volunteer,
    count_forgeries,
    find_next_task,
)
from signenrol.domain.values import equals_ignoring_case
from signenrol.errors import SignenrolError
from signenrol.evaluation.sample_size import estimate_writer_count
from signenrol.evaluation.settings import MIN_WRITER_COUNT
from signenrol.services.permissions import internal_step, requires_permission
from signenrol.services.session import Session
from signenrol.store.snapshots import apply_to_snapshots
from signenrol.store.study import StudyTable, open_study
from signenrol.verifier.calibration import load_default_calibration
lazy from signenrol.evaluation.corpus import Corpus, Writer
lazy from signenrol.evaluation.summary import Exclusion

_MARGIN_RANGE = (0.001, 0.1)
_GENUINE_STAGES = (StudyStage.FIRST_DAY, StudyStage.SECOND_DAY)


class VolunteerRow(NamedTuple):
    """A volunteer with what they can do today."""

    volunteer: Volunteer
    task: StudyTask | None
    received_forgery_count: int

    @property
    def is_complete(self) -> bool:
        """Whether the volunteer has signed on both days, and has been imitated."""
        has_signed = self.volunteer.has_completed(StudyStage.SECOND_DAY)
        return has_signed and self.received_forgery_count >= SIGNATURES_PER_STAGE


@dataclass(frozen=True)
class StudyProgress:
    """The volunteers, and how many the study needs."""

    rows: list[VolunteerRow]
    required_count: int  # complete volunteers, for the requested interval and for a calibration
    calibration_count: int  # complete volunteers for a calibration alone

    @property
    def complete_count(self) -> int:
        """The number of complete volunteers."""
        return sum(row.is_complete for row in self.rows)

    @property
    def missing_count(self) -> int:
        """The number of further complete volunteers that the study needs."""
        return max(self.required_count - self.complete_count, 0)


@requires_permission(Permission.REVIEW)
def get_study_progress(session: Session, margin: float) -> StudyProgress:
    """Return the progress towards a 95% interval of ±`margin` on the false accept rate."""
    min_margin, max_margin = _MARGIN_RANGE
    if not min_margin <= margin <= max_margin:
        raise SignenrolError(
            f"The margin must be from {min_margin:.1%} to {max_margin:.0%}, not {margin:.2%}."
        )
    with open_study(session.store) as study:
        volunteers = study.volunteers
    today, forgery_counts = get_local_date(session), count_forgeries(volunteers)
    rows = [
        VolunteerRow(
            volunteer, find_next_task(volunteer, volunteers, today), forgery_counts[volunteer.id]
        )
        for volunteer in volunteers
    ]
    required_count = estimate_writer_count(load_default_calibration(), margin, SIGNATURES_PER_STAGE)
    return StudyProgress(rows, max(required_count, MIN_WRITER_COUNT), MIN_WRITER_COUNT)


@internal_step
def get_local_date(session: Session) -> date:
    """Return today's date in the kiosk's time zone."""
    return session.clock().astimezone().date()


@requires_permission(Permission.REVIEW)
def find_volunteer(session: Session, name: str) -> Volunteer:
    """Return the volunteer called `name`, or raise `SignenrolError`."""
    with open_study(session.store) as study:
        for volunteer in study.volunteers:
            if equals_ignoring_case(volunteer.name, name):
                return volunteer
    raise SignenrolError(f"No volunteer is called {name}.")


@requires_permission(Permission.ADMINISTER)
def erase_study_data(session: Session, volunteer_id: UUID | None) -> list[Path]:
    """Erase `volunteer_id` and the forgeries of their signature, or the whole study if it is None.

    Return the pre-restore snapshots that could not be changed, and so may still hold the data.
    """
    with open_study(session.store, write=True) as study:
        study.erase_volunteers(volunteer_id)
    return apply_to_snapshots(
        session.store.encrypted_database,
        lambda transaction: StudyTable(transaction).erase_volunteers(volunteer_id),
    )


@requires_permission(Permission.REVIEW)
def load_study_corpus(session: Session) -> Corpus:
    """Return the study as a corpus. Writers are named by ID, because reports are not encrypted."""
    session.store.log_action(AuditAction.VIEWED, detail="the site study, for an evaluation")
    writers, exclusions = [], []
    with open_study(session.store) as study:
        for volunteer in study.volunteers:
            if not volunteer.get_samples(StudyStage.SECOND_DAY):
                reason = "They have not signed on a second day."
                exclusions.append(Exclusion(name=str(volunteer.id), reason=reason))
                continue
            try:
                writers.append(_load_writer(study, volunteer))
            except CorruptRecordError as error:
                exclusions.append(Exclusion(name=str(volunteer.id), reason=str(error)))
    if not writers:
        raise SignenrolError("No volunteer of the site study has signed on two days yet.")
    return Corpus("the site study", tuple(writers), tuple(exclusions))


def _load_writer(study: StudyTable, volunteer: Volunteer) -> Writer:
    genuine_samples = [
        sample for stage in _GENUINE_STAGES for sample in volunteer.get_samples(stage)
    ]
    forged_samples = [
        forgery
        for forger in study.volunteers
        for forgery in forger.samples
        if forgery.target_id == volunteer.id
    ]
    writer = Writer.from_signatures(
        str(volunteer.id),
        study.read_signatures(genuine_samples),
        study.read_signatures(forged_samples),
    )
    capture_sessions = tuple(_GENUINE_STAGES.index(sample.stage) + 1 for sample in genuine_samples)
    return replace(writer, capture_sessions=capture_sessions)
