"""Injects one store failure, like a server's when the connection drops."""

from contextlib import contextmanager

from signenrol.domain.errors import StoreUnavailableError


def fail_next_write(session, *, committed):
    """Make the next write raise: before its commit or, if `committed`, after it."""
    store = session.store
    open_transaction = store.open_transaction

    @contextmanager
    def open_failing_transaction(*, write=False):
        with open_transaction(write=write) as transaction:
            yield transaction
            if write:
                del store.open_transaction
                if not committed:
                    raise StoreUnavailableError("The connection dropped.")
        if write:
            raise StoreUnavailableError("The connection dropped.")

    store.open_transaction = open_failing_transaction
