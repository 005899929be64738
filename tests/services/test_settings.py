import pytest

from signenrol.errors import SignenrolError
from signenrol.services import (
    audit,
    settings,
)
from tests.stores import SUPERVISOR_NAME, enrol_synthetic_signer


def test_consent_edits_are_versioned_and_enrolments_keep_their_version(session, signer):
    settings.change_settings(session, consent_texts={"fr": " Texte d’essai ", "en": ""})
    settings.change_settings(session, consent_texts={"fr": "Texte d’essai"}, retention_years=2)
    first_version, second_version = settings.get_consent_history(session)
    assert (second_version.consent.version, second_version.created_by) == (2, SUPERVISOR_NAME)

    # This signer asks for English, which the site no longer has.
    second_signer = enrol_synthetic_signer(session, 2)
    consents = [
        session.store.read_history(row.id).active_template.enrolment.consent
        for row in (signer, second_signer)
    ]
    assert [(consent.version, consent.language, consent.text) for consent in consents] == [
        (1, "en", first_version.consent.texts["en"]),
        (2, "fr", "Texte d’essai"),
    ]


@pytest.mark.parametrize(
    ("change", "expected_message"),
    [
        ({"lock_after": 6}, "lock_after"),
        ({"lock_after": 2}, "ID check"),
        ({"level": "lax"}, "level"),
        ({"consents": ()}, "no setting"),
        ({"consent_texts": {"en": " "}}, "at least one"),
        ({"consent_texts": {"xx": "Text"}}, "xx"),
    ],
)
def test_invalid_setting_changes_nothing(session, change, expected_message):
    with pytest.raises(SignenrolError, match=expected_message):
        settings.change_settings(session, retention_years=1, **change)
    assert settings.get_settings(session) == settings.Settings()


def test_audit_entry_names_the_changed_settings(session):
    settings.change_settings(session, {"en": "Test text"}, level="relaxed", lock_after=5)
    assert audit.read_audit_rows(session)[0].detail == "level standard to relaxed, consent 1 to 2"
