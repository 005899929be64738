"""A fixed-length descriptor of an enrolment, whose Euclidean distance shortlists similar ones."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from signenrol.arrays import Float32Array, FloatArray
from signenrol.signature.model import Signature
from signenrol.signature.preprocessing import ResampledSignature, resample_signature

type _ComplexArray = NDArray[np.complexfloating]

DESCRIPTOR_VERSION = 1  # increment this when a value changes: stored descriptors are then rebuilt
DESCRIPTOR_LENGTH = 184

_SMOOTHING_WINDOW = np.exp(-0.5 * (np.arange(-6, 7) / 1.5) ** 2)  # a Gaussian of 15 ms
_LAGS = (2, 4, 7, 11, 16)  # points
_MAGNITUDE_FLOOR = 0.1  # of the mean magnitude; below it a direction is noise
_EPSILON = 1e-9


def compute_descriptor(samples: Sequence[Signature]) -> Float32Array:
    """Return the mean descriptor of `samples`. It ignores position, size, pressure and device."""
    descriptors = [_describe_signature(resample_signature(sample)) for sample in samples]
    return np.asarray(np.mean(descriptors, axis=0), np.float32)


def _describe_signature(signature: ResampledSignature) -> FloatArray:
    """Return `DESCRIPTOR_LENGTH` moments of the trajectory of `signature`.

    Each block's weight is the inverse of its RMS difference between sessions in MOBISIG.
    """
    normalised = signature.normalise()
    positions = normalised.x + 1j * normalised.y
    steps = np.diff(positions, prepend=positions[0])
    steps[1:] *= np.diff(signature.stroke) == 0
    velocity = _smooth_values(steps)
    direction = _normalise_vectors(velocity)
    acceleration_direction = (
        _normalise_vectors(np.gradient(np.pad(velocity, 1, "edge"))[1:-1]) * direction.conj()
    )
    log_speed = np.log(abs(velocity) / (abs(velocity).mean() + _EPSILON) + 0.2)
    x_std, y_std = normalised.x.std() + _EPSILON, normalised.y.std() + _EPSILON
    x, y = normalised.x / x_std, normalised.y / y_std
    count = len(positions)
    time_basis = np.cos(np.pi * np.outer(np.arange(12), np.linspace(0, 1, count)))
    position_basis = np.array(
        [
            np.tanh(x),
            np.tanh(y),
            np.tanh(x) * np.tanh(y),
            np.cos(2 * x),
            np.cos(2 * y),
            np.sin(3 * x),
        ]
    )
    motion_basis = np.array([acceleration_direction.real, acceleration_direction.imag, log_speed])
    harmonics = _compute_harmonics(direction, 6)
    delayed = np.array([np.pad(direction, (lag, 0))[:count] for lag in _LAGS])
    moments = np.concatenate(
        [
            7.2 * time_basis @ (x + 1j * y),
            10.9 * harmonics.sum(axis=1),
            10.5 * (harmonics[:3] @ time_basis[1:7].T).ravel(),
            12.8 * (harmonics[:3] @ position_basis.T).ravel(),
            21.9 * (harmonics[:3] @ motion_basis.T).ravel(),
            14.8 * (_compute_harmonics(acceleration_direction, 2) @ time_basis[:6].T).ravel(),
            7.9 * np.vstack([delayed, delayed.conj()]) @ direction,
        ]
    )
    speed_profile = 16.9 * time_basis[:10] @ log_speed
    global_measures = (
        count,
        normalised.path_length + _EPSILON,
        x_std / y_std,
        (signature.stroke[-1] + 2) ** 0.5,
    )
    return np.concatenate(
        [
            moments.real / count,
            moments.imag / count,
            speed_profile / count,
            8.2 * np.log(global_measures),
        ]
    )


def _smooth_values(values: _ComplexArray) -> _ComplexArray:
    padded = np.pad(values, len(_SMOOTHING_WINDOW) // 2, "symmetric")
    return np.convolve(padded, _SMOOTHING_WINDOW / _SMOOTHING_WINDOW.sum(), "valid")


def _normalise_vectors(vectors: _ComplexArray) -> _ComplexArray:
    """Return `vectors` with a length of almost 1, or less where they are near zero."""
    return np.asarray(vectors / (abs(vectors) + _MAGNITUDE_FLOOR * abs(vectors).mean() + _EPSILON))


def _compute_harmonics(vectors: _ComplexArray, count: int) -> _ComplexArray:
    """Return `count` rows: `vectors` with their angles multiplied by 1, 2, 3 and so on."""
    angles = np.outer(np.arange(1, count + 1), np.angle(vectors))
    return np.asarray(abs(vectors) * np.exp(1j * angles))
