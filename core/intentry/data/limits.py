"""The largest inputs that the readers take. docs/data-formats.md states them."""

MEGABYTE = 1_000_000

MAX_FILE_BYTES = 4_000 * MEGABYTE
MAX_ROW_CHARACTERS = 1_000_000
MAX_COLUMNS = 16_384  # a spreadsheet's width
MAX_SHEET_CELLS = 100_000_000
MAX_EXAMPLES = 1_000_000
MAX_FILES = 100_000  # in a folder or a zip
MAX_DOCUMENT_CHARACTERS = 100 * MEGABYTE  # a YAML file or one JSON value, which are parsed whole
MAX_YAML_DEPTH = 100

_ALWAYS_UNPACKED_BYTES = 200 * MEGABYTE
_MAX_PACKING_RATIO = 100


def max_unpacked_bytes(packed_bytes: int) -> int:
    return min(MAX_FILE_BYTES, max(_ALWAYS_UNPACKED_BYTES, _MAX_PACKING_RATIO * packed_bytes))
