"""One signer's page: a header with the reviewer's actions, above six panes."""

from collections.abc import Callable, Hashable, Sequence
from enum import IntEnum
from functools import partial
from pathlib import Path
from textwrap import shorten

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget, QWidget

from signenrol.domain.records import ReviewVerdict, Suspension
from signenrol.domain.signer_row import SignerRow
from signenrol.domain.site import Permission
from signenrol.ui.common.buttons import Button, IconButton, SegmentedControl
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.formatting import isolate_bidi
from signenrol.ui.common.labels import Badge, ElidedLabel, Label
from signenrol.ui.common.layout import SMALL_GAP_PX, STRETCH, create_column, create_row
from signenrol.ui.common.panels import Banner, EmptyState
from signenrol.ui.common.record_details import format_byline
from signenrol.ui.common.record_labels import list_status_flags
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity
from signenrol.ui.plots.frame_budget import defer_call, start_budget
from signenrol.ui.review.attempts_pane import AttemptsPane
from signenrol.ui.review.compare_pane import ComparePane
from signenrol.ui.review.consistency_pane import ConsistencyPane
from signenrol.ui.review.history_pane import HistoryPane
from signenrol.ui.review.replay_pane import ReplayPane
from signenrol.ui.review.samples_pane import SamplesPane
from signenrol.ui.review.signature_items import (
    LoadedSigner,
    SignatureItem,
    attach_template,
    load_signer,
)
from signenrol.ui.review.signer_actions import SignerActions
from signenrol.ui.review.signer_change_dialogs import (
    create_fraud_dialog,
    create_rename_dialog,
    create_suspension_dialog,
)

_MAX_BADGE_COUNT = 3
_PREBUILD_DELAY_MS = 150
_MAX_REASON_LENGTH = 160  # characters; the History pane shows all of it

type PaneWidget = (
    SamplesPane | ConsistencyPane | ReplayPane | ComparePane | AttemptsPane | HistoryPane
)


class SignerPane(IntEnum):
    """The panes of the signer page, in tab order."""

    SAMPLES = 0
    CONSISTENCY = 1
    REPLAY = 2
    COMPARE = 3
    ATTEMPTS = 4
    HISTORY = 5


class SignerHeader(QWidget):
    """The signer's name and status flags, the action buttons and the pane selector."""

    back_requested = Signal()
    step_requested = Signal(int)  # row offset: -1 or 1
    open_file_requested = Signal()
    report_requested = Signal()
    finding_requested = Signal(str)
    rename_requested = Signal()
    suspension_requested = Signal()  # or resumption, if the signer is suspended

    def __init__(self, *, is_supervisor: bool) -> None:
        super().__init__()
        self._name_label, self._caption = ElidedLabel("", "heading"), ElidedLabel("", "caption")
        self._badges = [Badge() for _ in range(_MAX_BADGE_COUNT)]
        self._position_label = Label("", "caption", wrap=False)
        self.pane_selector = SegmentedControl(
            self.tr("View"),
            self.tr("Samples"),
            self.tr("Consistency"),
            self.tr("Replay"),
            self.tr("Compare"),
            self.tr("Attempts"),
            self.tr("History"),
        )
        request_finding = self.finding_requested.emit
        back_button = Button(self.tr("List"), self.back_requested.emit, icon="back")
        note_button = Button(
            self.tr("Note…"), partial(request_finding, ReviewVerdict.NOTE), "quiet"
        )
        re_enrol_button = Button(
            self.tr("Ask to re-enrol…"), partial(request_finding, ReviewVerdict.RE_ENROL)
        )
        approve_button = Button(
            self.tr("Approve…"), partial(request_finding, ReviewVerdict.APPROVED), "primary"
        )
        rename_button = IconButton("pen", self.tr("Rename…"), self.rename_requested.emit)
        self._suspend_button = Button("", self.suspension_requested.emit, "quiet")
        supervisor_buttons = (rename_button, self._suspend_button)
        file_button = Button(self.tr("Open file…"), self.open_file_requested.emit, "quiet")
        report_button = Button(self.tr("Template report…"), self.report_requested.emit, "quiet")
        self._previous_button = IconButton(
            "back", self.tr("Previous signer"), partial(self.step_requested.emit, -1)
        )
        self._next_button = IconButton(
            "next", self.tr("Next signer"), partial(self.step_requested.emit, 1)
        )
        self._action_buttons = (
            *supervisor_buttons,
            note_button,
            re_enrol_button,
            approve_button,
            file_button,
            report_button,
        )
        identity = create_column(
            self._name_label,
            create_row(*self._badges, self._caption, STRETCH, gap=SMALL_GAP_PX),
            gap=0,
        )
        navigation = (self._position_label, self._previous_button, self._next_button)
        top = create_row(
            back_button,
            (identity, 1),
            create_row(*supervisor_buttons, note_button, gap=0),
            re_enrol_button,
            approve_button,
        )
        self.setLayout(
            create_column(
                top,
                create_row(
                    self.pane_selector,
                    STRETCH,
                    file_button,
                    report_button,
                    *navigation,
                    gap=SMALL_GAP_PX,
                ),
            )
        )
        for button in supervisor_buttons:
            button.setVisible(is_supervisor)
        for keys, button in (
            ("Esc", back_button),
            ("Ctrl+PgUp", self._previous_button),
            ("Ctrl+PgDown", self._next_button),
        ):
            QShortcut(QKeySequence(keys), self, button.click)
        for keys, offset in (("Ctrl+Tab", 1), ("Ctrl+Shift+Tab", -1)):
            QShortcut(QKeySequence(keys), self, partial(self._cycle_pane, offset))

    def show_signer(self, signer: SignerRow) -> None:
        """Show the name, customer reference and status flags of `signer`."""
        self._name_label.setText(signer.name)
        self._suspend_button.setText(
            self.tr("Resume…") if signer.suspended else self.tr("Suspend…")
        )
        self._caption.setText(signer.customer_reference)
        flags = list_status_flags(signer)
        for index, badge in enumerate(self._badges):
            badge.setVisible(index < len(flags))
            if index < len(flags):
                badge.set_status(*flags[index])

    def show_position(self, index: int | None, count: int) -> None:
        """Show the signer's `index` among `count` listed signers; None if they are not listed."""
        self._position_label.setText("" if index is None else f"{index + 1:,} / {count:,}")
        self._previous_button.setEnabled(index is not None and index > 0)
        self._next_button.setEnabled(index is not None and index < count - 1)

    def set_actions_enabled(self, enabled: bool) -> None:
        """Enable or disable the buttons that act on the signer."""
        for button in self._action_buttons:
            button.setEnabled(enabled)

    def _cycle_pane(self, offset: int) -> None:
        self.pane_selector.set_current_index(
            (self.pane_selector.current_index + offset) % len(SignerPane)
        )
        self.pane_selector.buttons[self.pane_selector.current_index].setFocus()


