"""The files that release f484bc3 wrote. The README beside them lists their content."""

import json
import shutil
from pathlib import Path

RELEASED_DIRECTORY = Path(__file__).parent / "store" / "frozen" / "workflows"
RELEASED_RECOVERY_CODE = "2KA11-X5EH1-JC5MR-83VFW-6G8Y2-5SB6C"
RELEASED_PASSPHRASE = "test passphrase"
RELEASED_SUPERVISOR = "Test supervisor"


def copy_released_store(directory):
    """Copy the frozen store into `directory` and return the copy's location."""
    return str(shutil.copy(RELEASED_DIRECTORY / "0001.store", directory / "store.db"))


def read_released_json(file_name):
    return json.loads((RELEASED_DIRECTORY / file_name).read_text(encoding="utf-8"))


def restrict_to_keys(actual, expected):
    """Return `actual` without the dictionary keys that `expected` lacks, at any depth."""
    match actual, expected:
        case dict(), dict():
            return {k: restrict_to_keys(v, expected[k]) for k, v in actual.items() if k in expected}
        case list(), list() if len(actual) == len(expected):
            return list(map(restrict_to_keys, actual, expected, strict=True))
    return actual
