"""Install the .deb on this machine, test it as a user who cannot write to it, and remove it.

python packaging/check_deb.py CORPUS    # the SVC2004 files, which the virtual pen plays
"""

import argparse
import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from build_tools import PROJECT, ROOT, run_command
from smoke_test import run_smoke_test

from signenrol.shipped_kernels import CACHE_MISS_MESSAGE

sys.path.append(str(ROOT))
from tests.application_driver import enrol_restart_and_verify

_IS_ROOT = os.geteuid() == 0
_APT = [*([] if _IS_ROOT else ["sudo"]), "apt-get", "--yes", "--quiet=2"]
# Root can write anywhere, so give `nobody` access to the virtual pen's display and drop privileges.
_AS_NOBODY = """install -o nobody -m 600 "$XAUTHORITY" "$HOME/.Xauthority"
export XAUTHORITY="$HOME/.Xauthority"
set -- setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"
"""


def create_program_command(home: Path, error_log: Path) -> list[str]:
    """Return a command that runs the installed program in a new `home`, logging to `error_log`."""
    home.mkdir()
    if _IS_ROOT:
        shutil.chown(home, "nobody")
    script = f'export HOME={shlex.quote(str(home))}; unset XDG_CACHE_HOME; cd "$HOME"\n'
    script += f'{_AS_NOBODY if _IS_ROOT else ""}exec "$@" 2>>{shlex.quote(str(error_log))}'
    return ["sh", "-c", script, "sh", "/usr/bin/signenrol"]


def check_installed_package(work_directory: Path, corpus: Path) -> None:
    """Run the smoke test and the pen test on `corpus`. Exit if a kernel had to be compiled."""
    work_directory.chmod(0o755)
    error_log = work_directory / "stderr.log"
    error_log.touch()
    try:
        home = work_directory / "files"
        run_smoke_test(create_program_command(home, error_log), home)
        home = work_directory / "pen"
        enrol_restart_and_verify(create_program_command(home, error_log), home, corpus)
    finally:
        print(error_log.read_text(), end="", file=sys.stderr)
    if CACHE_MISS_MESSAGE in error_log.read_text():
        sys.exit("Kernels were compiled at run time: the warm-up must call those named above.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus.resolve()
    deb = next((ROOT / "dist").glob(f"signenrol_{PROJECT['version']}_*.deb"), None)
    if deb is None:
        sys.exit("There is no .deb in dist/; run packaging/build.py first.")
    run_command(*_APT, "install", "--reinstall", deb)
    try:
        with tempfile.TemporaryDirectory() as work_directory:
            check_installed_package(Path(work_directory), corpus)
    finally:
        run_command(*_APT, "remove", "signenrol")
    print("The package enrols and verifies with a pen, and never compiles.")


if __name__ == "__main__":
    main()
