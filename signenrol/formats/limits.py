"""Size limits for input files. Each is checked before the work whose cost it bounds."""

from signenrol.formats.errors import FileError
from signenrol.signature.model import MAX_POINT_COUNT

MAX_FILE_BYTES = 64 * 2**20  # over 300 bytes for each point of the longest signature
MAX_NESTING_DEPTH = 64  # levels of JSON or XML; real files have under ten
MAX_ELEMENT_COUNT = 3 * MAX_POINT_COUNT  # lines, JSON containers or XML tags
MAX_JSON_VALUES = 20 * MAX_POINT_COUNT
MAX_LINE_LENGTH = 4000  # characters in a row of a table
MAX_CHANNELS = 64  # of an InkML or JSON point; InkML names about twenty
MAX_CONTEXTS = 10_000  # in InkML; each may refer to the same large definition
MAX_DEFINITION_TAGS = 500


def check_limit(count: int, limit: int, item_name: str) -> None:
    """Raise `FileError` if `count` exceeds `limit`.

    `item_name` is the plural noun for the message.
    """
    if count > limit:
        raise FileError(f"The file has more than {limit:,} {item_name}, which is the limit.")
