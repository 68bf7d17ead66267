"""Factory's Droid: a header line, then messages that each name their parent."""

from __future__ import annotations

import os

from mini_trellis.transcripts.model import MARKER, USER, Session, Turn
from mini_trellis.transcripts.readers.blocks import message_turns
from mini_trellis.transcripts.readers.records import announced, text_at
from mini_trellis.transcripts.times import seconds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from mini_trellis.transcripts.source import Item, Json, Source

_UNTITLED = "New Session"
_NOT_DIALOGUE = ("llm_only", "user_only")


def read(source: Source) -> Iterator[Item]:
    records = source.records()
    first = next(records, None)
    if first is None:
        return
    header = first if first.get("type") == "session_start" else {}
    titles = (text_at(header, key) for key in ("sessionTitle", "title"))
    session = Session(
        text_at(header, "id") or os.path.basename(source.path).removesuffix(".jsonl"),
        cwd=header.get("cwd"),
        title=next((title for title in titles if title and title != _UNTITLED), None),
        parent_id=header.get("callingSessionId"),
        forked_from=header.get("parent") if header.get("forkedAtMessageId") else None,
    )
    yield from announced(source, session)
    kept = _without_abandoned([*records] if header else [first, *records])
    ids = [record.get("id") for record in kept]
    copies = (
        ids.index(header["forkedAtMessageId"]) + 1 if session.forked_from and header["forkedAtMessageId"] in ids else 0
    )
    yield from source.convert(enumerate(kept), lambda each: _turns(source, each[1], each[0] < copies))
    source.settle()


def _without_abandoned(records: list[Json]) -> list[Json]:
    """Drop the messages that a later one skips when it names its parent. Older files name no parents."""
    places = {key: at for at, record in enumerate(records) if (key := text_at(record, "id"))}
    kept: list[Json] = []
    parent = len(records)
    for at, record in reversed(list(enumerate(records))):
        if record.get("type") != "message" or text_at(record, "message", "visibility") == "user_only":
            kept.append(record)
        elif at <= parent:
            kept.append(record)
            parent = places.get(text_at(record, "parentId") or "", at)
    return kept[::-1]


def _turns(source: Source, record: Json, inherited: bool) -> Iterator[Turn]:
    kind, time = record.get("type"), seconds(record.get("timestamp"))
    turns = []
    if kind == "message":
        message = record["message"]
        if message.get("visibility") not in _NOT_DIALOGUE:
            turns = message_turns(source, message["role"], message["content"], time, _typed)
    elif kind == "compaction_state":
        if record.get("summaryKind") != "provider_switch_serialization":
            turns = [Turn(USER, record.get("summaryText") or "", time, MARKER)]
    else:
        source.unknown(record)
    for turn in turns:
        turn.inherited = inherited
        yield turn


def _typed(text: str) -> str:
    """An `@file` mention adds the file as a block of its own."""
    heading = text.partition("\n")[0]
    return "" if heading.startswith("Contents of ") and " (lines " in heading and heading.endswith("):") else text
