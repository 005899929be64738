"""Reads a PDF with Poppler, an independent implementation."""

import shutil
import subprocess

import pytest

from signenrol.ui.pdf.report import write_report


def run_poppler(tool, *arguments):
    """Return the output of the Poppler `tool`, or skip the test if it is not installed."""
    if shutil.which(tool) is None:
        pytest.skip("needs Poppler's tools to read the PDF")
    return subprocess.run([tool, *arguments], capture_output=True, check=True).stdout.decode()


def extract_text(path):
    """Return the text of the PDF at `path` on one line, so that wrapping does not matter."""
    return " ".join(run_poppler("pdftotext", "-layout", path, "-").split())


def render_report_text(session, signer_id, attempt_id, directory):
    write_report(session, signer_id, attempt_id, directory / "report.pdf")
    return extract_text(directory / "report.pdf")
