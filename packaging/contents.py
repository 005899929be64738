"""Selects what goes into the bundle from everything that PyInstaller collects."""

import re
import sys
from pathlib import Path, PurePath

from PyInstaller.depend.bindepend import get_imports

TocEntry = tuple[str, str, str]  # name in the bundle, source path, type code

HIDDEN_IMPORTS = ["psycopg", "sqlalchemy.dialects.postgresql", "sqlalchemy.dialects.sqlite"]
EXCLUDED_MODULES = [
    *("readline", "dbm", "_dbm", "_gdbm"),  # these link to libraries under the GPL
    *("tkinter", "curses", "_curses", "PIL.ImageTk", "PIL.ImageQt", "PIL._avif", "PIL._webp"),
    *("pip", "setuptools", "pkg_resources", "pyqtgraph.examples", "pyqtgraph.opengl"),
    *("PySide6.QtNetwork", "PySide6.QtDBus", "numba.np.ufunc.tbbpool", "numba.np.ufunc.omppool"),
]
_QT_PLUGINS = re.compile(
    r"""platforms/(lib)?q(xcb|wayland|windows|cocoa|offscreen)\.
    | platforminputcontexts/lib(compose|ibus)  # names typed in any script
    | platformthemes/libqxdgdesktopportal  # the desktop's dark mode and file dialogs
    | (imageformats|iconengines)/(lib)?qsvg
    | printsupport/  # the recovery code
    | wayland-shell-integration/libxdg-shell | wayland-decoration-client/
    """,
    re.VERBOSE,
)
# Python's own modules need these. Every other system library must come from the target
# machine, to match its drivers and fonts.
_PYTHON_LIBRARIES = re.compile(
    r"lib(python|ssl|crypto|sqlite3|ffi|z|zstd|bz2|lzma|mpdec|expat|uuid)[.\d]"
)
_GPL_LIBRARIES = re.compile(
    r"readline|gdbm|Qt6?(Charts|DataVis|Graphs|Quick3D|VirtualKeyboard|WaylandCompositor)"
)


def filter_entries(
    binaries: list[TocEntry], datas: list[TocEntry]
) -> tuple[list[TocEntry], list[TocEntry]]:
    """Return the `binaries` and `datas` to bundle. Exit if a GPL library is among them."""
    required_binaries = [
        e for e in binaries if not (_is_unused_plugin(e) or _is_desktop_library(e))
    ]
    required_binaries = _remove_unused_qt_libraries(required_binaries)
    if gpl_names := [name for name, _, _ in required_binaries if _GPL_LIBRARIES.search(name)]:
        sys.exit(f"These are under the GPL and must not be bundled: {', '.join(gpl_names)}")
    dropped = {PurePath(name).name for name, _, _ in set(binaries) - set(required_binaries)}
    return required_binaries, [
        (name, source, kind)
        for name, source, kind in datas
        if not (kind == "SYMLINK" and PurePath(source).name in dropped)
        and not re.match(r"PySide6/(Qt/)?translations/", PurePath(name).as_posix())
    ]


def is_from_system(source: str) -> bool:
    """Return whether the file `source` is outside the virtual environment and `lib-dynload`."""
    return not Path(source).is_relative_to(sys.prefix) and "/lib-dynload/" not in source


def _is_unused_plugin(entry: TocEntry) -> bool:
    _, separator, plugin = PurePath(entry[0]).as_posix().partition("/plugins/")
    return bool(separator) and not _QT_PLUGINS.match(plugin)


def _is_desktop_library(entry: TocEntry) -> bool:
    name, source, kind = entry
    is_system_library = sys.platform == "linux" and kind == "BINARY" and is_from_system(source)
    return is_system_library and not _PYTHON_LIBRARIES.match(name)


def _remove_unused_qt_libraries(binaries: list[TocEntry]) -> list[TocEntry]:
    """Return `binaries` without the Qt libraries that only removed plugins link to."""
    qt_entries = {
        PurePath(e[0]).name: e for e in binaries if e[0].startswith("PySide6") and e[2] != "SYMLINK"
    }
    unused = {
        name: e for name, e in qt_entries.items() if re.fullmatch(r"(lib)?Qt6.*|Qt[A-Za-z]+", name)
    }
    pending = [entry for name, entry in qt_entries.items() if name not in unused]
    while pending:
        needed = {PurePath(name).name for name, _ in get_imports(pending.pop()[1])}
        pending += [unused.pop(name) for name in needed & unused.keys()]
    return [entry for entry in binaries if entry not in unused.values()]
