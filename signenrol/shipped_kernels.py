"""The precompiled kernels of a self-contained build, which therefore never compiles.

Numba's own cache requires a writable directory and the exact CPU model that populated it. This
cache is populated at build time for broad CPU targets, and is read-only afterwards.
"""

import logging
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Self

from llvmlite.binding import get_host_cpu_features
from numba.core import config

from signenrol.kernel_cache import KernelCache, KernelSerialiser

KERNEL_DIRECTORY = Path(__file__).with_name("kernels")  # exists only in a self-contained build
BUILD_TARGET_VARIABLE = "SIGNENROL_KERNEL_TARGET"  # set by the build to the CPU target
CACHE_MISS_MESSAGE = "Compiled a kernel that this build lacks"
# The required features of each LLVM CPU target, fastest first.
_FEATURES_BY_CPU_TARGET = {
    "x86-64-v3": ("avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe"),
    "generic": (),
}


def get_supported_cpu_targets() -> list[str]:
    """Return the CPU targets whose code this machine can run, fastest first."""
    features = get_host_cpu_features()
    return [
        name
        for name, required_features in _FEATURES_BY_CPU_TARGET.items()
        if all(map(features.get, required_features))
    ]


@cache
def _select_cpu_target() -> str:
    """Return the CPU target to use, and make Numba generate code for it instead of for the host."""
    shipped_targets = (
        name for name in get_supported_cpu_targets() if (KERNEL_DIRECTORY / name).is_dir()
    )
    name = os.environ.get(BUILD_TARGET_VARIABLE) or next(shipped_targets, "generic")
    os.environ.update(NUMBA_CPU_NAME=name, NUMBA_CPU_FEATURES="")
    config.reload_config()
    return name


class _ShippedCacheLocator:
    """Numba's cache locator interface, pointing into `KERNEL_DIRECTORY`."""

    def __init__(self, module: str) -> None:
        self._module = module

    @classmethod
    def from_function(cls, function: Callable[..., Any], _source: str) -> Self:
        return cls(function.__module__)

    def get_cache_path(self) -> str:
        return str(KERNEL_DIRECTORY / _select_cpu_target())

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> str:
        return self._module  # the source and its kernels are only ever replaced together

    def get_disambiguator(self) -> str:
        return self._module.rpartition(".")[0]


class _ShippedCacheImpl(KernelSerialiser):
    _locator_classes = (_ShippedCacheLocator,)


class ShippedCache(KernelCache):
    """A read-only cache. A kernel that it lacks is compiled in memory, with a warning."""

    _impl_class = _ShippedCacheImpl

    def save_overload(self, signature: object, code: object) -> None:
        if BUILD_TARGET_VARIABLE in os.environ:
            super().save_overload(signature, code)
        else:
            logging.getLogger(__name__).warning(
                "%s: %s for %s", CACHE_MISS_MESSAGE, self._name, signature
            )
