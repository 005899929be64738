"""Signers enrolled from files: one pressure range, and .hwr files that were read upside down."""

import numpy as np
import pytest

from signenrol import read
from signenrol.evaluation.corpus import read_corpus
from signenrol.evaluation.workers import WorkerPool
from signenrol.services import enrolment as enrolment_module
from signenrol.services.bulk_enrolment import enrol_directory
from signenrol.services.enrolment import begin_enrolment
from signenrol.services.file_verification import verify_file
from signenrol.services.signers import find_signer
from signenrol.store.signature_codec import decode_signature, encode_signature
from tests.stores import get_synthetic_signer

LIGHT_PEAK, FIRM_PEAK, MAX_PRESSURE = 16_000, 17_000, 32_767


def write_hwr(path, seed, index, peak=LIGHT_PEAK):
    """Write a signature as SigComp does: 200 Hz, y upwards, and pressure 0 while hovering."""
    signature = get_synthetic_signer(seed).generate_genuine(index)
    t = np.arange(signature.t[0], signature.t[-1], 1 / 200)
    x, y, force = (
        np.interp(t, signature.t, values)
        for values in (signature.x, signature.y, signature.pressure * signature.pen_down)
    )
    force *= np.interp(t, signature.t, signature.pen_down) == 1
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, np.c_[100 * x, 30_000 - 100 * y, force * peak / force.max()], fmt="%.0f")
    return path


def enrol_files(session, paths):
    enrolment = begin_enrolment(session, "A", "Test signer")
    enrolment.record_external_consent("Form 1")
    for path in paths:
        enrolment.add_file(path)
    enrolment.save()


def read_stored_peaks(session, customer_reference):
    signer_id = find_signer(session, customer_reference).id
    sample_ids = session.store.read_history(signer_id).active_template.sample_ids
    samples = session.store.read_signatures(signer_id, sample_ids)
    return [round(sample.pressure.max() * MAX_PRESSURE) for sample in samples]


def test_enrolment_and_a_later_probe_share_one_pressure_range(session, tmp_path):
    peaks = [LIGHT_PEAK, LIGHT_PEAK, FIRM_PEAK, LIGHT_PEAK, LIGHT_PEAK]
    enrol_files(session, [write_hwr(tmp_path / f"{n}.hwr", 1, n, p) for n, p in enumerate(peaks)])
    assert read_stored_peaks(session, "A") == peaks
    attempt = verify_file(session, "A", read(write_hwr(tmp_path / "probe.hwr", 1, 10))).attempt
    [probe] = session.store.read_signatures(find_signer(session, "A").id, [attempt.signature_id])
    assert probe.pressure.max() == pytest.approx(LIGHT_PEAK / MAX_PRESSURE)


def test_all_writers_in_a_directory_share_one_pressure_range(session, tmp_path):
    directory = tmp_path / "writers"
    for name, seed, peak in (("A", 1, LIGHT_PEAK), ("B", 2, FIRM_PEAK)):
        for n in range(5):
            write_hwr(directory / name / f"{n}.hwr", seed, n, peak)
    enrol_directory(session, directory, "Form 1")
    assert read_stored_peaks(session, "A") == [LIGHT_PEAK] * 5
    with WorkerPool(1) as pool:
        [(_, signature), *_] = read_corpus(directory, pool).writers[0].genuine
    assert signature.pressure.max() == pytest.approx(LIGHT_PEAK / MAX_PRESSURE)


def read_without_y_axis_detail(path, options=None, y_axis="down"):
    """Return a .hwr file as it was stored before its y axis was recorded."""
    signature = read(path, options, y_axis=y_axis)
    details = {key: text for key, text in signature.details.items() if key != "y axis"}
    return signature.replace(details=details)


def test_signer_enrolled_upside_down_matches_upright_signatures(session, tmp_path, monkeypatch):
    monkeypatch.setattr(enrolment_module, "read_timed", read_without_y_axis_detail)
    enrol_files(session, [write_hwr(tmp_path / f"{n}.hwr", 1, n) for n in range(10)])
    assert verify_file(session, "A", read(write_hwr(tmp_path / "p.hwr", 1, 10))).attempt.accepted
    assert verify_file(session, "A", get_synthetic_signer(1).generate_genuine(11)).attempt.accepted


def test_only_upside_down_signatures_are_corrected(tmp_path):
    path = write_hwr(tmp_path / "0.hwr", 1, 0)
    assert decode_signature(encode_signature(read_without_y_axis_detail(path))) == read(path)
    for signature in (
        read(path),
        read(path, y_axis="down"),
        read_without_y_axis_detail(path, y_axis="up"),
    ):
        assert decode_signature(encode_signature(signature)) == signature
