"""Plamondon's sigma-lognormal model of handwriting, and one signer's parameters for it.

A movement is a sum of overlapping circular arcs, each with a lognormal speed profile.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from signenrol.arrays import BoolArray, FloatArray

type ComplexPoints = NDArray[np.complex128]  # x + iy

_SIGMA = 0.25  # the log response time that is typical of adults' handwriting
_Z_SCORES = np.linspace(-5, 5, 2001)
_NORMAL_CDF = np.array([(1 + math.erf(z / math.sqrt(2))) / 2 for z in _Z_SCORES])


_UNIT_ARC_DURATION_S = 0.085  # for an arc of one x-height
_DURATION_EXPONENT = 0.3  # duration grows as this power of length, so long arcs are faster
_PEN_UP_DELAY_S = 0.09  # added to each pen-up move
_TEMPO_PERIOD = 15  # targets (about one word) between independent tempo values


def compute_arc_progress(
    t: FloatArray, median_times: FloatArray, profile_widths: FloatArray
) -> FloatArray:
    """Return the completed fraction of each arc (rows) at each time in `t` (columns).

    `median_times` and `profile_widths` describe each arc's speed profile. All are in seconds.
    """
    relative_times = 1 + (t - median_times[:, None]) * (_SIGMA / profile_widths[:, None])
    return np.asarray(
        np.interp(np.log(np.maximum(relative_times, 1e-9)) / _SIGMA, _Z_SCORES, _NORMAL_CDF)
    )


def compute_displacement(
    chords: ComplexPoints, turns: FloatArray, progress: FloatArray
) -> ComplexPoints:
    """Return the summed displacement of the arcs at each time, given their `progress`."""
    half_turns = turns[:, None] / 2
    # Partial chord over full chord; sinc keeps straight arcs finite.
    chord_ratio = progress * np.sinc(half_turns * progress / np.pi) / np.sinc(half_turns / np.pi)
    return np.asarray(chords @ (chord_ratio * np.exp(1j * half_turns * (progress - 1))))


@dataclass(frozen=True)
class MotorPlan:
    """The parameters of one signing. Each array describes the move to each target."""

    targets: ComplexPoints  # in x-heights, y upwards
    turns: FloatArray  # each arc's anticlockwise angle, in radians
    pen_up: BoolArray
    durations_s: FloatArray
    pressures: FloatArray  # 0 to 1
    overlap: float  # width of an arc's speed profile, as a fraction of its duration
    size_mm: float  # the x-height: the height of a lowercase x
    aspect_ratio: float  # horizontal scale factor
    slant: float  # sideways shift for each unit of height
    baseline_angle: float  # radians
    tilt: complex  # degrees: x + iy
    tremor: float  # amplitude, in x-heights

    @classmethod
    def from_layout(cls, rng: Generator, strokes: list[FloatArray]) -> MotorPlan:
        """Return a plan for the targets in `strokes`, with random personal parameters."""
        x, y, turns = np.vstack(strokes).T
        targets = x + 1j * y + _generate_noise(rng, 0.07, len(x))
        pen_up = np.concatenate([np.arange(len(stroke)) == 0 for stroke in strokes])
        return cls(
            targets=targets,
            turns=turns * rng.uniform(0.9, 1.1),
            pen_up=pen_up,
            durations_s=_generate_durations(rng, targets, pen_up, _DURATION_EXPONENT),
            pressures=_generate_pressures(rng, targets),
            overlap=rng.uniform(0.36, 0.44),
            size_mm=rng.uniform(3.2, 4.4),
            aspect_ratio=rng.uniform(0.9, 1.3),
            slant=rng.uniform(-0.15, 0.1) if rng.random() < 0.15 else rng.uniform(0.2, 0.6),
            baseline_angle=rng.uniform(-0.02, 0.14),
            tilt=_generate_tilt(rng),
            tremor=0.002,
        )

    def add_variation(self, rng: Generator, scale: float) -> MotorPlan:
        """Return a randomly perturbed copy. A `scale` of 1 is typical within one session."""
        count = len(self.targets)

        def draw_factor(std: float) -> float:
            return float(np.exp(rng.normal(0, std * scale)))

        move_lengths = np.abs(np.diff(self.targets, prepend=self.targets[0]))
        position_errors = _generate_noise(rng, 0.065 * scale, count) * np.sqrt(0.3 + move_lengths)
        # Pen-up moves have larger position and timing errors; position errors accumulate.
        drift = np.cumsum(_generate_noise(rng, 0.025 * scale, count) * (1 + 4 * self.pen_up))
        timing_errors = rng.normal(0, 0.12 * scale, count) * (1 + 1.5 * self.pen_up)
        tempo_positions = np.arange(count) / _TEMPO_PERIOD
        tempo = np.interp(tempo_positions, np.arange(count), rng.normal(0, 0.065 * scale, count))
        return replace(
            self,
            targets=self.targets + position_errors + drift,
            turns=self.turns + rng.normal(0, 0.07 * scale, count),
            durations_s=self.durations_s * draw_factor(0.02) * np.exp(timing_errors + tempo),
            pressures=self.pressures * draw_factor(0.04) + rng.normal(0, 0.03 * scale, count),
            overlap=self.overlap * draw_factor(0.02),
            size_mm=self.size_mm * draw_factor(0.04),
            aspect_ratio=self.aspect_ratio * draw_factor(0.03),
            slant=self.slant + rng.normal(0, 0.025 * scale),
            baseline_angle=self.baseline_angle + rng.normal(0, 0.015 * scale),
            tilt=self.tilt + _generate_noise(rng, 1.5 * scale, 1)[0],
        )

    def create_forgery(self, rng: Generator) -> MotorPlan:
        """Return a skilled forger's plan: a similar shape, with slower and less fluent timing."""
        count = len(self.targets)
        hesitation_factors = 1 + (rng.random(count) < 0.12) * rng.uniform(0.5, 1.5, count)
        durations_s = (
            _generate_durations(rng, self.targets, self.pen_up, 2 * _DURATION_EXPONENT)
            * hesitation_factors
        )
        return replace(
            self.add_variation(rng, 1.7),
            durations_s=durations_s
            * (rng.uniform(1.5, 2.3) * self.durations_s.sum() / durations_s.sum()),
            pressures=_generate_pressures(rng, self.targets),
            overlap=self.overlap * rng.uniform(0.8, 0.92),
            tilt=_generate_tilt(rng),
            tremor=rng.uniform(0.01, 0.02),
        )

    @property
    def duration(self) -> float:
        """Seconds from the first pen-down to the last pen-up."""
        return float(self.durations_s[1:].sum())

    def scale_to_duration(self, duration_s: float) -> MotorPlan:
        """Return a copy whose moves are scaled in time to total `duration_s`."""
        return replace(self, durations_s=self.durations_s * (duration_s / self.duration))


