"""Measuring a result against `--max-chars`."""

from mini_trellis.base.errors import UsageError
from mini_trellis.base.printable import to_json
from mini_trellis.recall.core.arguments import whole_number


def printed_size(value: object) -> int:
    """Returns the length of a value as compact JSON, in UTF-16 units: the strictest way that callers count."""
    return len(to_json(value).encode("utf-16", "replace")) // 2 - 1  # The first unit is the byte order mark.


def room_in(result: object, max_chars: int) -> int:
    """Returns what is left of the budget after the result so far and its final newline."""
    room = whole_number("--max-chars", max_chars) - printed_size(result) - 1
    if room < 0:
        raise UsageError(f"--max-chars {max_chars} is too small: even an empty result takes {max_chars - room}")
    return room
