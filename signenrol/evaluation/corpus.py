"""A corpus of writers and their signatures, with a record of each unusable file."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

from signenrol.errors import SignenrolError, UnusableSignatureError
from signenrol.evaluation.summary import Exclusion
from signenrol.evaluation.workers import EvaluationStage, WorkerPool
from signenrol.formats.corpus import WriterFiles, find_writers
from signenrol.formats.options import READABLE_SUFFIXES, ReadOptions
from signenrol.formats.pressure_range import apply_pressure_range, collect_pressure_ranges
from signenrol.formats.reading import read_timed
from signenrol.signature.acquisition import detect_acquisition_failure
from signenrol.signature.model import Signature
from signenrol.signature.preprocessing import resample_signature

type SignatureTransform = Callable[[Signature], Signature]

_KIND_DIRECTORY_NAMES = ("genuine", "forged")
_COMMON_DEVICE = "the corpus's tablet"
_WRITER_FINGERPRINT_DIGITS = 12  # enough to distinguish writers; reveals no coordinates


class LabelledSignature(NamedTuple):
    """A signature and the label that reports show for it, usually its relative path."""

    label: str
    signature: Signature


@dataclass(frozen=True)
class Writer:
    """A writer's genuine signatures in signing order, and the skilled forgeries of them."""

    name: str
    genuine: tuple[LabelledSignature, ...]
    forged: tuple[LabelledSignature, ...] = ()
    capture_sessions: tuple[int, ...] = ()  # of each genuine signature, from 1; empty if unknown
    corpus_name: str = ""  # set only in a corpus that merges several

    @classmethod
    def from_signatures(
        cls, name: str, genuine: Iterable[Signature], forged: Iterable[Signature] = ()
    ) -> Self:
        """Return a writer whose signatures have no file names and are labelled by number."""
        return cls(
            name,
            _label_by_number(f"{name} genuine", genuine),
            _label_by_number(f"{name} forged", forged),
        )

    @property
    def fingerprint(self) -> str:
        """A short hash that identifies the writer in a renamed or partial copy of a corpus."""
        return _hash_coordinates(self.genuine[:1])[:_WRITER_FINGERPRINT_DIGITS]

    def apply_transform(self, transform: SignatureTransform) -> Self:
        """Return a copy of the writer with `transform` applied to every signature."""

        def transform_signatures(
            signatures: Sequence[LabelledSignature],
        ) -> tuple[LabelledSignature, ...]:
            return tuple(
                LabelledSignature(label, transform(signature)) for label, signature in signatures
            )

        return replace(
            self,
            genuine=transform_signatures(self.genuine),
            forged=transform_signatures(self.forged),
        )


@dataclass(frozen=True)
class Corpus:
    """A named set of writers, and the files that could not be read."""

    name: str
    writers: tuple[Writer, ...]
    bad_files: tuple[Exclusion, ...] = ()  # unreadable, unusable, duplicate or unassigned

    @property
    def genuine_count(self) -> int:
        return sum(len(writer.genuine) for writer in self.writers)

    @property
    def forgery_count(self) -> int:
        return sum(len(writer.forged) for writer in self.writers)

    @property
    def bad_file_hint(self) -> str:
        """A suffix for insufficient-data errors that names the bad files, their probable cause."""
        if not self.bad_files:
            return ""
        return f" (bad files: {len(self.bad_files)}, such as {str(self.bad_files[0]).rstrip('.')})"

    @property
    def fingerprint(self) -> str:
        """The SHA-256 of the coordinates, independent of file names and locations."""
        digests = sorted(
            _hash_coordinates(writer.genuine + writer.forged) for writer in self.writers
        )
        return hashlib.sha256("".join(digests).encode()).hexdigest()


def read_corpus(directory: Path, pool: WorkerPool, options: ReadOptions | None = None) -> Corpus:
    """Return the corpus in `directory`, in any layout that `find_writers` knows."""
    writer_files = find_writers(directory, options)
    results = pool.run_jobs(
        EvaluationStage.READING,
        _read_writer,
        [(files, directory, options) for files in writer_files],
    )
    unreadable = (exclusion for _, exclusions in results for exclusion in exclusions)
    ranges = collect_pressure_ranges(
        labelled.signature for writer, _ in results for labelled in writer.genuine + writer.forged
    )
    rescale = partial(apply_pressure_range, ranges=ranges)
    writers = tuple(writer.apply_transform(rescale) for writer, _ in results)
    return Corpus(
        directory.resolve().name,
        writers,
        (*unreadable, *_find_unassigned_files(directory, writer_files)),
    )


