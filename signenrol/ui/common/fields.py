"""Input fields, each with a visible label that is also its accessible name."""

from itertools import dropwhile

from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from signenrol.ui.common.icons import get_icon
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import SMALL_GAP_PX, create_column
from signenrol.ui.common.theme import get_theme


def create_field(label: str, editor: QWidget, hint: str = "") -> QVBoxLayout:
    """Return a layout with `label` above `editor` and an optional `hint` below it."""
    editor.setAccessibleName(label)
    editor.setAccessibleDescription(hint)
    hint_labels = (Label(hint, "caption"),) if hint else ()
    return create_column(Label(label, "strong"), editor, *hint_labels, gap=SMALL_GAP_PX)


class PassphraseEdit(QLineEdit):
    """A line edit that masks its text."""

    def __init__(self) -> None:
        super().__init__()
        self.setEchoMode(QLineEdit.EchoMode.Password)


def focus_next_empty_passphrase(form: QWidget) -> bool:
    """Focus the next empty passphrase field in `form`, and return whether there is one."""
    edits = form.findChildren(QLineEdit)
    following_edits = list(dropwhile(lambda edit: edit is not form.focusWidget(), edits))[1:]
    for edit in following_edits:
        if isinstance(edit, PassphraseEdit) and edit.isVisible() and not edit.text():
            edit.setFocus()
            return True
    return False


class SearchEdit(QLineEdit):
    """A line edit with a search icon and `placeholder` text."""

    def __init__(self, placeholder: str) -> None:
        super().__init__()
        self.setPlaceholderText(placeholder)
        self.setAccessibleName(placeholder)
        # The outline colour has enough contrast in both the light and the dark theme.
        search_icon = get_icon("search", get_theme().colours.outline)
        self.addAction(search_icon, QLineEdit.ActionPosition.LeadingPosition)
