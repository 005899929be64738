"""A disk cache for Numba kernels that is keyed by all the source code that a kernel can reach.

Numba's own key covers only the kernel's file, although the machine code also embeds the kernels,
constants and named tuples that the file imports.
"""

import hashlib
import re
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import caching
from numba.core.runtime import rtsys

from signenrol.import_time import IMPORT_TIME_S

_SOURCE_ROOT = Path(__file__).parents[1]
# Several times faster than `ast`. Relative imports need no pattern, because ruff bans them.
_IMPORT_PATTERN = re.compile(
    r"^ *(?:lazy )?(?:from|import) (signenrol[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE
)


class KernelSerialiser(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Serialises a kernel without the empty environments of the functions that it calls.

    Loading one would import its module, and Numba's array functions import SciPy. Only object
    mode reads an environment that has no constants.
    """

    def reduce(self, compile_result: object) -> tuple[Any, ...]:
        """Return the picklable form of `compile_result`."""
        *fields, environments = super().reduce(compile_result)
        return (*fields, tuple(environment for environment in environments if environment.consts))


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's cache, which loads a kernel without first loading the compiler's registries.

    They import SciPy and take longer than all kernels together. Numba loads them when it compiles.
    """

    _impl_class = KernelSerialiser

    def load_overload(self, signature: object, target_context: object) -> Any:
        """Return the cached compile result for `signature`, or None."""
        rtsys.initialize(target_context)  # the allocator, which compiled code links against
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)


class SourceKeyedCache(KernelCache):
    """Numba's cache, with a digest of the kernel's transitive imports in each file name.

    Raises RuntimeError if none of Numba's cache directories is writable.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._sources = _find_dependencies(Path(function.__code__.co_filename))
        self._digest = _hash_sources(self._sources)
        # Numba writes the index before the data, so a reused name could expose the old data.
        base_name = f"{self._impl.filename_base}.{self._digest}"
        self._cache_file = caching.IndexDataCacheFile(self.cache_path, base_name, self._digest)

    def _save_overload(self, signature: object, compile_result: object) -> None:
        # After an upgrade under a running process, the loaded modules may not match the digest.
        if any(IMPORT_TIME_S < path.stat().st_mtime <= time.time() for path in self._sources):
            return
        super()._save_overload(signature, compile_result)
        kernel_name = self._impl.filename_base.rpartition("-")[0]
        for path in Path(self.cache_path).glob(f"{kernel_name}-*.nb[ic]"):
            if self._digest not in path.name:
                path.unlink(missing_ok=True)

    def _guard_against_spurious_io_errors(self) -> AbstractContextManager[None]:
        return suppress(OSError)  # a full disk or an unreadable entry only costs a compilation


@cache
def _read_source(path: Path) -> str:
    return path.read_text(encoding="utf-8")


@cache
def _find_direct_imports(path: Path) -> set[Path]:
    """Return the files of the signenrol modules that the source at `path` imports."""
    modules = set()
    for module, names in _IMPORT_PATTERN.findall(_read_source(path)):
        modules |= {module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))}
    candidates = (_SOURCE_ROOT / f"{module.replace('.', '/')}.py" for module in modules)
    return {candidate for candidate in candidates if candidate.is_file()}


@cache
def _find_dependencies(path: Path) -> tuple[Path, ...]:
    """Return `path` and the files of its transitive signenrol imports, sorted."""
    visited, pending = set(), {path}
    while pending:
        visited.add(current := pending.pop())
        pending |= _find_direct_imports(current) - visited
    return tuple(sorted(visited))


@cache
def _hash_sources(paths: tuple[Path, ...]) -> str:
    return hashlib.sha256("\0".join(map(_read_source, paths)).encode()).hexdigest()[:16]
