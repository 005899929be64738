"""All text that a signer can see, marked for Qt's translation tools.

After a change, see resources/translations/README.md.
"""

from signenrol.domain.errors import CaptureRejection
from signenrol.quality.model import Advice
from signenrol.signature.acquisition import AcquisitionFailure


def QT_TRANSLATE_NOOP(_context: str, text: str) -> str:
    """Return `text`. lupdate extracts calls by this name; PySide's version has no type hints."""
    return text


# Controls
CLEAR = QT_TRANSLATE_NOOP("Signer", "Clear")
DONE = QT_TRANSLATE_NOOP("Signer", "Done")
CANCEL = QT_TRANSLATE_NOOP("Signer", "Cancel")
LEFT_HANDED = QT_TRANSLATE_NOOP("Signer", "Buttons for the left hand")
SIGNING_BOX = QT_TRANSLATE_NOOP("Signer", "Signing box")
REDO_NUMBER = QT_TRANSLATE_NOOP("Signer", "Redo signature {number}")

# General
WELCOME = QT_TRANSLATE_NOOP("Signer", "Welcome")
WAIT_FOR_STAFF = QT_TRANSLATE_NOOP("Signer", "A member of staff will help you.")
ONE_MOMENT = QT_TRANSLATE_NOOP("Signer", "One moment, please")
THANK_YOU = QT_TRANSLATE_NOOP("Signer", "Thank you.")
STOPPED = QT_TRANSLATE_NOOP("Signer", "Stopped")
IDLE_WARNING = QT_TRANSLATE_NOOP(
    "Signer", "Are you still there? Touch the screen, or it will be cleared in {seconds} s."
)

# Signing
PLEASE_SIGN = QT_TRANSLATE_NOOP("Signer", "Please sign")
SIGN_AS_USUAL = QT_TRANSLATE_NOOP("Signer", "Sign in the box as you usually do, then tap Done.")
EMPTY_SIGNATURE = QT_TRANSLATE_NOOP("Signer", "Please sign in the box first.")
TOO_SHORT = QT_TRANSLATE_NOOP("Signer", "That was too short. Please write your whole signature.")
TOO_LONG = QT_TRANSLATE_NOOP("Signer", "That took too long. Please sign again in one go.")
CLIPPED = QT_TRANSLATE_NOOP("Signer", "That went over the edge. Please sign again inside the box.")
DUPLICATE_SIGNATURE = QT_TRANSLATE_NOOP(
    "Signer", "That is a copy of an earlier signature. Please sign afresh."
)
USE_THE_PEN = QT_TRANSLATE_NOOP("Signer", "Please use the pen.")
INTERRUPTED = QT_TRANSLATE_NOOP("Signer", "The signature was interrupted. Please sign again.")
STARTED_EARLY = QT_TRANSLATE_NOOP(
    "Signer", "The start of your signature was missed. Please sign again."
)

# Enrolment
CONSENT = QT_TRANSLATE_NOOP("Signer", "Your consent")
AGREE = QT_TRANSLATE_NOOP("Signer", "I agree")
DISAGREE = QT_TRANSLATE_NOOP("Signer", "I do not agree")
PRACTICE = QT_TRANSLATE_NOOP("Signer", "A practice go")
PRACTICE_HINT = QT_TRANSLATE_NOOP(
    "Signer", "Sign once to get used to the pen. This one is not kept."
)
SAMPLE = QT_TRANSLATE_NOOP("Signer", "Signature {number} of {total}")
SAMPLE_HINT = QT_TRANSLATE_NOOP(
    "Signer", "Sign as you usually do. To redo an earlier one, tap its number."
)
REPEAT_SAMPLE = QT_TRANSLATE_NOOP("Signer", "Signature {number} again")
STOP_QUESTION = QT_TRANSLATE_NOOP("Signer", "Stop enrolling?")
STOP_HINT = QT_TRANSLATE_NOOP("Signer", "Your signatures so far will be discarded.")
RESTART_QUESTION = QT_TRANSLATE_NOOP("Signer", "Start again with another signature?")
GO_BACK = QT_TRANSLATE_NOOP("Signer", "Go back")
DISCARD_SAMPLES = QT_TRANSLATE_NOOP("Signer", "Discard them")
CONTINUE = QT_TRANSLATE_NOOP("Signer", "Carry on")
STOP = QT_TRANSLATE_NOOP("Signer", "Stop")
OUTLIER = QT_TRANSLATE_NOOP("Signer", "One more, please")
OUTLIER_HINT = QT_TRANSLATE_NOOP(
    "Signer", "Signature {number} is unlike your others. Would you like to redo it?"
)
REDO_SAMPLE = QT_TRANSLATE_NOOP("Signer", "Redo it")
KEEP_SAMPLE = QT_TRANSLATE_NOOP("Signer", "Keep it")
FOREIGN_SAMPLE_HINT = QT_TRANSLATE_NOOP(
    "Signer", "Signature {number} is too unlike your others to keep. Please write it again."
)
START_AGAIN = QT_TRANSLATE_NOOP("Signer", "Start again")
INCONSISTENT_SAMPLES = QT_TRANSLATE_NOOP("Signer", "Please start again")
INCONSISTENT_SAMPLES_HINT = QT_TRANSLATE_NOOP(
    "Signer", "These signatures differ too much. We need the same signature each time, from you."
)
GOOD_SIGNATURE = QT_TRANSLATE_NOOP("Signer", "A good signature")
FAIR_SIGNATURE = QT_TRANSLATE_NOOP("Signer", "We recommend a stronger signature")
WEAK_SIGNATURE = QT_TRANSLATE_NOOP("Signer", "This signature carries a risk")
FINISH = QT_TRANSLATE_NOOP("Signer", "Finish")
ANOTHER_SIGNATURE = QT_TRANSLATE_NOOP("Signer", "Use another signature")
KEEP_SIGNATURE = QT_TRANSLATE_NOOP("Signer", "Keep this one")
ACCEPT_RISK = QT_TRANSLATE_NOOP("Signer", "Accept the risk")
ENROLLED = QT_TRANSLATE_NOOP("Signer", "Your signature is enrolled")

