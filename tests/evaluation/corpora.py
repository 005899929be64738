"""Small synthetic corpora, in memory and on disk."""

from functools import cache

from signenrol.evaluation.corpus import Corpus, Writer
from signenrol.evaluation.scores import ProbeKind, ProbeOutcome, WriterScores
from signenrol.formats.writing import write
from signenrol.synthetic.signer import SyntheticSigner


@cache
def create_writer(seed, genuine_count=12, forgery_count=3):
    """Return a synthetic writer whose short signatures vary in duration, and so in category, by
    `seed`.
    """
    signer = SyntheticSigner(seed, duration_s=0.7 + 0.05 * seed)
    return Writer.from_signatures(
        f"Test writer {seed}",
        (
            signer.generate_genuine(n, session=n // 10).replace(device=None)
            for n in range(genuine_count)
        ),
        (signer.generate_forgery(n).replace(device=None) for n in range(forgery_count)),
    )


def create_corpus(writer_count, genuine_count=12, forgery_count=3):
    return Corpus(
        "Test corpus",
        tuple(create_writer(seed, genuine_count, forgery_count) for seed in range(writer_count)),
    )


def write_corpus(directory, corpus):
    for writer in corpus.writers:
        for kind, samples in (("genuine", writer.genuine), ("forged", writer.forged)):
            (directory / writer.name / kind).mkdir(parents=True)
            for number, sample in enumerate(samples, start=1):
                write(sample.signature, directory / writer.name / kind / f"{number}.csv")
    return directory


def create_scored_writers(error_count):
    """Return ten writers' scores; the first `error_count` score genuine above every forgery."""

    def create_outcome(kind, is_error):
        score = 2.0 * is_error if kind is ProbeKind.GENUINE else 1.0
        return ProbeOutcome(
            0,
            kind,
            "",
            score,
            passed_prefilter=kind is not ProbeKind.RANDOM and not is_error,
            accepted={},
        )

    return [
        WriterScores(
            f"Test writer {n}", [create_outcome(kind, n < error_count) for kind in ProbeKind]
        )
        for n in range(10)
    ]
