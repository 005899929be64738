import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import resources
import signenrol

PACKAGE_DIRECTORY = Path(signenrol.__file__).parent
MODULES = {
    "constants": "FACTOR = 2\n",
    "callee": """
from signenrol import constants
from signenrol.compiled import compiled

@compiled
def scale(value):
    return constants.FACTOR * value
""",
    "caller": """
from signenrol.callee import (
    scale,
)
from signenrol.compiled import compiled

@compiled
def scale_and_increment(value):
    return scale(value) + 1
""",
    "window": "import signenrol.caller\nTITLE = 'old'\n",
}
CALL_KERNEL = """
import signenrol.window
from signenrol.caller import scale_and_increment as kernel
print(kernel(10), "cached" if kernel.stats.cache_hits else "compiled")
"""


def run_python(package, code, **variables):
    """Run `code` in a new interpreter that imports signenrol from `package`."""
    environment = os.environ | {"NUMBA_CACHE_DIR": ""} | variables
    command = [sys.executable, "-B", "-c", code]
    return subprocess.check_output(command, cwd=package.parent, env=environment, text=True).strip()


def replace_text(path, old, new):
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def package(tmp_path):
    """A copy of the top-level modules, plus two kernels and a constant in separate files."""
    directory = tmp_path / "signenrol"
    directory.mkdir()
    for path in PACKAGE_DIRECTORY.glob("*.py"):
        shutil.copy(path, directory)
    for name, source in MODULES.items():
        (directory / f"{name}.py").write_text(source)
    return directory


def test_a_kernel_is_recompiled_only_when_a_module_that_it_imports_changes(package):
    assert run_python(package, CALL_KERNEL) == "21 compiled"
    replace_text(package / "window.py", "old", "new")
    assert run_python(package, CALL_KERNEL) == "21 cached"
    replace_text(package / "callee.py", "* value", "+ value")
    assert run_python(package, CALL_KERNEL) == "13 compiled"
    replace_text(package / "constants.py", "2", "5")
    assert run_python(package, CALL_KERNEL) == "16 compiled"
    assert len(list(package.glob("__pycache__/caller.*.nbc"))) == 1


def test_an_upgrade_under_a_running_process_leaves_no_stale_code(package):
    upgrade = (
        "import pathlib, signenrol.constants\n"
        "pathlib.Path(signenrol.constants.__file__).write_text('FACTOR = 5')\n"
    )
    assert run_python(package, upgrade + CALL_KERNEL) == "21 compiled"
    assert run_python(package, CALL_KERNEL) == "51 compiled"


def test_enrol_works_without_a_writable_cache_directory(tmp_path):
    package = tmp_path / "signenrol"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(PACKAGE_DIRECTORY, package, ignore=ignore)
    shutil.copytree(Path(resources.__file__).parent, package / "resources", ignore=ignore)
    # A regular file in a directory's position stops root too, which permissions do not.
    for module in list(package.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    home = str(package / "__pycache__")
    code = (
        "from signenrol import enrol\n"
        "from signenrol.synthetic.signer import SyntheticSigner\n"
        "print(type(enrol(SyntheticSigner(1).generate_samples(5))).__name__)"
    )
    assert run_python(package, code, HOME=home, XDG_CACHE_HOME=home) == "Template"
    assert not list(tmp_path.rglob("*.nbi"))
