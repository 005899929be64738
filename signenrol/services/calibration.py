"""The active calibration: the prototypes and thresholds that a site uses for decisions."""

from dataclasses import dataclass
from datetime import datetime

from signenrol.domain.site import Permission
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.verifier.calibration import Calibration, load_default_calibration
from signenrol.verifier.constants import ALGORITHM_VERSION


@dataclass(frozen=True)
class ActiveCalibration:
    """The calibration in use, and when and by whom it was installed."""

    calibration: Calibration
    installed_at: datetime | None = None  # None for the shipped calibration
    installed_by: str | None = None


@requires_permission(Permission.ANY_ROLE)
def get_active_calibration(session: Session) -> ActiveCalibration:
    """Return the site's calibration, or the shipped one if the site has none.

    A rule for another algorithm version weighs other features, so the shipped rule replaces it.
    The site's entropy prototypes stay, so that an upgrade changes no signer's category.
    """
    installations = session.store.read_site().installations
    latest_installation = installations[-1] if installations else None
    if latest_installation is None or latest_installation.calibration_id is None:
        return ActiveCalibration(load_default_calibration())
    calibration = session.store.read_calibration(latest_installation.calibration_id)
    if latest_installation.algorithm_version != ALGORITHM_VERSION:
        update = {"prototypes": calibration.prototypes}
        return ActiveCalibration(load_default_calibration().model_copy(update=update))
    return ActiveCalibration(
        calibration, latest_installation.installed_at, latest_installation.installed_by.name
    )


@requires_permission(Permission.ADMINISTER)
def install_calibration(session: Session, calibration: Calibration) -> None:
    """Activate `calibration`.

    Installing the shipped one makes the site follow its updates again.
    """
    is_default = calibration == load_default_calibration()
    session.store.install_calibration(None if is_default else calibration)
