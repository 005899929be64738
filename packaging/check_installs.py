"""Install from a wheel and from the last commit's git URL, and test each outside the checkout.

python packaging/check_installs.py
"""

import tempfile
from contextlib import chdir
from pathlib import Path

from build_tools import ROOT, build_wheel, create_venv, recreate_directory, run_command
from smoke_test import run_smoke_test


def main() -> None:
    with tempfile.TemporaryDirectory() as name, chdir(name):
        work_directory = Path(name)
        python = create_venv(work_directory / "environment")
        pip = python, "-m", "pip", "--quiet"
        for source in (build_wheel(python, work_directory), f"git+{ROOT.as_uri()}"):
            run_command(*pip, "install", source)
            program = [str(python.with_name("signenrol"))]
            run_smoke_test(program, recreate_directory(work_directory / "smoke-test"))
            run_command(*pip, "uninstall", "--yes", "signenrol")
    print("Both installs work.")


if __name__ == "__main__":
    main()
