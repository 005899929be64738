"""The staff's thumbnails of the enrolment samples. They never enter the signer view."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from signenrol.signature.model import Signature
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import SMALL_GAP_PX, create_column, create_row
from signenrol.ui.common.theme import set_style_properties
from signenrol.ui.plots.ink_view import InkView
from signenrol.verifier.constants import FULL_ENROLMENT_SAMPLES

_MIN_THUMBNAIL_SIZE_PX = QSize(48, 62)


class SampleThumbnails(QWidget):
    """Shows a button with the ink of each sample. Clicking one requests that sample again."""

    sample_selected = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._thumbnails = [_SampleButton(index + 1) for index in range(FULL_ENROLMENT_SAMPLES)]
        for index, thumbnail in enumerate(self._thumbnails):
            thumbnail.clicked.connect(partial(self._on_clicked, index))
        self.setLayout(
            create_column(
                Label(self.tr("Choose a sample to redo it"), "caption"),
                create_row(*self._thumbnails, gap=SMALL_GAP_PX),
                gap=2,
            )
        )

    def show_samples(self, samples: Sequence[Signature], current_index: int | None = None) -> None:
        """Show `samples`, and highlight the one at `current_index`, which is being signed."""
        for index, thumbnail in enumerate(self._thumbnails):
            thumbnail.show_sample(samples[index] if index < len(samples) else None)
            thumbnail.setEnabled(index < len(samples) or index == current_index)
            set_style_properties(thumbnail, current=index == current_index)

    def _on_clicked(self, index: int) -> None:
        self.sample_selected.emit(index)


class _SampleButton(Button):
    def __init__(self, number: int) -> None:
        super().__init__("")
        self._sample: Signature | None = None
        self._ink_view = InkView(self.tr("Sample {}").format(number), margin_px=3)
        self._ink_view.setMinimumSize(0, 0)
        self._ink_view.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        number_label = Label(str(number), "caption", wrap=False).align_centre()
        self.setLayout(create_column((self._ink_view, 1), number_label, gap=0, margin=2))
        self.setAccessibleName(self.tr("Redo signature {}").format(number))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        set_style_properties(self, thumbnail=True)

    def show_sample(self, sample: Signature | None) -> None:
        if sample is not self._sample:
            self._sample = sample
            self._ink_view.show_signature(sample)

    def sizeHint(self) -> QSize:
        return _MIN_THUMBNAIL_SIZE_PX

    def minimumSizeHint(self) -> QSize:
        return _MIN_THUMBNAIL_SIZE_PX