class SignerPage(QWidget):
    """Shows one signer. Panes are built one at a time when idle, and populated only when shown."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.header = SignerHeader(
            is_supervisor=context.session.has_permission(Permission.ADMINISTER)
        )
        self.row: SignerRow | None = None
        self.signer: LoadedSigner | None = None
        self.panes: dict[SignerPane, PaneWidget] = {}
        self._populated: set[SignerPane] = set()  # panes that hold data of this signer
        self._up_to_date: set[SignerPane] = set()
        self._files: Sequence[SignatureItem] = ()
        self._task = BackgroundTask(self)
        self._actions = SignerActions(self)
        self._banner, self._suspension_banner = Banner(), Banner()
        self._blank = QWidget()
        self._error_state = EmptyState("warning", self.tr("This signer cannot be opened"))
        self._stack = QStackedWidget()
        self._stack.addWidget(self._blank)
        self._stack.addWidget(self._error_state)
        self.setLayout(
            create_column(self.header, self._suspension_banner, self._banner, (self._stack, 1))
        )
        self.header.pane_selector.index_changed.connect(self._on_pane_changed)
        self.header.finding_requested.connect(self._on_finding_requested)
        self.header.report_requested.connect(partial(self._run_action, self._actions.save_report))
        self.header.rename_requested.connect(partial(self._open_dialog, create_rename_dialog))
        self.header.suspension_requested.connect(
            partial(self._open_dialog, create_suspension_dialog)
        )
        self._actions.signer_changed.connect(context.signers_changed)
        self._actions.signer_changed.connect(self.reload_signer)
        self._actions.file_scored.connect(
            partial(self.header.pane_selector.set_current_index, SignerPane.ATTEMPTS)
        )
        self._actions.report_saved.connect(self._on_report_saved)
        defer_call(self, self._prebuild_next_pane, _PREBUILD_DELAY_MS)

    def open_signer(self, row: SignerRow) -> None:
        """Clear the previous signer, then load `row`."""
        self.clear()
        self.row = row
        self.header.show_signer(row)
        self.reload_signer()

    def reload_signer(self) -> None:
        """Load the open signer again in the background."""
        if self.row is not None:
            work = partial(load_signer, self._context.session, self.row.id)
            self._task.run(work, self._on_signer_loaded, self._on_load_failed)

    def clear(self) -> None:
        """Cancel loading, and remove the signer's data from every pane."""
        start_budget()
        self._task.cancel()
        self._suspension_banner.clear()
        self._banner.clear()
        self._stack.setCurrentWidget(self._blank)
        self.header.set_actions_enabled(False)
        self.row = self.signer = None
        self._up_to_date.clear()
        while self._populated:
            self.panes[self._populated.pop()].clear()

    def set_files(
        self, files: Sequence[SignatureItem], selected: SignatureItem | None = None
    ) -> None:
        """Make `files` selectable in the panes, and compare `selected` if it is given."""
        self._files = files
        self._up_to_date -= {SignerPane.REPLAY, SignerPane.COMPARE}
        if selected is not None:
            self._switch_to_pane(SignerPane.COMPARE, selected.key)

    def _on_signer_loaded(self, signer: LoadedSigner) -> None:
        self.row, self.signer = signer.details.signer, signer
        self.header.show_signer(self.row)
        self.header.set_actions_enabled(True)
        self._suspension_banner.clear()
        if suspensions := signer.details.history.get_active_records(Suspension):
            reason = shorten(suspensions[-1].note, _MAX_REASON_LENGTH, placeholder="…")
            text = self.tr("Suspended on {0}: {1}").format(format_byline(suspensions[-1]), reason)
            self._suspension_banner.show_message(text, Severity.ERROR)
        self._up_to_date.clear()
        self._show_pane()

    def _on_load_failed(self, message: str) -> None:
        self.signer = None
        self.header.set_actions_enabled(False)
        self._error_state.text_label.setText(message)
        self._stack.setCurrentWidget(self._error_state)

    def _on_report_saved(self, path: Path) -> None:
        text = self.tr("The report is saved as {0}.").format(isolate_bidi(path.name))
        self._banner.show_message(text, Severity.SUCCESS)

    def _on_pane_changed(self) -> None:
        self._banner.clear()
        self._show_pane()

    def _switch_to_pane(self, pane_id: SignerPane, *keys: Hashable) -> None:
        """Show the pane `pane_id` with the items of `keys` selected."""
        self._up_to_date.discard(pane_id)
        self._show_pane(pane_id, *keys)
        self.header.pane_selector.set_current_index(pane_id)

    def _show_pane(self, pane_id: SignerPane | None = None, *keys: Hashable) -> None:
        """Show the pane `pane_id`, or the selected one, populating it if it is stale."""
        if (signer := self.signer) is None:
            return
        start_budget()
        pane_id = (
            SignerPane(self.header.pane_selector.current_index) if pane_id is None else pane_id
        )
        pane = self.panes.get(pane_id) or self._build_pane(pane_id)
        if pane_id not in self._up_to_date:
            self._up_to_date.add(pane_id)
            self._populated.add(pane_id)
            if isinstance(pane, ReplayPane | ComparePane):
                files = [attach_template(file, signer) for file in self._files]
                pane.set_items([*signer.items, *files], *keys)
            else:
                pane.show_signer(signer)
        self._stack.setCurrentWidget(pane)

    def _prebuild_next_pane(self) -> None:
        if missing := [pane_id for pane_id in SignerPane if pane_id not in self.panes]:
            self._build_pane(missing[0])
            defer_call(self, self._prebuild_next_pane, _PREBUILD_DELAY_MS)

    def _build_pane(self, pane_id: SignerPane) -> PaneWidget:
        """Create, connect and return the pane `pane_id`."""
        pane_types = (
            SamplesPane,
            ConsistencyPane,
            ReplayPane,
            ComparePane,
            AttemptsPane,
            HistoryPane,
        )
        pane: PaneWidget = pane_types[pane_id]()
        if isinstance(pane, SamplesPane | ConsistencyPane | AttemptsPane):
            pane.replay_requested.connect(partial(self._switch_to_pane, SignerPane.REPLAY))
        if isinstance(pane, ConsistencyPane | AttemptsPane):
            pane.compare_requested.connect(partial(self._switch_to_pane, SignerPane.COMPARE))
        if isinstance(pane, AttemptsPane):
            pane.report_requested.connect(partial(self._run_action, self._actions.save_report))
            pane.fraud_mark_requested.connect(partial(self._open_dialog, create_fraud_dialog))
            pane.adaptation_requested.connect(
                partial(self._run_action, self._actions.add_to_template)
            )
        if isinstance(pane, ComparePane):
            pane.score_requested.connect(partial(self._run_action, self._actions.score_file))
        if isinstance(pane, HistoryPane):
            pane.undo_adaptation_requested.connect(
                partial(self._run_action, self._actions.remove_from_template)
            )
        self.panes[pane_id] = pane
        self._stack.addWidget(pane)
        return pane

    def _on_finding_requested(self, verdict: str) -> None:
        self._run_action(self._actions.add_finding, ReviewVerdict(verdict))

    def _open_dialog(self, create_dialog: Callable[..., object], *arguments: object) -> None:
        self._run_action(self._actions.open_dialog, create_dialog, *arguments)

    def _run_action(self, action: Callable[..., object], *arguments: object) -> None:
        if self.signer is not None:
            action(self.signer, *arguments)
