"""Lays out a column of text and figures on A4 pages, as a PDF in memory.

QTextDocument does not fit: its layout starts timers, which worker threads cannot run, and it has no
keep-with-next rule.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, dropwhile

from PySide6.QtCore import QBuffer, QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QPagedPaintDevice,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPen,
    QTextLayout,
    QTextOption,
)

from signenrol.ui.common.branding import PRODUCT_NAME
from signenrol.ui.common.theme import FONT_FAMILIES, LIGHT_COLOURS

type PaintFunction = Callable[[QPainter, QRectF], None]

# Qt maps each glyph back to one character. Inter shares glyphs between scripts, so a search of
# the PDF would miss a name with, say, a Greek iota.
_FONT_FAMILIES = [*(family for family in FONT_FAMILIES if family != "Inter"), "DejaVu Sans"]
_DPI = 96  # One unit is one logical pixel, so the window's paint functions work unchanged.
_BODY_RECT = QRectF(64, 60, 666, 986)  # A4 is 794 x 1123.
BODY_WIDTH_PX = _BODY_RECT.width()
_MAX_UNBROKEN_SECTION_PX = 0.6 * _BODY_RECT.height()
_NAME_WIDTH_PX, _CELL_GAP_PX = 160.0, 10.0


@dataclass(frozen=True)
class TextStyle:
    """A font size in pixels, a colour and a weight."""

    size: int
    colour: str = LIGHT_COLOURS.text
    bold: bool = False

    @property
    def line_height(self) -> float:
        """The distance between baselines, in pixels."""
        return self.size * 1.5


TITLE, HEADING = TextStyle(26, bold=True), TextStyle(15, LIGHT_COLOURS.info, bold=True)
BODY, STRONG, MUTED = TextStyle(12), TextStyle(12, bold=True), TextStyle(12, LIGHT_COLOURS.muted)
SMALL = TextStyle(10, LIGHT_COLOURS.muted)


class WrappedText:
    """Plain text in any script, wrapped to `width` pixels. Its length is its line count."""

    def __init__(self, text: str, style: TextStyle, width: float) -> None:
        font = QFont(_FONT_FAMILIES)
        font.setPixelSize(style.size)
        font.setBold(style.bold)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        # A ligature, such as "ff", would hide an ID from a search of the PDF.
        for feature in ("liga", "calt"):
            font.setFeature(QFont.Tag(feature), 0)
        option = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setUseDesignMetrics(True)
        self._style = style
        self._layout = QTextLayout("\u2028".join(text.splitlines()), font)
        self._layout.setTextOption(option)
        self._layout.setCacheEnabled(True)
        self._layout.beginLayout()
        while (line := self._layout.createLine()).isValid():
            line.setLineWidth(width)
        self._layout.endLayout()

    def __len__(self) -> int:
        return self._layout.lineCount()

    def paint_line(self, line_index: int, painter: QPainter, top_left: QPointF) -> None:
        """Paint line `line_index` at `top_left`."""
        line = self._layout.lineAt(line_index)
        painter.setPen(QColor(self._style.colour))
        # Align by the baseline: the fallback font of another script has a different ascent.
        line.draw(painter, top_left + QPointF(0, self._style.size * 1.1 - line.ascent()))


def paint_text(painter: QPainter, text: str, style: TextStyle, box: QRectF) -> None:
    """Paint the first line of `text` at the top left of `box`."""
    WrappedText(text, style, box.width()).paint_line(0, painter, box.topLeft())


@dataclass(frozen=True)
class _Block:
    """A full-width strip that is never split across pages. Without `paint` it is spacing."""

    height: float
    paint: PaintFunction | None = None
    keep_with_next: bool = False


class PdfDocument:
    """A column of sections, paginated by `render_pdf`. All lengths are in pixels."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._sections: list[list[_Block]] = [[]]

    @property
    def _blocks(self) -> list[_Block]:
        return self._sections[-1]

    def add_space(self, height: float) -> None:
        """Add `height` of vertical space, which is dropped at the top of a page."""
        keep_with_next = bool(self._blocks) and self._blocks[-1].keep_with_next
        self._blocks.append(_Block(height, keep_with_next=keep_with_next))

    def add_figure(self, height: float, paint: PaintFunction, keep_with_next: bool = False) -> None:
        """Reserve `height` of the full width, which `paint` fills during rendering."""
        self._blocks.append(_Block(height, paint, keep_with_next))

    def add_heading(self, text: str) -> None:
        """Start a section titled `text`. A short section is kept on one page."""
        self._sections.append([])
        self.add_space(16)
        self.add_row([(text, HEADING, BODY_WIDTH_PX)], keep_with_next=True)
        self.add_figure(9, _paint_rule, keep_with_next=True)

    def add_paragraph(
        self, text: str, style: TextStyle = BODY, keep_with_next: bool = False
    ) -> None:
        """Add `text`, wrapped to the page."""
        self.add_row([(text, style, BODY_WIDTH_PX)], keep_with_next)
        self.add_space(5)

    def add_bullets(self, items: Iterable[str]) -> None:
        """Add `items` as a bulleted list."""
        for item in items:
            self.add_row([("•", MUTED, 16), (item, BODY, BODY_WIDTH_PX - 16)])
            self.add_space(2)

    def add_properties(self, properties: Iterable[tuple[str, str]]) -> None:
        """Add (name, value) rows, omitting those with an empty value."""
        for name, value in properties:
            if value:
                self.add_row(
                    [(name, MUTED, _NAME_WIDTH_PX), (value, BODY, BODY_WIDTH_PX - _NAME_WIDTH_PX)]
                )
                self.add_space(1)

    def add_table(
        self, columns: Sequence[tuple[str, float]], rows: Iterable[Sequence[str]]
    ) -> None:
        """Add `rows` under a header. Each column is a title and a fraction of the width."""
        widths = [fraction * BODY_WIDTH_PX for _, fraction in columns]
        self.add_row(
            [(title, MUTED, fraction * BODY_WIDTH_PX) for title, fraction in columns],
            keep_with_next=True,
        )
        for row in rows:
            self.add_figure(3, _paint_rule, keep_with_next=True)
            self.add_row([(text, BODY, width) for text, width in zip(row, widths, strict=True)])

    def add_row(
        self, cells: Sequence[tuple[str, TextStyle, float]], keep_with_next: bool = False
    ) -> None:
        """Add (text, style, width) cells side by side. A page can break after any line."""
        texts = [WrappedText(text, style, width - _CELL_GAP_PX) for text, style, width in cells]
        widths = [width for _, _, width in cells]
        line_height = max(style.line_height for _, style, _ in cells)
        for line_index in range(max(map(len, texts))):
            self.add_figure(
                line_height, partial(_paint_lines, texts, widths, line_index), keep_with_next
            )

    def render_pdf(self, format_footer: Callable[[int, int], str]) -> bytes:
        """Return the PDF. `format_footer` takes the page number and the page count."""
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        writer = QPdfWriter(buffer)
        writer.setTitle(self._title)
        writer.setCreator(PRODUCT_NAME)
        writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        writer.setPageMargins(QMarginsF())
        writer.setResolution(_DPI)
        self.paint_pages(writer, format_footer)
        return bytes(buffer.data().data())

    def paint_pages(
        self, device: QPagedPaintDevice, format_footer: Callable[[int, int], str]
    ) -> None:
        """Paint every page on `device`, such as a printer, scaled to fit its paper."""
        pages = self._paginate_blocks()
        page_size = QPageSize(QPageSize.PageSizeId.A4).sizePixels(_DPI)
        scale = min(device.width() / page_size.width(), device.height() / page_size.height())
        with QPainter(device) as painter:
            painter.scale(scale, scale)
            for number, page in enumerate(pages, 1):
                if number > 1:
                    device.newPage()
                _paint_page(painter, page)
                paint_text(
                    painter,
                    format_footer(number, len(pages)),
                    SMALL,
                    _BODY_RECT.translated(0, _BODY_RECT.height() + 22),
                )

    def _paginate_blocks(self) -> list[list[_Block]]:
        """Return the blocks of each page."""
        pages: list[list[_Block]] = [[]]
        for group in chain.from_iterable(map(_split_into_groups, self._sections)):
            if _sum_heights(pages[-1] + group) > _BODY_RECT.height():
                pages.append([])
            pages[-1] += group if pages[-1] else dropwhile(lambda block: not block.paint, group)
        return [page for page in pages if page]


