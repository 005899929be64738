"""The part of a staff page that shows the signer view, or a placeholder while it is elsewhere."""

from PySide6.QtWidgets import QWidget

from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.layout import create_column, wrap_layout
from signenrol.ui.common.panels import EmptyState
from signenrol.ui.common.small_screens import CompactStack
from signenrol.ui.signer.display import DisplayMode, SignerDisplay
from signenrol.ui.signer.frame import SignerFrame
from signenrol.ui.signer.kiosk_frame import get_kiosk_exit_hint


class SignerViewHost(CompactStack):
    """Moves `view` between this widget and the signer's screen.

    The page calls `attach_view` when it is activated, and `detach_view` when it is deactivated.
    While `view` is elsewhere, staff see `staff_widgets`, below `monitor` if it has its own screen.
    """

    def __init__(
        self,
        context: AppContext,
        view: QWidget,
        *staff_widgets: QWidget,
        monitor: QWidget | None = None,
        allow_kiosk_mode: bool = True,
    ) -> None:
        super().__init__()
        self._view, self._allow_kiosk_mode = view, allow_kiosk_mode
        self._display = SignerDisplay.from_context(context)
        self._frame: SignerFrame | None = None
        self._is_attached = False
        self._kiosk_button = Button(
            self.tr("Hand over"),
            self._display.enter_kiosk_mode,
            "primary",
            icon="full-screen",
            large=True,
        )
        self._status = EmptyState("screen", "", "", self._kiosk_button)
        self._monitor = monitor or self._status
        self._status_stack = CompactStack()
        for widget in (self._status, self._monitor):
            self._status_stack.addWidget(widget)
        self._placeholder = wrap_layout(create_column((self._status_stack, 1), *staff_widgets))
        self.addWidget(view)
        self.addWidget(self._placeholder)
        view.windowTitleChanged.connect(self._update_placeholder)
        self._display.mode_changed.connect(self._reparent_view)

    @property
    def is_inline(self) -> bool:
        """Whether the signer view is inside the staff page."""
        mode = self._display.mode
        return mode is DisplayMode.WINDOW or not (
            self._allow_kiosk_mode or mode is DisplayMode.SCREEN
        )

    @property
    def has_own_screen(self) -> bool:
        """Whether the signer and the staff each have a screen."""
        return self._display.mode is DisplayMode.SCREEN

    @property
    def kiosk_hint(self) -> str:
        """The hint on leaving kiosk mode, or "" if kiosk mode is not used."""
        return get_kiosk_exit_hint() if self._display.mode is DisplayMode.KIOSK else ""

    def attach_view(self) -> None:
        """Move the view to the signer's screen, according to the display mode."""
        self._is_attached = True
        self._reparent_view()

    def detach_view(self) -> None:
        """Move the view back into this widget."""
        self._is_attached = False
        self._reparent_view()

    def present_to_signer(self) -> None:
        """Enter kiosk mode if the signer shares the staff screen."""
        if self._is_attached and self._display.mode is DisplayMode.KIOSK:
            self._display.enter_kiosk_mode()

    def set_initial_focus(self) -> None:
        """Focus the kiosk mode button if it is visible. The view manages its own focus."""
        if self._kiosk_button.isVisible():
            self._kiosk_button.setFocus()

    def _reparent_view(self) -> None:
        frame = self._get_target_frame()
        if frame is not self._frame:
            if self._frame is not None:
                self._frame.remove_content()
                self.addWidget(self._view)
            if frame is not None:
                self.removeWidget(self._view)
                frame.set_content(self._view)
            self._frame = frame
        self.setCurrentWidget(self._view if frame is None else self._placeholder)
        self._update_placeholder()

    def _get_target_frame(self) -> SignerFrame | None:
        if not self._is_attached or self.is_inline:
            return None
        screen_frame = (
            self._display.screen_frame if self._display.mode is DisplayMode.SCREEN else None
        )
        return screen_frame or self._display.kiosk_frame

    def _update_placeholder(self) -> None:
        mode, title = self._display.mode, self._view.windowTitle()
        button_label = self.tr("Hand over to the customer")
        if mode is DisplayMode.SCREEN:
            text = self.tr("This is what the customer’s screen shows now.")
        elif mode is DisplayMode.UNPLUGGED:
            title, button_label = (
                self.tr("The customer’s screen is unplugged"),
                self.tr("Use this screen"),
            )
            text = self.tr("Plug it in again to carry on. Any unfinished signature was discarded.")
        else:
            title, text = self.tr("It is the customer’s turn"), get_kiosk_exit_hint()
        self._status.title_label.setText(title)
        self._status.text_label.setText(text)
        self._status_stack.setCurrentWidget(
            self._monitor if mode is DisplayMode.SCREEN else self._status
        )
        self._kiosk_button.setText(button_label)
        self._kiosk_button.setVisible(mode is not DisplayMode.SCREEN)
