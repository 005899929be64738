"""Measures, strokes, colour scales, exports and labels in the panes of one signer."""

import numpy as np
import pytest
from PySide6.QtGui import QFontMetrics

from signenrol.domain.audit import AuditAction
from signenrol.domain.enums import CaptureSource
from signenrol.formats.reading import read
from signenrol.services.audit import read_audit_rows
from signenrol.services.verification import begin_verification
from signenrol.ui.plots.fonts import create_small_font
from signenrol.ui.review.signer_page import SignerPane
from tests.stores import get_synthetic_signer, submit_rejected_probes
from tests.ui.accessibility import find_accessibility_problems
from tests.ui.helpers import (
    answer_file_dialog,
    click_button,
    find_widget,
    get_active_dialog,
    get_visible_text,
)
from tests.ui.review.helpers import PROBE_INDEX, get_column_texts, open_pane, select_item


@pytest.fixture
def slow_probe(session, signer):
    """Submit and return a genuine signature at a third of its speed."""
    probe = get_synthetic_signer(1).generate_genuine(PROBE_INDEX)
    probe = probe.replace(t=3 * probe.t)
    begin_verification(session, signer.id).verify_probe(probe, CaptureSource.PEN)
    return probe


def test_a_slow_probe_has_slow_colours_and_falls_outside_the_range(open_tab, signer, slow_probe):
    tab = open_tab(signer)
    replay = open_pane(tab, SignerPane.REPLAY)
    sample_colouring = replay.canvas.colouring
    select_item(replay, "Signature to replay", "Attempt 1")
    assert replay.canvas.colouring.end_label == sample_colouring.end_label
    assert (
        replay.canvas.colouring.colour_indices.mean() < sample_colouring.colour_indices.mean() / 2
    )
    assert find_widget(replay, "Acceleration over time").labels["left"].endswith("(mm/s²)")

    click_button(replay, "Measures")
    rows = {name: cells for name, *cells in replay.measure_view.table.rows}
    durations = [sample.duration for sample in get_synthetic_signer(1).generate_samples()]
    assert rows["Duration (s)"] == [
        f"{slow_probe.duration:.2f}",
        f"{min(durations):.2f} – {max(durations):.2f}",
        "▲ Above",
    ]
    assert (rows["Speed (mm/s)"][2], rows["Strokes"][2]) == ("▼ Below", "Within")
    assert find_accessibility_problems(tab) == []

    click_button(replay, "Strokes")
    assert len(replay.stroke_view.table.rows) == slow_probe.stroke.max() + 1
    replay.stroke_view.table.selectRow(0)
    last_index = np.flatnonzero(slow_probe.stroke == 0)[-1]
    assert replay.playhead.point_index == pytest.approx(last_index, abs=1)
    assert find_accessibility_problems(tab) == []

    select_item(replay, "Signature to replay", f"Sample {np.argmax(durations) + 1}")
    other_durations = sorted(durations)[:-1]  # A sample does not widen its own range.
    assert replay.measure_view.table.rows[0][2].endswith(f"{other_durations[-1]:.2f}")


def test_a_signature_is_exported_in_each_format_and_audited(
    open_tab, session, signer, slow_probe, tmp_path
):
    replay = open_pane(open_tab(signer), SignerPane.REPLAY)
    select_item(replay, "Signature to replay", "Attempt 1")
    headers = {"ISO": b"SDI", "InkML": b"<", "CSV": b"x_mm", "PNG": b"\x89PNG", "SVG": b"<"}
    for format_name, header in headers.items():
        click_button(replay, "Export this signature…")
        select_item(get_active_dialog(), "Format", format_name)
        click_button(get_active_dialog(), "Export…")
        answer_file_dialog(tmp_path / format_name)
        [path] = tmp_path.glob(f"{format_name}.*")
        assert path.read_bytes().startswith(header)
        assert path.name in get_visible_text(replay)
    assert np.array_equal(read(tmp_path / "CSV.csv").x, slow_probe.x)
    exports = read_audit_rows(session, signer_id=signer.id, action=AuditAction.EXPORTED)[::-1]
    assert [row.detail.split()[-1] for row in exports] == [".sdi", ".inkml", ".csv", ".png", ".svg"]


def test_attempts_are_numbered_as_in_compare_and_a_replay_shows_no_points(
    open_tab, session, signer
):
    submit_rejected_probes(session, signer, 1)
    replayed_sample = get_synthetic_signer(1).generate_samples()[0]
    begin_verification(session, signer.id).verify_probe(replayed_sample, CaptureSource.PEN)
    tab = open_tab(signer)
    attempts = open_pane(tab, SignerPane.ATTEMPTS)
    assert get_column_texts(attempts.table, 0) == ["2", "1"]
    assert "Points added\nDo not apply to a replay" in get_visible_text(attempts)
    click_button(attempts, "Show differences")
    compare = tab.signer_page.panes[SignerPane.COMPARE]
    assert compare.first_box.currentText().startswith("Attempt 2 ")


def test_tick_labels_clear_the_axis_title(open_tab, signer):
    graph = find_widget(open_pane(open_tab(signer), SignerPane.REPLAY), "Speed over time")
    axis, metrics = graph.item.getAxis("left"), QFontMetrics(create_small_font())
    labels = axis.tickStrings([0, 0.25, 2500, 20_000, 400_000, 5e6], 1, 1)
    assert labels == ["0", "0.25", "2.5k", "20k", "400k", "5M"]
    tick_width = max(map(metrics.horizontalAdvance, labels)) + axis.style["tickLength"]
    assert tick_width + 2 * metrics.height() < axis.width()
