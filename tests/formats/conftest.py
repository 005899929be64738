import pytest

from signenrol import read


@pytest.fixture
def read_content(tmp_path):
    """Return a function that reads text or bytes as a file with the given suffix."""

    def read_content(suffix, content, **options):
        path = tmp_path / f"sample{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path, **options)

    return read_content
