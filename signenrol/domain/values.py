"""The base class of stored models, and validation of the text that they hold."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, Self, override

from pydantic import BaseModel, ConfigDict, ValidationError

from signenrol.domain.errors import NewerVersionError, StoreError
from signenrol.errors import SignenrolError
from signenrol.stored_names import STORED_NAMES

MAX_LABEL_LENGTH = 200  # characters; several times the longest real name
MAX_TEXT_LENGTH = 10_000  # characters; several pages of consent or notes

# Unicode's Default_Ignorable_Code_Point, apart from the format characters (Cf).
_INVISIBLE_PATTERN = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u3164\ufe00-\ufe0f\uffa0\ufff0-\ufff8"
    r"\U000e0000-\U000e0fff]"
)
_OTHER_HYPHENS = "\u02d7\u2043\u207b\u208b\u2212\u2796"  # minus signs and the hyphen bullet


class StoredModel(BaseModel):
    """An immutable model that is stored as JSON."""

    model_config = STORED_NAMES | ConfigDict(
        frozen=True,
        extra="forbid",  # dropping a later version's field would lose it on the next write
        defer_build=True,  # most commands use few of these types
        hide_input_in_errors=True,  # errors end up in logs
        ser_json_inf_nan="constants",
        ser_json_bytes="hex",
        val_json_bytes="hex",
    )

    def to_bytes(self) -> bytes:
        """Return the model as UTF-8 JSON, its stored form."""
        try:
            return self.model_dump_json().encode()
        except ValueError:
            raise StoreError("The text holds a character that is not valid Unicode.") from None

    @override
    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Return a copy with `update` applied. Pydantic would silently accept an unknown field."""
        if unknown_names := set(update or ()) - type(self).model_fields.keys():
            raise TypeError(f"{type(self).__name__} has no field {min(unknown_names)!r}.")
        return super().model_copy(update=update, deep=deep)


def parse_stored_json[Model: BaseModel](
    model: type[Model], content: bytes | str, subject: str
) -> Model:
    """Return `content` as a `model`. `subject` names it in the error, such as "The store".

    `content` has passed its authentication or checksum, so a value that does not validate is
    not corrupt: a newer version wrote it.
    """
    try:
        return model.model_validate_json(content)
    except ValidationError:
        raise NewerVersionError(
            f"{subject} was written by a newer version of signenrol; update this one."
        ) from None


def get_utc_now() -> datetime:
    """Return the current time in UTC."""
    return datetime.now(UTC)


def validate_label(text: str, field_name: str) -> str:
    """Return `text`, a name or customer reference, as one stripped line.

    Raise `StoreError`, naming `field_name`, if it is empty, too long or unprintable.
    """
    text = text.strip()
    if not normalise_customer_reference(text):
        raise StoreError(f"The {field_name} must not be empty.")
    if len(text) > MAX_LABEL_LENGTH:
        raise StoreError(f"The {field_name} is longer than {MAX_LABEL_LENGTH} characters.")
    if any(unicodedata.category(character) in {"Cc", "Cs", "Zl", "Zp"} for character in text):
        raise StoreError(f"The {field_name} holds a line break or another unprintable character.")
    return text


def normalise_label(label: str) -> bytes:
    """Return the case-insensitive comparison key of a customer reference or account name."""
    if not label.isascii():  # pasted text may hold invisible characters, such as direction marks
        visible_text = "".join(
            character for character in label if unicodedata.category(character) != "Cf"
        )
        label = unicodedata.normalize("NFKC", visible_text)
    return label.casefold().strip().encode(errors="surrogatepass")


def sanitise_customer_reference(customer_reference: str) -> str:
    """Return `customer_reference` with single spaces, ASCII hyphens and no invisible characters."""
    if not customer_reference.isascii():
        customer_reference = "".join(
            "-" if category == "Pd" or character in _OTHER_HYPHENS else character
            for character in _INVISIBLE_PATTERN.sub("", customer_reference)
            if (category := unicodedata.category(character)) != "Cf"
        ).replace("\N{BRAILLE PATTERN BLANK}", " ")
    return " ".join(customer_reference.split())


def normalise_customer_reference(customer_reference: str) -> bytes:
    """Return the key that all spellings of `customer_reference` that look the same share."""
    return normalise_label(sanitise_customer_reference(customer_reference))


def is_same_customer_reference(first: str, second: str) -> bool:
    """Return whether two customer references look the same."""
    return normalise_customer_reference(first) == normalise_customer_reference(second)


def equals_ignoring_case(first: str, second: str) -> bool:
    """Return whether two labels are equal, ignoring case and Unicode compatibility forms."""
    return normalise_label(first) == normalise_label(second)


def validate_text(text: str, field_name: str, *, required: bool = False) -> str:
    """Return free `text`, such as a note or consent, stripped.

    Raise `SignenrolError`, naming `field_name`, if it is too long, or empty and `required`.
    """
    text = text.strip()
    if required and not text:
        raise SignenrolError(f"The {field_name} must not be empty.")
    if len(text) > MAX_TEXT_LENGTH:
        raise SignenrolError(f"The {field_name} is longer than {MAX_TEXT_LENGTH:,} characters.")
    return text
