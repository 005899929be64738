"""The Consent text tab. Saving creates a new version; earlier versions are read-only."""

from functools import partial
from typing import override

from PySide6.QtWidgets import QComboBox, QPlainTextEdit

from signenrol.services.settings import (
    ConsentVersion,
    Settings,
    change_settings,
    get_consent_history,
)
from signenrol.ui.admin.sections import Section
from signenrol.ui.common.buttons import Button, SegmentedControl
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.formatting import format_date
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import STRETCH, create_column, create_row
from signenrol.ui.common.panels import Card
from signenrol.ui.common.theme import Severity
from signenrol.ui.signer.translation import LANGUAGES


class ConsentSection(Section):
    """Edits the consent text in each language, and shows its earlier versions."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._versions: list[ConsentVersion] = []  # newest first
        self._edited_texts: dict[str, str] = {}
        self._language_selector = SegmentedControl(self.tr("Language"), *LANGUAGES.values())
        self._version_box = QComboBox()
        self._version_box.setAccessibleName(self.tr("Version"))
        self._version_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._editor = QPlainTextEdit(tabChangesFocus=True)
        self._editor.setProperty("role", "lead")
        self._editor.setAccessibleName(self.tr("Consent text"))
        self._editor.setPlaceholderText(
            self.tr("No text in this language: these signers see the first language that has one.")
        )
        self._note_label = Label("", "muted")
        self._save_button = Button(self.tr("Save as a new version"), self._save_changes, "primary")
        self._discard_button = Button(self.tr("Discard changes"), self._discard_changes)
        card = Card(
            create_row(self._language_selector, STRETCH, self._version_box),
            (self._editor, 1),
            create_row((self._note_label, 1), self._discard_button, self._save_button),
        )
        self.setLayout(create_column(self.banner, (card, 1)))
        self._language_selector.index_changed.connect(self._show_text)
        self._version_box.activated.connect(self._show_text)
        self._editor.textChanged.connect(self._on_text_changed)
        self._on_text_changed()

    @override
    def reload_data(self) -> None:
        if not self._has_changes():
            self.run_read(partial(get_consent_history, self.context.session), self._show_versions)

    @override
    def get_unsaved_warning(self) -> str | None:
        return self.tr("The consent text has not been saved.") if self._has_changes() else None

    def _show_versions(self, versions: list[ConsentVersion]) -> None:
        self._versions = versions[::-1]
        self._version_box.clear()
        self._version_box.addItems([self._format_version(version) for version in self._versions])
        self._discard_changes()

    def _format_version(self, version: ConsentVersion) -> str:
        if version.created_at is None:
            return self.tr("Version {}, as installed").format(version.consent.version)
        return self.tr("Version {}, {}").format(
            version.consent.version, format_date(version.created_at)
        )

    def _discard_changes(self) -> None:
        self._edited_texts = dict(self._versions[0].consent.texts)
        self._version_box.setCurrentIndex(0)
        self._show_text()

    def _get_language_code(self) -> str:
        return list(LANGUAGES)[self._language_selector.current_index]

    def _show_text(self) -> None:
        if not self._versions:
            return
        index = self._version_box.currentIndex()
        version = self._versions[index]
        self._editor.setReadOnly(index > 0)
        self._editor.setPlainText(
            (version.consent.texts if index else self._edited_texts).get(
                self._get_language_code(), ""
            )
        )
        if index:
            note = self.tr("An earlier version, kept because signers agreed to it.")
        elif version.created_at is None:
            note = self.tr("These starting texts are model-written. Have them checked or replaced.")
        else:
            note = self.tr("In force, saved by {}. Each enrolment keeps the text that was shown.")
        self._note_label.setText(note.format(version.created_by))

    def _on_text_changed(self) -> None:
        if self._versions and not self._editor.isReadOnly():
            self._edited_texts[self._get_language_code()] = self._editor.toPlainText()
        self._save_button.setEnabled(self._has_changes())
        self._discard_button.setEnabled(self._has_changes())

    def _has_changes(self) -> bool:
        texts = {code: text.strip() for code, text in self._edited_texts.items() if text.strip()}
        return bool(self._versions) and texts != self._versions[0].consent.texts

    def _save_changes(self) -> None:
        texts = dict(self._edited_texts)
        self.run_write(
            partial(change_settings, self.context.session, consent_texts=texts), self._on_saved
        )

    def _on_saved(self, settings: Settings) -> None:
        message = self.tr("Version {} is shown from the next enrolment.")
        self.banner.show_message(message.format(settings.consent.version), Severity.SUCCESS)
        self.context.settings_changed.emit()
        self.run_read(partial(get_consent_history, self.context.session), self._show_versions)
