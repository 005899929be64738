"""The prompts and questions that the signer sees during an enrolment."""

from collections.abc import Callable

from signenrol.quality.model import EntropyCategory, Quality
from signenrol.services.enrolment import EnrolmentSession
from signenrol.ui.common.theme import Severity
from signenrol.ui.signer import phrases
from signenrol.ui.signer.messages import (
    EnrolmentProgress,
    MessageOption,
    SignerMessage,
    SigningPrompt,
)

type _Callback = Callable[[], object]


def create_sample_prompt(index: int, enrolment: EnrolmentSession) -> SigningPrompt:
    """Return the prompt for the sample at `index` of `enrolment`."""
    sample_count = len(enrolment.samples)
    return SigningPrompt(
        phrases.REPEAT_SAMPLE if index < sample_count else phrases.SAMPLE,
        phrases.SAMPLE_HINT if sample_count else phrases.SIGN_AS_USUAL,
        {"number": index + 1, "total": enrolment.required_sample_count},
        EnrolmentProgress(sample_count, index),
    )


def create_restart_message(on_restart: _Callback) -> SignerMessage:
    """Return the message for samples that have no clear majority."""
    lines = (phrases.INCONSISTENT_SAMPLES_HINT,)
    options = (MessageOption(phrases.START_AGAIN, on_restart),)
    return SignerMessage("redo", Severity.WARNING, phrases.INCONSISTENT_SAMPLES, lines, options)


def create_retake_message(index: int, on_redo: _Callback, on_restart: _Callback) -> SignerMessage:
    """Return the message for the sample at `index`, which cannot be kept."""
    options = (
        MessageOption(phrases.REDO_SAMPLE, on_redo),
        MessageOption(phrases.START_AGAIN, on_restart),
    )
    lines = (phrases.FOREIGN_SAMPLE_HINT,)
    return SignerMessage(
        "redo", Severity.WARNING, phrases.OUTLIER, lines, options, {"number": index + 1}
    )


def create_outlier_message(index: int, on_redo: _Callback, on_keep: _Callback) -> SignerMessage:
    """Return the offer to retake the outlier at `index`."""
    options = (
        MessageOption(phrases.REDO_SAMPLE, on_redo),
        MessageOption(phrases.KEEP_SAMPLE, on_keep),
    )
    lines = (phrases.OUTLIER_HINT,)
    return SignerMessage(
        "redo", Severity.INFO, phrases.OUTLIER, lines, options, {"number": index + 1}
    )


def create_cancel_confirmation(on_continue: _Callback, on_stop: _Callback) -> SignerMessage:
    """Return the question before an enrolment is cancelled."""
    options = (MessageOption(phrases.CONTINUE, on_continue), MessageOption(phrases.STOP, on_stop))
    return SignerMessage(
        "warning", Severity.WARNING, phrases.STOP_QUESTION, (phrases.STOP_HINT,), options
    )


def create_restart_confirmation(on_back: _Callback, on_restart: _Callback) -> SignerMessage:
    """Return the question before all samples are discarded."""
    options = (
        MessageOption(phrases.GO_BACK, on_back),
        MessageOption(phrases.DISCARD_SAMPLES, on_restart),
    )
    return SignerMessage(
        "warning", Severity.WARNING, phrases.RESTART_QUESTION, (phrases.STOP_HINT,), options
    )


def create_result_message(
    quality: Quality, on_save: _Callback, on_restart: _Callback
) -> SignerMessage:
    """Return the message for steps 6 to 8 of the entropy paper: enrol, advise or state the risk."""
    advice = tuple(phrases.ADVICE[advice_item] for advice_item in quality.advice)
    restart_option = MessageOption(phrases.ANOTHER_SIGNATURE, on_restart)
    if quality.effective_category is EntropyCategory.LOW:
        finish_option = MessageOption(phrases.FINISH, on_save)
        return SignerMessage(
            "tick", Severity.SUCCESS, phrases.GOOD_SIGNATURE, advice, (finish_option,)
        )
    if quality.effective_category is EntropyCategory.MEDIUM:
        keep_option = MessageOption(phrases.KEEP_SIGNATURE, on_save)
        return SignerMessage(
            "info", Severity.WARNING, phrases.FAIR_SIGNATURE, advice, (restart_option, keep_option)
        )
    accept_option = MessageOption(phrases.ACCEPT_RISK, on_save)
    return SignerMessage(
        "warning", Severity.ERROR, phrases.WEAK_SIGNATURE, advice, (restart_option, accept_option)
    )
