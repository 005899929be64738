"""Collect the licence of everything in the bundle into one file."""

import re
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

from build_tools import capture_output
from contents import TocEntry, is_from_system

_PREFACE = """\
signenrol is bundled with the software below, each part under its own licence.

Qt, PySide6, Shiboken, psycopg and libquadmath are used under the GNU Lesser General Public
License. They are unchanged, and you may replace them with other builds. The source of Qt and
PySide6 is published by the Qt Project, and that of the others by their makers. The PyInstaller
bootloader and the GCC run-time libraries carry exceptions that leave the program's licence free.
"""
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
# The wheels of Qt bring no licence text. The LGPL is written as an addition to the GPL.
_QT_LICENCES = [Path("/usr/share/common-licenses", name) for name in ("LGPL-3", "GPL-3")]


def write_notices(entries: list[TocEntry], path: Path) -> Path:
    """Write the licences of the bundled `entries` to `path`, and return `path`."""
    sources = {source for _, source, kind in entries if source and kind != "SYMLINK"}
    sections = [
        _read_python_licence(),
        *_read_package_licences(sources),
        *_read_system_licences(entries),
    ]
    sections += [
        (f"Text of the {text.name}", _read_text(text)) for text in _QT_LICENCES if text.exists()
    ]
    parts = [f"{'=' * 80}\n{title}\n\n{text}" for title, text in sections]
    path.write_text("\n".join([_PREFACE, *parts]), encoding="utf-8")
    return path


def _read_python_licence() -> tuple[str, str]:
    directories = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    licence = next(path for directory in directories for path in directory.glob("LICENSE.txt"))
    return f"Python {sys.version.split()[0]}", _read_text(licence)


def _read_package_licences(sources: set[str]) -> Iterator[tuple[str, str]]:
    """Yield a title and the licence text of each distribution that has a file in `sources`."""
    for package in sorted(distributions(), key=lambda package: package.name.lower()):
        files = [Path(str(file.locate())) for file in package.files or ()]
        is_bundled = package.name == "pyinstaller" or not sources.isdisjoint(map(str, files))
        if is_bundled and package.name != "signenrol":
            texts = [
                _read_text(f) for f in files if _LICENCE_FILE.match(f.name) and ".py" not in f.name
            ]
            title = f"{package.name} {package.version}: {_get_licence_name(package)}"
            yield title, "\n".join(dict.fromkeys(texts))


def _get_licence_name(package: Distribution) -> str:
    metadata = package.metadata
    classifiers = [
        c.split(" :: ")[-1] for c in metadata.get_all("Classifier", []) if "License ::" in c
    ]
    name = metadata.get("License-Expression") or ", ".join(classifiers) or metadata.get("License")
    return (name or "see below").splitlines()[0]


def _read_system_licences(entries: list[TocEntry]) -> Iterator[tuple[str, str]]:
    """Yield the name and licence of each Debian package that supplied a bundled library.

    On other systems, Python's own licence file covers these libraries.
    """
    if not shutil.which("dpkg-query"):
        return
    names = [n for n, source, kind in entries if kind == "BINARY" and is_from_system(source)]
    patterns = [f"*/{name}" for name in names if not name.startswith("libpython")]
    owners = {
        line.split(":")[0] for line in capture_output("dpkg-query", "-S", *patterns).splitlines()
    }
    for owner in sorted(owners):
        yield owner, _read_text(Path("/usr/share/doc", owner, "copyright"))


def _read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
