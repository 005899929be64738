"""Translates signer phrases. Each signer has a language, so no translator is installed globally."""

from collections.abc import Callable, Mapping
from functools import cache

from PySide6.QtCore import QTranslator

from signenrol.ui.common.theme import RESOURCE_DIRECTORY

SOURCE_LANGUAGE = "en"
LANGUAGES = {"en": "English", "fr": "Français", "es": "Español", "de": "Deutsch"}


_TextSetter = Callable[[str], object]


def translate_phrase(phrase: str, language: str) -> str:
    """Return `phrase`, a constant of `phrases`, in `language`, a key of `LANGUAGES`."""
    if language == SOURCE_LANGUAGE or not phrase:
        return phrase
    return _load_translator(language).translate("Signer", phrase) or phrase


@cache
def _load_translator(language: str) -> QTranslator:
    translator = QTranslator()
    translator.load(str(RESOURCE_DIRECTORY / "translations" / f"signer_{language}.qm"))
    return translator


class TextBindings:
    """Binds phrases to widget setters, so that the language can change at any time."""

    def __init__(self) -> None:
        self.language = SOURCE_LANGUAGE
        self._bindings: dict[_TextSetter, tuple[tuple[str, ...], Mapping[str, int]]] = {}

    def bind_text(self, setter: _TextSetter, *phrases: str, **values: int) -> None:
        """Call `setter` with `phrases`, one on each line, now and after each language change.

        `values` fill the placeholders.
        """
        self._bindings[setter] = (phrases, values)
        setter(
            "\n".join(
                translate_phrase(phrase, self.language).format(**values) for phrase in phrases
            )
        )

    def set_language(self, language: str) -> None:
        """Translate all bound phrases to `language`."""
        self.language = language
        for setter, (phrases, values) in list(self._bindings.items()):
            self.bind_text(setter, *phrases, **values)