def _sum_heights(blocks: Iterable[_Block]) -> float:
    return sum(block.height for block in blocks)


def _split_into_groups(section: list[_Block]) -> list[list[_Block]]:
    """Return the runs of blocks in `section` that must each stay on one page."""
    if _sum_heights(section) <= _MAX_UNBROKEN_SECTION_PX:
        return [section]
    groups: list[list[_Block]] = [[]]
    for block in section:
        groups[-1].append(block)
        if not block.keep_with_next:
            groups.append([])
    return groups


def _paint_page(painter: QPainter, blocks: Iterable[_Block]) -> None:
    top = _BODY_RECT.top()
    for block in blocks:
        if block.paint is not None:
            painter.save()
            block.paint(painter, QRectF(_BODY_RECT.left(), top, BODY_WIDTH_PX, block.height))
            painter.restore()
        top += block.height


def _paint_lines(
    texts: Sequence[WrappedText],
    widths: Sequence[float],
    line_index: int,
    painter: QPainter,
    box: QRectF,
) -> None:
    top_left = box.topLeft()
    for text, width in zip(texts, widths, strict=True):
        if line_index < len(text):
            text.paint_line(line_index, painter, top_left)
        top_left += QPointF(width, 0)


def _paint_rule(painter: QPainter, box: QRectF) -> None:
    painter.setPen(QPen(QColor(LIGHT_COLOURS.border), 0.7))
    painter.drawLine(QLineF(box.left(), box.top() + 1, box.right(), box.top() + 1))
