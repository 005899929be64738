"""Enumerations shared by the front ends and the records. Their values are stored."""

from enum import StrEnum


class CaptureSource(StrEnum):
    """The input that produced a signature."""

    PEN = "pen"
    POINTER = "pointer"  # a mouse, a finger or playback: demo only
    FILE = "file"


class AdviceResponse(StrEnum):
    """The signer's response to the enrolment advice: steps 6 to 8 of the entropy paper."""

    NONE_NEEDED = "none-needed"  # low entropy
    KEPT_SIGNATURE = "kept-signature"  # medium, and a better signature was recommended
    ACCEPTED_RISK = "accepted-risk"  # high
    NOT_ASKED = "not-asked"  # enrolled from files, with no signer present


class IdDocument(StrEnum):
    """The document type used in an ID check."""

    PASSPORT = "passport"
    IDENTITY_CARD = "identity-card"
    DRIVING_LICENCE = "driving-licence"
    OTHER = "other"
