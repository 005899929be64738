"""The replay position that the canvas, graphs and point table share, and its controls."""

import numpy as np
from PySide6.QtCore import QElapsedTimer, QObject, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QSlider, QWidget

from signenrol.ui.common.buttons import IconButton
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import create_row
from signenrol.ui.review.playback_data import PlaybackData

_FRAME_MS = 16
_RATES = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
_TICKS_PER_S = 100  # One arrow key press moves one resampled point.


class Playhead(QObject):
    """The replay position: a raw `point_index` and, if the signature has timestamps, `seconds`."""

    position_changed = Signal()
    playing_changed = Signal(bool)

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self._view = view
        self.data: PlaybackData | None = None
        self.point_index, self.seconds, self.rate = 0, 0.0, 1.0
        self._clock = QElapsedTimer()
        self._timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._on_timeout)

    @property
    def is_playing(self) -> bool:
        """Whether playback is running."""
        return self._timer.isActive()

    @property
    def duration(self) -> float:
        """Seconds from the first pen-down point to the last; 0 without timestamps."""
        if self.data is None or self.data.motion is None:
            return 0.0
        return float(self.data.motion.times[self.data.pen_down_indices[-1]])

    def set_data(self, data: PlaybackData | None) -> None:
        """Load `data` and move to its end, without emitting `position_changed`."""
        self.pause_playback()
        self.data = data
        self.point_index = 0 if data is None else int(data.pen_down_indices[-1])
        self.seconds = self.duration

    def seek_to_point(self, point_index: int) -> None:
        """Pause, and move to the raw point `point_index`."""
        if self.data is not None:
            self.pause_playback()
            self.point_index = min(max(point_index, 0), len(self.data.signature) - 1)
            if self.data.motion is not None:
                self.seconds = float(self.data.motion.times[self.point_index])
            self.position_changed.emit()

    def seek_to_time(self, seconds: float) -> None:
        """Pause, and move to `seconds`."""
        self.pause_playback()
        self._set_time(seconds)

    def toggle_playback(self) -> None:
        """Pause or play. Playing from the end restarts at the beginning."""
        if self.is_playing:
            self.pause_playback()
        elif self.duration:
            if self.seconds >= self.duration:
                self._set_time(0.0)
            self._clock.start()
            self._timer.start()
            self.playing_changed.emit(True)

    def pause_playback(self) -> None:
        """Pause, if playing."""
        if self.is_playing:
            self._timer.stop()
            self.playing_changed.emit(False)

    def advance_time(self, elapsed_s: float) -> None:
        """Advance by `elapsed_s` of real time multiplied by `rate`."""
        self._set_time(self.seconds + elapsed_s * self.rate)
        if self.seconds >= self.duration:
            self.pause_playback()

    def _on_timeout(self) -> None:
        if self._view.isVisible():
            # Measure the elapsed time, so that a late frame causes no drift.
            self.advance_time(self._clock.restart() / 1000)
        else:
            self.pause_playback()

    def _set_time(self, seconds: float) -> None:
        if self.data is not None and self.data.motion is not None:
            self.seconds = min(max(seconds, 0.0), self.duration)
            self.point_index = (
                int(np.searchsorted(self.data.motion.times, self.seconds, "right")) - 1
            )
            self.position_changed.emit()


class PlaybackControls(QWidget):
    """Play button, slider and speed selector.

    Without timestamps, the slider steps through points.
    """

    def __init__(self, playhead: Playhead) -> None:
        super().__init__()
        self._playhead = playhead
        self._play_button = IconButton("play", self.tr("Play"), playhead.toggle_playback)
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setAccessibleName(self.tr("Position in the signature"))
        self._position_label = Label("", "muted", wrap=False)
        self._position_label.setMinimumWidth(112)
        self._rate_box = QComboBox()
        self._rate_box.setAccessibleName(self.tr("Replay speed"))
        self._rate_box.addItems([f"{rate:g}×" for rate in _RATES])
        self._rate_box.setCurrentIndex(_RATES.index(playhead.rate))
        self.setLayout(
            create_row(self._play_button, (self._slider, 1), self._position_label, self._rate_box)
        )
        self._slider.valueChanged.connect(self._on_slider_changed)
        self._rate_box.currentIndexChanged.connect(self._on_rate_changed)
        playhead.position_changed.connect(self._update_position)
        playhead.playing_changed.connect(self._on_playing_changed)

    def reset_controls(self) -> None:
        """Adapt the controls to the playhead's signature."""
        data, duration = self._playhead.data, self._playhead.duration
        self.setEnabled(data is not None)
        self._play_button.setEnabled(duration > 0)
        self._rate_box.setEnabled(duration > 0)
        last_index = 0 if data is None else len(data.signature) - 1
        with QSignalBlocker(self._slider):
            self._slider.setMaximum(int(duration * _TICKS_PER_S) + 1 if duration else last_index)
            self._slider.setPageStep(max(self._slider.maximum() // 10, 1))
        self._update_position()

    def _on_slider_changed(self, value: int) -> None:
        if self._playhead.duration:
            self._playhead.seek_to_time(value / _TICKS_PER_S)
        else:
            self._playhead.seek_to_point(value)

    def _on_rate_changed(self, index: int) -> None:
        self._playhead.rate = _RATES[index]

    def _update_position(self) -> None:
        playhead = self._playhead
        if playhead.duration:
            is_at_end = playhead.seconds >= playhead.duration
            value = self._slider.maximum() if is_at_end else round(playhead.seconds * _TICKS_PER_S)
            text = f"{playhead.seconds:.2f} / {playhead.duration:.2f} s"
        else:
            value = playhead.point_index
            text = self.tr("Point {0:,}").format(playhead.point_index + 1)
        with QSignalBlocker(self._slider):
            self._slider.setValue(value)
        self._position_label.setText("" if playhead.data is None else text)

    def _on_playing_changed(self, is_playing: bool) -> None:
        name = self.tr("Pause") if is_playing else self.tr("Play")
        self._play_button.set_icon("pause" if is_playing else "play")
        self._play_button.setAccessibleName(name)
        self._play_button.setToolTip(name)
