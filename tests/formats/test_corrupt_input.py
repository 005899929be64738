"""Reading any content returns a signature or raises a `SignenrolError`."""

import json
import random
import re

import pytest

from signenrol import Signature, SignenrolError, read
from signenrol.formats.delimited import encode_delimited
from signenrol.formats.inkml_writer import encode_inkml
from signenrol.formats.iso import encode_iso
from signenrol.formats.limits import MAX_ELEMENT_COUNT, MAX_FILE_BYTES
from signenrol.formats.summary import FileSummary
from signenrol.signature.model import MAX_POINT_COUNT

FUZZ_ITERATIONS = 400
SIGNATURE = Signature(
    [1, 2, 3, 4], [5, 6, 7, 9], [0, 0.01, 0.02, 0.03], [0, 1, -1, 2], [0.1, 0.2, 0, 1]
)
POINTS = [{"x": i, "y": 2, "time": 16 * i, "pressure": i / 4} for i in range(3)]
VALID_FILES = [
    (".txt", b"3\n1 2 0 0 10 500 5\n2 3 10 1 10 500 6\n3 4 20 1 10 500 7\n"),
    (".svc", b"3\n1 2 0.0 1 10 50 0.5\n2 3 0.01 0 10 50 0\n3 4 0.02 1 10 50 0.7\n"),
    (".hwr", b"1 2 0\n2 3 50\n3 4 60\n"),
    (".csv", encode_delimited(SIGNATURE, ",")),
    (".csv", b'Title\nx;y;t;button;idx\nmm;mm;;;\n"1,5";1.002,5;0;1;0\n2;3;10;0;0\n2;3;20;1;0\n'),
    (".json", json.dumps([{"points": POINTS}]).encode()),
    (".inkml", encode_inkml(SIGNATURE)),
    (".inkml", b"<ink><trace timeOffset='5'>1 2,'1'-1,\"0\"1,* ?,0-1,2 2</trace></ink>"),
    (".sdi", encode_iso(SIGNATURE)),
]
FUZZ_TOKENS = [
    *b"0 -1 1e308 -1e308 1e-320 1e999 nan null true [] {} [ < & ' \" , ; . - # * ? T \xff".split(),
    *(b"", b" ", b"\n", b"\r", b"\t", b"\0", b"\x0c", b"9" * 400, "²٣\u2028".encode()),
]


def mutate_content(content, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content) + 1)
        stop = start + rng.choice([0, 1, 1, 2, 10, len(content)])
        if rng.random() < 0.4 and (numbers := list(re.finditer(rb"[\d.]+", content))):
            start, stop = rng.choice(numbers).span()
        replacement = rng.choice(
            [rng.choice(FUZZ_TOKENS)] * 3 + [rng.randbytes(1), content[start:stop] * 2]
        )
        content = content[:start] + replacement + content[stop:]
    return content


@pytest.mark.parametrize(
    ("suffix", "valid_content"), VALID_FILES, ids=[suffix for suffix, _ in VALID_FILES]
)
def test_mutated_files_raise_only_signenrol_errors(read_content, suffix, valid_content):
    assert len(read_content(suffix, valid_content)) >= 3
    rng, messages = random.Random(0), []
    for _ in range(FUZZ_ITERATIONS):
        try:
            FileSummary.from_signature(
                read_content(suffix, mutate_content(valid_content, rng))
            ).format_fields()
        except SignenrolError as error:
            messages.append(str(error))
    assert 0 < len(messages) < FUZZ_ITERATIONS
    assert all(text.isprintable() and text.endswith(".") for text in messages)


@pytest.mark.parametrize(
    ("suffix", "start", "repeated", "repeat_count", "end", "message"),
    [
        (".hwr", "", "1 2 3\n", MAX_POINT_COUNT + 1, "", "200,000 points"),
        (".csv", "x,y", "\n", MAX_ELEMENT_COUNT + 1, "", "600,000 lines"),
        (".csv", "x,y\n", "1,", 3000, "", "4,000 characters"),
        (".json", "", "[", 65, "", "64 levels"),
        (".json", '["' + "]" * 99_999 + '",', "[", 99_999, "", "not valid JSON"),
        (".json", "[", "[],", MAX_ELEMENT_COUNT + 1, "]", "600,000 lists"),
        (".json", "[", "0,", 4_000_001, "0]", "4,000,000 values"),
        (".inkml", "<ink>", "<traceGroup>", 64, "", "64 levels"),
        (".inkml", "<ink>", "<context/>", 10_001, "</ink>", "10,000 contexts"),
        (".inkml", "<ink><context><inkSource>", "<a/>", 500, "</inkSource></context></ink>", "500"),
        (".inkml", "<ink>", "<a/>", MAX_ELEMENT_COUNT, "</ink>", "600,000 tags"),
        (".inkml", "<ink><trace>", "1 2,", MAX_POINT_COUNT, "1 2</trace></ink>", "200,000 points"),
        (".csv", "x,y,time_s\n1,1,0\n", "", 0, "2,2,181", "limit is 180 s"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_input_past_a_limit_is_rejected(
    read_content, suffix, start, repeated, repeat_count, end, message
):
    with pytest.raises(SignenrolError, match=message):
        read_content(suffix, start + repeated * repeat_count + end)


def test_oversized_file_missing_file_and_directory_are_rejected(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    for name, message in {
        "huge.csv": "64 MiB",
        "gone.csv": "No such file",
        "": "Cannot read",
    }.items():
        with pytest.raises(SignenrolError, match=message):
            read(tmp_path / name)
