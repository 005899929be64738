"""A site study: volunteers, their signatures, and the protocol that orders their steps."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID, uuid4

from pydantic import AwareDatetime, Field

from signenrol.domain.consent import ConsentText
from signenrol.domain.values import StoredModel
from signenrol.verifier.constants import FULL_ENROLMENT_SAMPLES

SIGNATURES_PER_STAGE = FULL_ENROLMENT_SAMPLES

# Model-written in every language.
STUDY_CONSENT = ConsentText(
    texts={
        "en": "I volunteer for a study of how often this office’s signature check errs. I will "
        "make up a signature that I use nowhere else, write it on two days, and imitate a "
        "colleague’s. The office records how the pen moves and presses, and colleagues will watch "
        "my study signature and practise it. It is kept encrypted, apart from customers’ data, "
        "and never used to identify me. I may refuse without any disadvantage, and have my data "
        "erased at any time.",
        "fr": "Je participe volontairement à une étude sur les erreurs de la vérification de "
        "signature de ce service. J’invente une signature que je n’utilise nulle part ailleurs, je "
        "la trace deux jours différents et j’imite celle d’un collègue. Le service enregistre le "
        "mouvement et la pression du stylet, et des collègues regarderont ma signature d’étude et "
        "s’y exerceront. Elle est conservée chiffrée, à part des données des clients, et ne sert "
        "jamais à m’identifier. Je peux refuser sans aucun désavantage et faire effacer mes "
        "données à tout moment.",
        "es": "Participo voluntariamente en un estudio sobre los errores de la comprobación de "
        "firmas de esta oficina. Inventaré una firma que no uso en ningún otro sitio, la escribiré "
        "en dos días e imitaré la de un colega. La oficina registra el movimiento y la presión del "
        "lápiz, y mis colegas verán mi firma del estudio y la practicarán. Se guarda cifrada, "
        "aparte de los datos de clientes, y nunca se usa para identificarme. Puedo negarme sin "
        "ningún perjuicio y pedir que se borren mis datos en cualquier momento.",
        "de": "Ich nehme freiwillig an einer Studie zu den Fehlern der Unterschriftsprüfung dieser "
        "Stelle teil. Ich erfinde eine Unterschrift, die ich sonst nirgends verwende, schreibe sie "
        "an zwei Tagen und ahme die einer anderen Person nach. Die Stelle speichert Bewegung und "
        "Druck des Stifts, und andere Teilnehmende sehen und üben meine Studienunterschrift. Sie "
        "wird verschlüsselt und getrennt von Kundendaten aufbewahrt und nie zu meiner "
        "Identifizierung verwendet. Ich kann ohne Nachteil ablehnen und meine Daten jederzeit "
        "löschen lassen.",
    }
)


class StudyStage(StrEnum):
    """A part of the protocol, with `SIGNATURES_PER_STAGE` signatures. The values are stored."""

    FIRST_DAY = "first-day"
    SECOND_DAY = "second-day"
    FORGERY = "forgery"


class StudySample(StoredModel):
    """The metadata of one stored signature."""

    signature_id: UUID = Field(default_factory=uuid4)
    stage: StudyStage
    captured_on: date
    target_id: UUID | None = None  # the volunteer whom a forgery imitates


class Volunteer(StoredModel):
    """A participant, their consent, and every signature that they wrote."""

    id: UUID = Field(default_factory=uuid4)
    name: str
    consented_at: AwareDatetime
    consent_text: str
    language: str
    samples: tuple[StudySample, ...] = ()

    def get_samples(self, stage: StudyStage) -> list[StudySample]:
        """Return the samples of `stage`, in signing order."""
        return [sample for sample in self.samples if sample.stage is stage]

    def has_completed(self, stage: StudyStage) -> bool:
        """Return whether the volunteer has written all signatures of `stage`."""
        return len(self.get_samples(stage)) >= SIGNATURES_PER_STAGE

    def __repr_args__(self) -> list[tuple[str, UUID]]:
        return [("id", self.id)]  # a repr can appear in logs and tracebacks


class StudyTask(NamedTuple):
    """The signatures that a volunteer can write now."""

    stage: StudyStage
    completed_count: int
    target_id: UUID | None = None


def count_forgeries(volunteers: Sequence[Volunteer]) -> Counter[UUID]:
    """Return the number of forgeries that `volunteers` wrote, by the ID of their target."""
    return Counter(
        sample.target_id
        for volunteer in volunteers
        for sample in volunteer.samples
        if sample.target_id
    )


def find_next_task(
    volunteer: Volunteer, volunteers: Sequence[Volunteer], today: date
) -> StudyTask | None:
    """Return the task of `volunteer` on `today`, or None if they must wait or have finished."""
    first_day_samples = volunteer.get_samples(StudyStage.FIRST_DAY)
    if not volunteer.has_completed(StudyStage.FIRST_DAY):
        return StudyTask(StudyStage.FIRST_DAY, len(first_day_samples))
    if volunteer.has_completed(StudyStage.SECOND_DAY):
        return _find_forgery_task(volunteer, volunteers)
    if any(sample.captured_on == today for sample in first_day_samples):
        return None
    return StudyTask(StudyStage.SECOND_DAY, len(volunteer.get_samples(StudyStage.SECOND_DAY)))


def _find_forgery_task(volunteer: Volunteer, volunteers: Sequence[Volunteer]) -> StudyTask | None:
    """Return an unfinished set of forgeries, or a new set for the least imitated colleague.

    Ties go to the next colleague in `volunteers`, so that everybody is imitated once. A second set
    is offered only while a colleague has not been imitated.
    """
    written_counts = count_forgeries([volunteer])
    for target_id, forgery_count in written_counts.items():
        if forgery_count < SIGNATURES_PER_STAGE:
            return StudyTask(StudyStage.FORGERY, forgery_count, target_id)
    index, received_counts = volunteers.index(volunteer), count_forgeries(volunteers)
    target_ids = [
        colleague.id
        for colleague in (*volunteers[index + 1 :], *volunteers[:index])
        if colleague.has_completed(StudyStage.FIRST_DAY)
        and not (written_counts and received_counts[colleague.id])
    ]
    if not target_ids:
        return None
    return StudyTask(StudyStage.FORGERY, 0, min(target_ids, key=received_counts.__getitem__))