def merge_corpora(corpora: Sequence[Corpus]) -> Corpus:
    """Return one corpus of all `corpora`, whose names prefix those of their writers."""
    if len(corpora) == 1:
        return corpora[0]
    names = [corpus.name for corpus in corpora]
    if len(set(names)) < len(names):
        raise SignenrolError(f"The corpus directories need different names: {', '.join(names)}.")
    return Corpus(
        " and ".join(names),
        tuple(
            replace(writer, name=f"{corpus.name}/{writer.name}", corpus_name=corpus.name)
            for corpus in corpora
            for writer in corpus.writers
        ),
        tuple(bad_file for corpus in corpora for bad_file in corpus.bad_files),
    )


def get_signatures(labelled_signatures: Iterable[LabelledSignature]) -> list[Signature]:
    """Return the signatures of `labelled_signatures` without their labels."""
    return [labelled.signature for labelled in labelled_signatures]


def assign_common_device(signature: Signature) -> Signature:
    """Return `signature` marked with a device name that the whole corpus shares.

    Files do not record their tablet, so the caller must know that it was the same one.
    """
    return signature.replace(device=_COMMON_DEVICE)


def _read_writer(
    files: WriterFiles, directory: Path, options: ReadOptions | None
) -> tuple[Writer, list[Exclusion]]:
    """Return the writer read from `files`, and an exclusion for each unusable file."""
    exclusions = []

    def read_usable_files(paths: Iterable[Path]) -> dict[Path, LabelledSignature]:
        signatures = {}
        for path in paths:
            label = path.relative_to(directory).as_posix()
            try:
                signatures[path] = LabelledSignature(
                    label, _validate_signature(read_timed(path, options))
                )
            except SignenrolError as error:
                reason = str(error).replace(str(path), path.name).removeprefix(f"{path.name}: ")
                exclusions.append(Exclusion(name=label, reason=reason))
        return signatures

    genuine = read_usable_files(files.genuine)
    distinct_forgeries: dict[Signature, LabelledSignature] = {}
    for forgery in read_usable_files(files.forged).values():
        if (original := distinct_forgeries.setdefault(forgery.signature, forgery)) is not forgery:
            exclusions.append(Exclusion(name=forgery.label, reason=f"A copy of {original.label}."))
    capture_sessions = tuple(
        capture_session
        for path, capture_session in zip(files.genuine, files.capture_sessions, strict=False)
        if path in genuine
    )
    forged = tuple(distinct_forgeries.values())
    return Writer(files.name, tuple(genuine.values()), forged, capture_sessions), exclusions


def _find_unassigned_files(
    directory: Path, writer_files: Sequence[WriterFiles]
) -> Iterator[Exclusion]:
    """Yield an exclusion for each probable signature file that belongs to no writer."""
    assigned_paths = {path for writer in writer_files for path in writer.genuine + writer.forged}
    for pattern in ("[!.]*", "[!.]*/[!.]*", "[!.]*/[!.]*/[!.]*"):
        for path in sorted(set(directory.glob(pattern)) - assigned_paths):
            is_candidate = (
                path.suffix.lower() in READABLE_SUFFIXES
                or path.parent.name.casefold() in _KIND_DIRECTORY_NAMES
            )
            if is_candidate and not path.is_dir():
                reason = "Its name, type or directory matches no writer with genuine signatures."
                yield Exclusion(name=path.relative_to(directory).as_posix(), reason=reason)


def _validate_signature(signature: Signature) -> Signature:
    """Return `signature`, or raise `UnusableSignatureError` if a kiosk would recapture it."""
    if failure := detect_acquisition_failure(signature):
        raise UnusableSignatureError(failure.message)
    resample_signature(signature)
    return signature


def _label_by_number(prefix: str, signatures: Iterable[Signature]) -> tuple[LabelledSignature, ...]:
    """Return `signatures` labelled with `prefix` and a number from 1."""
    return tuple(
        LabelledSignature(f"{prefix} {number}", signature)
        for number, signature in enumerate(signatures, start=1)
    )


def _hash_coordinates(signatures: Iterable[LabelledSignature]) -> str:
    """Return the hexadecimal SHA-256 of the x and y coordinates of `signatures`."""
    digest = hashlib.sha256()
    for _, signature in signatures:
        digest.update(signature.x.tobytes() + signature.y.tobytes())
    return digest.hexdigest()
