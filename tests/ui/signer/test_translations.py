"""The source, the .ts files and the compiled .qm files are consistent and complete."""

import subprocess
from pathlib import Path
from string import Formatter

import PySide6
import pytest
from defusedxml import ElementTree

from signenrol.domain import consent
from signenrol.domain.errors import CaptureRejection
from signenrol.quality.model import Advice
from signenrol.signature.acquisition import AcquisitionFailure
from signenrol.ui.common.theme import RESOURCE_DIRECTORY
from signenrol.ui.signer import phrases
from signenrol.ui.signer.translation import LANGUAGES, SOURCE_LANGUAGE, translate_phrase

PHRASES = {text for name, text in vars(phrases).items() if name.isupper() and isinstance(text, str)}


def read_messages(path):
    elements = ElementTree.parse(path).iter("message")
    return {message.findtext("source"): message.find("translation") for message in elements}


def find_placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_lupdate_finds_every_phrase(tmp_path):
    lupdate = Path(PySide6.__file__).with_name("lupdate")
    subprocess.run([lupdate, "-silent", phrases.__file__, "-ts", tmp_path / "new.ts"], check=True)
    assert read_messages(tmp_path / "new.ts").keys() == PHRASES


@pytest.mark.parametrize("language", sorted(LANGUAGES.keys() - {SOURCE_LANGUAGE}))
def test_a_translation_is_complete_and_compiled(language):
    translations = read_messages(RESOURCE_DIRECTORY / "translations" / f"signer_{language}.ts")
    assert translations.keys() == PHRASES
    for source, translation in translations.items():
        assert translation.get("type") is None, source
        assert translate_phrase(source, language) == translation.text != source
        assert find_placeholders(translation.text) == find_placeholders(source)


def test_every_failure_advice_and_consent_language_has_a_phrase():
    assert phrases.ACQUISITION_FAILURES.keys() == {*AcquisitionFailure, *CaptureRejection}
    assert {advice: advice.message for advice in Advice} == phrases.ADVICE
    assert tuple(LANGUAGES) == consent.LANGUAGES
