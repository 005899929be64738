"""Evaluate the papers' methods on SVC2004 Task 2 and MOBISIG, and fill in the page's template."""

import sys
from functools import cache
from pathlib import Path
from string import Template

from benchmarks.papers import categories, entropy, point_selection
from benchmarks.papers.findings import EvaluationRunner
from signenrol.evaluation.corpus import Corpus, read_corpus
from signenrol.evaluation.runner import run_evaluation
from signenrol.evaluation.settings import EvaluationMethod, EvaluationProtocol, EvaluationSettings
from signenrol.evaluation.summary import EvaluationResult
from signenrol.evaluation.workers import WorkerPool

_PACKAGE_DIRECTORY = Path(__file__).parent
_DOCS_DIRECTORY = _PACKAGE_DIRECTORY.parents[1] / "docs"


def create_runner(corpus: Corpus, workers: WorkerPool) -> EvaluationRunner:
    """Return a function that evaluates a method on `corpus`, once for each protocol."""

    @cache
    def evaluate_method(method: EvaluationMethod, protocol: EvaluationProtocol) -> EvaluationResult:
        print(f"{corpus.name}: {method}, {protocol}", file=sys.stderr)
        settings = EvaluationSettings(method, protocol, same_device=True)
        return run_evaluation(corpus, settings, workers)

    return evaluate_method


def describe_corpus(corpus: Corpus) -> str:
    """Return the size and fingerprint of `corpus`."""
    return (
        f"{len(corpus.writers)} writers, {corpus.genuine_count:,} genuine signatures and "
        f"{corpus.forgery_count:,} skilled forgeries; fingerprint `{corpus.fingerprint[:12]}`"
    )


def main(
    task2_directory: str, mobisig_directory: str, docs_directory: str | Path = _DOCS_DIRECTORY
) -> None:
    """Write papers.md and its charts into `docs_directory`."""
    with WorkerPool() as workers:
        corpora = {
            "Task 2": read_corpus(Path(task2_directory), workers),
            "MOBISIG": read_corpus(Path(mobisig_directory), workers),
        }
        runners = {name: create_runner(corpus, workers) for name, corpus in corpora.items()}
        sections = (
            point_selection.build_sections(runners["Task 2"])
            | entropy.build_sections(runners)
            | categories.build_sections(corpora, runners)
        )
        charts = entropy.build_charts(runners["Task 2"])

    sections["task2"], sections["mobisig"] = map(describe_corpus, corpora.values())
    page = Template((_PACKAGE_DIRECTORY / "template.md").read_text("utf-8")).substitute(sections)
    Path(docs_directory, "pictures").mkdir(parents=True, exist_ok=True)
    Path(docs_directory, "papers.md").write_text(page, "utf-8")
    for name, chart in charts.items():
        Path(docs_directory, "pictures", f"papers-{name}.svg").write_text(
            chart.render_svg() + "\n", "utf-8"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
