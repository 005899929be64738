import csv
import re
from dataclasses import replace

import numpy as np
import pytest
from defusedxml import ElementTree

from signenrol.evaluation.aggregation import compute_group_error_rates
from signenrol.evaluation.charts import create_charts
from signenrol.evaluation.corpus import Corpus
from signenrol.evaluation.metrics import compute_eer
from signenrol.evaluation.report import render_html_report, write_scores_csv
from signenrol.evaluation.runner import run_evaluation
from signenrol.evaluation.scores import ProbeKind, ProbeOutcome, WriterScores
from signenrol.evaluation.settings import EvaluationMethod, EvaluationSettings
from signenrol.evaluation.summary import Exclusion
from signenrol.evaluation.svg import SERIES_STYLES, SvgAxis, SvgChart
from signenrol.evaluation.workers import WorkerPool
from signenrol.verifier.constants import SecurityLevel
from tests.evaluation.corpora import create_corpus, create_writer

MARKUP_NAME = "=1+1 <script>Ünïcödé test"


@pytest.fixture(scope="module")
def evaluation():
    writers = (
        replace(create_writer(0), name=MARKUP_NAME),
        create_writer(1),
        create_writer(2),
        create_writer(3, 4),
    )
    bad_files = (Exclusion(name="<b>.txt", reason="It is empty."),)
    return run_evaluation(
        Corpus("<i>Test", writers, bad_files),
        EvaluationSettings(EvaluationMethod.WALL),
        WorkerPool(1),
    )


def test_the_report_is_self_contained_and_keeps_names_as_text(evaluation):
    page = render_html_report(evaluation)
    assert not re.search(r"<script|<i>|src=|href=|url\(", page)
    for text in ("&lt;script&gt;Ünïcödé", "&lt;b&gt;.txt", "this writer has 4", "95% intervals"):
        assert text in page
    titles = [
        ElementTree.fromstring(svg).get("aria-label") for svg in re.findall("<svg.*?</svg>", page)
    ]
    assert {
        "DET by entropy category, skilled forgeries",
        "DET by entropy category, random forgeries",
        "Scores",
        "Entropy against complexity",
        "Entropy against variability",
    } <= set(titles)


def test_one_writer_without_forgeries_still_gets_a_report():
    result = run_evaluation(create_corpus(1, forgery_count=0), EvaluationSettings(), WorkerPool(1))
    assert len(create_charts(result)) == 3
    assert not re.search(r"\b(nan|inf)\b", render_html_report(result))


def test_scores_csv_reproduces_the_eer_and_escapes_formulas(evaluation, tmp_path):
    write_scores_csv(evaluation, tmp_path / "scores.csv")
    rows = list(csv.DictReader((tmp_path / "scores.csv").read_text("utf-8-sig").splitlines()))
    genuine, skilled = (
        np.array([float(row["score"]) for row in rows if row["kind"] == kind])
        for kind in ("genuine", "skilled")
    )
    assert compute_eer(genuine, skilled) == evaluation.summary.skilled.eer
    assert (len(rows), rows[0]["writer"]) == (21, f"'{MARKUP_NAME}")


@pytest.mark.parametrize(
    ("values", "ticks"),
    [([0.3, 9.2], "0 2 4 6 8 10"), ([-0.12, 0.1], "-0.15 -0.1 -0.05 0 0.05 0.1"), ([0], "0 0.2")],
)
def test_an_axis_has_round_ticks_around_its_values(values, ticks):
    assert [label for _, label in SvgAxis.from_values("", values).ticks] == ticks.split()


def test_larger_values_are_drawn_to_the_right_and_higher_up():
    chart = SvgChart("Test", SvgAxis.from_values("x", [0, 1]), SvgAxis.from_values("y", [0, 1]))
    chart.add_line(np.array([0.0, 1.0]), np.array([0.0, 1.0]), SERIES_STYLES[0], "rising")
    line = ElementTree.fromstring(chart.render_svg()).find("{*}polyline")
    left, low, right, high = map(float, re.split("[ ,]", line.get("points")))
    assert left < right
    assert high < low


def test_each_writers_errors_are_listed_at_the_level_in_force(evaluation):
    # Genuine scores are all below the forgeries', so a threshold of the writer's own has no error.
    def create_outcome(kind, score):
        accepted = {
            level: score <= limit for level, limit in zip(SecurityLevel, (55, 50, 45), strict=True)
        }
        return ProbeOutcome(0, kind, "", score, None, accepted)

    outcomes = [create_outcome(ProbeKind.GENUINE, score) for score in (10, 20)]
    outcomes += [create_outcome(ProbeKind.SKILLED, score) for score in (44, 48, 49, 70)]
    scores = (WriterScores(MARKUP_NAME, outcomes),)
    levels = compute_group_error_rates(scores, seed=0).levels
    summary = evaluation.summary.model_copy(update={"levels": levels})
    for level, expected in {SecurityLevel.STANDARD: 3, SecurityLevel.STRICT: 1}.items():
        page = render_html_report(replace(evaluation, summary=summary, scores=scores, level=level))
        assert f"errors at the {level} level" in page
        assert f"<td>0 of 2</td><td>{expected} of 4</td>" in page
