"""Writer for the W3C Ink Markup Language (InkML)."""

import numpy as np

from signenrol.arrays import FloatArray
from signenrol.formats.channels import split_runs
from signenrol.formats.inkml_document import NAMESPACE
from signenrol.signature.model import HOVER, Signature

_TIME_DECIMALS = 6  # of a millisecond; removes the rounding error of the unit conversion


def encode_inkml(signature: Signature) -> bytes:
    """Return `signature` as InkML, with a trace for each stroke and each run of hover points."""
    t = signature.t
    length_attributes = 'units="mm"' if signature.details.get("unit") == "mm" else 'units="dev"'
    milliseconds = None if t is None else np.round((t - t[0]) * 1000, _TIME_DECIMALS)
    all_channels = [
        ("X", length_attributes, signature.x),
        ("Y", length_attributes, signature.y),
        ("T", 'units="ms" respectTo="#start"', milliseconds),
        ("F", 'min="0" max="1"', signature.pressure),
        ("OTx", 'units="deg"', signature.tilt_x),
        ("OTy", 'units="deg"', signature.tilt_y),
    ]
    channels = [
        (name, attributes, values)
        for name, attributes, values in all_channels
        if values is not None
    ]
    columns = [_format_decimals(values) for _, _, values in channels]
    points = [" ".join(row) for row in zip(*columns, strict=True)]
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<ink xmlns="{NAMESPACE}">',
        "  <definitions>",
        '    <context xml:id="pen">',
        '      <inkSource xml:id="tablet">',
        "        <traceFormat>",
        *(
            f'          <channel name="{name}" type="decimal" {attributes}/>'
            for name, attributes, _ in channels
        ),
        "        </traceFormat>",
        "      </inkSource>",
        '      <timestamp xml:id="start" time="0"/>',
        "    </context>",
        "  </definitions>",
    ]
    for run in split_runs(signature.stroke):
        trace_type = "penUp" if signature.stroke[run.start] == HOVER else "penDown"
        lines.append(
            f'  <trace contextRef="#pen" type="{trace_type}">{",".join(points[run])}</trace>'
        )
    return "\n".join([*lines, "</ink>", ""]).encode()


def _format_decimals(values: FloatArray) -> list[str]:
    """Return `values` losslessly and without exponents, which other readers split at the minus."""
    texts = map(repr, values.tolist())
    return [
        np.format_float_positional(float(text), trim="0") if "e" in text else text for text in texts
    ]
