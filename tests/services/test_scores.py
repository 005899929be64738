from signenrol.domain.scores import format_score
from signenrol.verifier.calibration import load_default_calibration
from signenrol.verifier.constants import SecurityLevel


def test_formatted_score_stays_on_its_side_of_every_threshold():
    for threshold in map(load_default_calibration().rule.get_threshold, SecurityLevel):
        below, at, above = (int(format_score(threshold + offset)) for offset in (-0.001, 0, 0.001))
        assert below <= at == threshold < above
