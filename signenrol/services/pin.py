"""The PIN that takes the screen back from kiosk mode. It cannot sign in, unlock or approve."""

import re
from itertools import pairwise

from signenrol.domain.audit import AuditAction
from signenrol.domain.errors import WrongPassphraseError
from signenrol.domain.site import Permission
from signenrol.errors import SignenrolError
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.store import pins

MIN_PIN_LENGTH, MAX_PIN_LENGTH = 4, 6  # shorter than any passphrase, so one field takes both
MAX_PIN_FAILURES = 3
_PIN_PATTERN = re.compile(f"[0-9]{{{MIN_PIN_LENGTH},{MAX_PIN_LENGTH}}}")


@requires_permission(Permission.SERVE)
def set_pin(session: Session, passphrase: str, pin: str | None) -> None:
    """Set the signed-in account's PIN after checking `passphrase`. `None` removes the PIN."""
    if pin is not None:
        if not _PIN_PATTERN.fullmatch(pin):
            raise SignenrolError(f"A PIN has {MIN_PIN_LENGTH} to {MAX_PIN_LENGTH} digits.")
        if {ord(next_digit) - ord(digit) for digit, next_digit in pairwise(pin)} in (
            {-1},
            {0},
            {1},
        ):
            raise SignenrolError("A PIN of equal or consecutive digits is too easy to guess.")
    session.authenticate_account(None, passphrase)
    pins.save_pin(session.store, pin)


class KioskExitGuard:
    """Checks the PIN or passphrase for one sign-in, and counts the wrong PINs."""

    @requires_permission(Permission.ANY_ROLE)
    def __init__(self, session: Session) -> None:
        self._session = session
        self._failure_count = 0

    def belongs_to(self, other_session: Session) -> bool:
        """Return whether this guard was created for `other_session`."""
        return other_session is self._session

    @requires_permission(Permission.ANY_ROLE)
    def is_pin_accepted(self) -> bool:
        """Return whether the account has a PIN, and tries remain for it."""
        return self._failure_count < MAX_PIN_FAILURES and pins.has_pin(self._session.store)

    @requires_permission(Permission.ANY_ROLE)
    def verify_secret(self, secret: str) -> None:
        """Raise `WrongPassphraseError` unless `secret` is the account's PIN or passphrase."""
        store = self._session.store
        if not (_PIN_PATTERN.fullmatch(secret) and pins.has_pin(store)):
            self._session.authenticate_account(None, secret)
        elif self._failure_count < MAX_PIN_FAILURES and pins.is_correct_pin(store, secret):
            store.log_action(AuditAction.SIGNED_IN, detail="PIN")
        else:
            self._failure_count += 1
            store.log_action(AuditAction.SIGN_IN_FAILED, detail="PIN")
            remaining_count = MAX_PIN_FAILURES - self._failure_count
            raise WrongPassphraseError(
                f"The PIN is wrong. Tries left: {remaining_count}."
                if remaining_count > 0
                else f"The PIN was wrong {MAX_PIN_FAILURES} times, so type your passphrase."
            )
        self._failure_count = 0
