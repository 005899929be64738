"""The site settings, which all kiosks of a store share."""

from collections.abc import Mapping
from typing import Self

from pydantic import AwareDatetime, Field, ValidationError, model_validator

from signenrol.domain.audit import AuditAction
from signenrol.domain.consent import ConsentText
from signenrol.domain.history import MAX_CONSECUTIVE_REJECTIONS
from signenrol.domain.site import Permission
from signenrol.domain.values import StoredModel, parse_stored_json, validate_label
from signenrol.errors import SignenrolError
from signenrol.machine import save_kiosk_name
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.verifier.constants import SecurityLevel

_LEVELS_BY_STRICTNESS = (SecurityLevel.STRICT, SecurityLevel.STANDARD, SecurityLevel.RELAXED)


class ConsentVersion(StoredModel):
    """A version of the consent text, and when and by whom it was saved."""

    consent: ConsentText = ConsentText()
    created_at: AwareDatetime | None = None  # None for the default text
    created_by: str | None = None  # the account name


class Settings(StoredModel):
    """The site's policy. A new field needs a default, because stored settings will lack it.

    The field names are stored, and are the names that the `settings` command takes.
    """

    level: SecurityLevel = SecurityLevel.STANDARD
    # Consecutive live rejections. Each attempt helps a forger, so a site may only lower the limit.
    id_check_after: int = Field(default=3, ge=1, le=MAX_CONSECUTIVE_REJECTIONS)
    lock_after: int = Field(default=MAX_CONSECUTIVE_REJECTIONS, ge=1, le=MAX_CONSECUTIVE_REJECTIONS)
    signer_idle_s: int = Field(default=90, ge=10, le=3600)  # long enough for a slow reader
    signer_warning_s: int = Field(default=20, ge=5, le=300)  # time to respond to the idle warning
    lock_idle_s: int = Field(default=300, ge=30, le=8 * 3600)
    retention_years: int = Field(default=10, ge=1, le=100)  # since the signer's last activity
    old_template_years: int = Field(default=5, ge=1, le=100)
    backup_reminder_days: int = Field(default=7, ge=1, le=365)
    consents: tuple[ConsentVersion, ...] = (ConsentVersion(),)  # oldest first

    @model_validator(mode="after")
    def _validate_rejection_limits(self) -> Self:
        if self.id_check_after > self.lock_after:
            raise ValueError("the ID check must come no later than the lock")
        return self

    @property
    def consent(self) -> ConsentText:
        """The current consent text."""
        return self.consents[-1].consent

    @property
    def editable_values(self) -> dict[str, object]:
        """The settings that `change_settings` accepts by name, with their current values."""
        return self.model_dump(exclude={"consents"})


@requires_permission(Permission.ANY_ROLE)
def get_settings(session: Session) -> Settings:
    """Return the site's stored settings, or the defaults."""
    return session.store.read_setting(Settings) or Settings()


@requires_permission(Permission.ANY_ROLE)
def get_consent_history(session: Session) -> list[ConsentVersion]:
    """Return every version of the consent text, oldest first."""
    return list(get_settings(session).consents)


@requires_permission(Permission.ADMINISTER)
def change_settings(
    session: Session, /, consent_texts: Mapping[str, str] | None = None, **changes: object
) -> Settings:
    """Apply `changes` atomically, and return the new settings.

    Edited `consent_texts`, by language code, create a new consent version.
    """
    stored_settings = session.store.read_setting(Settings)
    old_settings = stored_settings or Settings()
    if unknown_names := changes.keys() - old_settings.editable_values.keys():
        raise SignenrolError(f"There is no setting called {min(unknown_names)}.")
    consents = old_settings.consents
    consent = old_settings.consent
    if consent_texts is not None:
        consent = consent.with_texts(consent_texts)
    if consent != old_settings.consent:
        version = ConsentVersion(
            consent=consent, created_at=session.clock(), created_by=session.account.name
        )
        consents += (version,)
    try:
        new_settings = Settings.model_validate(
            old_settings.editable_values | changes | {"consents": consents}
        )
    except ValidationError as validation_error:
        error = validation_error.errors()[0]
        name = error["loc"][0] if error["loc"] else "the settings"
        reason = error["msg"].removeprefix("Value error, ").replace("Input", "it", 1)
        raise SignenrolError(f"Cannot change {name}: {reason}.") from None
    if new_settings != old_settings:
        session.store.write_setting(
            new_settings, stored_settings, _describe_changes(old_settings, new_settings)
        )
    return new_settings


@requires_permission(Permission.ADMINISTER)
def rename_kiosk(session: Session, kiosk_name: str) -> None:
    """Save `kiosk_name` as this machine's name. Existing records keep the old name."""
    kiosk_name, old_name = validate_label(kiosk_name, "kiosk name"), session.kiosk_name
    if kiosk_name != old_name:
        detail = f"kiosk name {old_name} to {kiosk_name}"
        session.store.log_action(AuditAction.SETTINGS_CHANGED, detail=detail)
    save_kiosk_name(kiosk_name)
    session.kiosk_name = kiosk_name


def merge_restored_settings(current_json: str, backup_json: str) -> str:
    """Return the settings in `backup_json`, loosening none of those in `current_json`.

    A setting that is not listed here keeps its current value.
    """
    current, restored = (
        parse_stored_json(Settings, content, "A setting") for content in (current_json, backup_json)
    )
    values = current.editable_values
    values["level"] = min(current.level, restored.level, key=_LEVELS_BY_STRICTNESS.index)
    for name in ("id_check_after", "lock_after", "signer_idle_s", "lock_idle_s"):
        values[name] = min(getattr(current, name), getattr(restored, name))
    for name in (
        "signer_warning_s",
        "retention_years",
        "old_template_years",
        "backup_reminder_days",
    ):
        values[name] = getattr(restored, name)
    # Consents cite their version number, so a restore must not free one for reuse.
    consents = max(restored.consents, current.consents, key=len)
    merged = Settings.model_validate(values | {"consents": consents})
    return backup_json if merged == restored else merged.model_dump_json()


def _describe_changes(old_settings: Settings, new_settings: Settings) -> str:
    """Return the changed names with their old and new values, for the audit trail."""
    old_values, new_values = (
        {**settings.editable_values, "consent": settings.consent.version}
        for settings in (old_settings, new_settings)
    )
    return ", ".join(
        f"{name} {old_values[name]} to {value}"
        for name, value in new_values.items()
        if value != old_values[name]
    )
