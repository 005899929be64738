"""The site's name and logo, which every kiosk of a store shows to signers."""

from typing import NamedTuple

from signenrol.domain.audit import AuditAction
from signenrol.domain.site import Permission
from signenrol.domain.values import validate_label
from signenrol.errors import SignenrolError
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.store.attachments import Attachment

MAX_SITE_NAME_LENGTH = 60  # characters; one line of a small signing screen

_ATTACHMENT_KIND = "site-branding"
_NAME_KEY, _LOGO_KEY = "name", "logo"


class SiteBranding(NamedTuple):
    """The site's name and logo. Each is empty if it is not set."""

    name: str = ""
    logo_png: bytes = b""  # from `formats.logo.read_logo`


@requires_permission(Permission.ANY_ROLE)
def load_site_branding(session: Session) -> SiteBranding:
    """Return the stored name and logo."""
    attachments = session.store.read_attachments(_ATTACHMENT_KIND)
    contents = {attachment.key: attachment.content for attachment in attachments}
    return SiteBranding(contents.get(_NAME_KEY, b"").decode(), contents.get(_LOGO_KEY, b""))


@requires_permission(Permission.ADMINISTER)
def save_site_branding(session: Session, branding: SiteBranding) -> None:
    """Store `branding`, and audit it if it differs from the stored one."""
    name = validate_label(branding.name, "site name") if branding.name.strip() else ""
    if len(name) > MAX_SITE_NAME_LENGTH:
        raise SignenrolError(f"The site name is longer than {MAX_SITE_NAME_LENGTH} characters.")
    if load_site_branding(session) == (name, branding.logo_png):
        return
    contents = {_NAME_KEY: name.encode(), _LOGO_KEY: branding.logo_png}
    with session.store.open_transaction(write=True) as transaction:
        transaction.attachments.delete(_ATTACHMENT_KIND, contents)
        transaction.save_attachments(
            Attachment(_ATTACHMENT_KIND, key, content)
            for key, content in contents.items()
            if content
        )
        transaction.audit.log_action(AuditAction.SETTINGS_CHANGED, detail="site name and logo")
