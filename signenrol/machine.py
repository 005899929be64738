"""The settings of this machine that both front ends read. The store holds the site's settings."""

import platform
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_config_path

from signenrol.files import write_atomically
from signenrol.private_files import create_private_directory

_KIOSK_NAME_SETTING = "kiosk-name"
_TABLET_NAME_SETTING = "tablet-name"  # the model, and optionally this marker on a second line
_ORIGINAL_MODEL_MARKER = "original-model"


class TabletName(NamedTuple):
    """The name given to a tablet that the operating system does not identify."""

    model: str  # empty if none was given
    is_original_model: bool  # the enrolments that hold Qt's generic name were made on this model


def read_machine_setting(name: str) -> str | None:
    """Return the text of the setting `name`, or `None` if it was never saved."""
    try:
        return get_setting_path(name).read_text(encoding="utf-8", errors="replace").strip()
    except FileNotFoundError:
        return None


def write_machine_setting(name: str, text: str) -> None:
    """Save `text` as the setting `name`, in an owner-only file of that name."""
    path = get_setting_path(name)
    create_private_directory(path.parent)
    write_atomically(path, text.encode())


def get_kiosk_name() -> str:
    """Return the saved name of this kiosk, or else the host name without its domain."""
    with suppress(PermissionError):  # an unreadable setting must not keep the store closed
        if kiosk_name := read_machine_setting(_KIOSK_NAME_SETTING):
            return kiosk_name
    return platform.node().partition(".")[0]


def save_kiosk_name(kiosk_name: str) -> None:
    """Save `kiosk_name` for every store that this machine's user opens from now on."""
    write_machine_setting(_KIOSK_NAME_SETTING, kiosk_name)


def read_tablet_name() -> TabletName:
    """Return the name given to this machine's tablet."""
    model, _, marker = (read_machine_setting(_TABLET_NAME_SETTING) or "").partition("\n")
    return TabletName(model, marker == _ORIGINAL_MODEL_MARKER)


def save_tablet_name(tablet_name: TabletName) -> None:
    """Save `tablet_name` for this machine."""
    marker = _ORIGINAL_MODEL_MARKER if tablet_name.is_original_model else ""
    write_machine_setting(_TABLET_NAME_SETTING, f"{tablet_name.model}\n{marker}")


def get_setting_path(name: str) -> Path:
    """Return the path of the file that holds the setting `name`."""
    return user_config_path("signenrol", appauthor=False) / name
