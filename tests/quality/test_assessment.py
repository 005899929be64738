import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.signing_transforms import SLOW_SIGNING_TRANSFORMS
from signenrol.errors import SignenrolError
from signenrol.quality.assessment import QualityMeasures, assess_quality, classify_measures
from signenrol.quality.model import Advice, EntropyCategory, EntropyPrototypes, Quality
from signenrol.signature.model import Signature
from signenrol.synthetic.layout import SignatureStyle
from signenrol.synthetic.signer import SyntheticSigner
from tests.quality.shapes import make_circle, make_polyline, make_signature

PROTOTYPES = EntropyPrototypes(low=2.3, medium=4.3, high=6.9)
GOOD_MEASURES = QualityMeasures(
    (2.0,) * 10, complexity=60, variability=0.8, duration=4, complexity_rate=18, idle_fraction=0
)
RANK = list(EntropyCategory).index


@pytest.mark.parametrize(
    ("change", "effective_category", "advice"),
    [
        ({}, "low", ["well-suited"]),
        ({"sample_entropies": (4.0,) * 10}, "medium", ["write-more"]),
        ({"sample_entropies": (7.0,) * 10}, "high", ["at-risk", "write-more"]),
        ({"complexity": 30}, "medium", ["write-more"]),
        ({"complexity": 10}, "high", ["at-risk", "write-more"]),
        ({"variability": 1.3}, "medium", ["sign-alike"]),
        ({"complexity_rate": 6}, "medium", ["sign-fluently"]),
        (
            {"complexity_rate": 6, "complexity": 30},
            "high",
            ["at-risk", "sign-fluently", "write-more"],
        ),
        ({"idle_fraction": 0.4}, "medium", ["sign-fluently"]),
    ],
)
def test_advice_and_effective_category_follow_the_measures(change, effective_category, advice):
    quality = classify_measures(GOOD_MEASURES._replace(**change), PROTOTYPES)
    assert (quality.effective_category, list(quality.advice)) == (effective_category, advice)


def test_no_advice_asks_for_slowness():
    for advice in Advice:
        assert not {"slow", "slowly", "slower", "carefully"} & set(advice.message[:-1].split())


@pytest.mark.parametrize(
    ("style", "category"), list(zip(SignatureStyle, EntropyCategory, strict=True))
)
def test_each_synthetic_style_has_its_category_from_ten_samples_or_five(style, category):
    for seed in range(4):
        samples = SyntheticSigner(seed, style).generate_samples()
        full_quality = assess_quality(samples, PROTOTYPES)
        short_quality = assess_quality(samples[:5], PROTOTYPES)
        assert (
            full_quality.category
            is full_quality.effective_category
            is short_quality.category
            is category
        )
        assert short_quality.provisional > full_quality.provisional
        assert short_quality.entropy == pytest.approx(full_quality.entropy, rel=0.12)


@pytest.mark.parametrize(
    "add_padding", SLOW_SIGNING_TRANSFORMS.values(), ids=SLOW_SIGNING_TRANSFORMS
)
@pytest.mark.parametrize("style", SignatureStyle)
def test_time_padding_is_reported_and_does_not_improve_the_category(style, add_padding):
    samples = SyntheticSigner(2, style).generate_samples(5)
    natural, padded = (
        assess_quality(samples, PROTOTYPES),
        assess_quality(list(map(add_padding, samples)), PROTOTYPES),
    )
    assert Advice.SIGN_FLUENTLY not in natural.advice
    assert Advice.SIGN_FLUENTLY in padded.advice
    assert RANK(padded.effective_category) >= max(
        RANK(natural.effective_category), RANK(EntropyCategory.MEDIUM)
    )


DEGENERATE_SIGNATURES = {
    "level line": make_signature(make_polyline(0, 1)),
    "upright line": make_signature(make_polyline(0, 1j)),
    "there and back": make_signature(make_polyline(0, 1, 0, 1, 0)),
    "one point": make_signature(np.zeros(1, complex)),
    "still pen": make_signature(np.full(300, 5 + 5j)),
    "barely moves": make_signature(1e6 + 1e-9 * make_circle(2)),
    "enormous": make_signature(1e14 * make_circle(2)),
    "minute": make_signature(1e-170 * make_circle(2)),
    "dots": make_signature(*make_circle(1, 20)[:, None]),
    "no time passes": Signature([0, 1, 2], [0, 1, 0], [0, 0, 0], [0, 0, 0]),
    "one circle for ever": make_signature(make_circle(10)),
}


@pytest.mark.parametrize("signature", DEGENERATE_SIGNATURES.values(), ids=DEGENERATE_SIGNATURES)
def test_degenerate_signature_is_measured_and_not_well_suited(signature, caplog):
    for samples in ([signature] * 5, [signature, *SyntheticSigner(1).generate_samples(4)]):
        quality = assess_quality(samples, PROTOTYPES)
        assert Quality.model_validate_json(quality.model_dump_json()) == quality
        assert quality.entropy > 0
        assert Advice.WELL_SUITED not in quality.advice
    assert not caplog.records


POINT = st.tuples(
    st.integers(-3, 3), st.integers(-3, 3), st.sampled_from([0, 0.01, 1]), st.booleans()
)


@given(st.lists(st.lists(POINT, min_size=1, max_size=12), min_size=1, max_size=4))
def test_any_signature_has_finite_measures(point_lists):
    columns = (np.array(points, dtype=float).T for points in point_lists)
    samples = [
        Signature(x, y, dt.cumsum(), stroke_start.cumsum()) for x, y, dt, stroke_start in columns
    ]
    quality = assess_quality(samples, PROTOTYPES)
    assert np.isfinite([*quality.sample_entropies, quality.complexity, quality.variability]).all()


def test_no_samples_is_an_error():
    with pytest.raises(SignenrolError, match="no signatures"):
        assess_quality([], PROTOTYPES)
