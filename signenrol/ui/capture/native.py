"""Windows and macOS settings that would otherwise delay or merge pen events."""

import ctypes
import sys

# From tpcshrd.h.
_PEN_SERVICE_PROPERTY = "MicrosoftTabletPenServiceProperty"
_DISABLE_PRESS_AND_HOLD = 0x1
_DISABLE_TAP_FEEDBACK = 0x8
_DISABLE_BARREL_FEEDBACK = 0x10
_DISABLE_FLICKS = 0x10000
_PEN_SERVICE_FLAGS = (
    _DISABLE_PRESS_AND_HOLD | _DISABLE_TAP_FEEDBACK | _DISABLE_BARREL_FEEDBACK | _DISABLE_FLICKS
)


def disable_pen_gestures(window_id: int) -> None:
    """Disable pen gestures for the native window `window_id`, on Windows only.

    Windows delays the start of a stroke while it detects press-and-hold and flicks.
    """
    if sys.platform == "win32":
        ctypes.windll.user32.SetPropW(
            ctypes.c_void_p(window_id), _PEN_SERVICE_PROPERTY, ctypes.c_void_p(_PEN_SERVICE_FLAGS)
        )


def set_event_coalescing(enabled: bool) -> None:
    """Call `[NSEvent setMouseCoalescingEnabled:]`, on macOS only.

    By default, AppKit merges pen moves that arrive while the application is busy.
    """
    if sys.platform == "darwin":
        objc = ctypes.CDLL("/usr/lib/libobjc.A.dylib")
        objc.objc_getClass.restype = objc.sel_registerName.restype = ctypes.c_void_p
        objc.objc_msgSend.argtypes = (ctypes.c_void_p, ctypes.c_void_p, ctypes.c_bool)
        objc.objc_msgSend.restype = None
        selector = objc.sel_registerName(b"setMouseCoalescingEnabled:")
        objc.objc_msgSend(objc.objc_getClass(b"NSEvent"), selector, enabled)
