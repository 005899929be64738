"""Prompts for the unit, column or format that an ambiguous file does not specify."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QComboBox, QWidget

from signenrol.errors import SignenrolError
from signenrol.formats.errors import AmbiguousFileError
from signenrol.formats.options import ReadOptions
from signenrol.formats.reading import read
from signenrol.signature.model import Signature
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.fields import create_field
from signenrol.ui.common.labels import Label

_NUMERIC_OPTIONS = ("rate", "pressure_max")  # the options whose value may also be typed


def try_read_signature(path: Path, options: ReadOptions) -> Signature | AmbiguousFileError:
    """Return the signature at `path`, or an ambiguity that the user can resolve.

    Raise other errors.
    """
    try:
        return read(path, options)
    except AmbiguousFileError as ambiguity:
        if ambiguity.choices or ambiguity.option in _NUMERIC_OPTIONS:
            return ambiguity
        raise


class ReadOptionsDialog(Dialog):
    """Resolves `ambiguity` and calls `on_resolved` with the new options. Nothing is preselected."""

    def __init__(
        self,
        parent: QWidget,
        ambiguity: AmbiguousFileError,
        options: ReadOptions,
        on_resolved: Callable[[ReadOptions], object],
    ) -> None:
        self._ambiguity, self._options, self._on_resolved = ambiguity, options, on_resolved
        self._choices = QComboBox()
        self._choices.setPlaceholderText(self.tr("Choose…"))
        self._choices.addItems(list(ambiguity.choices))
        self._choices.setEditable(ambiguity.option in _NUMERIC_OPTIONS)
        self._choices.setMinimumWidth(1)
        hint = (
            self.tr("Choose a number, or type one.") if ambiguity.option in _NUMERIC_OPTIONS else ""
        )
        super().__init__(
            parent,
            self.tr("How should this be read?"),
            Label(ambiguity.problem),
            create_field(self.tr("Read it as"), self._choices, hint),
            action=self.tr("Read"),
            on_action=self._apply_choice,
        )

    def _apply_choice(self) -> None:
        try:
            changes: dict[str, Any] = {self._ambiguity.option: self._parse_choice()}
            options = replace(self._options, **changes)
        except SignenrolError as error:
            self.banner.show_error(str(error))
            return
        self._on_resolved(options)
        self.accept()

    def _parse_choice(self) -> object:
        """Return the selected choice or the typed number."""
        text = self._choices.currentText()
        if text in self._ambiguity.choices:
            return self._ambiguity.choices[text]
        number, is_valid = self.locale().toDouble(text)
        if not is_valid:
            raise SignenrolError(self.tr("Choose one of the readings."))
        return number
