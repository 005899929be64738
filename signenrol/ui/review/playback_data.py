"""What the Replay pane shows of one signature: its points, curves and colouring."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pyqtgraph as pg

from signenrol.arrays import FloatArray, IntArray
from signenrol.errors import UnusableSignatureError
from signenrol.services.comparison import select_vertices
from signenrol.services.measurements import compute_speed_scale
from signenrol.signature.acquisition import AcquisitionFailure
from signenrol.signature.measurements import SignatureMeasurements, convert_to_millimetres
from signenrol.signature.model import HOVER, Signature
from signenrol.signature.preprocessing import ResampledSignature, resample_signature
from signenrol.signature.resampling import regularise_timestamps
from signenrol.ui.common.measurement_labels import list_measure_rows
from signenrol.ui.common.record_details import (
    format_significant,
    get_length_unit,
    list_capture_properties,
)
from signenrol.ui.common.record_labels import tr
from signenrol.ui.common.theme import DARK_COLOURS, ColourScheme
from signenrol.ui.plots.curves import (
    TimeCurve,
    compute_acceleration_curve,
    compute_direction_curve,
    compute_pressure_curve,
    compute_speed_curve,
)
from signenrol.ui.plots.legend import LegendEntry
from signenrol.ui.plots.strokes import StrokePoints
from signenrol.ui.review.signature_items import SignatureItem

_GRADIENT_STEPS = 24
# Plasma is monotonic in lightness, so it suits any colour vision. Each theme omits the end that has
# no contrast with its background.
_LIGHT_COLOUR_MAP_RANGE, _DARK_COLOUR_MAP_RANGE = (0.0, 0.82), (0.25, 0.97)


@dataclass(frozen=True, eq=False, repr=False)
class MotionData:
    """The time functions of a signature that has timestamps."""

    times: FloatArray  # of each raw point, in seconds from the first pen-down
    unit: str  # of length
    resampled: ResampledSignature
    vertices: IntArray  # indices into `resampled`
    speed: TimeCurve
    acceleration: TimeCurve
    pressure: TimeCurve | None
    direction: TimeCurve
    tilts: tuple[TimeCurve, ...]  # x and y, or empty
    measurements: SignatureMeasurements
    measure_rows: list[tuple[str, str, str, str]]
    speed_scale: float  # the speed of the last colour; the same for all of a signer's signatures


@dataclass(frozen=True, eq=False, repr=False)
class PlaybackData:
    """One signature, prepared for replay."""

    signature: Signature
    drawing: StrokePoints
    pen_down_indices: IntArray  # the raw index of each point of `drawing`
    hover_drawing: StrokePoints  # the pen's path between strokes
    motion: MotionData | None
    properties: list[tuple[str, str]]

    def map_to_drawing(self, values: FloatArray | IntArray) -> FloatArray | IntArray:
        """Return the nearest of `values` (one per resampled point) for each point of `drawing`."""
        assert self.motion is not None
        t = self.motion.resampled.t
        return values[
            np.searchsorted((t[1:] + t[:-1]) / 2, self.motion.times[self.pen_down_indices])
        ]


def load_playback_data(item: SignatureItem) -> PlaybackData:
    """Return the playback data of `item`. It blocks, so call it on a worker thread."""
    signature = convert_to_millimetres(item.load_signature())
    pen_down_indices = np.flatnonzero(signature.pen_down)
    if not len(pen_down_indices):
        raise UnusableSignatureError(AcquisitionFailure.EMPTY.message)
    trimmed = signature.select_points(slice(pen_down_indices[0], pen_down_indices[-1]))
    is_hovering = trimmed.stroke == HOVER
    run_ids = np.cumsum(~is_hovering)[is_hovering]  # constant through each run of hovering
    hover_drawing = StrokePoints(
        np.column_stack([trimmed.x, trimmed.y])[is_hovering], run_ids, None
    )
    motion = _compute_motion(item, signature, int(pen_down_indices[0]))
    properties = list_capture_properties(signature)
    return PlaybackData(
        signature,
        StrokePoints.from_signature(signature),
        pen_down_indices,
        hover_drawing,
        motion,
        properties,
    )


def _compute_motion(
    item: SignatureItem, signature: Signature, first_pen_down: int
) -> MotionData | None:
    """Return the time functions of `signature`, or None if it has no timestamps."""
    if signature.t is None:
        return None
    times, resampled = regularise_timestamps(signature.t), resample_signature(signature)
    tilts = (resampled.tilt_x, resampled.tilt_y)
    measurements = SignatureMeasurements.from_signature(signature)
    return MotionData(
        times=times - times[first_pen_down],
        unit=get_length_unit(signature),
        resampled=resampled,
        vertices=item.load_vertices() if item.load_vertices else select_vertices(resampled),
        speed=compute_speed_curve(resampled),
        acceleration=compute_acceleration_curve(resampled),
        pressure=compute_pressure_curve(resampled),
        direction=compute_direction_curve(resampled),
        tilts=tuple(
            TimeCurve.from_signature(resampled, tilt) for tilt in tilts if tilt is not None
        ),
        measurements=measurements,
        measure_rows=list_measure_rows(measurements, item.load_range_references()),
        speed_scale=compute_speed_scale(measurements, item.load_scale_references()),
    )


class ColourMode(Enum):
    """The quantity that sets the ink's colour."""

    PLAIN = auto()
    SPEED = auto()
    PRESSURE = auto()
    HMM_STATE = auto()


