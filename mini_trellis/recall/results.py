"""The shapes that `Memory` returns. They are the JSON of the commands; a key that does not apply is left out."""

from typing import Literal, NotRequired, TypedDict


class Notice(TypedDict):
    code: str
    message: str
    kind: NotRequired[str]


class Lineage(TypedDict, total=False):
    status: str
    supersededBy: str
    lineageFault: str


class Hit(Lineage):
    sourceKind: str
    kind: str
    ref: str
    title: str
    excerpt: str
    matchedTerms: list[str]
    strength: Literal["strong", "weak"]
    section: NotRequired[str]
    date: NotRequired[str]
    path: NotRequired[str]
    line: NotRequired[int]
    sessionId: NotRequired[str]
    turn: NotRequired[int]
    sourceTime: NotRequired[str]
    cwd: NotRequired[str]
    parent_id: NotRequired[str]
    successorExcerpt: NotRequired[str]
    explain: NotRequired[dict[str, float]]


class RecallResult(TypedDict):
    source: str
    hits: list[Hit]
    truncated: bool
    totalHits: int
    incomplete: bool
    warnings: list[Notice]
    corrected: NotRequired[dict[str, str]]
    searched: NotRequired[str]


class Read(Lineage):
    ref: str
    sourceKind: str
    text: str
    changed: bool
    title: NotRequired[str]
    truncated: NotRequired[bool]
    path: NotRequired[str]
    line: NotRequired[int]
    sessionId: NotRequired[str]
    next: NotRequired[str]


class ReadResult(TypedDict):
    reads: list[Read]
    warnings: list[Notice]
    truncated: bool
