"""Non-blocking dialogs: each function opens one, returns at once and reports by callback."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from signenrol.ui.common.buttons import ENTER_KEYS, Button
from signenrol.ui.common.fields import focus_next_empty_passphrase
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import (
    GAP_PX,
    MARGIN_PX,
    SMALL_GAP_PX,
    STRETCH,
    LayoutItem,
    create_column,
    create_row,
    create_scroll_area,
    wrap_layout,
)
from signenrol.ui.common.panels import Banner
from signenrol.ui.common.tasks import BackgroundTask, ProgressCallback
from signenrol.ui.common.theme import get_theme

_DIALOG_WIDTH_PX = 540
_TITLE_BAR_HEIGHT_PX = 36


class Dialog(QDialog):
    """A dialog with a title, `items`, an error banner, a Cancel button and one action button.

    The action button calls `on_action` and leaves the dialog open, so that the input can be
    validated. `on_action` then calls `accept()`, or `run_task()` for work that may fail. Show the
    dialog with `open()`.
    """

    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        *items: LayoutItem,
        action: str,
        on_action: Callable[[], object] | None = None,
        danger: bool = False,
        cancellable: bool = True,
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        if parent is None:
            get_theme().apply_style_sheet(self)
        self.banner = Banner()
        self.task = BackgroundTask(self)
        self.action_button = Button(
            action, on_action or self.accept, "danger" if danger else "primary"
        )
        self.action_button.setDefault(not danger)
        self.cancel_button = Button(self.tr("Cancel"), self.reject)
        buttons = create_row(STRETCH, self.cancel_button, self.action_button)
        heading = Label(title, "heading")
        self._body = wrap_layout(create_column(heading, *items))
        self._layout = create_column(
            (self._body, 1), self.banner, SMALL_GAP_PX, buttons, gap=GAP_PX, margin=MARGIN_PX
        )
        self.setLayout(self._layout)
        self.setFixedWidth(_DIALOG_WIDTH_PX)
        self.cancel_button.setVisible(cancellable)
        self.task.disable_while_busy(self.action_button, self.cancel_button)

    def run_task[Result](
        self, function: Callable[[], Result], on_success: Callable[[Result], object]
    ) -> None:
        """Run `function` in the background, then close and pass its result to `on_success`.

        On an error the dialog stays open and shows the message.
        """

        def handle_success(result: Result) -> None:
            self.accept()
            on_success(result)

        self.banner.clear()
        self.task.run(function, handle_success, self.banner.show_error)

    def reject(self) -> None:
        # A running write cannot be cancelled, so closing now would hide its result.
        if not self.task.is_busy:
            super().reject()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (event.key() in ENTER_KEYS and focus_next_empty_passphrase(self)):
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show):
            # Qt computes the height of wrapped text for a width other than the actual one.
            self._fit_height(self.heightForWidth(self.width()))
        return handled

    def _fit_height(self, content_height: int) -> None:
        """Resize to `content_height`, or to the screen with a body that scrolls from then on."""
        max_height = self.screen().availableSize().height() - _TITLE_BAR_HEIGHT_PX
        if content_height > max_height and self._body.parent() is self:
            focus_widget = self.focusWidget()
            self._layout.insertWidget(0, create_scroll_area(self._body), 1)
            if focus_widget is not None:  # reparenting cleared the focus
                focus_widget.setFocus()
        self.setFixedHeight(content_height if self._body.parent() is self else max_height)


def show_message(parent: QWidget | None, title: str, text: str) -> Dialog:
    """Open and return a dialog that shows `text`."""
    close_label = QCoreApplication.translate("Dialog", "Close")
    dialog = Dialog(parent, title, Label(text), action=close_label, cancellable=False)
    dialog.open()
    return dialog


def show_error(parent: QWidget | None, message: str) -> Dialog:
    """Open and return a dialog that shows the error `message`."""
    return show_message(parent, QCoreApplication.translate("Dialog", "That did not work"), message)


def request_confirmation(
    parent: QWidget,
    title: str,
    text: str,
    action: str,
    on_confirmed: Callable[[], object],
    *,
    danger: bool = False,
) -> Dialog:
    """Open and return a dialog that calls `on_confirmed` if it is accepted.

    `action` labels the button with a verb ("Erase"), never "Yes".
    """
    dialog = Dialog(parent, title, Label(text), action=action, danger=danger)
    dialog.accepted.connect(on_confirmed)
    dialog.open()
    return dialog


def run_with_progress_dialog[Result](
    parent: QWidget,
    title: str,
    function: Callable[[ProgressCallback], Result],
    on_success: Callable[[Result], object],
    on_error: Callable[[str], object] | None = None,
) -> Dialog:
    """Run `function` in the background, and return a dialog with its progress and a Stop button."""
    progress_bar = QProgressBar(minimum=0, maximum=0, textVisible=False)
    progress_bar.setAccessibleName(title)
    stop_label = QCoreApplication.translate("Dialog", "Stop")
    dialog = Dialog(parent, title, progress_bar, action=stop_label, cancellable=False)
    dialog.action_button.set_kind("secondary")
    task = BackgroundTask(dialog)

    def update_progress(completed: int, total: int) -> None:
        progress_bar.setMaximum(total)
        progress_bar.setValue(completed)

    def handle_success(result: Result) -> None:
        dialog.accept()
        on_success(result)

    def handle_error(message: str) -> None:
        dialog.accept()
        (on_error or partial(show_error, parent))(message)

    task.progress_changed.connect(update_progress)
    dialog.finished.connect(task.cancel)
    task.run_with_progress(function, handle_success, handle_error)
    dialog.open()
    return dialog
