import math
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import signenrol
from signenrol.matching.modes import ComparisonMode
from signenrol.synthetic.signer import SyntheticSigner
from signenrol.verifier.rejection import RejectionCause
from signenrol.verifier.template import Template
from tests import distortions as d

SIGNER = SyntheticSigner(3)
PROBE = SIGNER.generate_genuine(0, session=1)
UNKNOWN_DEVICE_PROBE = PROBE.replace(device=None)


@pytest.fixture(scope="module")
def template():
    return signenrol.enrol(SIGNER.generate_samples())


def test_importing_the_package_loads_nothing_heavy():
    code = "import signenrol, sys; print({'PySide6', 'numba', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_signer_is_accepted_and_others_are_not(template):
    genuine = signenrol.verify(template, PROBE)
    assert genuine.accepted
    assert genuine.reason is None
    for other in (SIGNER.generate_forgery(0), SyntheticSigner(4).generate_genuine(0)):
        result = signenrol.verify(template, other)
        assert not result
        assert result.score > result.threshold > genuine.score
        assert "does not match" in result.reason or "do not match" in result.reason


def test_stricter_levels_have_lower_thresholds(template):
    levels = ("strict", "standard", "relaxed")
    results = [signenrol.verify(template, PROBE, level=level) for level in levels]
    assert results[0].threshold < results[1].threshold < results[2].threshold
    assert len({result.score for result in results}) == 1
    with pytest.raises(signenrol.SignenrolError, match="not 'lax'"):
        signenrol.verify(template, PROBE, level="lax")


def test_five_samples_enrol_provisionally_and_four_do_not():
    assert signenrol.enrol(SIGNER.generate_samples(5)).quality.provisional
    with pytest.raises(signenrol.SignenrolError, match="5 to 30 signatures, not 4"):
        signenrol.enrol(SIGNER.generate_samples(4))


def test_unusable_sample_raises_an_error_with_its_number(template):
    dot = PROBE.select_points(np.flatnonzero(PROBE.pen_down)[:2])
    with pytest.raises(signenrol.SignenrolError, match=r"Sample 6: .*too short"):
        signenrol.enrol([*SIGNER.generate_samples(5), dot])
    with pytest.raises(signenrol.SignenrolError, match="no times"):
        signenrol.verify(template, PROBE.replace(t=None))


@pytest.mark.parametrize(
    ("change", "tolerance"),
    [
        (partial(d.translate_signature, dx=1e4, dy=-1e4), 0.01),
        (partial(d.scale_signature, x_factor=1e-3), 0.01),
        (partial(d.rotate_signature, degrees=-10), 0.01),
        (d.remove_hover, 0.01),
        (partial(d.apply_pressure_curve, exponent=0.5), 3),
        (partial(d.scale_signature, x_factor=1.11, y_factor=1), 3),
        (partial(d.change_sampling_rate, rate_hz=200), 8),
        (d.quantise_timestamps, 8),
    ],
)
def test_score_is_robust_to_tablet_differences(template, change, tolerance):
    before = signenrol.verify(template, UNKNOWN_DEVICE_PROBE)
    assert signenrol.verify(template, change(UNKNOWN_DEVICE_PROBE)).score == pytest.approx(
        before.score, abs=tolerance
    )


@pytest.mark.parametrize(
    ("add_artefact", "tolerance"),
    [(d.add_stray_dot, 0.5), (d.insert_pause, 2), (d.delay_pen_up, 2), (d.round_positions, 5)],
)
def test_capture_artefact_barely_changes_the_score(template, add_artefact, tolerance):
    affected_template = Template(list(map(add_artefact, template.samples)), template.quality)
    for probe in (PROBE, SIGNER.generate_forgery(0)):
        expected = pytest.approx(signenrol.verify(template, probe).score, abs=tolerance)
        assert signenrol.verify(template, add_artefact(probe)).score == expected
        assert signenrol.verify(affected_template, add_artefact(probe)).score == expected


