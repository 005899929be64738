import pytest

from signenrol import SignenrolError


def build_document(body, *channels):
    channel_elements = "".join(f'<channel name="{c[0]}" {c[1:]}/>' for c in ("X", "Y", *channels))
    return f'<ink xmlns="http://www.w3.org/2003/InkML"><traceFormat>{channel_elements}</traceFormat>{body}</ink>'


@pytest.mark.parametrize(
    "trace",
    [
        "10 0, 12 -3, 15 -7, 18 -11, 20 -10",
        "10 0,'2'-3,3-4,3-4,2 1",
        "10 0,'2'-3,\"1\"-1,0 0,-1 5",
        "10 0,'2'-3,3-4,* *,!20!-10",
        "#A 0,\n1.2e1 -30e-1,15 - 7,18-11,20-10,",
    ],
)
def test_every_encoding_gives_the_same_points(read_content, trace):
    signature = read_content(".inkml", f"<ink><trace>{trace}</trace></ink>")
    assert signature.x.tolist() == [10, 12, 15, 18, 20]
    assert signature.y.tolist() == [0, -3, -7, -11, -10]
    assert signature.t is None


@pytest.mark.parametrize("second", ["3 3 0, 4 4 10", "3 3 500, 4 4 510"])
def test_time_counts_from_the_trace_or_includes_its_offset(read_content, second):
    body = f'<trace>1 1 0, 2 2 10</trace><trace timeOffset="500">{second}</trace>'
    assert read_content(".inkml", build_document(body, "T")).t.tolist() == [0, 0.01, 0.5, 0.51]


def test_traces_that_each_start_at_zero_have_no_common_time(read_content):
    assert read_content(".inkml", build_document("<trace>1 1 0, 2 2 10</trace>" * 2, "T")).t is None


def test_contexts_units_and_a_foreign_root(read_content):
    signature = read_content(
        ".xml",
        """<page xmlns:i="http://www.w3.org/2003/InkML"><i:ink><i:definitions>
        <i:inkSource xml:id="pad"><i:traceFormat>
          <i:channel name="Y" units="cm" orientation="-ve"/><i:channel name="X"/>
          <i:channel name="T" units="s"/><i:channel name="F" max="200"/>
          <i:channel name="OA" units="deg"/><i:channel name="OE" units="deg"/>
        </i:traceFormat><i:channelProperties>
          <i:channelProperty channel="X" name="resolution" value="100" units="1/in"/>
        </i:channelProperties></i:inkSource>
        <i:context xml:id="a" inkSourceRef="#pad"><i:timestamp xml:id="t" time="7000"/></i:context>
        <i:context xml:id="b" contextRef="#a"><i:timestamp timestampRef="#t" timeOffset="2000"/>
        </i:context></i:definitions>
        <i:trace contextRef="#a">1 100 0 50 90 60</i:trace>
        <i:traceGroup contextRef="#b"><i:trace>2 200 0.5 100 0 45</i:trace></i:traceGroup>
        </i:ink></page>""",
    )
    assert (signature.x.tolist(), signature.y.tolist(), signature.details["unit"]) == (
        [25.4, 50.8],
        [-10, -20],
        "mm",
    )
    assert (signature.t.tolist(), signature.pressure.tolist()) == ([0, 2.5], [0.25, 0.5])
    assert [*signature.tilt_x, *signature.tilt_y] == pytest.approx([30, 0, 0, 45], abs=1e-9)


def test_pen_up_and_continued_traces(read_content):
    kinds = ['continuation="begin"', 'continuation="end"', "", 'type="penUp"', ""]
    body = "".join(f"<trace {kind}>1 2</trace>" for kind in kinds)
    assert read_content(".inkml", build_document(body)).stroke.tolist() == [0, 0, 1, -1, 2]


def test_an_intermittent_tip_switch_and_a_uniform_rate(read_content):
    signature = read_content(
        ".inkml",
        """<ink><context><inkSource><traceFormat><channel name="X"/><channel name="Y"/>
        <intermittentChannels><channel name="S" type="boolean" default="F"/></intermittentChannels>
        </traceFormat><sampleRate value="100"/></inkSource></context>
        <trace>1 1, 2 2 T, 3 3, 4 4 ?, 5 5 F</trace></ink>""",
    )
    assert signature.stroke.tolist() == [-1, 0, 0, 0, -1]
    assert signature.t.tolist() == [0, 0.01, 0.02, 0.03, 0.04]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<svg/>", "no InkML"),
        ("<ink/>", "no traces"),
        ("<ink><trace>1 2", "XML is damaged"),
        ("<ink><trace>1 2, 3</trace></ink>", "one value for each of the 2 channels"),
        ("<ink><trace>1 2,, 3 4</trace></ink>", "one value for each of the 2 channels"),
        ("<ink><trace>1 x</trace></ink>", "'x' where a number"),
        ('<ink><trace contextRef="#gone">1 2</trace></ink>', "'gone', which the file does not"),
        ('<ink><context xml:id="a" contextRef="#a"/></ink>', "levels of nesting"),
        ('<!DOCTYPE ink [<!ENTITY a "1 2">]><ink><trace>&a;</trace></ink>', "entities"),
    ],
)
def test_error_message_names_the_cause(read_content, text, message):
    with pytest.raises(SignenrolError, match=message):
        read_content(".inkml", text)
