"""python -m docs.screenshots [AREA...] [--dark] [--out DIR]"""

import argparse
import os
import pkgutil
import tempfile
from importlib import import_module
from pathlib import Path

from docs.screenshots.recorder import ScreenshotRecorder

_PACKAGE_DIRECTORY = Path(__file__).parent
_AREAS = sorted(
    {module.name for module in pkgutil.iter_modules([str(_PACKAGE_DIRECTORY)])}
    - {"__main__", "recorder"}
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m docs.screenshots")
    parser.add_argument("areas", nargs="*", default=_AREAS, help=f"any of: {', '.join(_AREAS)}")
    parser.add_argument("--dark", action="store_true", help="use the dark colours")
    parser.add_argument("--out", type=Path, default=_PACKAGE_DIRECTORY.parent / "pictures")
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    for area in options.areas:
        with tempfile.TemporaryDirectory() as home:
            os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = home
            with ScreenshotRecorder(options.out, options.dark) as recorder:
                import_module(f"docs.screenshots.{area}").take_screenshots(recorder)


if __name__ == "__main__":
    main()
