"""Subprocess, virtual environment and wheel helpers for the build and its checks."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

PACKAGING_DIRECTORY = Path(__file__).resolve().parent
ROOT = PACKAGING_DIRECTORY.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
_WHEEL_SOURCES = ("pyproject.toml", "README.md", "signenrol", "resources")


def run_command(*command: object, cwd: Path | None = None, **variables: str) -> None:
    """Print `command` and run it with the extra environment `variables`. Exit if it fails."""
    arguments = list(map(str, command))
    print("$", *arguments, flush=True)
    if status := subprocess.run(arguments, cwd=cwd, env=os.environ | variables).returncode:
        sys.exit(f"{arguments[0]} failed with status {status}.")


def capture_output(*command: object, cwd: Path | None = None) -> str:
    """Return the stripped standard output of `command`. Exit if it fails."""
    process = subprocess.run(list(map(str, command)), cwd=cwd, stdout=subprocess.PIPE, text=True)
    if process.returncode:
        sys.exit(f"{command[0]} failed with status {process.returncode}.")
    return process.stdout.strip()


def recreate_directory(directory: Path) -> Path:
    """Create `directory` empty, deleting any previous contents, and return it."""
    if directory.exists():
        shutil.rmtree(directory)
    directory.mkdir(parents=True)
    return directory


def create_venv(directory: Path) -> Path:
    """Create an empty virtual environment in `directory` and return its interpreter."""
    run_command(sys.executable, "-m", "venv", "--clear", directory)
    return directory / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def build_wheel(python: Path, work_directory: Path) -> Path:
    """Return a wheel built from a copy of the sources, so that no earlier build output gets in."""
    source_directory = recreate_directory(work_directory / "source")
    ignore_caches = shutil.ignore_patterns("__pycache__")
    for name in _WHEEL_SOURCES:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, source_directory / name, ignore=ignore_caches)
        else:
            shutil.copy(ROOT / name, source_directory)
    wheel_directory = recreate_directory(work_directory / "wheel")
    options = "--quiet", "--no-deps", "--wheel-dir", wheel_directory
    run_command(python, "-m", "pip", "wheel", *options, source_directory)
    return next(wheel_directory.glob("*.whl"))
