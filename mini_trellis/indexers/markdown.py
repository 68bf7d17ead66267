"""From a note's text to its passages. Joined in order, the passages are the whole note again."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.token import Token

from mini_trellis.indexers.dates import find_date
from mini_trellis.indexers.marks import Head, link_targets, read_head
from mini_trellis.indexers.note_paths import OWN_BLOCK_END, OWN_BLOCK_START, kind_of
from mini_trellis.indexers.passages import NotePassage, cut_points
from mini_trellis.indexers.redact import clean
from mini_trellis.indexers.stamps import digest

_LONGEST_HEADING = 160
# A quotation holds none of our headings, and markdown-it takes quadratic time over some.
_PARSER = MarkdownIt("commonmark").disable(["blockquote", "reference"])
_QUOTED_LINE = re.compile(r"^ {0,3}>.*", re.MULTILINE)
# markdown-it spends its time per character, yet only the start of a line decides which block it belongs to.
_PROSE_TAIL = re.compile(r"^([ \t>*+\-#|\d.)]*+[^\W\d_])[^\n>]++$", re.MULTILINE)
_OWN_BLOCK = re.compile(f"{OWN_BLOCK_START}.{{0,8000}}?{OWN_BLOCK_END}", re.DOTALL)  # what `init` writes
_ENTRY_HEADING = re.compile(r"Session \d+\b", re.IGNORECASE)
_DATE_LINE = re.compile(r"^[-*> ]*(?:date|日期)[* ]*[:：](.*)", re.IGNORECASE | re.MULTILINE)
_SLASHED_DATE = re.compile(r"[* ]*\d\d?/\d\d?/\d{4} *")
_TASK_KEYS = ("title", "description", "status", "createdAt")
_TASK_TOKEN = re.compile(r'"((?:[^"\\\n]|\\.)*+)"?(?:\s*+:\s*+("(?:[^"\\]|\\.)*+"))?|[{}\[\]]')
_TASK_FOLDER_DATE = re.compile(r"/(\d{4})-(\d\d)/(\d\d)-(\d\d)-")


@dataclass
class Note:
    """`bare` holds the offsets of passages that are only a heading above other headings: shown, never a hit."""

    title: str
    passages: list[NotePassage]
    head: Head = field(default_factory=Head)
    links: list[str] = field(default_factory=list)
    bare: set[int] = field(default_factory=set)


@dataclass
class _Heading:
    start: int
    body_start: int
    level: int
    text: str


def parse_note(path: str, raw: str) -> Note:
    """Raises `ValueError` for a `task.json` that is not one."""
    if path.endswith(".json"):
        return _parse_task(path, raw)
    text = clean(raw.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " "))
    text = _OWN_BLOCK.sub(lambda block: "\n" * block[0].count("\n"), text)
    head = read_head(text)
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    headings, blocks = _outline(text, head.front_matter_chars, line_starts)
    title = headings[0].text if headings else clean(str(head.fields.get("title") or path))[:_LONGEST_HEADING]
    note = Note(title or path, [], head, link_targets(text))
    kind = kind_of(path)
    if kind == "journal":
        headings = _entries(headings)
    note_time = _date_of_note(path, head)
    if unclear := _unclear_date(text, head, kind):
        head.problem = head.problem or f"the date {unclear} may mean two days; write it as YYYY-MM-DD"
    sections = _sections(headings, len(text))
    repeats, seen = Counter(trail for trail, *_ in sections), Counter[tuple[str, ...]]()
    for number, (trail, start, body_start, end) in enumerate(sections):
        seen[trail] += 1
        # Among equal heading paths, a section is known by its place, and only while their number stays the same.
        section = digest(f"{trail}{seen[trail]}/{repeats[trail]}", 5)
        time = (_date_of_entry(trail, text[start:end]) if kind == "journal" else None) or note_time
        deeper_follows = number + 1 < len(sections) and len(sections[number + 1][0]) > len(trail)
        if not text[body_start:end].strip() and (deeper_follows or not trail):
            note.bare.add(start)
        cuts = cut_points(text, start, end, blocks[bisect_right(blocks, start) : bisect_right(blocks, end)])
        for low, high in zip(cuts, [*cuts[1:], end], strict=True):
            line = bisect_right(line_starts, low)
            note.passages.append(NotePassage(text[low:high], kind, time, path, line, low, trail, section))
    return note


def _outline(text: str, body_start: int, line_starts: list[int]) -> tuple[list[_Heading], list[int]]:
    """The headings, and where each block or item of a top-level list begins."""
    body = "\n" * text.count("\n", 0, body_start) + text[body_start:]
    tokens: list[Token] = []
    _PARSER.block.parse(_PROSE_TAIL.sub(r"\1", _QUOTED_LINE.sub("- q", body)), _PARSER, {}, tokens)
    headings, blocks = [], []
    for token in tokens:
        if token.map and (token.level == 0 or (token.level == 1 and token.type == "list_item_open")):
            start, end = line_starts[token.map[0]], min(line_starts[token.map[1]], len(text))
            blocks.append(start)
            if token.type == "heading_open":
                words = text[start:end].strip().partition("\n")[0][: _LONGEST_HEADING + 7].lstrip("#")
                headings.append(_Heading(start, end, int(token.tag[1]), re.sub(r" #+$", "", words).strip()))
    return headings, blocks


def _entries(headings: list[_Heading]) -> list[_Heading]:
    """A journal entry is one section, whatever headings were pasted into it."""
    kept: list[_Heading] = []
    inside_session, entry_level = False, 7
    for heading in headings:
        is_session = bool(_ENTRY_HEADING.match(heading.text))
        if is_session or (heading.level > 1 and heading.level <= entry_level and _is_dated(heading, inside_session)):
            inside_session, entry_level = is_session, heading.level
        elif inside_session or heading.level > entry_level:
            continue
        else:
            entry_level = 7
        kept.append(heading)
    return kept


def _is_dated(heading: _Heading, inside_session: bool) -> bool:
    found = find_date(heading.text)
    return bool(found and (found[1] == 0 or not inside_session))


def _sections(headings: list[_Heading], length: int) -> list[tuple[tuple[str, ...], int, int, int]]:
    """Each section's heading path, start, start of body and end."""
    starts = [heading.start for heading in headings] + [length]
    sections: list[tuple[tuple[str, ...], int, int, int]] = [((), 0, 0, starts[0])] if starts[0] else []
    above: list[_Heading] = []
    for heading, end in zip(headings, starts[1:], strict=True):
        above = [ancestor for ancestor in above if ancestor.level < heading.level] + [heading]
        sections.append((tuple(each.text for each in above), heading.start, heading.body_start, end))
    return sections