# Advice
WELL_SUITED = QT_TRANSLATE_NOOP(
    "Signer", "Your signature is detailed and steady, and well suited to checking."
)
AT_RISK = QT_TRANSLATE_NOOP(
    "Signer", "A signature this brief or simple may be easier for someone else to imitate."
)
SIGN_FLUENTLY = QT_TRANSLATE_NOOP(
    "Signer",
    "Sign in your everyday way, without pausing or tracing. Taking longer adds no protection.",
)
WRITE_MORE = QT_TRANSLATE_NOOP(
    "Signer",
    "More writing gives more to check. Add only what never changes, such as your full name.",
)
SIGN_ALIKE = QT_TRANSLATE_NOOP(
    "Signer",
    "Your samples differ more than most people's. Use the signature that you know best, the "
    "same way each time.",
)

# Verification: the outcome alone, never a score or a cause
MATCHES = QT_TRANSLATE_NOOP("Signer", "Your signature matches")
NO_MATCH = QT_TRANSLATE_NOOP("Signer", "The signature does not match")
TRY_AGAIN_HINT = QT_TRANSLATE_NOOP("Signer", "This can happen to anyone. Please sign once more.")
SIGN_AGAIN = QT_TRANSLATE_NOOP("Signer", "Sign again")
SHOW_ID = QT_TRANSLATE_NOOP("Signer", "Please show a member of staff your identity document.")

# Site study
STUDY_PRACTICE = QT_TRANSLATE_NOOP("Signer", "Practice {number} of {total}")
INVENT_HINT = QT_TRANSLATE_NOOP(
    "Signer", "Make up a signature that you use nowhere else, and practise it."
)
STUDY_SAMPLE_HINT = QT_TRANSLATE_NOOP(
    "Signer", "Write your study signature at your usual pace, then tap Done."
)
STUDY_RESTART_HINT = QT_TRANSLATE_NOOP(
    "Signer", "The study cannot use these. Make up a new signature, and write it alike each time."
)
STUDY_NEXT_DAY = QT_TRANSLATE_NOOP(
    "Signer", "Please remember this signature, and come back on another day."
)
MODEL = QT_TRANSLATE_NOOP("Signer", "The signature to imitate")
MODEL_HINT = QT_TRANSLATE_NOOP(
    "Signer", "A colleague made this up for the study. Watch its order and rhythm."
)
WATCH_AGAIN = QT_TRANSLATE_NOOP("Signer", "Watch again")
IMITATE = QT_TRANSLATE_NOOP("Signer", "Imitate it")
IMITATION = QT_TRANSLATE_NOOP("Signer", "Imitation {number} of {total}")
IMITATION_HINT = QT_TRANSLATE_NOOP("Signer", "Imitate the shape and the rhythm as well as you can.")

ACQUISITION_FAILURES: dict[AcquisitionFailure | CaptureRejection, str] = {
    AcquisitionFailure.EMPTY: EMPTY_SIGNATURE,
    AcquisitionFailure.NO_TIME: INTERRUPTED,
    AcquisitionFailure.TOO_SHORT: TOO_SHORT,
    AcquisitionFailure.CLIPPED: CLIPPED,
    CaptureRejection.DUPLICATE: DUPLICATE_SIGNATURE,
    CaptureRejection.NOT_A_PEN: USE_THE_PEN,
}
ADVICE = {
    Advice.WELL_SUITED: WELL_SUITED,
    Advice.AT_RISK: AT_RISK,
    Advice.SIGN_FLUENTLY: SIGN_FLUENTLY,
    Advice.WRITE_MORE: WRITE_MORE,
    Advice.SIGN_ALIKE: SIGN_ALIKE,
}
