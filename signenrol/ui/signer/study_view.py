"""The signer view of the site study, which can also replay a colleague's study signature."""

import numpy as np
from PySide6.QtCore import QVariantAnimation, Signal
from PySide6.QtGui import QHideEvent, QPainter
from PySide6.QtWidgets import QWidget

from signenrol.signature.model import Signature
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.layout import STRETCH, create_column, create_row
from signenrol.ui.common.panels import Card
from signenrol.ui.plots.ink_view import InkView, RenderCache
from signenrol.ui.signer import phrases
from signenrol.ui.signer.translation import TextBindings
from signenrol.ui.signer.view import SignerView
from signenrol.ui.signer.widgets import HintBar, PenButton

_UNWRITTEN_OPACITY = 0.2
_MODEL_MARGIN_PX = 60


class ModelCanvas(InkView):
    """Draws a signature at the speed at which it was written."""

    def __init__(self) -> None:
        super().__init__("", _MODEL_MARGIN_PX)
        self._times_ms = np.zeros(1)  # of each pen-down point
        self._animation = QVariantAnimation(self)
        self._animation.valueChanged.connect(lambda: self.update())
        self._written_cache: RenderCache | None = None

    def play_signature(self, signature: Signature) -> None:
        """Show `signature`, and start its replay."""
        assert signature.t is not None  # it was captured live
        times_s = np.maximum.accumulate(signature.t[signature.pen_down])
        self._times_ms = 1000 * (times_s - times_s[0])
        self.show_signature(signature)
        self._animation.setStartValue(0.0)
        self._animation.setEndValue(1.0)
        self._animation.setDuration(int(self._times_ms[-1]))
        self.restart_replay()

    def restart_replay(self) -> None:
        """Replay the signature from its first point."""
        self._animation.stop()
        self._animation.start()

    def paint_content(self, painter: QPainter, cache: RenderCache) -> None:
        if self._animation.state() is not QVariantAnimation.State.Running or not cache.paths:
            cache.paint_paths(painter)
            return
        if self._written_cache is None or self._written_cache.paths is not cache.paths:
            self._written_cache = RenderCache(self, cache.paths)
        point_count = int(np.searchsorted(self._times_ms, self._animation.currentTime(), "right"))
        cache.paint_paths(painter, opacity=_UNWRITTEN_OPACITY)
        self._written_cache.paint_paths(painter, cache.paths[0].count_curves(point_count))

    def hideEvent(self, event: QHideEvent) -> None:
        self._animation.stop()


class ModelPane(QWidget):
    """Shows the signature to imitate."""

    ready = Signal()
    cancelled = Signal()

    def __init__(self, bindings: TextBindings) -> None:
        super().__init__()
        self.canvas, hint_bar = ModelCanvas(), HintBar()
        self.ready_button = PenButton("", self.ready.emit, "primary", large=True)
        replay_button = PenButton("", self.canvas.restart_replay, large=True)
        stop_button = PenButton("", self.cancelled.emit, large=True)
        bindings.bind_text(hint_bar.set_text, phrases.MODEL_HINT)
        bindings.bind_text(self.canvas.setAccessibleName, phrases.MODEL)
        bindings.bind_text(self.ready_button.setText, phrases.IMITATE)
        bindings.bind_text(replay_button.setText, phrases.WATCH_AGAIN)
        bindings.bind_text(stop_button.setText, phrases.STOP)
        # Away from Done's position, so that a double tap does not skip the replay.
        buttons = create_row(stop_button, STRETCH, replay_button, self.ready_button, STRETCH)
        self.setLayout(create_column(hint_bar, (Card((self.canvas, 1)), 1), buttons))


class StudyView(SignerView):
    """A signer view with a model pane. Only the study creates one, and only with study data."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.model_pane = ModelPane(self._bindings)
        self._panes.addWidget(self.model_pane)

    def show_model(self, signature: Signature) -> None:
        """Replay `signature` in the model pane."""
        self._show_pane(self.model_pane, self.model_pane.ready_button, phrases.MODEL)
        self.model_pane.canvas.play_signature(signature)
