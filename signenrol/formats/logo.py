"""Reading a site's logo. Only its pixels are kept, so no kiosk decodes the original file again."""

import io
from pathlib import Path

from PIL import Image, ImageOps

from signenrol.formats.errors import FileError
from signenrol.formats.reading import read_limited_bytes

MAX_LOGO_BYTES = 5 * 2**20
MAX_LOGO_PIXELS = 16_000_000  # a small file can decompress to gigabytes
_MAX_STORED_SIZE_PX = (960, 320)  # sharp on a full-HD pen display


def read_logo(path: Path) -> bytes:
    """Return the PNG or JPEG image at `path` as a small, upright PNG without metadata."""
    content = read_limited_bytes(path, MAX_LOGO_BYTES)
    too_large_error = FileError(
        f"{path.name} has more than {MAX_LOGO_PIXELS // 10**6} million pixels, which is the limit."
    )
    try:
        with Image.open(io.BytesIO(content), formats=("PNG", "JPEG")) as source:
            if source.width * source.height > MAX_LOGO_PIXELS:
                raise too_large_error
            image = ImageOps.exif_transpose(source).convert("RGBA")
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        raise too_large_error from None
    except OSError, SyntaxError, ValueError:
        raise FileError(f"{path.name} is not an intact PNG or JPEG image.") from None
    image.thumbnail(_MAX_STORED_SIZE_PX)
    image.info.clear()
    output = io.BytesIO()
    image.save(output, "PNG")
    return output.getvalue()
