"""Time `evaluate` for all nine methods: python -m benchmarks.evaluation DIR [PROTOCOL]

Each method is a run of the real command on all cores, so start-up and reading are included.
"""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.timing import format_duration, print_table, time_call
from signenrol.evaluation.settings import EvaluationMethod


def measure_methods(corpus_directory: str, protocol: str) -> Iterator[tuple[str, str]]:
    """Yield the elapsed time of each method, then the total."""
    total_s = 0.0
    for method in EvaluationMethod:
        options = ["--method", method, "--protocol", protocol, "--same-device"]
        command = [sys.executable, "-m", "signenrol", "evaluate", corpus_directory, *options]
        elapsed_s = time_call(
            partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)
        )
        total_s += elapsed_s
        yield f"`{method}`", format_duration(elapsed_s)
    yield "All nine", format_duration(total_s)


def main(
    corpus_directory: str = "../shared/corpora/svc2004-task2", protocol: str = "kiosk"
) -> None:
    print_table(
        f"Evaluation, {protocol} protocol",
        ("Method", "Time"),
        measure_methods(corpus_directory, protocol),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
