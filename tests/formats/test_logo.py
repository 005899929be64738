import io

import pytest
from PIL import Image

from signenrol.formats.errors import FileError
from signenrol.formats.logo import MAX_LOGO_BYTES, read_logo


def encode_image(image, image_format, **options):
    output = io.BytesIO()
    image.save(output, image_format, **options)
    return output.getvalue()


def test_logo_is_rotated_reduced_and_stripped_of_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "Test author"  # orientation: a quarter turn; artist
    Image.new("CMYK", (400, 1920)).save(tmp_path / "logo.jpg", exif=exif)
    content = read_logo(tmp_path / "logo.jpg")
    with Image.open(io.BytesIO(content)) as logo:
        assert (logo.format, logo.size, logo.info) == ("PNG", (960, 200), {})
    assert b"Test author" not in content


@pytest.mark.parametrize(
    ("create_content", "message"),
    [
        (lambda: b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not an intact PNG or JPEG"),
        (lambda: encode_image(Image.new("L", (9, 9)), "TIFF"), "not an intact PNG or JPEG"),
        (lambda: encode_image(Image.radial_gradient("L"), "PNG")[:900], "not an intact"),
        (lambda: encode_image(Image.new("1", (4001, 4000)), "PNG"), "16 million pixels"),
        (lambda: bytes(MAX_LOGO_BYTES + 1), "larger than 5 MiB"),
    ],
)
def test_unusable_logo_is_rejected(tmp_path, create_content, message):
    (tmp_path / "logo.png").write_bytes(create_content())
    with pytest.raises(FileError, match=message):
        read_logo(tmp_path / "logo.png")
