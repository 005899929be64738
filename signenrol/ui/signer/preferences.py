"""The language and handedness that a signer selects before staff start their visit."""

from PySide6.QtCore import QObject


class SignerPreferences(QObject):
    """Shared by all signer views, because staff may change page before they start.

    An attribute is None until the signer selects a value.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.language: str | None = None
        self.left_handed: bool | None = None

    @property
    def is_empty(self) -> bool:
        """Whether the signer has selected nothing."""
        return self.language is None and self.left_handed is None

    def clear(self) -> None:
        """Discard the selection, so that it does not apply to the next signer."""
        self.language = self.left_handed = None
