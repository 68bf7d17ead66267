"""Finds a time that a query names, such as "last week", "in March" or "上周", by the local calendar."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

from mini_trellis.base.dates import DAY, MONTHS, find_date, midnight, month_number
from mini_trellis.base.local_time import moment_of, wall_time

Period = tuple[float, float]  # its first moment, and the first moment after it

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_HINTS = ("yesterday", "today", "last ", "this ", " ago", "past ", "recent", "in 20", *_WEEKDAYS)
_HINTS_IN_CHINESE = ("天", "周", "星期", "礼拜", "月", "年", "最近", "昨", "今")
_DAYS_BACK = {
    "the day before yesterday": 2,
    **dict.fromkeys(("today", "this morning", "this afternoon", "今天", "今早"), 0),
    **dict.fromkeys(("yesterday", "last night", "昨天", "昨晚", "昨日"), 1),
    "大前天": 3,
    "前天": 2,
}
_UNITS = {"day": "天", "week": "周", "星期": "周", "礼拜": "周", "month": "月", "year": "年"}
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
    "a couple of": 2,
    "a few": 3,
    "几": 3,
    "两": 2,
}
_NUMERALS = (
    "一 二 三 四 五 六 七 八 九 十 十一 十二",
    "one two three four five six seven eight nine ten eleven twelve",
)
_SHORT_MONTHS = tuple(month[:3] for month in MONTHS)
_RECENT_DAYS = 14


class NamedTime(NamedTuple):
    """The time that a query names."""

    period: Period
    recurs: bool = False  # it is a day or a month without its year, and `period` is the latest such


class _Found(NamedTuple):
    period: Period  # by the wall clock
    span: tuple[int, int]  # the words that name it
    recurs: bool = False


def split_period(query: str, now: float) -> tuple[str, NamedTime | None]:
    """Returns the query without the words that name a time, and that time."""
    lowered = query.lower()
    if len(lowered) != len(query) or not _may_name_time(lowered):
        return query, None
    found = _find(lowered, datetime.fromtimestamp(wall_time(now), UTC))
    if not found:
        return query, None
    (first, last), (start, end) = found.period, found.span
    return f"{query[:start]} {query[end:]}", NamedTime((moment_of(first), moment_of(last)), found.recurs)


def _may_name_time(text: str) -> bool:
    """Rules out most queries cheaply, so that they need not pay for compiling the patterns."""
    if any(hint in text for hint in _HINTS + _HINTS_IN_CHINESE):
        return True
    words = [word.strip(",.?") for word in text.split()]
    dated = any(word[:2] == "20" and word[2:4].isdecimal() and word[4:5] in "-/." for word in words if len(word) > 3)
    numbered = any(word[:1].isdecimal() for word in words)
    return dated or any(word in MONTHS or (numbered and word in _SHORT_MONTHS) for word in words)


def _find(text: str, today: datetime) -> _Found | None:
    if full := find_date(text):
        return _Found(_day(full[0]), full[1:])
    if day := _find_day(text, today):
        return day
    months = "|".join(MONTHS)
    named = (
        rf"\b(?P<month>{months}),? (?:of )?(?P<year>20\d\d)\b",
        rf"\b(?:in|during|last|of|early|late|since) (?P<month>{months})\b(?P<year>)",
        r"(?:(?P<year>20\d\d) ?年 ?)?(?<![个個\d])(?P<month>1[0-2]|[1-9]|十[一二]?|[一二三四五六七八九]) ?月[份初底]?",
    )
    for pattern in named:
        if match := re.search(pattern, text):
            month = _number(match["month"]) or month_number(match["month"])
            year = int(match["year"] or today.year - (month > today.month))
            recurs = not match["year"] and not match[0].startswith("last")
            return _Found((midnight(year, month), midnight(year, month + 1)), match.span(), recurs)
    if match := re.search(r"\bin (20[0-3]\d)\b|(20[0-3]\d) ?年", text):
        year = int(match[1] or match[2])
        return _Found((midnight(year, 1), midnight(year + 1, 1)), match.span())
    return _find_relative(text, today)


def _find_day(text: str, today: datetime) -> _Found | None:
    """Finds the latest day of a name. A bare weekday is left alone: "deploy on Friday" is more often a rule."""
    start = midnight(today.year, today.month, today.day)
    month, day = f"(?P<month>{'|'.join(MONTHS + _SHORT_MONTHS)})", r"(?P<day>3[01]|[12]\d|0?[1-9])"
    yearless = (
        rf"\b{month}\.? {day}(?:st|nd|rd|th)?\b(?![.:]\d)",
        rf"(?:\bon (?:the )?|\b(?=\d+(?:st|nd|rd|th) )){day}(?:st|nd|rd|th)? (?:of )?{month}\b",
        rf"(?<![个個\d])(?P<month>1[0-2]|0?[1-9]) ?月 ?{day} ?[日号]",
    )
    for pattern in yearless:
        if match := re.search(pattern, text):
            years = (today.year - 1, today.year)
            days = [midnight(year, month_number(match["month"])) + (int(match["day"]) - 1) * DAY for year in years]
            return _Found(_day(days[days[1] <= start + DAY]), match.span(), recurs=True)
    if match := re.search(rf"\b(?:last|this) ({'|'.join(_WEEKDAYS)})\b", text):
        back = (today.weekday() - _WEEKDAYS.index(match[1])) % 7
        return _Found(_day(start - (back or 7 * match[0].startswith("last")) * DAY), match.span())
    if match := re.search(r"(上上|上|这|本)个?(?:周|星期|礼拜)([一二三四五六日天末])(?![直起下些个次样志])", text):
        monday, _ = _calendar_period("周", _COUNTS[match[1]], today)
        weekday = {"末": 5, "日": 6, "天": 6}.get(match[2], _number(match[2]) - 1)
        return _Found(_day(monday + weekday * DAY), match.span())
    if match := re.search("|".join(map(_alone, _DAYS_BACK)), text):
        return _Found(_day(start - _DAYS_BACK[match[0]] * DAY), match.span())
    return None


def _find_relative(text: str, today: datetime) -> _Found | None:
    now = today.timestamp()
    calendar = r"\b(?:earlier )?(this|last) (week|month|year)(?:end)?\b"
    calendar += r"|(上上|上|这|本)个?(周(?!期)|星期|礼拜|月)[初底]?|(今|去)(年)"
    if match := re.search(calendar, text):
        which, unit = filter(None, match.groups())
        return _Found(_calendar_period(_UNITS.get(unit, unit), _COUNTS[which], today), match.span())
    ago = r"\b(\d{1,3}|a couple of|a few|[a-z]+) (day|week|month|year)s? ago\b"
    ago += r"|(\d{1,3}|[一两二三四五六七八九十几]) ?个?(天|周|星期|月|年)前"
    span = r"\b(?:last|past) (\d{1,3}|[a-z]+) (day|week|month|year)s\b"
    if match := re.search(f"{ago}|{span}", text):
        count, unit = filter(None, match.groups())
        length = _UNIT_DAYS[_UNITS.get(unit, unit)] * DAY
        then = now - _count(count) * length
        return _Found((then, now) if match[5] else (then - length, then + length / 2), match.span())
    if match := re.search(r"\bpast (day|week|month|year)\b", text):
        return _Found((now - _UNIT_DAYS[_UNITS[match[1]]] * DAY, now), match.span())
    if match := re.search(r"(?:最近|过去|这)(\d{1,3}|[一两二三四五六七八九十几]) ?个?(天|周|星期|月|年)(?!期)", text):
        length = _UNIT_DAYS[_UNITS.get(match[2], match[2])] * DAY
        return _Found((now - _count(match[1]) * length, now), match.span())
    if match := re.search(r"\brecently\b|最近", text):
        return _Found((now - _RECENT_DAYS * DAY, now), match.span())
    return None


def _day(start: float) -> Period:
    return start, start + DAY


def _alone(name: str) -> str:
    """Returns a pattern for the name where it is not the end of other words, as in 之前天天."""
    return rf"\b{name}\b" if name.isascii() else "(?<![提之以目当])" * (name == "前天") + name


def _calendar_period(unit: str, back: int, today: datetime) -> Period:
    if unit == "周":
        monday = midnight(today.year, today.month, today.day) - (today.weekday() + 7 * back) * DAY
        return monday, monday + 7 * DAY
    if unit == "月":
        return midnight(today.year, today.month - back), midnight(today.year, today.month - back + 1)
    return midnight(today.year - back, 1), midnight(today.year - back + 1, 1)


def _count(word: str) -> int:
    return _number(word) or _COUNTS.get(word, _COUNTS["a few"])


def _number(word: str) -> int:
    spelled = (numerals.split().index(word) + 1 for numerals in _NUMERALS if word in numerals.split())
    return int(word) if word.isdecimal() else next(spelled, 0)
