"""The base class of the login steps."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from signenrol.ui.common.buttons import ENTER_KEYS, Button
from signenrol.ui.common.fields import focus_next_empty_passphrase
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import (
    GAP_PX,
    SMALL_GAP_PX,
    STRETCH,
    LayoutItem,
    create_column,
    create_row,
)
from signenrol.ui.common.panels import Banner
from signenrol.ui.common.preload import import_biometric_modules
from signenrol.ui.common.tasks import BackgroundTask


class LoginStep(QWidget):
    """A form with a title, a description and one primary button, which Enter activates."""

    def __init__(self) -> None:
        super().__init__()
        self.banner = Banner()
        self.task = BackgroundTask(self)
        self.initial_focus: QWidget | None = None
        self._primary_button: Button | None = None
        self._progress_bar = QProgressBar(minimum=0, maximum=0, textVisible=False)
        self._progress_bar.setAccessibleName(self.tr("Working"))
        size_policy = self._progress_bar.sizePolicy()
        size_policy.setRetainSizeWhenHidden(True)
        self._progress_bar.setSizePolicy(size_policy)
        self._progress_bar.hide()
        self.task.busy_changed.connect(self._progress_bar.setVisible)

    def set_content(
        self,
        title: str,
        text: str,
        *items: LayoutItem,
        primary_button: Button | None = None,
        secondary_buttons: Sequence[Button] = (),
    ) -> None:
        """Lay out `title`, `text` and `items` above the buttons."""
        self._primary_button = primary_button
        self.setWindowTitle(title)
        primary_buttons = [primary_button] if primary_button else []
        self.task.disable_while_busy(*secondary_buttons, *primary_buttons)
        heading = create_column(Label(title, "title"), Label(text, "muted"), gap=SMALL_GAP_PX)
        buttons = create_row(*primary_buttons, *secondary_buttons, STRETCH)
        self.setLayout(
            create_column(
                heading,
                SMALL_GAP_PX,
                *items,
                self.banner,
                SMALL_GAP_PX,
                buttons,
                self._progress_bar,
                gap=GAP_PX,
            )
        )

    def create_back_button(self, on_click: Callable[[], object]) -> Button:
        """Return a Back button that calls `on_click`."""
        return Button(self.tr("Back"), on_click, "quiet")

    def run_task[Result](
        self, function: Callable[[], Result], on_success: Callable[[Result], object]
    ) -> None:
        """Run `function` in the background, then call `on_success`. The banner shows an error."""

        def import_and_run() -> Result:
            import_biometric_modules()
            return function()

        if not self.task.is_busy:
            self.banner.clear()
            self.task.run(import_and_run, on_success, self._on_error)

    def set_initial_focus(self) -> None:
        """Focus `initial_focus`, or the primary button if there is none."""
        if target := self.initial_focus or self._primary_button:
            target.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._primary_button is None or event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)
        elif not focus_next_empty_passphrase(self):
            self._primary_button.click()

    def _on_error(self, message: str) -> None:
        self.banner.show_error(message)
        self.set_initial_focus()
