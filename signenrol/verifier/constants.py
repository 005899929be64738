"""Template sizes, security levels, the algorithm version and test splits. Imports no library."""

from collections.abc import Collection, Sequence
from enum import StrEnum

MIN_ENROLMENT_SAMPLES = 5  # below a full enrolment, the entropy category is provisional
FULL_ENROLMENT_SAMPLES = 10
MAX_ENROLMENT_SAMPLES = 30
MAX_ADAPTATION_SAMPLES = 6  # signatures added to a template after an ID check
VISIT_ATTEMPT_COUNT = 5  # forgeries in one visit, for the false accept rate of a visit

# Increment this when a quality measure or a feature changes. Stores then recompute their quality
# records, and a site's own calibration becomes invalid.
ALGORITHM_VERSION = 2


class SecurityLevel(StrEnum):
    """An operating point, calibrated to a false accept rate on skilled forgeries."""

    RELAXED = "relaxed"
    STANDARD = "standard"
    STRICT = "strict"

    @property
    def target_false_accept_rate(self) -> float:
        """The fraction of skilled forgeries that the level's threshold is set to accept."""
        return {"relaxed": 0.05, "standard": 0.025, "strict": 0.01}[self]


def select_probe_indices(
    genuine_count: int, reference_indices: Collection[int], capture_sessions: Sequence[int] = ()
) -> list[int]:
    """Return the indices of the genuine signatures that test a template of `reference_indices`.

    A full enrolment is tested on other `capture_sessions`, as at a kiosk, if there are any. A
    smaller one is tested on all other signatures, as in published results.
    """
    indices = [index for index in range(genuine_count) if index not in reference_indices]
    if not capture_sessions or len(reference_indices) < FULL_ENROLMENT_SAMPLES:
        return indices
    enrolment_sessions = {capture_sessions[index] for index in reference_indices}
    return [i for i in indices if capture_sessions[i] not in enrolment_sessions] or indices
