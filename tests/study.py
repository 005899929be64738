"""A site study of synthetic volunteers, written through the services."""

from datetime import timedelta

from signenrol.domain.enums import CaptureSource
from signenrol.domain.study import StudyStage
from signenrol.services.study import find_volunteer
from signenrol.services.study_visit import StudyAction, StudyVisit
from tests.stores import get_synthetic_signer


def get_volunteer_name(seed):
    return f"Synthetic volunteer {seed}"


def advance_one_day(session):
    clock = session.clock
    session.clock = lambda: clock() + timedelta(days=1)


def generate_signature(step, seed, target_seed):
    """Return what the volunteer `seed` writes at `step`."""
    index = step.number + 100 * (step.action is StudyAction.PRACTISE)
    if step.stage is StudyStage.FORGERY:
        return get_synthetic_signer(target_seed).generate_forgery(index)
    return get_synthetic_signer(seed).generate_genuine(
        index, int(step.stage is StudyStage.SECOND_DAY)
    )


def complete_steps(visit, seed, target_seed=None):
    """Sign until `visit` asks for no signature, and return its last step."""
    while visit.step.action in (StudyAction.PRACTISE, StudyAction.SIGN):
        visit.submit_signature(generate_signature(visit.step, seed, target_seed), CaptureSource.PEN)
    return visit.step


def complete_first_day(session, seed):
    visit = StudyVisit(session, get_volunteer_name(seed))
    visit.give_consent("en")
    return complete_steps(visit, seed)


def resume_visit(session, seed):
    name = get_volunteer_name(seed)
    return StudyVisit(session, name, find_volunteer(session, name).id)


def complete_study(session, seeds):
    """Take the volunteers `seeds` through both days. Each imitates the next one."""
    for seed in seeds:
        complete_first_day(session, seed)
    advance_one_day(session)
    for seed, target_seed in zip(seeds, [*seeds[1:], seeds[0]], strict=True):
        complete_steps(resume_visit(session, seed), seed, target_seed)
