"""The wording of a score between two enrolments, for the window and the PDF."""

from signenrol.domain.scores import format_score
from signenrol.services.duplicates import PairScore
from signenrol.ui.common.record_labels import tr


def format_pair_outcome(score: PairScore) -> str:
    """Return `score` with its limit and its meaning, as one line."""
    if score.is_match:
        text = tr("These look like one signature: score {0}, threshold {1}")
    else:
        text = tr("These look like different signatures: score {0}, threshold {1}")
    return text.format(format_score(score.score), format_score(score.limit))
