"""Reading the file that `calibrate --out` writes, to install it in another store."""

from pathlib import Path

from pydantic import ValidationError

from signenrol.errors import SignenrolError
from signenrol.verifier.calibration import Calibration
from signenrol.verifier.constants import ALGORITHM_VERSION, SecurityLevel
from signenrol.verifier.rejection import FEATURE_SPECS

_MAX_FILE_BYTES = 10_000_000  # hundreds of times the shipped calibration


def read_calibration_file(path: Path) -> Calibration:
    """Return the calibration in `path`. Raise `SignenrolError` unless this version can use it."""
    with path.open("rb") as file:
        content = file.read(_MAX_FILE_BYTES + 1)
    if len(content) > _MAX_FILE_BYTES:
        raise SignenrolError(
            f"{path.name} is not a calibration: it is over {_MAX_FILE_BYTES:,} bytes."
        )
    try:
        calibration = Calibration.model_validate_json(content)
    except ValidationError as error:
        validation_error = error.errors(include_input=False)[0]
        field = ".".join(map(str, validation_error["loc"])) or "content"
        raise SignenrolError(
            f"{path.name} is not a calibration from `calibrate --out` "
            f"({field}: {validation_error['msg']})."
        ) from None
    if (version := calibration.source.algorithm_version) != ALGORITHM_VERSION:
        raise SignenrolError(
            f"{path.name} was fitted for algorithm version {version}, and this program has version "
            f"{ALGORITHM_VERSION}; calibrate again with this program."
        )
    for mode, fusion in calibration.rule.fusions.items():
        has_known_features = fusion.weights and fusion.weights.keys() <= FEATURE_SPECS.keys()
        has_rates = fusion.det_curve and fusion.error_rates.keys() == set(SecurityLevel)
        if not (has_known_features and has_rates):
            raise SignenrolError(f"{path.name} has invalid weights or error rates for mode {mode}.")
    return calibration
