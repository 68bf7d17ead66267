"""Calendar dates as people write them, as seconds since the epoch at midnight UTC."""

from __future__ import annotations

import re
from datetime import UTC, datetime

DAY = 86_400
YEAR = 365.25 * DAY
MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip

_MONTH = "(" + "|".join(f"{name[:3]}(?:{name[3:]}|t)?" for name in MONTHS) + r")\b\.?"
# Each spelling, and where its year, month and day stand. 01/02/2026 is left out: it means two different days.
_SPELLINGS = (
    (r"(?<!\d)(\d{4})([-/.])(\d\d?)\2(\d\d?)(?!\d)", (1, 3, 4)),
    (r"(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?[日号]?", (1, 2, 3)),
    (rf"\b{_MONTH} (\d\d?)(?:st|nd|rd|th)?,? ?(\d{{4}})\b", (3, 1, 2)),
    (rf"\b(\d\d?)(?:st|nd|rd|th)?(?: of)?[ -]{_MONTH},?[ -](\d{{4}})\b", (3, 2, 1)),
    (r"(?<![\d.])(\d\d?)\.(\d\d?)\.(\d{4})(?!\d)", (3, 2, 1)),
    (r"(?<![\d/])(1[3-9]|[23]\d)/(\d\d?)/(\d{4})(?!\d)", (3, 2, 1)),
    (r"(?<![\d/])(\d\d?)/(1[3-9]|[23]\d)/(\d{4})(?!\d)", (3, 1, 2)),
)


def midnight(year: int, month: int, day: int = 1) -> int:
    """Months beyond 1-12 roll over into the neighbouring years."""
    years, month = divmod(month - 1, 12)
    return int(datetime(year + years, month + 1, day, tzinfo=UTC).timestamp())


def month_number(name: str) -> int:
    return int(name) if name.isdecimal() else [month[:3] for month in MONTHS].index(name[:3].lower()) + 1


def find_date(text: str) -> tuple[int, int, int] | None:
    """A full date in the text: its time, and where it starts and ends."""
    for pattern, order in _SPELLINGS:
        if match := re.search(pattern, text, re.IGNORECASE):
            year, month, day = (match[group] for group in order)
            try:
                if 1 <= month_number(month) <= 12 and 1970 < int(year) < 2200:
                    return midnight(int(year), month_number(month), int(day)), *match.span()
            except ValueError:
                continue
    return None


def iso(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
