"""The Samples pane: a template's references as thumbnails and overlaid, and its quality."""

from collections.abc import Sequence
from math import ceil

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QGridLayout, QWidget

from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import GAP_PX, SMALL_GAP_PX, create_column, create_row
from signenrol.ui.common.panels import Card, MetricView
from signenrol.ui.common.record_labels import (
    CATEGORY_SEVERITIES,
    format_category,
    format_sample_caption,
)
from signenrol.ui.common.theme import get_theme
from signenrol.ui.plots.fonts import create_small_font
from signenrol.ui.plots.ink_view import InkView, RenderCache, StrokeWidget, compute_pen_width
from signenrol.ui.plots.legend import Legend, LegendEntry
from signenrol.ui.plots.strokes import StrokeLayer, StrokePaths, StrokePoints, ViewTransform
from signenrol.ui.review.signature_items import LoadedSigner

_MAX_ROW_COUNT = 7
_CAPTION_PX = 14
_ARROW_OFFSETS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class SampleGallery(QWidget):
    """A grid of thumbnails. A click or arrow key selects one; a double click or Enter opens it."""

    selection_changed = Signal(int)
    open_requested = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Samples"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.thumbnails: list[_ReferenceThumbnail] = []
        self.selected_index = 0
        self._column_count = 2
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(GAP_PX - 4)

    def show_samples(
        self,
        drawings: Sequence[StrokePoints],
        captions: Sequence[str],
        outlier_indices: Sequence[int],
    ) -> None:
        """Replace the thumbnails, and select the first outlier or else the first sample."""
        for thumbnail in self.thumbnails:
            self._grid.removeWidget(thumbnail)
            thumbnail.hide()
            thumbnail.deleteLater()
        self.thumbnails = [
            _ReferenceThumbnail(caption, index in outlier_indices)
            for index, caption in enumerate(captions)
        ]
        self._column_count = max(2, ceil(len(drawings) / _MAX_ROW_COUNT))
        for index, (thumbnail, drawing) in enumerate(zip(self.thumbnails, drawings, strict=True)):
            thumbnail.show_drawing(drawing)
            self._grid.addWidget(thumbnail, *divmod(index, self._column_count))
        self.select_index(min(outlier_indices, default=0))

    def select_index(self, index: int) -> None:
        """Select thumbnail `index`, if it exists."""
        if 0 <= index < len(self.thumbnails):
            self.selected_index = index
            for position, thumbnail in enumerate(self.thumbnails):
                thumbnail.is_selected = position == index
                thumbnail.update()
            self.setAccessibleDescription(self.thumbnails[index].accessibleName())
            self.selection_changed.emit(index)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (thumbnail := self.childAt(event.position().toPoint())) in self.thumbnails:
            self.select_index(self.thumbnails.index(thumbnail))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.childAt(event.position().toPoint()) is not None:
            self.open_requested.emit(self.selected_index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ARROW_OFFSETS:
            column_offset, row_offset = _ARROW_OFFSETS[key]
            self.select_index(self.selected_index + column_offset + row_offset * self._column_count)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.open_requested.emit(self.selected_index)
        else:
            super().keyPressEvent(event)


class _ReferenceThumbnail(InkView):
    """One captioned reference."""

    def __init__(self, caption: str, is_outlier: bool) -> None:
        super().__init__(caption)
        self.is_selected, self._is_outlier = False, is_outlier

    @property
    def bounds(self) -> QRectF:
        return super().bounds.adjusted(0, _CAPTION_PX, 0, 2)

    def paint_content(self, painter: QPainter, cache: RenderCache) -> None:
        colours, gallery = get_theme().colours, self.parentWidget()
        has_focus = gallery is not None and gallery.hasFocus()
        width = (3 if has_focus else 2) if self.is_selected else 1
        painter.setPen(QPen(QColor(colours.info if self.is_selected else colours.border), width))
        painter.setBrush(QColor(colours.warning_soft if self._is_outlier else colours.surface))
        inset = width / 2
        painter.drawRoundedRect(QRectF(self.rect()).adjusted(inset, inset, -inset, -inset), 10, 10)
        painter.setPen(QColor(colours.warning if self._is_outlier else colours.muted))
        painter.setFont(create_small_font(bold=self._is_outlier))
        box, elide = self.rect().adjusted(10, 5, -6, 0), Qt.TextElideMode.ElideRight
        caption = painter.fontMetrics().elidedText(self.accessibleName(), elide, box.width())
        painter.drawText(box, caption)
        cache.paint_paths(painter)


class SampleOverlay(StrokeWidget):
    """All references at the same size and centre, with the selected one highlighted."""

    def __init__(self) -> None:
        super().__init__(self.tr("All samples overlaid"))
        self._drawings: Sequence[StrokePoints] = ()
        self._selected_index = 0
        self._selected_cache: RenderCache | None = None

    def show_samples(self, drawings: Sequence[StrokePoints]) -> None:
        """Show `drawings`, which must be normalised, and select the first."""
        self._drawings, self._selected_index = drawings, 0
        self.invalidate_cache()

    def select_index(self, index: int) -> None:
        """Highlight drawing `index`."""
        self._selected_index, self._selected_cache = index, None
        self.update()

    def build_paths(self) -> list[StrokePaths]:
        self._transform = ViewTransform.fit_drawings(self._drawings, self.bounds)
        self._selected_cache = None
        colour = [get_theme().colours.outline]
        return [
            StrokePaths(StrokeLayer(drawing, colour, 1.0), self._transform)
            for drawing in self._drawings
        ]

    def paint_content(self, painter: QPainter, cache: RenderCache) -> None:
        cache.paint_paths(painter, opacity=0.6)
        if self._selected_cache is None and self._drawings:
            layer = StrokeLayer(
                self._drawings[self._selected_index],
                [get_theme().colours.info],
                compute_pen_width(self.bounds),
            )
            self._selected_cache = RenderCache(self, [StrokePaths(layer, self._transform)])
        if self._selected_cache is not None:
            self._selected_cache.paint_paths(painter)


class SamplesPane(QWidget):
    """The gallery beside the quality metrics and the overlay."""

    replay_requested = Signal(object)  # a SignatureItem key

    def __init__(self) -> None:
        super().__init__()
        self._signer: LoadedSigner | None = None
        self.gallery, self.overlay, self._legend = SampleGallery(), SampleOverlay(), Legend()
        self._entropy = MetricView(self.tr("Personal Entropy"))
        self._category = MetricView(self.tr("Category"))
        self._complexity = MetricView(self.tr("Complexity"))
        self._variability = MetricView(self.tr("Variability"))
        self._advice = Label("", "caption")
        metrics = create_row(self._entropy, self._category, self._complexity, self._variability)
        quality = Card(metrics, self._advice, margin=GAP_PX + 4)
        overlay = Card((self.overlay, 1), self._legend, gap=SMALL_GAP_PX, margin=GAP_PX + 4)
        self.setLayout(
            create_row((self.gallery, 1), (create_column(quality, (overlay, 1)), 1), gap=GAP_PX + 4)
        )
        self.gallery.selection_changed.connect(self.overlay.select_index)
        self.gallery.selection_changed.connect(self._update_legend)
        self.gallery.open_requested.connect(self._request_replay)
        get_theme().changed.connect(self._update_legend)

    def show_signer(self, signer: LoadedSigner) -> None:
        """Show the current template of `signer`."""
        self._signer = signer
        signer_row, version = signer.details.signer, signer.details.history.active_template
        quality = signer.details.template.quality
        captions = [
            format_sample_caption(version, quality, index) for index in range(len(signer.drawings))
        ]
        self.overlay.show_samples(signer.drawings)
        self.gallery.show_samples(signer.drawings, captions, version.assessment.unusual_indices)
        self._entropy.value_label.setText(self.tr("{0:.1f} bit/s").format(quality.entropy))
        self._category.value_label.setText(format_category(signer_row.category))
        self._category.value_label.set_severity(CATEGORY_SEVERITIES[signer_row.category])
        self._complexity.value_label.setText(f"{quality.complexity:.0f}")
        self._variability.value_label.setText(f"{quality.variability:.2f}")
        advice = self.tr("Advice for the signer: “{0}”").format(quality.advice[0].message)
        provisional = self.tr("The category is provisional: there are fewer than ten samples.")
        if not version.assessment.is_consistent:
            advice = self.tr(
                "These samples are not one signature of one person, so the template accepts "
                "nobody. The signer must enrol again, with an ID check."
            )
        self._advice.setText(f"{provisional} {advice}" if quality.provisional else advice)

    def clear(self) -> None:
        """Remove the signer's data."""
        self._signer = None
        self.gallery.show_samples((), (), ())
        self.overlay.show_samples(())

    def _update_legend(self) -> None:
        if self._signer is not None:
            colours, selected = get_theme().colours, self._signer.items[self.gallery.selected_index]
            other_samples_entry = LegendEntry(
                self.tr("The others, at the same size"), [colours.outline], 1
            )
            self._legend.show_entries(
                LegendEntry(selected.label, [colours.info]), other_samples_entry
            )

    def _request_replay(self, index: int) -> None:
        if self._signer is not None:
            self.replay_requested.emit(self._signer.items[index].key)
