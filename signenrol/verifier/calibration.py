"""The parameters that are fitted on a corpus, and their provenance."""

from datetime import date
from functools import cache
from importlib.resources import files

from signenrol.quality.model import EntropyPrototypes
from signenrol.verifier.rule import CalibrationBaseModel, DecisionRule


class CalibrationSource(CalibrationBaseModel):
    """The corpus that a calibration was fitted on."""

    name: str
    fingerprint: str
    writer_count: int
    genuine_count: int
    forgery_count: int
    fitted_on: date
    credit: str = ""
    writer_fingerprints: tuple[str, ...] = ()  # let an evaluation detect training writers
    algorithm_version: int = 1  # a file of another version cannot be installed


class Calibration(CalibrationBaseModel):
    """The entropy prototypes and the decision rule."""

    prototypes: EntropyPrototypes
    rule: DecisionRule
    source: CalibrationSource


@cache
def load_default_calibration() -> Calibration:
    """Return the bundled calibration, which applies until a site installs its own."""
    resource = files("signenrol.resources") / "calibration.json"
    return Calibration.model_validate_json(resource.read_bytes())
