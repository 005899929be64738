"""The confirmation of a template adaptation, which shows the signatures involved."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from signenrol.services.adaptation import AdaptationPreview
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import GAP_PX, LayoutItem, create_row
from signenrol.ui.common.panels import Card
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity
from signenrol.ui.plots.ink_view import InkView

translate = QCoreApplication.translate

_DIALOG_WIDTH_PX = 720
_PROBE_HEIGHT_PX = 130
_REFERENCE_HEIGHT_PX = 90


class AdaptationDialog(Dialog):
    """Shows a probe above any enrolled signatures. It can be added once it is on screen."""

    def __init__(
        self,
        parent: QWidget,
        load_preview: Callable[[], AdaptationPreview],
        adapt_template: Callable[[], object],
        on_adapted: Callable[[], object],
        *items: LayoutItem,
    ) -> None:
        """`load_preview` and `adapt_template` run in the background. `items` follow the title."""
        probe_view = InkView(translate("AdaptationDialog", "The signature to add"))
        probe_view.setFixedHeight(_PROBE_HEIGHT_PX)
        references_caption = translate("AdaptationDialog", "Enrolled signatures")
        reference_row = create_row()
        reference_card = Card(
            Label(references_caption, "strong"), reference_row, gap=0, margin=GAP_PX
        )
        reference_card.hide()
        text = translate(
            "AdaptationDialog",
            "Add it only if staff saw the customer write it, and it is their whole, usual "
            "signature. The enrolled ones stay, and a supervisor can undo this.",
        )
        super().__init__(
            parent,
            translate("AdaptationDialog", "Add this signature to the template?"),
            *items,
            Label(text),
            Card(Label(probe_view.accessibleName(), "strong"), probe_view, gap=0, margin=GAP_PX),
            reference_card,
            action=translate("AdaptationDialog", "Add"),
            on_action=lambda: self.run_task(adapt_template, lambda _: on_adapted()),
        )
        self._probe_view, self._reference_row = probe_view, reference_row
        self._reference_card = reference_card
        self.setFixedWidth(_DIALOG_WIDTH_PX)
        self.action_button.setEnabled(False)
        self._preview_task = BackgroundTask(self)
        self._preview_task.run(load_preview, self._show_preview, self.banner.show_error)

    def _show_preview(self, preview: AdaptationPreview) -> None:
        self._probe_view.show_signature(preview.probe)
        for number, reference in enumerate(preview.references, start=1):
            view = InkView(self.tr("Enrolled signature {}").format(number))
            view.setFixedHeight(_REFERENCE_HEIGHT_PX)
            view.show_signature(reference)
            self._reference_row.addWidget(view)
        self._reference_card.setVisible(bool(preview.references))
        if preview.rejection_reason:
            self.banner.show_message(preview.rejection_reason, Severity.WARNING)
        else:
            self.action_button.setEnabled(True)
