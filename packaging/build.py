"""Build the self-contained application in dist/, and on Debian or Ubuntu a .deb of it.

python packaging/build.py
"""

import shutil
from pathlib import Path

from build_tools import PACKAGING_DIRECTORY, ROOT, build_wheel, create_venv, run_command
from deb import build_deb

PYINSTALLER = "pyinstaller~=6.22"


def main() -> None:
    work_directory, dist_directory = ROOT / "build" / "bundle", ROOT / "dist"
    # A separate environment keeps test and lint tools out of the bundle.
    python = create_venv(work_directory / "environment")
    wheel = build_wheel(python, work_directory)
    run_command(python, "-m", "pip", "install", "--quiet", f"{wheel}[postgresql]", PYINSTALLER)
    run_command(python, PACKAGING_DIRECTORY / "compile_kernels.py")
    run_command(
        *(python, "-m", "PyInstaller", "--noconfirm", "--clean", "--log-level=WARN"),
        *("--distpath", dist_directory, "--workpath", work_directory / "pyinstaller"),
        PACKAGING_DIRECTORY / "signenrol.spec",
        cwd=work_directory,
    )
    artifacts: list[Path] = [dist_directory / "signenrol"]
    if shutil.which("dpkg-deb"):
        artifacts.append(build_deb(dist_directory / "signenrol", work_directory / "deb"))
    print("Built", *artifacts)


if __name__ == "__main__":
    main()
