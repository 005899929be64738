"""The files of an evaluation: an HTML report and a CSV file of scores.

The report is one file with no script, no external resource and no signature data.
"""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from signenrol.domain.rates import format_rate
from signenrol.evaluation.aggregation import compute_pooled_eer, count_errors
from signenrol.evaluation.charts import create_charts
from signenrol.evaluation.scores import FORGERY_KINDS, ProbeKind, WriterScores
from signenrol.evaluation.summary import EvaluationResult, EvaluationSummary, Exclusion
from signenrol.evaluation.tables import (
    TextTable,
    create_error_tables,
    describe_evaluation,
    format_uncertainty,
)
from signenrol.files import write_atomically
from signenrol.formats.spreadsheet import write_csv

_STYLE = """
body { margin: 0; background: #f3f5f9; color: #142033; font: 15px/1.5 system-ui, sans-serif }
main { max-width: 960px; margin: auto; padding: 32px 20px; overflow-wrap: anywhere }
h1 { margin: 0 0 16px } h2 { margin: 0 0 8px; font-size: 18px }
section { background: #fff; border-radius: 10px; padding: 18px 20px; margin: 0 0 16px }
svg { width: 100%; height: auto; break-inside: avoid }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: 5px 12px 5px 0; border-bottom: 1px solid #e3e8ef }
td { white-space: pre-wrap }
th, dt, small { color: #536176; font-weight: 400 }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 4px 24px; margin: 0 }
dd { margin: 0 } b { display: block; font-size: 34px; line-height: 1.3 }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 16px; margin-bottom: 16px }
.pair section { margin: 0 } .note { background: #fdf1d7 }
@media (max-width: 700px) { .pair { grid-template-columns: 1fr } }
"""
_EXPLANATION = (
    "The equal error rate (EER) is where false accepts equal false rejects, with one threshold for "
    "all writers. A skilled forgery imitates the signature; a random one is another writer's own. "
    "Intervals come from resampling writers, and cannot show errors that no writer here made."
)


def write_html_report(evaluation: EvaluationResult, path: Path) -> None:
    """Write the HTML report of `evaluation` to `path`."""
    write_atomically(path, render_html_report(evaluation).encode(errors="replace"))


def render_html_report(evaluation: EvaluationResult) -> str:
    """Return the report of `evaluation` as an HTML document."""
    summary = evaluation.summary
    title = escape(f"Evaluation of {summary.method} on {summary.corpus.name}")
    properties = [*describe_evaluation(summary), ("Fingerprint", summary.corpus.fingerprint)]
    definitions = "".join(
        f"<dt>{escape(label)}</dt><dd>{escape(text)}</dd>" for label, text in properties
    )
    charts = "".join(chart.render_svg() for chart in create_charts(evaluation))
    parts = [
        f"<h1>{title}</h1>",
        *(f'<section class="note">{escape(note)}</section>' for note in summary.notes),
        f'<div class="pair">{"".join(_render_eer_sections(summary))}</div>',
        f"<section><dl>{definitions}</dl></section>",
        f'<div class="pair">{charts}</div>',
        *map(_render_table, create_error_tables(evaluation)),
        _render_table(
            _create_exclusion_table("Failures to enrol", "Writer", summary.failures_to_enrol)
        ),
        _render_table(_create_exclusion_table("Bad files", "File", summary.bad_files)),
        _render_table(_create_writer_table(evaluation)),
        f"<small>{_EXPLANATION}</small>",
    ]
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title><style>{_STYLE}</style></head>\n<body><main>\n"
        + "\n".join(parts)
        + "\n</main></body></html>\n"
    )


def _render_eer_sections(summary: EvaluationSummary) -> Iterable[str]:
    """Yield a section with the EER against each kind of forgery."""
    for kind in FORGERY_KINDS:
        estimate = summary.get_eer_estimate(kind)
        prefix = "95% interval: " if estimate.interval else ""
        yield (
            f"<section><small>EER against {kind} forgeries</small>"
            f"<b>{format_rate(estimate.eer)}</b>"
            f"<small>{prefix}{format_uncertainty(estimate)}</small></section>"
        )


def _create_exclusion_table(
    title: str, name_heading: str, exclusions: Iterable[Exclusion]
) -> TextTable:
    """Return a table of `exclusions` whose first column is headed `name_heading`."""
    return TextTable(
        title,
        (name_heading, "Reason"),
        [(exclusion.name, exclusion.reason) for exclusion in exclusions],
    )


def _create_writer_table(evaluation: EvaluationResult) -> TextTable:
    """Return a table of each writer's quality measures and errors.

    The errors are at the threshold in force: an EER with the writer's own threshold can be zero
    for a writer whose forgeries are accepted. Only a method without thresholds gets that EER.
    """
    level = evaluation.level
    if evaluation.summary.levels:
        title = f"Each writer's errors at the {level} level"
        error_headings = ["Genuine rejected", "Skilled accepted", "Random accepted"]
    else:
        title = "Writers, each with a threshold of their own"
        error_headings = ["Skilled EER", "Random EER"]

    def format_errors(writer: WriterScores) -> list[str]:
        if evaluation.summary.levels:
            return ["{} of {}".format(*count_errors(writer, kind, level)) for kind in ProbeKind]
        return [format_rate(compute_pooled_eer([writer], kind)) for kind in FORGERY_KINDS]

    rows = []
    for writer in evaluation.scores:
        quality = evaluation.qualities[writer.name]
        measures = (quality.entropy, quality.complexity, quality.variability, quality.duration)
        cells = (f"{measure:.2f}" for measure in measures)
        rows.append((writer.name, quality.category, *cells, *format_errors(writer)))
    measure_headings = ("Entropy (bit/s)", "Complexity", "Variability", "Duration (s)")
    return TextTable(title, ("Writer", "Category", *measure_headings, *error_headings), rows)


def _render_table(table: TextTable) -> str:
    """Return `table` as an HTML section, or an empty string if it has no rows."""
    if not table.rows:
        return ""
    header = "".join(f"<th>{escape(cell)}</th>" for cell in table.header)
    rows = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in table.rows)
    body = "".join(f"<tr>{row}</tr>\n" for row in rows)
    return (
        f"<section><h2>{escape(table.title)}</h2><table><tr>{header}</tr>\n{body}</table></section>"
    )


def write_scores_csv(evaluation: EvaluationResult, path: Path) -> None:
    """Write one CSV row per probe of `evaluation` to `path`.

    A score of `inf` is a rejection by the prefilter. A decision is 1 for accepted and 0 for
    rejected.
    """
    levels = list(evaluation.summary.levels)
    header = ["writer", "category", "draw", "kind", "signature", "score"]
    write_csv(
        path,
        [*header, *(f"accepted_{level}" for level in levels)],
        (
            (
                writer.name,
                evaluation.qualities[writer.name].category,
                outcome.draw + 1,
                outcome.kind,
                outcome.label,
                outcome.score,
                *(int(outcome.accepted[level]) for level in levels),
            )
            for writer in evaluation.scores
            for outcome in writer.outcomes
        ),
    )
