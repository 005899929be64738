"""Each command from start to exit, with its peak memory: python -m benchmarks.commands

With --baseline, the first five commands alternate with those of that `signenrol` executable. One
untimed round fills both versions' bytecode and Numba caches.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.timing import format_duration, print_table
from signenrol.formats.writing import write
from signenrol.synthetic.signer import SyntheticSigner

_EXECUTABLE = Path(sys.executable).with_name("signenrol")
_SAMPLE_PATHS = " ".join(f"../{index}.csv" for index in range(10))
_BASELINES = ("import pyqtgraph", "import signenrol")
_COMMON_COMMANDS = (
    "--help",
    "init",
    f"enrol S-1 {_SAMPLE_PATHS} --name Synthetic --consent Synthetic",
    "verify S-1 ../10.csv",
    "list",
)
_OTHER_COMMANDS = (
    "report S-1 report.pdf",
    "export-signature S-1 sample.csv --sample 1",
    "rename S-1 --name Renamed",
    "suspend S-1 --reason Benchmark",
    "resume S-1",
    "stats",
    "audit --by supervisor --since 2000-01-01",
    "duplicates",
    "study",
    "public-keys keys.json",
    "export bundle",
    "import bundle",
    "backup backup",
    "restore backup --yes",
    "check",
    "erase S-1 --yes",
    "passphrase",  # rotates the keys
)
_VARIABLES = {
    "SIGNENROL_STORE": "store.db",
    "SIGNENROL_PASSPHRASE": "only for the benchmark",
    "SIGNENROL_NEW_PASSPHRASE": "also only for the benchmark",
    "SIGNENROL_FILE_PASSPHRASE": "exported for the benchmark",
}


def _run_command(command: Sequence[str | Path], directory: Path) -> tuple[float, int]:
    """Return the seconds and peak kilobytes of `command`, run in `directory`.

    The peak is never below this process's own at the fork.
    """
    environment = os.environ | _VARIABLES | {"XDG_DATA_HOME": str(directory)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    start = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=directory,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(map(str, command))} failed with wait status {status}.")
    return time.perf_counter() - start, usage.ru_maxrss


def _create_directories(parent: Path, count: int) -> list[Path]:
    """Return `count` new directories in `parent`, each for a store of its own."""
    return [Path(tempfile.mkdtemp(dir=parent)) for _ in range(count)]


def _format_command_name(line: str) -> str:
    return f"`signenrol {line.split()[0]}`"


def measure_commands(directory: Path, round_count: int) -> Iterator[tuple[str, str, str]]:
    """Yield the median time and the lowest peak memory of each import and command."""
    jobs = {f"`{code}`": [sys.executable, "-c", code] for code in _BASELINES} | {
        _format_command_name(line): [_EXECUTABLE, *line.split()]
        for line in (*_COMMON_COMMANDS, *_OTHER_COMMANDS)
    }
    store_directories = _create_directories(directory, round_count)
    for name, command in jobs.items():
        runs = (_run_command(command, store_directory) for store_directory in store_directories)
        times, peaks = zip(*runs, strict=True)
        yield name, format_duration(statistics.median(times)), f"{min(peaks) / 1024:.0f} MB"


def compare_commands(
    directory: Path, round_count: int, baseline: Path
) -> Iterator[tuple[str, ...]]:
    """Yield each command's median time with `baseline` and with this version, and their ratio."""
    rounds = [_create_directories(directory, 2) for _ in range(1 + round_count)]
    for line in _COMMON_COMMANDS:
        commands = [[executable, *line.split()] for executable in (baseline, _EXECUTABLE)]
        times = [
            [time_s for time_s, _ in map(_run_command, commands, store_directories, strict=True)]
            for store_directories in rounds
        ]
        baseline_s, own_s = map(statistics.median, zip(*times[1:], strict=True))
        ratio = f"{own_s / baseline_s:.2f}"
        yield _format_command_name(line), format_duration(baseline_s), format_duration(own_s), ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, help="another version's `signenrol` executable")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for index, signature in enumerate(SyntheticSigner(1).generate_samples(11)):
            write(signature, directory / f"{index}.csv")
        if options.baseline:
            rows = compare_commands(directory, options.rounds, options.baseline.absolute())
            print_table("Beside the baseline", ("", "Baseline", "This version", "Ratio"), rows)
        else:
            rows = measure_commands(directory, options.rounds)
            print_table("The command line", ("", "Time", "Peak memory"), rows)


if __name__ == "__main__":
    main()
