"""Timing and Markdown tables, shared by the benchmarks."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence

_MIN_ROUND_COUNT = 3


def time_interleaved(*jobs: Callable[[], object], budget_s: float = 1.0) -> list[float]:
    """Return the median seconds of each of `jobs`, repeated for at least `budget_s`.

    The jobs are interleaved, so that background load affects all of them equally.
    """
    for job in jobs:
        job()
    rounds: list[list[float]] = []
    deadline = time.perf_counter() + budget_s
    while len(rounds) < _MIN_ROUND_COUNT or time.perf_counter() < deadline:
        rounds.append([time_call(job) for job in jobs])
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def time_call(job: Callable[[], object]) -> float:
    """Return the seconds that one call of `job` takes."""
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def format_duration(value_s: float) -> str:
    """Return `value_s` as text, in seconds or milliseconds."""
    return f"{value_s:.2f} s" if value_s >= 1 else f"{value_s * 1e3:.3g} ms"


def format_comparison(first_s: float, second_s: float) -> tuple[str, str, str]:
    """Return `first_s`, `second_s` and the ratio of the second to the first, as text."""
    return format_duration(first_s), format_duration(second_s), f"{second_s / first_s:.1f}"


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return a Markdown table, without a final newline."""
    return "\n".join(map(_format_row, [header, ["---"] * len(header), *rows]))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n### {title}\n\n{format_table(header, [])}")
    for row in rows:
        print(_format_row(row), flush=True)


def _format_row(cells: Sequence[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"
