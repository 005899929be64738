"""The decorator that compiles every hot loop."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba

from signenrol import shipped_kernels
from signenrol.kernel_cache import SourceKeyedCache

# Reordering sums lets loops vectorise; the flags that assume away infinities stay off.
_FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` with Numba on first use, cache it on disk, and release the GIL in it."""
    # The cache comes first, because a shipped one sets the CPU for which Numba generates code.
    cache = None
    if shipped_kernels.KERNEL_DIRECTORY.is_dir():
        cache = shipped_kernels.ShippedCache(function)
    else:
        with suppress(RuntimeError):  # no writable cache directory: compile in memory
            cache = SourceKeyedCache(function)
    kernel = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)
    if cache:
        kernel._cache = cache  # Numba has no public way to replace a function's cache
    return cast("Function", kernel)


def is_cached(kernel: Any) -> bool:
    """Return whether the disk cache holds `kernel`, a `compiled` function without parameters."""
    return kernel._cache.load_overload((), kernel.targetctx) is not None
