"""The Consistency pane: each sample's entropy, and the DTW distances between references."""

from itertools import pairwise

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from signenrol.arrays import FloatArray
from signenrol.quality.model import EntropyCategory
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import GAP_PX, SMALL_GAP_PX, create_row
from signenrol.ui.common.panels import Card
from signenrol.ui.common.record_labels import CATEGORY_SEVERITIES, format_category
from signenrol.ui.common.theme import get_theme
from signenrol.ui.plots.fonts import create_small_font
from signenrol.ui.plots.frame_budget import defer_call
from signenrol.ui.plots.plot import Plot
from signenrol.ui.review.signature_items import LoadedSigner

_INTENSITY_ROLE = Qt.ItemDataRole.UserRole
_MIN_ALPHA, _MAX_ALPHA = 0.04, 0.5  # of the accent colour; keeps the text legible
_MIN_SCALE_RATIO = 2.0  # of the top of the colour scale to the minimum distance
_MIN_CELL_SIZE = QSize(29, 22)
_BAR_WIDTH = 0.88  # fits the value label


class DistanceMatrix(QTableWidget):
    """A heat map of the DTW distance between each two references."""

    pair_activated = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Distance matrix"))
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setCornerButtonEnabled(False)
        self.setItemDelegate(_HeatMapDelegate(self))
        self.setHorizontalHeader(_CompactHeader(Qt.Orientation.Horizontal, self))
        self.setVerticalHeader(_CompactHeader(Qt.Orientation.Vertical, self))
        self.cellDoubleClicked.connect(self.pair_activated)

    def show_distances(self, distances: FloatArray, sample_count: int) -> None:
        """Show `distances`.

        References after the first `sample_count` are labelled +1, +2 and so on.
        """
        count = len(distances)
        names = [
            str(index + 1) if index < sample_count else f"+{index + 1 - sample_count}"
            for index in range(count)
        ]
        self.clear()
        self.setRowCount(count)
        self.setColumnCount(count)
        self.setHorizontalHeaderLabels(names)
        self.setVerticalHeaderLabels(names)
        off_diagonal = ~np.eye(count, dtype=bool)
        min_distance = distances[off_diagonal].min()
        distance_range = (
            max(distances[off_diagonal].max(), min_distance * _MIN_SCALE_RATIO) - min_distance
            or 1.0
        )
        for first, second in np.argwhere(off_diagonal).tolist():
            cell = QTableWidgetItem(f"{distances[first, second]:.2f}")
            cell.setData(
                _INTENSITY_ROLE, float((distances[first, second] - min_distance) / distance_range)
            )
            self.setItem(first, second, cell)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.pair_activated.emit(self.currentRow(), self.currentColumn())
        else:
            super().keyPressEvent(event)


class _CompactHeader(QHeaderView):
    """A header without padding, so that sixteen references fit."""

    def __init__(self, orientation: Qt.Orientation, parent: QWidget) -> None:
        super().__init__(orientation, parent)
        is_horizontal = orientation == Qt.Orientation.Horizontal
        self.setMinimumSectionSize(
            _MIN_CELL_SIZE.width() if is_horizontal else _MIN_CELL_SIZE.height()
        )
        self.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def sizeHint(self) -> QSize:
        return _MIN_CELL_SIZE

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        painter.setPen(QColor(get_theme().colours.muted))
        painter.setFont(create_small_font(bold=True))
        name = self.model().headerData(section, self.orientation())
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, str(name))


class _HeatMapDelegate(QStyledItemDelegate):
    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        colours, intensity = get_theme().colours, index.data(_INTENSITY_ROLE)
        background = QColor(colours.info)
        background.setAlphaF(
            0 if intensity is None else _MIN_ALPHA + intensity * (_MAX_ALPHA - _MIN_ALPHA)
        )
        is_selected = QStyle.StateFlag.State_Selected in option.state
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours.text), 2) if is_selected else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(background)
        painter.drawRoundedRect(option.rect.adjusted(1, 1, -1, -1), 4, 4)
        painter.setPen(QColor(colours.text))
        painter.setFont(create_small_font())
        painter.drawText(option.rect, Qt.AlignmentFlag.AlignCenter, index.data() or "")
        painter.restore()