@pytest.mark.parametrize(
    ("changes", "mode"),
    [
        ({}, ComparisonMode.SAME_DEVICE),
        ({"tilt_x": None, "tilt_y": None}, ComparisonMode.SAME_DEVICE_NO_TILT),
        ({"pressure": None}, ComparisonMode.SAME_DEVICE_NO_PRESSURE),
        ({"pressure": np.full(len(PROBE), 0.5)}, ComparisonMode.SAME_DEVICE_NO_PRESSURE),
        ({"device": "another"}, ComparisonMode.UNKNOWN_DEVICE),
        ({"device": None, "pressure": None}, ComparisonMode.UNKNOWN_DEVICE_NO_PRESSURE),
    ],
)
def test_mode_uses_only_shared_capabilities(template, changes, mode):
    assert signenrol.verify(template, PROBE.replace(**changes)).mode is mode


def test_two_unknown_devices_are_not_the_same(template):
    unknown = Template([s.replace(device=None) for s in template.samples], template.quality)
    assert signenrol.verify(unknown, UNKNOWN_DEVICE_PROBE).mode is ComparisonMode.UNKNOWN_DEVICE


@pytest.mark.parametrize(
    "transform",
    [
        lambda s: s,
        lambda s: d.scale_signature(d.translate_signature(s, 40, 40), 1.2),
        partial(d.change_sampling_rate, rate_hz=60),
        partial(d.add_jitter, relative_std=0.02),
        partial(d.warp_timestamps, fraction=0.003),
        partial(d.warp_timestamps, fraction=0.03),
        lambda s: d.add_stray_dot(d.insert_pause(d.round_positions(d.warp_timestamps(s, 0.02)))),
    ],
)
def test_a_copy_of_a_reference_or_of_an_earlier_attempt_is_a_replay(template, transform):
    assert signenrol.verify(template, transform(template.samples[7])).cause is RejectionCause.REPLAY
    assert (
        signenrol.verify(template, transform(PROBE), earlier=[PROBE]).cause is RejectionCause.REPLAY
    )


def test_rejection_reports_its_main_cause(template):
    assert signenrol.verify(template, d.make_speed_constant(PROBE)).cause is RejectionCause.RHYTHM
    assert signenrol.verify(template, d.scale_duration(PROBE, 2)).cause is RejectionCause.SPEED
    reversed_pressure = PROBE.replace(pressure=(1 - PROBE.pressure) / 3)
    contributions = signenrol.verify(template, reversed_pressure).contributions
    assert max(contributions, key=contributions.get) is RejectionCause.PRESSURE


def test_adaptation_samples_lower_the_score_of_a_changed_signature(template):
    def generate_slower(n):
        return d.scale_duration(SIGNER.generate_genuine(n, session=2), 1.25)

    adapted = Template(
        template.samples,
        template.quality,
        adaptation_samples=[generate_slower(n) for n in range(3)],
    )
    assert (
        signenrol.verify(adapted, generate_slower(3)).score
        < signenrol.verify(template, generate_slower(3)).score
    )


@st.composite
def draw_random_signature(draw):
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    count = draw(st.integers(8, 60))
    width, height = draw(st.sampled_from([(1, 1), (1, 0), (0, 1), (1e-9, 1e-9), (1e12, 1)]))
    x, y = rng.normal(size=(2, count)).cumsum(axis=1)
    t = np.sort(np.r_[0, rng.integers(0, 4, count - 2) / 4, 1]) * draw(st.sampled_from([1, 30]))
    stroke = (rng.random(count) < draw(st.sampled_from([0, 0.3, 1]))).cumsum()
    return signenrol.Signature(x * width, y * height, t, stroke, rng.random(count))


@settings(max_examples=40)
@given(draw_random_signature(), draw_random_signature())
def test_random_signature_gets_a_finite_score_and_is_rejected(template, enrolled, probe):
    assert not signenrol.verify(template, probe).accepted
    result = signenrol.verify(Template([enrolled] * 5, template.quality), probe)
    assert math.isfinite(result.score)
    assert (
        len(result.comparison.alignment.mismatch_mask) == len(result.comparison.alignment.path) > 0
    )
