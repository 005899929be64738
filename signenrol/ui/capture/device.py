"""The description of the capture device that is stored with each signature.

The verifier compares `Signature.device` of a probe with that of the references. Changing any
spelling or the order here would make every enrolled signer's device count as unknown.
"""

import re

from PySide6.QtGui import QGuiApplication, QPointingDevice
from PySide6.QtWidgets import QWidget

from signenrol.machine import read_tablet_name

MOUSE_DEVICE_NAME = "Mouse or finger"
_SCREEN_KEY = "screen"
_DESKTOP_KEY = "desktop"  # a tablet may be mapped to all screens
_CANVAS_KEY = "box"  # people sign larger on a larger canvas
_TABLET_KEY, _MONITOR_KEY, _UNIT_KEY = "tablet", "monitor", "unit"
_PIXEL_UNIT = "px"
_CUSTOM_NAME_PREFIX = "named "
# What Qt calls every tablet on macOS, Windows, Wayland with several tablets, and Xwayland.
_GENERIC_NAME_PATTERN = re.compile(r"|wmpointer|wintab|tool|unknown stylus|fake tablet|xwayland.*")


def is_wayland() -> bool:
    """Return whether Qt runs on its Wayland plugin."""
    return QGuiApplication.platformName().startswith("wayland")


def is_generic_name(device_name: str) -> bool:
    """Return whether Qt gives `device_name` to any tablet, so that it identifies none."""
    return bool(_GENERIC_NAME_PATTERN.fullmatch(device_name))


def find_removable_device(pen: QPointingDevice) -> QPointingDevice | None:
    """Return the device that Qt deletes when the tablet of `pen` is unplugged, or None.

    On Wayland the pen itself may be removed whenever it leaves proximity. Its parent is the
    tablet, unless there are several.
    """
    device = pen.parent() if is_wayland() else pen
    return device if isinstance(device, QPointingDevice) else None


def describe_device(device_name: str, canvas: QWidget) -> tuple[str | None, dict[str, str]]:
    """Return the device string and the details of a signature captured on `canvas`.

    Both include all the geometry that determines the size of a signature in pixels. The device
    string is None for an unidentified tablet, which then never counts as the same device.
    """
    screen = canvas.screen()
    size, desktop_size = screen.size(), screen.virtualSize()
    geometry = {
        _SCREEN_KEY: f"{size.width()}x{size.height()}@{canvas.devicePixelRatioF():g}",
        _DESKTOP_KEY: f"{desktop_size.width()}x{desktop_size.height()}",
        _CANVAS_KEY: f"{canvas.width()}x{canvas.height()}",
    }
    identity, display_name = _identify_tablet(device_name)
    details = {_TABLET_KEY: display_name, _MONITOR_KEY: screen.name(), _UNIT_KEY: _PIXEL_UNIT}
    if identity is None:
        return None, details | geometry
    device = ", ".join([identity, *(f"{key} {value}" for key, value in geometry.items())])
    return device, details | geometry


def _identify_tablet(device_name: str) -> tuple[str | None, str]:
    """Return the tablet's part of the device string, or None, and its name for display."""
    if not is_generic_name(device_name):
        return device_name, device_name
    model, is_original_model = read_tablet_name()
    if not model:
        return None, device_name
    if is_original_model:
        return device_name, model
    return _CUSTOM_NAME_PREFIX + " ".join(model.casefold().split()), model
