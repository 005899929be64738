"""The store's own signers as an evaluation corpus."""

from signenrol.domain.audit import AuditAction
from signenrol.domain.errors import CorruptRecordError, UnknownSignerError
from signenrol.domain.progress import ProgressCallback, track_progress
from signenrol.domain.records import Attempt
from signenrol.domain.site import Permission
from signenrol.domain.summary import SignerSummary
from signenrol.evaluation.corpus import Corpus, Writer
from signenrol.evaluation.summary import Exclusion
from signenrol.services.adaptation import is_confirmed_genuine
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session

MAX_WRITER_COUNT = 1000  # signatures are held in memory; more barely narrows an interval


@requires_permission(Permission.REVIEW)
def load_store_corpus(
    session: Session, progress_callback: ProgressCallback | None = None
) -> Corpus:
    """Return the most recently active signers as a corpus.

    Writers are named by signer ID, because evaluation reports are not encrypted.
    """
    session.store.log_action(AuditAction.VIEWED, detail="every signer, for an evaluation")
    listing = session.store.list_signers()
    writers = []
    corrupt_exclusion = Exclusion(name="a signer", reason="Their record is damaged.")
    exclusions = [corrupt_exclusion] * listing.corrupt_count
    summaries = [summary for summary in listing.signers if not summary.retired]
    corpus_name = "the signers in this store"
    if len(summaries) > MAX_WRITER_COUNT:
        corpus_name = (
            f"the {MAX_WRITER_COUNT:,} most recent of the {len(summaries):,} signers in this store"
        )
        summaries.sort(key=lambda summary: summary.last_active_at)
        summaries = summaries[-MAX_WRITER_COUNT:]
    for summary in track_progress(summaries, progress_callback):
        if summary.has_conflict:  # one person must not be their own random forger
            exclusions.append(Exclusion(name=str(summary.id), reason="They were enrolled twice."))
            continue
        try:
            writers.append(_load_writer(session, summary))
        except (CorruptRecordError, UnknownSignerError) as error:
            exclusions.append(Exclusion(name=str(summary.id), reason=str(error)))
    return Corpus(corpus_name, tuple(writers), tuple(exclusions))


def _load_writer(session: Session, summary: SignerSummary) -> Writer:
    """Return the enrolment samples and confirmed probes of `summary` as a writer.

    Probes need an ID check: using merely accepted ones would hide false rejects.
    """
    history = session.store.read_history(summary.id)
    confirmed_probe_ids = [
        attempt.signature_id
        for attempt in history.get_records(Attempt)
        if is_confirmed_genuine(history, attempt)
    ]
    signatures = session.store.read_signatures(
        summary.id, [*history.active_template.sample_ids, *confirmed_probe_ids]
    )
    return Writer.from_signatures(str(summary.id), signatures)
