"""A time named in a query, such as "last week", "in March" or "上周"."""

from __future__ import annotations

from datetime import UTC, datetime

from mini_trellis.indexers.dates import DAY, MONTHS, find_date, midnight, month_number

Period = tuple[float, float]

_HINTS = (
    "yesterday",
    "today",
    "last ",
    "this ",
    " ago",
    "past ",
    "recent",
    "in 20",
    "天",
    "周",
    "星期",
    "月",
    "年",
    "最近",
)
_DAYS_BACK = {"today": 0, "今天": 0, "yesterday": 1, "昨天": 1, "前天": 2}
_UNITS = {"day": "天", "week": "周", "星期": "周", "month": "月", "year": "年"}
_UNIT_DAYS = {"天": 1, "周": 7, "月": 30, "年": 365}
_COUNTS = {
    "this": 0,
    "这": 0,
    "本": 0,
    "今": 0,
    "last": 1,
    "上": 1,
    "去": 1,
    "上上": 2,
    "a": 1,
    "few": 3,
    "几": 3,
    "两": 2,
}
_NUMERALS = (
    "一 二 三 四 五 六 七 八 九 十 十一 十二",
    "one two three four five six seven eight nine ten eleven twelve",
)
_RECENT_DAYS = 14


def split_period(query: str, now: float) -> tuple[str, Period | None]:
    """The query without the words that name a time, and that time."""
    lowered = query.lower()
    if len(lowered) != len(query) or not _may_name_time(lowered):
        return query, None
    found = _find(lowered, datetime.fromtimestamp(now, UTC))
    if not found:
        return query, None
    period, start, end = found
    return f"{query[:start]} {query[end:]}", period


def _may_name_time(text: str) -> bool:
    """Most queries name none, and need not pay for loading `re`."""
    if any(hint in text for hint in _HINTS):
        return True
    words = [word.strip(",.?") for word in text.split()]
    dated = any(word[:2] == "20" and word[2:4].isdecimal() and word[4:5] in "-/." for word in words if len(word) > 3)
    return dated or any(word in MONTHS for word in words)


def _find(text: str, today: datetime) -> tuple[Period, int, int] | None:
    import re

    if full := find_date(text):
        return (full[0], full[0] + DAY), full[1], full[2]
    months = "|".join(MONTHS)
    named = (
        rf"\b(?P<month>{months}),? (?:of )?(?P<year>20\d\d)\b",
        rf"\b(?:in|during|last|of|early|late|since) (?P<month>{months})\b(?P<year>)",
        r"(?:(?P<year>20\d\d) ?年 ?)?(?<![个個\d])(?P<month>1[0-2]|[1-9]|十[一二]?|[一二三四五六七八九]) ?月份?",
    )
    for pattern in named:
        if match := re.search(pattern, text):
            month = _number(match["month"]) or month_number(match["month"])
            year = int(match["year"] or today.year - (month > today.month))
            return (midnight(year, month), midnight(year, month + 1)), *match.span()
    if match := re.search(r"\bin (20[0-3]\d)\b|(20[0-3]\d) ?年", text):
        year = int(match[1] or match[2])
        return (midnight(year, 1), midnight(year + 1, 1)), *match.span()
    return _find_relative(text, today)


def _find_relative(text: str, today: datetime) -> tuple[Period, int, int] | None:
    import re

    now = today.timestamp()
    if match := re.search(r"\b(?:today|yesterday)\b|[今昨]天|(?<![提之以目当])前天", text):
        start = now - now % DAY - _DAYS_BACK[match[0]] * DAY
        return (start, start + DAY), *match.span()
    calendar = r"\b(this|last) (week|month|year)\b|(上上|上|这|本)个?(周(?!期)|星期|月)|(今|去)(年)"
    if match := re.search(calendar, text):
        which, unit = filter(None, match.groups())
        return _calendar_period(_UNITS.get(unit, unit), _COUNTS[which], today), *match.span()
    ago = r"\b(\d{1,3}|[a-z]+) (day|week|month|year)s? ago\b"
    ago += r"|(\d{1,3}|[一两二三四五六七八九十几]) ?个?(天|周|星期|月|年)前"
    span = r"\b(?:last|past) (\d{1,3}|[a-z]+) (day|week|month|year)s\b"
    if match := re.search(f"{ago}|{span}", text):
        count, unit = filter(None, match.groups())
        length = _UNIT_DAYS[_UNITS.get(unit, unit)] * DAY
        then = now - (_number(count) or _COUNTS.get(count, 3)) * length
        return ((then, now) if match[5] else (then - length, then + length / 2)), *match.span()
    if match := re.search(r"\brecently\b|最近", text):
        return (now - _RECENT_DAYS * DAY, now), *match.span()
    return None


def _calendar_period(unit: str, back: int, today: datetime) -> Period:
    if unit == "周":
        monday = midnight(today.year, today.month, today.day) - (today.weekday() + 7 * back) * DAY
        return monday, monday + 7 * DAY
    if unit == "月":
        return midnight(today.year, today.month - back), midnight(today.year, today.month - back + 1)
    return midnight(today.year - back, 1), midnight(today.year - back + 1, 1)


def _number(word: str) -> int:
    spelled = (numerals.split().index(word) + 1 for numerals in _NUMERALS if word in numerals.split())
    return int(word) if word.isdecimal() else next(spelled, 0)
