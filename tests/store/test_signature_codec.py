import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signenrol.errors import SignenrolError
from signenrol.signature.model import MAX_POINT_COUNT, Signature
from signenrol.store.signature_codec import decode_signature, encode_signature
from tests.store.factories import create_signature

TEXT = st.lists(st.sampled_from('a\n"\\\0é試\udcff'), max_size=4).map("".join)


@given(
    values=st.lists(st.floats(-1e15, 1e15), max_size=20),
    device=st.none() | TEXT,
    details=st.dictionaries(TEXT, TEXT, max_size=2),
)
def test_signature_round_trips_bit_for_bit(values, device, details):
    signature = Signature(
        values, values[::-1], None, [-1] * len(values), None, device, details=details
    )
    decoded = decode_signature(encode_signature(signature))
    assert decoded == signature
    assert decoded.x.tobytes() == signature.x.tobytes()


def test_every_column_of_the_largest_signature_is_kept():
    largest = create_signature(0, 30_000).select_points(
        np.arange(MAX_POINT_COUNT) * 30_000 // MAX_POINT_COUNT
    )
    assert decode_signature(encode_signature(largest)) == largest


@pytest.mark.parametrize(
    "content", [b"", b"[]\n", b'{"columns": []}\n', b"[" * 100_000, b'{"columns": ["x"]}\n123']
)
def test_malformed_encoding_is_rejected(content):
    for encoded in (content, zlib.compress(content)):
        with pytest.raises(SignenrolError):
            decode_signature(encoded)
