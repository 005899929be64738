"""Two kiosks' activity, in the Overview tab, in `stats`, in the audit trail and in a preview."""

import json
from dataclasses import replace
from datetime import date, timedelta

import pytest

from signenrol.cli.app import run_cli
from signenrol.domain.enums import CaptureSource
from signenrol.domain.records import IdCheck
from signenrol.domain.values import get_utc_now
from signenrol.services.exchange import export_signers, preview_import
from signenrol.services.verification import begin_verification
from signenrol.ui.admin.activity import ActivitySection
from signenrol.ui.admin.audit import AuditSection
from signenrol.ui.admin.records_page import RecordsPage
from tests.stores import (
    PASSPHRASE,
    SUPERVISOR_NAME,
    create_operator_session,
    create_session,
    enrol_synthetic_signer,
    get_synthetic_signer,
    submit_rejected_probes,
)
from tests.ui.helpers import find_widget, get_visible_text, wait_until_idle


@pytest.fixture(autouse=True)
def _activity(session):
    """North: 40 days ago an enrolment, today 8 matches. South: 4 visits that need an ID check."""
    session.kiosk_name = "North"
    earlier_session = replace(session, clock=lambda: get_utc_now() - timedelta(days=40))
    signer = enrol_synthetic_signer(earlier_session, 5)
    for index in range(20, 28):
        probe = get_synthetic_signer(5).generate_genuine(index)
        begin_verification(session, signer.id).verify_probe(probe, CaptureSource.PEN)
    session.kiosk_name = "South"
    operator_session = create_operator_session(session)
    for rejection_count in (1, 1, 1, 2):
        verification = submit_rejected_probes(operator_session, signer, rejection_count)
        verification.record_id_check(IdCheck(confirmed=True))


@pytest.fixture
def read_json(session, monkeypatch, capsys):
    monkeypatch.setenv("SIGNENROL_PASSPHRASE", PASSPHRASE)

    def run_json_command(*arguments):
        options = ["--json", "--store", session.location, "--account", SUPERVISOR_NAME]
        assert run_cli([*arguments, *options]) == 0
        return json.loads(capsys.readouterr().out)

    return run_json_command


def select_item(root, name, text):
    box = find_widget(root, name)
    assert box.findText(text) >= 0
    box.setCurrentText(text)
    wait_until_idle()


def test_stats_counts_visits_by_each_grouping(read_json):
    stats = read_json("stats")
    keys = ("enrolments", "visits", "first_try_matches", "rejections", "id_checks", "locks")
    assert [stats["total"][key] for key in keys] == [1, 12, 8, 5, 4, 1]
    assert [[group[key] for key in ("kiosk", *keys)] for group in stats["by_kiosk"]] == [
        ["North", 1, 8, 8, 0, 0, 0],
        ["South", 0, 4, 0, 5, 4, 1],
    ]
    assert stats["by_kiosk"][1]["first_try_match_rate"] == pytest.approx(
        {"value": 0, "low": 0, "high": 0.49}, abs=0.001
    )
    assert sorted(group["visits"] for group in stats["by_operator"]) == [4, 8]
    assert [group["visits"] for group in stats["by_category"]] == [12]
    assert stats["by_day"][-1]["first_try_match_rate"] is None
    earlier_total = read_json("stats", "--until", str(date.today() - timedelta(days=2)))["total"]
    assert (earlier_total["enrolments"], earlier_total["visits"]) == (1, 0)
    entries = read_json("audit", "--kiosk", "north", "--by", SUPERVISOR_NAME.upper())
    assert [entry["action"] for entry in entries].count("verified") == 8
    assert {entry["kiosk"] for entry in entries} == {"North"}
    assert read_json("audit", "--since", str(date.today() + timedelta(days=2))) == []


def test_the_overview_marks_a_failing_kiosk_and_the_trail_filters_to_it(context, show_widget):
    overview = show_widget(RecordsPage(context), ActivitySection).current_section
    assert "South" in overview.banner.text()
    assert overview.table.model().index(1, 3).data() == "0.0% (0.0% to 49.0%)"
    assert "Enrolments\n0" in get_visible_text(overview)
    select_item(overview, "Period", "Any date")
    assert "Enrolments\n1" in get_visible_text(overview)
    select_item(overview, "Group by", "By entropy category")
    assert len(overview.table.rows) == 1

    trail = show_widget(RecordsPage(context), AuditSection).current_section
    select_item(trail, "Kiosk", "South")
    select_item(trail, "Kind of event", "Verified")
    assert len(trail.table.rows) == 5
    select_item(trail, "Account", SUPERVISOR_NAME)
    assert trail.table.rows == []


def test_an_import_preview_names_the_kiosks_of_the_incoming_records(session, tmp_path):
    export_signers(session, None, tmp_path / "bundle", PASSPHRASE)
    with create_session(tmp_path, "review.db") as review_session:
        (entry,) = preview_import(review_session, tmp_path / "bundle", PASSPHRASE).entries
    assert entry.kiosk_names == ("North", "South")
