"""Reading and writing files, beside the bare library call that only parses the same bytes."""

import json
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from benchmarks.timing import format_duration, print_table, time_interleaved
from signenrol import Signature, read
from signenrol.formats.logo import read_logo
from signenrol.formats.name_list import read_name_list
from signenrol.formats.options import WRITABLE_SUFFIXES
from signenrol.formats.writing import write
from signenrol.signature.model import MAX_POINT_COUNT

_POINTS_PER_STROKE = 100
_RATE_HZ = 1200  # fits the maximum point count into the maximum duration


def generate_signature(point_count: int) -> Signature:
    """Return a smooth signature of `point_count` points."""
    t = np.arange(point_count) / _RATE_HZ
    return Signature(
        x=np.round(3000 + 15 * t + 300 * np.sin(31 * t)),
        y=np.round(3000 + 900 * np.sin(t) + 400 * np.cos(23 * t)),
        t=t.round(4),
        stroke=np.arange(point_count) // _POINTS_PER_STROKE,
        pressure=np.round(0.5 + 0.4 * np.sin(7 * t), 3),
    )


def _format_svc2004(signature: Signature) -> str:
    rows = zip(signature.x, signature.y, signature.t * 1000, signature.pressure * 1023, strict=True)
    return f"{len(signature)}\n" + "".join(
        f"{x:.0f} {y:.0f} {t:.0f} {int(i % _POINTS_PER_STROKE > 0)} 1500 500 {p:.0f}\n"
        for i, (x, y, t, p) in enumerate(rows)
    )


def _format_signature_pad(signature: Signature) -> str:
    rows = zip(signature.x, signature.y, signature.t * 1000, signature.pressure, strict=True)
    points = [{"x": x, "y": y, "time": t, "pressure": p} for x, y, t, p in rows]
    starts = range(0, len(signature), _POINTS_PER_STROKE)
    return json.dumps([{"points": points[i : i + _POINTS_PER_STROKE]} for i in starts])


def _parse_inkml_baseline(path: Path) -> object:
    traces = ElementTree.parse(path).iterfind("{*}trace")
    return [np.loadtxt(trace.text.split(",")) for trace in traces]


def _parse_decimal_commas_baseline(path: Path) -> object:
    return np.loadtxt(path.read_text().replace(",", ".").splitlines(), delimiter=";", skiprows=1)


_BASELINES: dict[str, tuple[str, Callable[[Path], object]]] = {
    "svc2004.txt": ("numpy.loadtxt", partial(np.loadtxt, skiprows=1)),
    "signature.csv": ("numpy.loadtxt", partial(np.loadtxt, skiprows=1, delimiter=",")),
    "decimal-commas.csv": ("replace, numpy.loadtxt", _parse_decimal_commas_baseline),
    "signature_pad.json": ("json.loads", lambda path: json.loads(path.read_bytes())),
    "signature.inkml": ("ElementTree, numpy.loadtxt", _parse_inkml_baseline),
    "signature.sdi": ("numpy.fromfile", lambda path: np.fromfile(path, ">u2").astype(float)),
}


def _measure_reading(directory: Path, point_count: int) -> Iterator[list[str]]:
    """Yield the time to read each format, beside that of its baseline parser."""
    signature = generate_signature(point_count)
    for suffix in (".csv", ".inkml", ".sdi"):
        write(signature, directory / f"signature{suffix}")
    decimal_comma_text = (
        (directory / "signature.csv").read_text().replace(",", ";").replace(".", ",")
    )
    (directory / "decimal-commas.csv").write_text(decimal_comma_text)
    (directory / "svc2004.txt").write_text(_format_svc2004(signature))
    (directory / "signature_pad.json").write_text(_format_signature_pad(signature))
    for name, (baseline_name, parse) in _BASELINES.items():
        read_s, baseline_s = time_interleaved(
            partial(read, directory / name), partial(parse, directory / name)
        )
        yield [
            name,
            format_duration(read_s),
            baseline_name,
            format_duration(baseline_s),
            f"{read_s / baseline_s:.1f}",
        ]


def _measure_writing(directory: Path, point_counts: tuple[int, ...]) -> Iterator[list[str]]:
    """Yield the time to write each format, for each of `point_counts`."""
    for suffix in WRITABLE_SUFFIXES:
        jobs = [
            partial(write, generate_signature(point_count), directory / f"out{suffix}")
            for point_count in point_counts
        ]
        yield [suffix, *map(format_duration, time_interleaved(*jobs))]


def _measure_site_files(directory: Path) -> Iterator[list[str]]:
    """Yield the time to read a small and a large logo, and a short and a long list of names."""
    for side_px in (400, 4000):
        Image.radial_gradient("L").resize((side_px, side_px)).save(path := directory / "logo.png")
        [duration_s] = time_interleaved(partial(read_logo, path))
        yield [f"Logo, {side_px:,} pixels square", format_duration(duration_s)]
    for row_count in (100, 50_000):
        rows = "".join(f"U{index},Synthetic signer {index}\n" for index in range(row_count))
        (path := directory / "names.csv").write_text(f"reference,name\n{rows}")
        [duration_s] = time_interleaved(partial(read_name_list, path))
        yield [f"{row_count:,} names", format_duration(duration_s)]


def main() -> None:
    point_counts = (500, MAX_POINT_COUNT)
    with tempfile.TemporaryDirectory() as directory:
        for point_count in point_counts:
            header = ["File", "signenrol.read", "Baseline", "Baseline time", "Ratio"]
            print_table(
                f"Reading {point_count:,} points",
                header,
                _measure_reading(Path(directory), point_count),
            )
        header = ["Format", *(f"{point_count:,} points" for point_count in point_counts)]
        print_table("Writing", header, _measure_writing(Path(directory), point_counts))
        print_table("Other files", ["File", "Time"], _measure_site_files(Path(directory)))


if __name__ == "__main__":
    main()
