"""Diagnoses why Qt cannot open a window. Qt's own message names one library for any cause."""

import ctypes
import os
import sys

# The libraries that Qt and its X11 plugin link to, and their Debian or Ubuntu packages.
SYSTEM_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def diagnose_startup_failure(error_message: str) -> str:
    """Return the cause and remedy for `error_message`, which is from Qt or the dynamic loader."""
    if sys.platform == "linux":
        if missing_packages := [
            package
            for library, package in SYSTEM_LIBRARIES.items()
            if not _can_load_library(library)
        ]:
            return (
                "The window needs system libraries that are missing; on Debian or Ubuntu, "
                f"install them with: sudo apt install {' '.join(missing_packages)}"
            )
        if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            return (
                "There is no display to open the window on: start signenrol from a desktop, "
                "or see 'signenrol --help' for the commands that need no window."
            )
    cause = error_message.partition("\n")[0].split(". ")[0].rstrip(". ")
    return (
        f"The window could not be opened ({cause}): start signenrol from your own desktop, "
        "and install it again if that does not help."
    )


def _can_load_library(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