def _date_of_entry(trail: tuple[str, ...], text: str) -> int | None:
    stated = _DATE_LINE.search(text, 0, 600)
    return _first_date(stated[1] if stated else "", *reversed(trail))


def _date_of_note(path: str, head: Head) -> int | None:
    stated = (str(head.fields.get(key, "")) for key in ("updated", "date", "日期", "created"))
    filed = _TASK_FOLDER_DATE.search(path)  # archive/2026-01/12-28-name was begun in the December before
    begun = f"{int(filed[1]) - (filed[3] > filed[2])}-{filed[3]}-{filed[4]}" if filed else ""
    return _first_date(*stated, path, begun)


def _unclear_date(text: str, head: Head, kind: str) -> str | None:
    stated = [str(head.fields.get("date", "")), *(_DATE_LINE.findall(text) if kind == "journal" else ())]
    return next((each.strip("* ") for each in stated if _SLASHED_DATE.fullmatch(each) and not find_date(each)), None)


def _first_date(*texts: str) -> int | None:
    return next((found[0] for text in texts if text and (found := find_date(text[:300]))), None)


def _parse_task(path: str, raw: str) -> Note:
    """The title, description and status, each on the line where the file has it.

    Found by pattern, which gives the lines, and because real projects hold `task.json` files that are not valid JSON.
    """
    values: dict[str, str] = {}
    lines: dict[int, list[str]] = {}
    depth = 0
    for token in _TASK_TOKEN.finditer(raw):
        depth += (token[0] in "{[") - (token[0] in "}]")
        if depth == 1 and token[2] and token[1] in _TASK_KEYS and token[1] not in values:
            values[token[1]] = value = " ".join(clean(json.loads(token[2], strict=False)).split())
            if value and token[1] != "createdAt":
                lines.setdefault(raw.count("\n", 0, token.start()), []).append(f"{token[1]}: {value}")
    if not values and not raw.lstrip().startswith("{"):
        raise ValueError("it is not a JSON object")
    text = "".join(" ".join(lines.get(line, ())) + "\n" for line in range(max(lines, default=0) + 1))
    title = values.get("title", "")[:_LONGEST_HEADING]
    time = _first_date(values.get("createdAt", "")) or _date_of_note(path, Head())
    passage = NotePassage(text, "task", time, path, 1, 0, (title,) if title else (), digest("task", 5))
    return Note(title or path, [passage])
