"""Word search that tolerates one typing error: a wrong, missing, extra or transposed character."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

_MAX_FUZZY_LENGTH = 40  # limits the nesting of the pattern


class FuzzyWordIndex:
    """Searches many texts with one regular expression, which is quicker than a loop over them."""

    def __init__(self, texts: Sequence[str]) -> None:
        # Each word follows a space, a literal for which the regex engine scans quickly.
        self._text = " " + " \0 ".join(texts).replace("\n", " ").replace("-", " ") + " "
        self._offsets = list(accumulate((len(text) + 3 for text in texts), initial=0))

    def find_word(self, word: str, *, min_fuzzy_length: int, as_prefix: bool) -> set[int]:
        """Return the indices of the texts that contain `word`, or `as_prefix` a word's beginning.

        A `word` of at least `min_fuzzy_length` characters may have one typing error.
        """
        word = word.replace("-", " ")
        is_fuzzy = min_fuzzy_length <= len(word) <= _MAX_FUZZY_LENGTH
        pattern = _build_fuzzy_pattern(word) if is_fuzzy else re.escape(word)
        matches = re.finditer(f" (?={pattern}{'' if as_prefix else '[,.]? '})", self._text)
        return {bisect_right(self._offsets, match.start()) - 1 for match in matches}


def _build_fuzzy_pattern(word: str) -> str:
    """Return a pattern for `word` with up to one error, nested so that a mismatch fails early."""
    any_character = r"[^\x00]"
    pattern = f"{any_character}?"
    for index in reversed(range(len(word))):
        character, suffix = word[index], word[index + 1 :]
        alternatives = (
            re.escape(character) + pattern,
            f"{any_character}?{re.escape(suffix)}",  # a wrong or extra character was typed
            any_character + re.escape(character + suffix),  # one was left out
            re.escape(suffix[:1] + character + suffix[1:]),
        )
        pattern = f"(?:{'|'.join(alternatives)})"
    return pattern
