import pytest

from signenrol import Signature, SignenrolError
from signenrol.formats.iso import encode_iso

HEADER = b"SDI\0 10\0"
# X and Y at 4 to the unit, constant DT at 200 Hz, and F from 0 to 1000.
HEADER_WITH_CHANNELS = HEADER + bytes.fromhex("c0c0 809000 809000 84bc80 60000003e8")
POINTS = bytes.fromhex("000003 8004800801f4 7ffc80100000 8008800003e8")
RECORD = HEADER_WITH_CHANNELS + b"\0\0" + POINTS


@pytest.mark.parametrize(
    "record", [RECORD, RECORD + b"\0", HEADER_WITH_CHANNELS + b"\0\x80" + POINTS + b"\0\2ab"]
)
def test_record_matches_hand_computed_values(read_content, record):
    signature = read_content(".bin", record)
    assert (signature.x.tolist(), signature.y.tolist()) == ([1, -1, 2], [-2, -4, 0])
    assert signature.t.tolist() == [0, 0.005, 0.01]
    assert (signature.stroke.tolist(), signature.pressure.tolist()) == ([0, -1, 1], [0.5, 0, 1])


def test_a_sixteen_bit_clock_wraps(read_content):
    record = HEADER + bytes.fromhex("c100 00 00 80cfa0 0000 000002 80008000fffb 800180010005")
    assert read_content(".sdi", record).t == pytest.approx([0, 0.01])


def test_assumed_y_axis_is_reported(read_content):
    assumed, explicit = read_content(".sdi", RECORD), read_content(".sdi", RECORD, y_axis="down")
    assert assumed.details["assumed y axis"].startswith("up; ")
    assert (explicit.details["y axis"], explicit.y.tolist()) == ("down", (-assumed.y).tolist())


def test_encoding_matches_hand_computed_bytes():
    signature = Signature(x=[0, 20000], y=[1, -2], t=[0, 60], stroke=[0, 1])
    assert encode_iso(signature) == HEADER + bytes.fromhex(
        "c120 808000 808000 80cfa0 00 0000 000003 80007fff000001 ce208002ea6000 ce208002ea6001"
    )


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (b"SDI\x00020\0" + RECORD[8:], "19794-7:2014"),
        (b"SDI\0 99\0" + RECORD[8:], "version '99'"),
        (RECORD[:-1], "cut short"),
        (RECORD + b"more", "longer than its header"),
        (b"a disc image", "not an ISO"),
    ],
)
def test_error_message_names_the_cause(read_content, record, message):
    with pytest.raises(SignenrolError, match=message):
        read_content(".sdi", record)
