"""Validation of passphrases and recovery codes as users enter them."""

import textwrap
import unicodedata

lazy from zxcvbn import zxcvbn

from signenrol.domain.errors import StoreError

MIN_PASSPHRASE_LENGTH = 8  # characters
_MIN_ZXCVBN_SCORE = 3  # at least 10^8 guesses
_MAX_SCORED_LENGTH = 72  # characters; zxcvbn is slow on longer input, and rejects it
_CODE_CORRECTIONS = str.maketrans("OIL", "011", "- \t\r\n")


def validate_passphrase(passphrase: str, account_name: str = "") -> None:
    """Raise `StoreError` if a new `passphrase` is too short, or easy to guess for the account."""
    if len(passphrase) < MIN_PASSPHRASE_LENGTH:
        raise StoreError(f"A passphrase needs at least {MIN_PASSPHRASE_LENGTH} characters.")
    # Key derivation normalises too, so full-width "password" would open as the ASCII word.
    scored_text = unicodedata.normalize("NFKC", passphrase)[:_MAX_SCORED_LENGTH]
    result = zxcvbn(scored_text, ["signenrol", account_name, *account_name.split()])
    if result["score"] < _MIN_ZXCVBN_SCORE:
        sentences = (
            "That passphrase is too easy to guess.",
            result["feedback"]["warning"],
            "Use four or more unrelated words.",
        )
        raise StoreError(" ".join(filter(None, sentences)))


def normalise_recovery_code(recovery_code: str) -> str:
    """Return `recovery_code` in its printed format, correcting case, spacing and look-alikes."""
    return "-".join(textwrap.wrap(recovery_code.upper().translate(_CODE_CORRECTIONS), 5))
