"""The layout of a synthetic signature: random names, as target points for each stroke."""

from enum import StrEnum

import numpy as np
from numpy.random import Generator

from signenrol.arrays import FloatArray
from signenrol.synthetic import glyphs
from signenrol.synthetic.glyphs import parse_glyph

_LINE_WIDTH, _LINE_HEIGHT = 34.0, 5.0  # x-heights; longer writing wraps to a new line
_WORD_GAP = 1.3  # x-heights
_MIN_FLOURISH_WIDTH = 7.0  # x-heights
_TARGETS_PER_SECOND = 9.0  # in fluent writing, including pen-up moves


class SignatureStyle(StrEnum):
    """The amount of writing in a synthetic signature."""

    FULL_NAME = "full-name"  # long and legible: low entropy
    SURNAME = "surname"  # a capital, a few letters and a flourish: medium entropy
    PARAPH = "paraph"  # an initial and a flourish: high entropy


def generate_layout(
    rng: Generator, style: SignatureStyle, duration_s: float | None
) -> list[FloatArray]:
    """Return one array of targets for each stroke, in writing order.

    If `duration_s` is given, it sets the amount of writing instead of `style`.
    """
    builder = _LayoutBuilder(rng)
    if duration_s is not None:
        while (
            remaining_count := round(duration_s * _TARGETS_PER_SECOND) - builder.target_count
        ) > 4:
            builder.add_name(min(remaining_count - 4, int(rng.integers(16, 28))))
        if not builder.strokes:
            builder.add_name(0)
    elif style is SignatureStyle.FULL_NAME:
        builder.add_name(int(rng.integers(17, 22)))
        builder.add_name(46 - builder.target_count)
    elif style is SignatureStyle.SURNAME:
        builder.add_name(18)
    else:
        builder.add_name(8)
    builder.add_ending(has_flourish=style is SignatureStyle.PARAPH or rng.random() < 0.45)
    return builder.strokes


class _LayoutBuilder:
    """Composes a signature from left to right."""

    def __init__(self, rng: Generator) -> None:
        self.strokes: list[FloatArray] = []
        self._rng = rng
        self._delayed_strokes: list[FloatArray] = []  # dots and crossbars, written after their word
        self._x = self._baseline = 0.0
        self._capital_size = rng.uniform(1.05, 1.45)
        self._size_decay = rng.uniform(0.9, 0.99)  # size factor from each letter to the next

    @property
    def target_count(self) -> int:
        """The number of targets so far, including those of delayed strokes."""
        return sum(map(len, self.strokes + self._delayed_strokes))

    def add_name(self, target_count: int) -> None:
        """Add a capital, then lowercase letters, using about `target_count` targets."""
        end_count = self.target_count + target_count - 1
        self._start_word()
        capital = self._choose_item(tuple(glyphs.UPPERCASE))
        size = self._capital_size
        self.strokes += [
            self._position_targets(stroke, size)
            for stroke in parse_glyph(glyphs.UPPERCASE[capital])
        ]
        self._x += size * (1.5 if capital in "FPTV" else 2.1)
        is_pen_up = capital in glyphs.UNJOINED_UPPERCASE
        letters, size = "", 1.0
        while is_pen_up or self.target_count < end_count:
            if is_pen_up:
                self.strokes.append(self._position_targets(np.array([[0.1, 0.3, 0.0]]), 1))
            letters = letters or self._choose_item(glyphs.SYLLABLES)
            self._add_letter(letters[0], size)
            letters, is_pen_up, size = letters[1:], False, size * self._size_decay

    def add_ending(self, has_flourish: bool) -> None:
        """Add a flourish if `has_flourish`; otherwise a tail and, at random, an underline."""
        width = np.array([max(self._x + 1, _MIN_FLOURISH_WIDTH), 1, 1])
        baseline = np.array([0, self._baseline, 0])
        if has_flourish and self._x < _LINE_WIDTH / 2:
            self._extend_stroke(self._choose_glyph(glyphs.FLOURISHES) * width + baseline)
        else:
            self._extend_stroke(self._position_targets(self._choose_glyph(glyphs.TAILS), 1))
            if self._rng.random() < 0.5:
                self._delayed_strokes.append(
                    self._choose_glyph(glyphs.UNDERLINES) * width + baseline
                )
        self.strokes += self._delayed_strokes

    def _start_word(self) -> None:
        if not self.strokes:
            return
        self._extend_stroke(self._position_targets(np.array([[0.7, 0.5, 1.0]]), 1))
        self.strokes += self._delayed_strokes
        self._delayed_strokes = []
        self._x += _WORD_GAP
        if self._x > _LINE_WIDTH:
            self._x, self._baseline = 0.0, self._baseline - _LINE_HEIGHT

    def _add_letter(self, letter: str, size: float) -> None:
        targets = self._position_targets(parse_glyph(glyphs.LOWERCASE[letter])[0], size)
        self._extend_stroke(targets)
        self._x = targets[-1, 0] + (0.3 if letter in "bos" else 0.05)
        if letter == "i":
            self._delayed_strokes.append(
                self._position_targets(parse_glyph(glyphs.DOT)[0] + (0.1, 1.8, 0), 1)
            )
        if letter == "t":
            self._delayed_strokes.append(
                self._position_targets(parse_glyph(glyphs.CROSSBAR)[0] + (0, 1.3, 0), 1)
            )

    def _extend_stroke(self, targets: FloatArray) -> None:
        self.strokes[-1] = np.vstack([self.strokes[-1], targets])

    def _position_targets(self, stroke: FloatArray, size: float) -> FloatArray:
        return stroke * (size, size, 1) + (self._x, self._baseline, 0)

    def _choose_item(self, choices: tuple[str, ...]) -> str:
        return choices[self._rng.integers(len(choices))]

    def _choose_glyph(self, choices: tuple[str, ...]) -> FloatArray:
        return parse_glyph(self._choose_item(choices))[0]