@dataclass(frozen=True, eq=False, repr=False)
class Colouring:
    """A colour index for each pen-down point, and the legend's labels."""

    mode: ColourMode = ColourMode.PLAIN
    colour_indices: IntArray | None = None  # a gradient step or an HMM state
    start_label: str = ""
    end_label: str = ""

    def build_palette(self, colours: ColourScheme) -> Sequence[str]:
        """Return the colour of each index in the theme `colours`."""
        if self.colour_indices is None:
            return [colours.ink]
        if self.mode is ColourMode.HMM_STATE:
            return [
                colours.series[index % len(colours.series)]
                for index in range(self.colour_indices.max() + 1)
            ]
        positions = np.linspace(
            *(_DARK_COLOUR_MAP_RANGE if colours is DARK_COLOURS else _LIGHT_COLOUR_MAP_RANGE),
            _GRADIENT_STEPS,
        )
        return [colour.name() for colour in pg.colormap.get("plasma").map(positions, "qcolor")]

    def build_legend(self, colours: ColourScheme) -> list[LegendEntry]:
        """Return the legend entries in the theme `colours`."""
        if self.colour_indices is None:
            return []
        palette = self.build_palette(colours)
        swatch = palette[: len(colours.series)] if self.mode is ColourMode.HMM_STATE else palette
        return [LegendEntry(self.start_label), LegendEntry(self.end_label, swatch, 7)]


def colour_by_speed(data: PlaybackData) -> Colouring:
    """Return the colouring of `data` by speed."""
    assert data.motion is not None
    speed, max_speed = data.motion.resampled.speed, data.motion.speed_scale
    end_label = tr("{0}+ {1}/s").format(format_significant(max_speed, 2), data.motion.unit)
    return Colouring(
        ColourMode.SPEED,
        _quantise_fractions(data.map_to_drawing(speed) / max_speed),
        tr("Still"),
        end_label,
    )


def colour_by_pressure(data: PlaybackData) -> Colouring:
    """Return the colouring of `data` by pressure."""
    assert data.drawing.pressure is not None
    start_label, end_label = tr("No pressure"), tr("Full pressure")
    return Colouring(
        ColourMode.PRESSURE, _quantise_fractions(data.drawing.pressure), start_label, end_label
    )


def colour_by_hmm_state(data: PlaybackData, states: IntArray) -> Colouring:
    """Return the colouring of `data` by `states`, the HMM state of each resampled point."""
    start_label = tr("{0} portions").format(states.max() + 1)
    end_label = tr("in turn")
    return Colouring(
        ColourMode.HMM_STATE, data.map_to_drawing(states).astype(np.int64), start_label, end_label
    )


def _quantise_fractions(fractions: FloatArray) -> IntArray:
    return np.clip(fractions * _GRADIENT_STEPS, 0, _GRADIENT_STEPS - 1).astype(np.int64)
