"""Wrap the self-contained application in a Debian package."""

import shutil
from pathlib import Path

from build_tools import (
    PACKAGING_DIRECTORY,
    PROJECT,
    ROOT,
    capture_output,
    recreate_directory,
    run_command,
)

_INSTALL_PREFIX = "opt/signenrol"
_FONT_PACKAGE = "fonts-dejavu-core"  # nothing links to a font, but a minimal system shows no text
_CONTROL_TEMPLATE = """\
Package: signenrol
Version: {version}
Architecture: {architecture}
Maintainer: signenrol
Installed-Size: {size_kib}
Depends: {dependencies}
Suggests: fonts-noto-core, fonts-noto-cjk
Section: misc
Priority: optional
Description: {description}
 A desktop application and command line for enrolment kiosks, with an
 encrypted store and offline review.
"""


def build_deb(bundle_directory: Path, work_directory: Path) -> Path:
    """Package `bundle_directory` and return the path of the .deb, which is written beside it."""
    tree = recreate_directory(work_directory) / "debian" / "signenrol"
    shutil.copytree(bundle_directory, tree / _INSTALL_PREFIX, symlinks=True)
    for destination, source in {
        "applications/signenrol.desktop": PACKAGING_DIRECTORY / "signenrol.desktop",
        "icons/hicolor/scalable/apps/signenrol.svg": ROOT / "resources/icons/signenrol.svg",
        "doc/signenrol/copyright": bundle_directory / "_internal/NOTICES.txt",
    }.items():
        shutil.copyfile(source, _create_parent(tree / "usr/share" / destination))
    _create_parent(tree / "usr/bin/signenrol").symlink_to(f"/{_INSTALL_PREFIX}/signenrol")

    architecture = capture_output("dpkg", "--print-architecture")
    control = _CONTROL_TEMPLATE.format(
        version=PROJECT["version"],
        description=PROJECT["description"],
        architecture=architecture,
        size_kib=capture_output("du", "-sk", tree).split()[0],
        dependencies=f"{_find_library_dependencies(tree, work_directory)}, {_FONT_PACKAGE}",
    )
    _create_parent(tree / "DEBIAN/control").write_text(control, encoding="utf-8")
    run_command("chmod", "-R", "u+rwX,go+rX,go-w", tree)  # independent of the builder's umask
    deb = bundle_directory.with_name(f"signenrol_{PROJECT['version']}_{architecture}.deb")
    run_command("dpkg-deb", "--root-owner-group", "-Zxz", "-z2", "--build", tree, deb)
    return deb


def _find_library_dependencies(tree: Path, work_directory: Path) -> str:
    """Return the versioned packages that the binaries in `tree` link to, from dpkg-shlibdeps."""
    (work_directory / "debian/control").write_text(
        "Source: signenrol\n\nPackage: signenrol\nArchitecture: any\n"
    )
    (tree / "DEBIAN").mkdir()  # marks the libraries inside as the package's own
    libraries = [path for path in tree.rglob("*.so*") if path.is_file(follow_symlinks=False)]
    search_options = [f"-l{directory}" for directory in sorted({path.parent for path in libraries})]
    binaries = tree / _INSTALL_PREFIX / "signenrol", *libraries
    output = capture_output(
        "dpkg-shlibdeps", "-O", "--warnings=0", *search_options, *binaries, cwd=work_directory
    )
    return output.removeprefix("shlibs:Depends=")


def _create_parent(path: Path) -> Path:
    """Create the parent directory of `path`, and return `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
