"""The head of a note: its front matter, and the marks by which it is superseded or supersedes another."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from mini_trellis.indexers.yaml_text import load_mapping

_HEAD_LINES = 40
_FRONT_MATTER = re.compile(r"(\s*)---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_KEY_LINE = re.compile(r"(?:#{1,6} +|[-*>] +)?\**([\w -]{1,30}?)\** ?[:：]\**(.*)")
_LINK = re.compile(r"\]\(\s{0,9}(?:<([^>\n]{1,500})>|((?:[^()\s]|\([^()\s]*\)){1,500}))[^)\n]{0,300}\)")
_WIKI_LINK = re.compile(r"\[\[([^\]|#\n]+)[^\]\n]*\]\]")
_STATUS_SECTION = re.compile(
    r"^(?:#{1,6} +(?:status|状态):? *\n|(?:status|状态)\n-+\n)((?:(?!#).*\n?){1,12})"
    r"|^[-*>| ]*\**(?:status|状态)\** ?[:：|](.*)"
    r"|\A\s*(?:# .*\s+)?[> *_]*(super[sc]eded by .*)",  # a banner at the very top
    re.IGNORECASE | re.MULTILINE,
)
_REPLACED_BY = re.compile(
    r"(?:super[sc]eded|(?:^|(?<=[.*>] )|(?<=^\*\*))replaced)"
    r"[^\[\n]{0,20}\bby\b[^\[\n]{0,20}(?=\[)|被 ?(?=\[.*(?:取代|替代))",
    re.I,
)
_SUPERSEDED = re.compile(r"[\s*_]*super[sc]eded\b", re.I)
_IN_PART = re.compile(r"in part|partial|partly|部分", re.I)
_NOT_WHOLLY = re.compile(r"\b(?:part|some|section|portion|most|not|never|will|be\b)|部分|将|未", re.I)


@dataclass
class Head:
    """`successor` and `replaces` are as written; a Markdown link's target starts with `./` or `../`."""

    front_matter_chars: int = 0
    fields: dict[str, Any] = field(default_factory=dict)
    problem: str | None = None
    superseded: bool = False
    successor: str | None = None
    replaces: list[str] = field(default_factory=list)


def read_head(text: str) -> Head:
    head = Head()
    fenced = _FRONT_MATTER.match(text)
    if fenced and re.match(r"(?:\s*#.*\n)*\s*[\"']?[\w .-]+[\"']?:", fenced[2]):  # else prose between two rules
        head.front_matter_chars = fenced.end()
        try:
            head.fields = load_mapping("\n" * (fenced[1].count("\n") + 1) + fenced[2])
        except ValueError as error:
            head.problem = f"front matter does not parse: {error}"
            head.fields = dict(filter(None, map(_key_line, fenced[2].split("\n"))))
    body = text[head.front_matter_chars :]
    head.fields = _leading_fields(body) | {_key(name): value for name, value in head.fields.items()}
    status = str(head.fields.get("status", ""))[:2000].strip("\"'* ")
    stated = _STATUS_SECTION.search(body[:8192])
    statuses = [status, (stated[1] or stated[2] or stated[3] or "").strip() if stated else ""]
    head.superseded = any(_SUPERSEDED.match(each) and not _IN_PART.search(each.partition("\n")[0]) for each in statuses)
    written = head.fields.get("superseded_by")
    head.successor = next(iter(_targets(written)), None)
    head.replaces = _targets(head.fields.get("supersedes"))
    if written == "" and head.superseded:
        head.problem = head.problem or "`superseded_by` is empty"
    if not head.successor:
        head.successor = _successor_in(statuses[0]) or _successor_in(statuses[1])
        head.superseded |= bool(head.successor)
    return head


def link_targets(text: str) -> list[str]:
    """The paths of inline links, without their fragments."""
    return [unquote((match[1] or match[2]).partition("#")[0]) for match in _LINK.finditer(text)]


def _key(name: str) -> str:
    return re.sub(r"superseded[ -]?by", "superseded_by", name.strip().lower())


def _key_line(line: str) -> tuple[str, str] | None:
    match = _KEY_LINE.fullmatch(line.rstrip())
    return (_key(match[1]), match[2].strip()) if match and not line[0].isspace() else None


def _leading_fields(body: str) -> dict[str, Any]:
    """`key: value` lines that come before any prose, above or below the title."""
    fields: dict[str, Any] = {}
    titles = 0
    for line in filter(str.strip, body[:8192].split("\n")[:_HEAD_LINES]):
        if pair := _key_line(line):
            fields.setdefault(*pair)
        if line.startswith("#") and not (pair and pair[0] in ("status", "superseded_by", "supersedes")):
            titles += line.strip("# ").lower() != "superseded"
        elif not pair and line.strip("-= "):
            break
        if titles > 1:
            break
    return fields


def _targets(value: object, depth: int = 0) -> list[str]:
    if isinstance(value, list) and depth < 4:
        if depth and len(value) == 1 and isinstance(value[0], str):  # YAML reads `[[name]]` as a nested list
            return _targets(f"[[{value[0]}]]")
        return [target for item in value[:100] for target in _targets(item, depth + 1)]
    if not isinstance(value, str) or len(value) > 2000:
        return []
    if wiki := _WIKI_LINK.findall(value):
        return [name.strip() for name in wiki]
    if links := link_targets(value):
        return [link if re.match(r"[./~]|\w+:", link) else f"./{link}" for link in links]
    bare = value.strip().strip("\"'`").replace("\\", "/")
    return [] if bare.lower() in ("", "null", "~", "none", "n/a", "-") else [bare]


def _successor_in(status: str) -> str | None:
    """A decision record's status may say that the whole record is superseded by a linked one."""
    for match in _REPLACED_BY.finditer(status):
        sentence = re.split(r"[.;。；]\s|\n\n|\n[-*] ", status[: match.start()])[-1] + match[0]
        rest = status[match.end() :].partition("\n")[0]
        if not _NOT_WHOLLY.search(sentence) and not _IN_PART.search(rest):
            return next(iter(_targets(rest)), None)
    return None
