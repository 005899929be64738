"""The figures of the PDF report, all as vector graphics."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from signenrol.services.comparison import Alignment
from signenrol.signature.model import Signature
from signenrol.ui.common.theme import LIGHT_COLOURS, Severity
from signenrol.ui.pdf.document import BODY_WIDTH_PX, SMALL, PdfDocument, TextStyle, paint_text
from signenrol.ui.plots.alignment import AlignmentFigure, build_alignment_legend, choose_arrangement
from signenrol.ui.plots.comparison_chart import ChartQuantity, ComparisonChart, compute_chart_curves
from signenrol.ui.plots.ink_view import compute_pen_width
from signenrol.ui.plots.legend import LEGEND_HEIGHT_PX, paint_legend
from signenrol.ui.plots.strokes import StrokeLayer, StrokePaths, StrokePoints, ViewTransform

_GAP_PX, _PADDING_PX = 8.0, 10.0
_ALIGNMENT_HEIGHT_PX = 340
_OUTCOME_HEIGHT_PX = 46
_CHART_HEIGHT_PX = 140
_OVERSAMPLING = 3  # relative to screen resolution, for printing and zooming
# Qt holds the GIL while it compresses a page, so these limits keep pages small.
_MAX_OVERSAMPLED_POINTS = 1200  # per thumbnail
_MAX_THUMBNAIL_CURVES, _MAX_FIGURE_CURVES = 250, 1200


def add_outcome(document: PdfDocument, text: str, severity: Severity) -> None:
    """Add `text` on a banner in the colours of `severity`."""

    def paint_banner(painter: QPainter, box: QRectF) -> None:
        background = LIGHT_COLOURS.get_background(severity)
        _paint_panel(painter, box, background, background)
        style = TextStyle(18, LIGHT_COLOURS.get_foreground(severity), bold=True)
        paint_text(painter, text, style, box.adjusted(16, 10, 0, 0))

    document.add_figure(_OUTCOME_HEIGHT_PX, paint_banner, keep_with_next=True)


def add_gallery(
    document: PdfDocument,
    signatures: Sequence[tuple[str, Signature]],
    column_count: int,
    height: float,
) -> None:
    """Add (caption, signature) pairs in `column_count` columns, with rows `height` pixels high."""
    for first in range(0, len(signatures), column_count):
        document.add_figure(
            height, partial(_paint_row, signatures[first : first + column_count], column_count)
        )
        document.add_space(_GAP_PX)


def add_alignment(document: PdfDocument, alignment: Alignment, first: str, second: str) -> None:
    """Add `alignment` with a legend that calls its signatures `first` and `second`."""

    def paint_alignment(painter: QPainter, box: QRectF) -> None:
        _paint_panel(painter, box)
        inner = box.adjusted(
            _PADDING_PX, _PADDING_PX, -_PADDING_PX, -_PADDING_PX - LEGEND_HEIGHT_PX
        )
        figure = AlignmentFigure(
            alignment, inner, LIGHT_COLOURS, choose_arrangement(alignment, inner)
        )
        figure.paint_links(painter)
        for paths in figure.paths:
            _paint_paths(painter, paths, _MAX_FIGURE_CURVES)
        figure.paint_annotations(painter, show_vertices=False)
        legend_box = QRectF(
            inner.left() + _PADDING_PX, inner.bottom(), inner.width(), LEGEND_HEIGHT_PX
        )
        paint_legend(
            painter,
            legend_box,
            build_alignment_legend(first, second, LIGHT_COLOURS),
            LIGHT_COLOURS.muted,
        )

    document.add_figure(_ALIGNMENT_HEIGHT_PX, paint_alignment)
    document.add_space(_GAP_PX)


def add_charts(document: PdfDocument, alignment: Alignment, first: str, second: str) -> None:
    """Add the speed, acceleration and any pressure of the signatures `first` and `second`."""

    def paint_chart(quantity: ChartQuantity, painter: QPainter, box: QRectF) -> None:
        ComparisonChart(alignment, quantity, box, LIGHT_COLOURS).paint_chart(painter)

    for quantity in (ChartQuantity.SPEED, ChartQuantity.ACCELERATION, ChartQuantity.PRESSURE):
        if any(compute_chart_curves(alignment, quantity)):
            document.add_figure(_CHART_HEIGHT_PX, partial(paint_chart, quantity))
    entries = build_alignment_legend(first, second, LIGHT_COLOURS)[:2]
    paint = partial(paint_legend, entries=entries, colour=LIGHT_COLOURS.muted)
    document.add_figure(LEGEND_HEIGHT_PX, paint)


def _paint_row(
    signatures: Sequence[tuple[str, Signature]], column_count: int, painter: QPainter, box: QRectF
) -> None:
    width = (BODY_WIDTH_PX - _GAP_PX * (column_count - 1)) / column_count
    for index, (caption, signature) in enumerate(signatures):
        tile = QRectF(box.left() + index * (width + _GAP_PX), box.top(), width, box.height())
        _paint_panel(painter, tile)
        inner = tile.adjusted(_PADDING_PX, _PADDING_PX / 2, -_PADDING_PX, -_PADDING_PX)
        paint_text(painter, caption, SMALL, inner)
        _paint_signature(
            painter,
            StrokePoints.from_signature(signature),
            inner.adjusted(0, SMALL.line_height + 2, 0, 0),
        )


def _paint_signature(painter: QPainter, drawing: StrokePoints, box: QRectF) -> None:
    is_thumbnail = box.width() < BODY_WIDTH_PX / 3
    is_long_thumbnail = is_thumbnail and len(drawing) > _MAX_OVERSAMPLED_POINTS
    oversampling = 1 if is_long_thumbnail else _OVERSAMPLING
    scaled_box = QRectF(box.topLeft() * oversampling, box.size() * oversampling)
    layer = StrokeLayer(drawing, [LIGHT_COLOURS.ink], compute_pen_width(box) * oversampling * 0.85)
    painter.save()
    painter.scale(1 / oversampling, 1 / oversampling)
    paths = StrokePaths(layer, ViewTransform.fit_drawings([drawing], scaled_box))
    _paint_paths(painter, paths, _MAX_THUMBNAIL_CURVES if is_thumbnail else _MAX_FIGURE_CURVES)
    painter.restore()


def _paint_paths(painter: QPainter, paths: StrokePaths, max_curve_count: int) -> None:
    """Paint `paths`, as polylines if it has more than `max_curve_count` curves."""
    if len(paths) > max_curve_count:
        paths.paint_polylines(painter)
    else:
        paths.paint_curves(painter)


def _paint_panel(
    painter: QPainter,
    box: QRectF,
    background: str = LIGHT_COLOURS.surface,
    border: str = LIGHT_COLOURS.border,
) -> None:
    painter.setPen(QPen(QColor(border), 0.7))
    painter.setBrush(QColor(background))
    painter.drawRoundedRect(box, 6, 6)
