"""The API's limits on sizes, rates and connections."""

import time
from collections.abc import Callable

MAX_BODY_BYTES = 16 * 1024  # holds the longest fields even if every character is escaped
MAX_HEADER_BYTES = 16 * 1024
MAX_WAIT_S = 300
MAX_CONNECTIONS = 256
READ_TIMEOUT_S = 10  # for a connection to deliver a complete request
REQUESTS_PER_S = 20  # for each client; calls without a valid token share one allowance
BURST_SIZE = 200


class RateLimiter:
    """A token bucket for each key."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._buckets: dict[str | None, tuple[float, float]] = {}  # (tokens, refill time)

    def try_acquire(self, key: str | None) -> bool:
        """Count one call by `key`, and return whether it is within the limit."""
        current_time = self._clock()
        token_count, last_refill_time = self._buckets.get(key, (BURST_SIZE, current_time))
        token_count = min(
            BURST_SIZE, token_count + (current_time - last_refill_time) * REQUESTS_PER_S
        )
        is_allowed = token_count >= 1
        self._buckets[key] = token_count - is_allowed, current_time
        return is_allowed
