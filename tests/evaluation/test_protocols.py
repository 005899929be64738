from collections import Counter

import pytest

from signenrol.evaluation.corpus import Writer
from signenrol.evaluation.fitting import fit_by_folds
from signenrol.evaluation.runner import MAX_IMPOSTOR_COUNT, plan_trials
from signenrol.evaluation.scores import ProbeKind
from signenrol.evaluation.settings import EvaluationProtocol
from signenrol.evaluation.workers import WorkerPool


def create_stub_writer(name, genuine_count, forgery_count=0):
    return Writer.from_signatures(name, [None] * genuine_count, [None] * forgery_count)


def get_probe_labels(trial, kind):
    return [sample.label for probe_kind, sample in trial.probes if probe_kind is kind]


@pytest.mark.parametrize(
    ("protocol", "count"), [(EvaluationProtocol.KIOSK, 10), (EvaluationProtocol.FIRST_FIVE, 5)]
)
def test_the_first_signatures_enrol_and_the_rest_test(protocol, count):
    assert protocol.split_signatures(20, "any") == (list(range(count)), list(range(count, 20)))


def test_random_five_makes_ten_different_draws_that_follow_the_seed():
    def draw_references(seed):
        trials = list(
            plan_trials([create_stub_writer("A", 20)], EvaluationProtocol.RANDOM_FIVE, seed)
        )
        for trial in trials:
            used = [sample.label for sample in trial.references] + get_probe_labels(
                trial, ProbeKind.GENUINE
            )
            assert (len(trial.references), len(used), len(set(used))) == (5, 20, 20)
        return [tuple(trial.references) for trial in trials]

    assert len(set(draw_references(0))) == 10
    assert draw_references(0) == draw_references(0) != draw_references(1)


def test_random_forgeries_are_the_first_probe_of_every_other_writer():
    writers = [
        create_stub_writer("A", 12, 2),
        create_stub_writer("B", 10),
        create_stub_writer("C", 11),
        create_stub_writer("D", 14),
    ]
    a, b, *_ = plan_trials(writers, EvaluationProtocol.KIOSK, 0)
    assert get_probe_labels(a, ProbeKind.GENUINE) == ["A genuine 11", "A genuine 12"]
    assert get_probe_labels(a, ProbeKind.SKILLED) == ["A forged 1", "A forged 2"]
    assert get_probe_labels(a, ProbeKind.RANDOM) == ["C genuine 11", "D genuine 11"]
    assert sorted(get_probe_labels(b, ProbeKind.RANDOM)) == [
        "A genuine 11",
        "C genuine 11",
        "D genuine 11",
    ]


def test_impostors_are_bounded_and_evenly_distributed_in_a_large_corpus():
    writers = [create_stub_writer(f"W{n}", 11) for n in range(MAX_IMPOSTOR_COUNT + 30)]
    impostors = [
        get_probe_labels(trial, ProbeKind.RANDOM)
        for trial in plan_trials(writers, EvaluationProtocol.KIOSK, 0)
    ]
    assert {len(labels) for labels in impostors} == {MAX_IMPOSTOR_COUNT}
    assert set(Counter(label for labels in impostors for label in labels).values()) == {
        MAX_IMPOSTOR_COUNT
    }


def test_no_writer_is_in_their_own_training_set():
    training_sets = fit_by_folds(range(25), set, 0, WorkerPool(1))
    assert all(
        writer not in training_set and len(training_set) in (22, 23)
        for writer, training_set in enumerate(training_sets)
    )
    assert training_sets != fit_by_folds(range(25), set, 1, WorkerPool(1))


def test_kiosk_protocol_tests_only_other_capture_sessions():
    sessions = [1] * 15 + [2] * 5
    for protocol, first_probe in (("kiosk", 15), ("first-five", 5)):
        split = EvaluationProtocol(protocol).split_signatures(20, "any", sessions)
        assert split.probe_indices == list(range(first_probe, 20))
    assert EvaluationProtocol.KIOSK.split_signatures(12, "any", [1] * 12).probe_indices == [10, 11]