def _generate_durations(
    rng: Generator, targets: ComplexPoints, pen_up: BoolArray, duration_exponent: float
) -> FloatArray:
    """Return the duration in seconds of the move to each of `targets`."""
    lengths = np.abs(np.diff(targets, prepend=targets[0]))
    durations_s = (
        _UNIT_ARC_DURATION_S * (lengths + 0.05) ** duration_exponent + _PEN_UP_DELAY_S * pen_up
    )
    return durations_s * rng.lognormal(0, 0.15, len(targets))


def _generate_pressures(rng: Generator, targets: ComplexPoints) -> FloatArray:
    """Return a pressure for each of `targets`: higher on downstrokes, plus noise."""
    downward_components = -np.sin(np.angle(np.diff(targets, prepend=targets[0])))
    noise = rng.normal(0, 0.09, len(targets))
    return rng.uniform(0.42, 0.68) + rng.uniform(0.08, 0.2) * downward_components + noise


def _generate_tilt(rng: Generator) -> complex:
    """Return a pen tilt in degrees, as x + iy."""
    right_handed = rng.random() < 0.9
    return complex(rng.uniform(15, 35) * (1 if right_handed else -1), rng.uniform(8, 28))


def _generate_noise(rng: Generator, std: float, count: int) -> ComplexPoints:
    """Return `count` complex Gaussian values with standard deviation `std` on each axis."""
    return rng.normal(0, std, count) + 1j * rng.normal(0, std, count)
