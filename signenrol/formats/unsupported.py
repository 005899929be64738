"""Identification of known formats that no reader accepts, for error messages."""

import re

from signenrol.formats.iso import ISO_MAGIC

_HEADER_BYTES = 4096
_ISO_RECORD = re.compile(ISO_MAGIC + rb"[ \d]\d\d\0")
_EXPORT_ADVICE = "export its points as CSV or InkML"
_IMAGE_ADVICE = "use the recording of the pen's movement instead"

# The pattern at the start of a file, the format's name, and what to do instead.
_FORMATS = tuple(
    (re.compile(pattern, re.DOTALL), name, advice)
    for pattern, name, advice in (
        (rb"RIFF....UINK", "Wacom's Universal Ink Model (UIM)", _EXPORT_ADVICE),
        (rb"(?:.*\n)?\s*\.(?:VERSION|COORD|PEN_DOWN)\b", "UNIPEN", _EXPORT_ADVICE),
        (
            rb".{0,200}(?i:jsignature;base30)|\W{0,4}(?:[0-9A-Za-z]+_[0-9A-Za-z]+_?)++\W{0,4}\Z",
            "jSignature base30",
            "it has no times, but jSignature's 'native' JSON can be viewed",
        ),
        (
            rb'\W{0,8}"[lm][xy]"\s*:',
            "the line segments of the jQuery Signature Pad",
            "it has no times",
        ),
        (rb"SCD\0", "the compressed format of ISO/IEC 19794-7", "export the full format of 2007"),
        (rb"\W{0,4}U0RJA[CD]", "an ISO/IEC 19794-7 record in Base64", "decode it first"),
        (rb"PK\x03\x04", "a ZIP archive, such as a workbook", "unpack it, or save it as CSV"),
        (
            rb"\x89PNG|\xff\xd8\xff|GIF8|%PDF|\W{0,4}data:image/",
            "an image",
            _IMAGE_ADVICE,
        ),
        (rb".{0,500}<svg\b", "an SVG image with no InkML traces", _IMAGE_ADVICE),
    )
)


def describe_unsupported_format(content: bytes) -> str | None:
    """Return an error message that names the format of `content`, or None if it is unknown."""
    header = content[:_HEADER_BYTES]
    if (record := _ISO_RECORD.search(header)) and record.start():
        return (
            "The file is an ISO/IEC 19794-7 record behind a vendor's header, which cannot be read; "
            f"remove its first {record.start():,} bytes."
        )
    for pattern, name, advice in _FORMATS:
        if pattern.match(header):
            return f"The file is {name}, which cannot be read; {advice}."
    return None
