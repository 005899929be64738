"""Run every speed benchmark: python -m benchmarks [CORPUS]

Each topic runs in its own process, to isolate its peak memory. With a corpus, the nine evaluation
methods are timed too. Run it on an idle machine; only the last topic, which measures memory, does
not need one.
"""

import os
import subprocess
import sys
import tempfile
import time

from benchmarks.timing import format_duration, print_table

_TOPICS = (
    "matching",
    "enrolment",
    "consistency",
    "files",
    "commands",
    "pen",
    "api",
    "window first-window stalls",
    "large_stores",
    "scale",
    "review",
    "store",
    "duplicates",
    "study",
)


def run_topic(topic: str, *arguments: str) -> list[str]:
    """Run `topic`, a module and its parts, and return its name, elapsed time and peak memory."""
    start = time.perf_counter()
    command = [sys.executable, "-m", *f"benchmarks.{topic}".split(), *arguments]
    with subprocess.Popen(command) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        return [topic, "failed", ""]
    return [topic, format_duration(time.perf_counter() - start), f"{usage.ru_maxrss / 1024:.0f} MB"]


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        os.environ["XDG_DATA_HOME"] = directory  # receives each store's sign-in state
        os.environ.setdefault("SIGNENROL_BENCHMARK_STORES", directory)
        rows = [run_topic(topic) for topic in _TOPICS]
        rows += [run_topic("evaluation", corpus) for corpus in sys.argv[1:]]
        rows.append(run_topic("window memory"))
    print_table("Benchmark run times", ["Topic", "Time", "Peak memory of one process"], rows)
    sys.exit(any("failed" in row for row in rows))


if __name__ == "__main__":
    main()
