"""Naming a tablet that the operating system does not identify."""

from signenrol.domain.audit import AuditAction
from signenrol.domain.site import Permission
from signenrol.domain.values import validate_label
from signenrol.machine import TabletName, read_tablet_name, save_tablet_name
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session


@requires_permission(Permission.ADMINISTER)
def set_tablet_name(session: Session, model: str, *, is_original_model: bool = False) -> None:
    """Save `model` as the name of this machine's tablet, or forget the name if it is empty.

    This decides which signatures are compared as from the same device, so it is audited.
    """
    model = validate_label(model, "tablet name") if model.strip() else ""
    tablet_name = TabletName(model, is_original_model and bool(model))
    if tablet_name != read_tablet_name():
        note = ", the model of earlier enrolments" if tablet_name.is_original_model else ""
        detail = f"tablet name {model or 'removed'}{note}"
        session.store.log_action(AuditAction.SETTINGS_CHANGED, detail=detail)
        save_tablet_name(tablet_name)
