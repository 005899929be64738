"""Shows the site's name and logo on the signer's screen."""

from functools import partial

from PySide6.QtCore import QObject, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from signenrol.services.branding import SiteBranding, load_site_branding
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.labels import ElidedLabel
from signenrol.ui.common.layout import SMALL_GAP_PX, STRETCH, create_column
from signenrol.ui.common.tasks import BackgroundTask

_MAX_LOGO_SIZE_PX = QSize(360, 104)
_MAX_HEIGHT_PX = 180
_PADDING_FRACTION = 0.1  # of the height; also the corner radius


class BrandingModel(QObject):
    """The stored branding. It outlives a lock, as the signer's screen does."""

    changed = Signal(object)  # a SiteBranding

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.branding = SiteBranding()
        self._context, self._task = context, BackgroundTask(self)

    def reload_branding(self) -> None:
        """Load the open store's branding in the background, and emit `changed` if it differs."""
        work = partial(load_site_branding, self._context.session)
        self._task.run(work, self._set_branding, lambda _message: None)  # the pages report errors

    def _set_branding(self, branding: SiteBranding) -> None:
        if branding != self.branding:
            self.branding = branding
            self.changed.emit(branding)


class BrandingView(QWidget):
    """The logo above the name. It needs no minimum size, so it never resizes the signing area."""

    def __init__(self) -> None:
        super().__init__()
        self._logo_view, self._name_label = _LogoView(), ElidedLabel("", "title").align_centre()
        self.setLayout(
            create_column(
                STRETCH, (self._logo_view, 100), self._name_label, STRETCH, gap=SMALL_GAP_PX
            )
        )
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.show_branding(SiteBranding())

    @classmethod
    def from_context(cls, context: AppContext) -> BrandingView:
        """Return a view that follows the stored branding."""
        view, model = cls(), context.get_singleton(BrandingModel)
        view.show_branding(model.branding)
        model.changed.connect(view.show_branding)
        return view

    def show_branding(self, branding: SiteBranding) -> None:
        """Show the parts of `branding` that are set."""
        self._logo_view.image = QImage.fromData(branding.logo_png)
        self._logo_view.setVisible(bool(branding.logo_png))
        self._name_label.setText(branding.name)
        self._name_label.setVisible(bool(branding.name))
        self.setMaximumHeight(_MAX_HEIGHT_PX if any(branding) else 0)
        self.update()


class _LogoView(QWidget):
    """Paints `image` on white, because most logos are unreadable on a dark background."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setAccessibleName(self.tr("Logo"))
        self.setMaximumHeight(_MAX_LOGO_SIZE_PX.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        padding = self.height() * _PADDING_FRACTION
        available = QSizeF(self.size().boundedTo(_MAX_LOGO_SIZE_PX)) - QSizeF(2, 2) * padding
        keep_ratio = Qt.AspectRatioMode.KeepAspectRatio
        target = QRectF()
        target.setSize(QSizeF(self.image.size()).scaled(available, keep_ratio))
        target.moveCenter(QRectF(self.rect()).center())
        pixel_size = (target.size() * self.devicePixelRatioF()).toSize()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.white)
            background = target.adjusted(-padding, -padding, padding, padding)
            painter.drawRoundedRect(background, padding, padding)
            smooth = Qt.TransformationMode.SmoothTransformation
            painter.drawImage(target, self.image.scaled(pixel_size, keep_ratio, smooth))
