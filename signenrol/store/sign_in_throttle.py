"""A growing delay after wrong passphrases, shared by the processes of one kiosk.

The delay depends only on a count and is slept in full, so no clock setting shortens or extends it.
"""

import hashlib
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from time import sleep

from pydantic import AwareDatetime, BaseModel, Field
lazy from filelock import FileLock

from signenrol.domain.audit import AuditAction
from signenrol.domain.errors import (
    CorruptStoreError,
    StoreError,
    StoreUnavailableError,
    WrongPassphraseError,
)
from signenrol.domain.values import get_utc_now, normalise_label
from signenrol.files import open_atomically
from signenrol.private_files import create_private_directory
from signenrol.store.location import StoreLocation, get_state_directory
from signenrol.store.store import Store

_MIN_FAILURES_FOR_DELAY = 3  # allows for typing errors
_MAX_DELAY_S = 30


class _FailureLog(BaseModel):
    """The failed sign-ins at one store. No key is available to encrypt it."""

    counts: Counter[str] = Field(default_factory=Counter)  # consecutive, by hash of the name
    unaudited_times: list[AwareDatetime] = Field(default_factory=list)


def compute_delay_s(failure_count: int) -> int:
    """Return the seconds to wait before the attempt that follows `failure_count` failures."""
    if failure_count < _MIN_FAILURES_FOR_DELAY:
        return 0
    return min(1 << min(failure_count - _MIN_FAILURES_FOR_DELAY, _MAX_DELAY_S), _MAX_DELAY_S)


def run_throttled(
    location: StoreLocation, account_name: str | None, authenticate: Callable[[], Store]
) -> Store:
    """Wait for the delay of `account_name`, then return the store that `authenticate` unlocks.

    Success audits the earlier failures of every account, but resets only this account's delay.
    """
    path, name_hash = get_state_directory(location) / "failed-sign-ins", _hash_name(account_name)
    with ExitStack() as stack:
        # A full or read-only disk must not block the sign-in for a backup or restore.
        with suppress(OSError):
            create_private_directory(path.parent)
            stack.enter_context(FileLock(path.with_suffix(".lock")))  # guesses cannot overlap
        log = _read_log(path)
        sleep(compute_delay_s(log.counts[name_hash]))
        failed_log = _FailureLog(
            counts=log.counts + Counter([name_hash]),
            unaudited_times=[*log.unaudited_times, get_utc_now()],
        )
        _write_log(path, failed_log)  # in advance, so that killing the process hides nothing
        try:
            store = authenticate()
        except WrongPassphraseError as error:
            if delay_s := compute_delay_s(failed_log.counts[name_hash]):
                raise WrongPassphraseError(f"{error} The next attempt takes {delay_s} s.") from None
            raise
        except StoreError:
            _write_log(path, log)
            raise
        del log.counts[name_hash], log.counts[_hash_name(None)]
        with suppress(CorruptStoreError, StoreUnavailableError):
            _audit_failures(store, log)
        _write_log(path, log)
        return store


def _audit_failures(store: Store, log: _FailureLog) -> None:
    if log.unaudited_times:
        with store.open_transaction(write=True) as transaction:
            for failed_at in log.unaudited_times:
                detail = f"attempted at {failed_at:%Y-%m-%d %H:%M:%S} UTC"
                transaction.audit.log_action(AuditAction.SIGN_IN_FAILED, detail=detail)
        log.unaudited_times.clear()


def _hash_name(account_name: str | None) -> str:
    """Return one byte of a hash, which cannot confirm a name, or "" without a name."""
    return hashlib.sha256(normalise_label(account_name)).hexdigest()[:2] if account_name else ""


def _read_log(path: Path) -> _FailureLog:
    try:
        return _FailureLog.model_validate_json(path.read_bytes())
    except OSError, ValueError:
        return _FailureLog()


def _write_log(path: Path, log: _FailureLog) -> None:
    with suppress(OSError), open_atomically(path) as file:
        file.write(log.model_dump_json().encode())
