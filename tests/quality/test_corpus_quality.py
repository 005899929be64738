"""The claims of docs/entropy.md, checked on real writers."""

from functools import partial

import numpy as np
import pytest

from benchmarks.signing_transforms import SLOW_SIGNING_TRANSFORMS, add_path_noise
from signenrol.formats.reading import read
from signenrol.quality.assessment import assess_quality
from signenrol.quality.entropy import compute_personal_entropy
from signenrol.quality.model import Advice
from signenrol.quality.prototypes import fit_prototypes
from signenrol.verifier.calibration import load_default_calibration
from tests import distortions

WRITERS = range(1, 41)


def read_session(directory, writer, first=1):
    return [read(directory / f"U{writer}S{n}.TXT") for n in range(first, first + 10)]


def test_writers_keep_their_category_on_another_day(corpus_directory):
    first, second = (
        [compute_personal_entropy(read_session(corpus_directory, w, start)).value for w in WRITERS]
        for start in (1, 11)
    )
    assert np.isfinite([first, second]).all()
    held_out_prototypes = [fit_prototypes(np.delete(first, n)) for n in range(len(first))]
    rows = zip(held_out_prototypes, first, second, strict=True)
    assert np.mean([p.classify_entropy(a) is p.classify_entropy(b) for p, a, b in rows]) >= 0.85


def test_entropy_depends_on_variability_and_not_on_the_tablet(corpus_directory):
    changes = (
        partial(distortions.scale_signature, x_factor=0.001),
        partial(distortions.change_sampling_rate, rate_hz=200),
        add_path_noise,
    )
    ratios = []
    for writer in WRITERS[::4]:
        samples = read_session(corpus_directory, writer)
        changed = [compute_personal_entropy(list(map(change, samples))).value for change in changes]
        ratios.append(np.array(changed) / compute_personal_entropy(samples).value)
    units, rate, variable = np.transpose(ratios)
    assert units == pytest.approx(1)
    assert np.median(np.abs(rate - 1)) < 0.05
    assert (variable > 1).all()


@pytest.mark.parametrize(
    "add_padding", SLOW_SIGNING_TRANSFORMS.values(), ids=SLOW_SIGNING_TRANSFORMS
)
def test_padded_signatures_are_never_well_suited(corpus_directory, add_padding):
    for writer in WRITERS[::4]:
        samples = [add_padding(sample) for sample in read_session(corpus_directory, writer)[:5]]
        assert (
            Advice.WELL_SUITED
            not in assess_quality(samples, load_default_calibration().prototypes).advice
        )
