"""Compare across two signers: the score between their enrolments, and any two signatures."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from uuid import UUID

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from signenrol.domain.signer_row import SignerRow
from signenrol.services.duplicates import PairScore, score_signer_pair
from signenrol.services.review import SignerDetails, load_signer_details
from signenrol.services.session import Session
from signenrol.ui.common.buttons import Button, IconButton
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.file_dialogs import select_save_path
from signenrol.ui.common.formatting import isolate_bidi
from signenrol.ui.common.labels import ElidedLabel
from signenrol.ui.common.layout import create_column, create_row
from signenrol.ui.common.pair_labels import format_pair_outcome
from signenrol.ui.common.panels import Banner
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity
from signenrol.ui.pdf.pair_report import write_pair_report
from signenrol.ui.review.compare_pane import ComparePane
from signenrol.ui.review.signature_items import SignatureItem, list_signature_items
from signenrol.ui.review.signer_actions import run_with_busy_dialog


@dataclass(frozen=True, repr=False)
class _LoadedPair:
    signers: list[SignerDetails]
    items: list[list[SignatureItem]]  # of each signer
    score: PairScore


class PairPage(QWidget):
    """The Compare pane with the signatures of two signers."""

    back_requested = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context, self._task, self._banner = context, BackgroundTask(self), Banner()
        self._pair: _LoadedPair | None = None
        self.compare_pane = ComparePane()
        self._title_label, self._score_label = ElidedLabel("", "title"), ElidedLabel("", "strong")
        back_button = IconButton("back", self.tr("Back"), self.back_requested.emit)
        self._report_button = Button(self.tr("Report…"), self._prompt_for_path, icon="file")
        titles = create_column(self._title_label, self._score_label, gap=2)
        header = create_row(back_button, (titles, 1), self._report_button)
        self.setLayout(create_column(header, self._banner, (self.compare_pane, 1)))
        QShortcut(QKeySequence("Esc"), self, back_button.click)

    def open_pair(self, first: SignerRow, second: SignerRow) -> None:
        """Clear the previous pair, then load `first` and `second`."""
        self.clear()
        title = self.tr("{0} and {1}").format(isolate_bidi(first.name), isolate_bidi(second.name))
        self._title_label.setText(title)
        work = partial(_load_pair, self._context.session, first.id, second.id)
        self._task.run(work, self._show_pair, self._banner.show_error)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # a minimised window keeps its content
            self.clear()

    def clear(self) -> None:
        """Cancel loading, and remove both signers' data."""
        self._task.cancel()
        self._pair = None
        for widget in (self._banner, self._title_label, self._score_label, self.compare_pane):
            widget.clear()
        self._report_button.setEnabled(False)

    def _show_pair(self, pair: _LoadedPair) -> None:
        self._pair = pair
        self._score_label.setText(format_pair_outcome(pair.score))
        self._score_label.set_severity(
            Severity.WARNING if pair.score.is_match else Severity.NEUTRAL
        )
        first_items, second_items = pair.items
        self.compare_pane.set_items(
            first_items + second_items, first_items[0].key, second_items[0].key
        )
        self._report_button.setEnabled(True)

    def _prompt_for_path(self) -> None:
        title = self.tr("Save the report")
        select_save_path(self, title, "PDF (*.pdf)", "two-enrolments.pdf", self._write_report)

    def _write_report(self, path: Path) -> None:
        if (pair := self._pair) is None:
            return
        first, second = pair.signers
        text = self.tr("The report is saved as {0}.").format(isolate_bidi(path.name))
        run_with_busy_dialog(
            self,
            self.tr("Writing the report"),
            partial(write_pair_report, self._context.session, first, second, pair.score, path),
            lambda _: self._banner.show_message(text, Severity.SUCCESS),
        )


def _load_pair(session: Session, *signer_ids: UUID) -> _LoadedPair:
    """Return the data of two signers. It blocks, so call it on a worker thread."""
    signers = [load_signer_details(session, signer_id) for signer_id in signer_ids]
    items = [
        [
            replace(
                item,
                label=f"{isolate_bidi(details.signer.customer_reference)} · {item.label}",
                align_with_nearest=None,  # which would be the same signer's
            )
            for item in list_signature_items(session, details)
        ]
        for details in signers
    ]
    return _LoadedPair(signers, items, score_signer_pair(*signers))
