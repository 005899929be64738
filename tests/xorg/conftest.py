import shutil

import pytest

from tests.virtual_pen import VirtualPen


@pytest.fixture(autouse=True)
def _require_xorg():
    has_tools = all(shutil.which(tool) for tool in ("xdotool", "xrandr", "xinput"))
    if not (has_tools and VirtualPen.is_available()):
        pytest.skip("needs Xorg with its dummy driver, xdotool, xrandr and xinput")
