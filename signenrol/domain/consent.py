"""The consent text that a signer agrees to. Every edit by a site creates a new version."""

from collections.abc import Mapping
from typing import Self

from signenrol.domain.values import StoredModel, validate_text
from signenrol.errors import SignenrolError

# Defaults, model-written in every language, for the site's own lawyers to replace.
_DEFAULT_TEXTS = {
    "en": "I agree that this office records my signature, including how the pen moves and "
    "presses, and uses it only to check my identity. I may withdraw my consent, ask for a copy "
    "of my data or have it erased at any time. I can show an identity document instead.",
    "fr": "J’accepte que ce service enregistre ma signature, y compris le mouvement et la "
    "pression du stylet, et l’utilise uniquement pour vérifier mon identité. Je peux à tout "
    "moment retirer mon consentement, demander une copie de mes données ou les faire effacer. "
    "Je peux présenter une pièce d’identité à la place.",
    "es": "Acepto que esta oficina registre mi firma, incluidos el movimiento y la presión del "
    "lápiz, y la utilice solo para comprobar mi identidad. Puedo retirar mi consentimiento, "
    "pedir una copia de mis datos o solicitar que se borren en cualquier momento. En su lugar, "
    "puedo presentar un documento de identidad.",
    "de": "Ich willige ein, dass diese Stelle meine Unterschrift samt Bewegung und Druck des "
    "Stifts speichert und nur zur Prüfung meiner Identität verwendet. Ich kann meine "
    "Einwilligung jederzeit widerrufen, eine Kopie meiner Daten verlangen oder sie löschen "
    "lassen. Ich kann stattdessen einen Ausweis vorlegen.",
}
LANGUAGES = tuple(_DEFAULT_TEXTS)


class ConsentText(StoredModel):
    """One version of a site's consent text, by language code."""

    version: int = 1
    texts: dict[str, str] = _DEFAULT_TEXTS

    def get_translation(self, language: str) -> tuple[str, str]:
        """Return the language code and text for `language`, falling back to the site's first."""
        selected_language = language if language in self.texts else next(iter(self.texts))
        return selected_language, self.texts[selected_language]

    def with_texts(self, texts: Mapping[str, str]) -> Self:
        """Return the next version with `texts`, or `self` if unchanged.

        A blank text removes its language.
        """
        if unknown_languages := texts.keys() - set(LANGUAGES):
            supported, unknown = ", ".join(LANGUAGES), min(unknown_languages)
            raise SignenrolError(f"The consent languages are {supported}, and not {unknown}.")
        stripped_texts = {
            code: validate_text(texts.get(code, ""), "consent text") for code in LANGUAGES
        }
        new_texts = {code: text for code, text in stripped_texts.items() if text}
        if not new_texts:
            raise SignenrolError("The consent text is needed in at least one language.")
        if new_texts == self.texts:
            return self
        return self.model_copy(update={"version": self.version + 1, "texts": new_texts})