class ConsistencyPane(QWidget):
    """The entropy bar chart beside the distance matrix."""

    replay_requested = Signal(object)  # Both signals carry SignatureItem keys.
    compare_requested = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.entropy_plot, self.matrix = _EntropyPlot(), DistanceMatrix()
        entropy_hint = self.tr("Lower is better. Click a bar to replay that sample.")
        matrix_hint = self.tr("Lower is more alike. Double-click a cell to compare the two.")
        cards = [
            Card(Label(title, "strong"), Label(hint, "caption"), SMALL_GAP_PX, (view, 1), gap=2)
            for title, hint, view in (
                (self.tr("Each sample's entropy"), entropy_hint, self.entropy_plot),
                (self.tr("DTW distance between samples"), matrix_hint, self.matrix),
            )
        ]
        self.setLayout(create_row((cards[0], 5), (cards[1], 7), gap=GAP_PX + 4))
        self.entropy_plot.clicked.connect(self._on_bar_clicked)
        self.matrix.pair_activated.connect(self._on_pair_activated)

    def show_signer(self, signer: LoadedSigner) -> None:
        """Show the current template of `signer`."""
        self.entropy_plot.signer = signer
        defer_call(self, self.entropy_plot.redraw_items)
        template = signer.details.template
        self.matrix.show_distances(template.references.pairwise_distances, len(template.samples))

    def clear(self) -> None:
        """Remove the signer's data."""
        self.entropy_plot.signer = None
        self.entropy_plot.redraw_items()

    def _on_bar_clicked(self, position: QPointF) -> None:
        signer, index = self.entropy_plot.signer, round(position.x()) - 1
        if signer is not None and 0 <= index < len(signer.details.template.samples):
            self.replay_requested.emit(signer.items[index].key)

    def _on_pair_activated(self, first: int, second: int) -> None:
        if (signer := self.entropy_plot.signer) is not None and first != second:
            self.compare_requested.emit(signer.items[first].key, signer.items[second].key)


class _EntropyPlot(Plot):
    """A bar for each sample's entropy, over the category boundaries."""

    def __init__(self) -> None:
        super().__init__(
            self.tr("Each sample's entropy"), self.tr("Sample"), self.tr("Entropy (bit/s)")
        )
        self.signer: LoadedSigner | None = None

    def draw_items(self) -> None:
        if self.signer is None:
            return
        template, prototypes = self.signer.details.template, self.signer.details.prototypes
        values = template.quality.sample_entropies  # excluded samples have none
        numbers = [index + 1 for index in template.reference_indices[: len(values)]]
        fill = QColor(self.colours.info)
        fill.setAlphaF(0.35)
        bars = pg.BarGraphItem(
            x=numbers, height=values, width=_BAR_WIDTH, brush=fill, pen=pg.mkPen(None)
        )
        self.item.addItem(bars)
        max_y, max_x = max(*values, prototypes.high) * 1.12, numbers[-1] * 1.2 + 0.6
        for boundary in prototypes.boundaries:
            self.add_horizontal_line(boundary)
        bands = pairwise((0, *prototypes.boundaries, max_y))
        for category, band in zip(EntropyCategory, bands, strict=True):
            colour = self.colours.get_foreground(CATEGORY_SEVERITIES[category])
            self.add_text(max_x, sum(band) / 2, format_category(category), colour, (1, 0.5))
        for number, value in zip(numbers, values, strict=True):
            self.add_text(number, 0, f"{value:.1f}", self.colours.text)
        self.item.setRange(xRange=(0.4, max_x), yRange=(0, max_y), padding=0)
        self.item.getAxis("bottom").setTicks([[(number, str(number)) for number in numbers]])
