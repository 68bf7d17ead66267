"""Codex rollouts. Each message is stored twice: as an event, which is the clean copy, and as the model saw it."""

from __future__ import annotations

import os

from mini_trellis.transcripts.cleaning import inside, prompt, spoken, texts
from mini_trellis.transcripts.evidence import command
from mini_trellis.transcripts.model import ASSISTANT, MARKER, USER, Session, Turn
from mini_trellis.transcripts.readers.codex_tools import CALLS, OUTPUTS, WORK_ITEMS, Work
from mini_trellis.transcripts.shell import names_us
from mini_trellis.transcripts.source import Source, UnreadableError
from mini_trellis.transcripts.times import seconds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from mini_trellis.transcripts.source import Item, Json

_SPEAKER = {"user_message": USER, "UserMessage": USER, "agent_message": ASSISTANT, "AgentMessage": ASSISTANT}
_BOOKKEEPING = (
    *("turn_context", "world_state", "token_usage_record", "token_count", "task_started", "task_complete"),
    *("reasoning", "Reasoning", "agent_reasoning", "additional_tools", "thread_settings_applied", "item_started"),
    *("exec_command_end", "patch_apply_end", "mcp_tool_call_end", "ghost_snapshot", "turn_aborted"),
)
_NOISE = frozenset(name.encode() for name in _BOOKKEEPING)
_CALLS, _OUTPUTS = (frozenset(name.encode() for name in names) for names in (CALLS, OUTPUTS))
_ENVELOPES = (b"event_msg", b"response_item")
_REQUEST_HEADINGS = ("## My request for Codex:", "## My request:")
_MAX_ANCESTORS = 50


def read(source: Source) -> Iterator[Item]:
    if source.path.endswith(".json"):
        document = source.document()
        if not isinstance(document, dict) or not isinstance(document.get("items"), list):
            raise UnreadableError("unknown format")
        yield from source.convert([document.get("session") or {}, *document["items"]], _Rollout(source, {}).handle)
    elif source.path.endswith(".jsonl") or _is_only_compressed(source):
        rollout = _Rollout(source, source.state)
        if "id" in source.state:
            yield Session(source.state["id"], cwd=source.state["cwd"])
        yield from source.convert(source.records(rollout.is_noise), rollout.handle)
    source.settle()


def titles(root: str) -> dict[str, str]:
    try:
        records = list(Source(os.path.join(os.path.dirname(root), "session_index.jsonl"), root).records())
    except (OSError, UnreadableError):
        return {}
    names = ((record.get("id"), record.get("thread_name")) for record in records)
    return {thread: name for thread, name in names if isinstance(thread, str) and isinstance(name, str)}


def _is_only_compressed(source: Source) -> bool:
    return source.path.endswith(".jsonl.zst") and not os.path.exists(source.depends_on(source.path[:-4]))


class _Rollout:
    def __init__(self, source: Source, state: Json, descendants: tuple[str, ...] = ()) -> None:
        self.source = source
        self.state = state
        self.descendants = descendants
        self.work = Work(state)
        self.without_events: set[str] = set()

    def is_noise(self, line: bytes) -> bool:
        """Go by the leading `type` keys. If the envelope's is not the first of them, the line is parsed."""
        kinds = line[:320].split(b'"type":', 3)
        if len(kinds) < 2:
            return False
        kind = _value(kinds[1])
        if kind in _ENVELOPES and len(kinds) > 2:
            kind = _value(kinds[2])
            if kind == b"item_completed" and len(kinds) > 3:
                kind = _value(kinds[3])
        elif b'"payload":' in kinds[0]:
            return False
        if kind in _NOISE:
            return True
        if self.state.get("paginated"):
            return kind in _OUTPUTS or (kind in _CALLS and not names_us(line.decode("latin-1")))
        return kind in _OUTPUTS and b"exited with code 0\\n" in line[:420]

    def handle(self, record: Json) -> Iterator[Item]:
        state = self.state
        kind = record.get("type")
        payload = record.get("payload", record)  # the first versions had no envelope
        if kind == "session_meta" or (kind is None and "id" in record):
            if "id" not in state:
                yield from self.start(payload)
            return
        if "id" not in state:
            yield from self.start({})
        if record.get("ordinal", state["first_ordinal"]) < state["first_ordinal"]:
            return
        time = seconds(record.get("timestamp"))
        if kind == "event_msg":
            turns = self.event(payload.get("item") if payload["type"] == "item_completed" else payload, time)
        elif kind == "compacted":
            turns = [Turn(USER, payload.get("message") or "", time, MARKER)]
        elif kind == "response_item" or payload is record:
            turns = [] if (record.get("metadata") or {}).get("compaction_output") else self.item(payload, time)
        else:
            if kind not in _BOOKKEEPING:
                self.source.unknown(record)
            return
        for turn in turns:
            turn.time = turn.time or state["created"]
            yield turn

    def start(self, meta: Json) -> Iterator[Item]:
        """Only the first header counts: a later one was copied from a parent."""
        named = os.path.basename(self.source.path).partition(".")[0].partition("_")[0][-36:]
        thread = meta["id"] if isinstance(meta.get("id"), str) and meta["id"] else named
        cwd = meta["cwd"] if isinstance(meta.get("cwd"), str) else None
        first_ordinal = meta.get("subagent_history_start_ordinal")
        self.state.update(
            id=thread,
            cwd=cwd,
            created=seconds(meta.get("timestamp")),
            paginated=meta.get("history_mode") == "paginated",
            first_ordinal=first_ordinal if isinstance(first_ordinal, int) else 0,
        )
        parent = meta.get("parent_thread_id") or _dig(meta, "source", "subagent", "thread_spawn", "parent_thread_id")
        origin = None if parent else meta.get("forked_from_id")
        yield Session(thread, cwd=cwd, created=self.state["created"], parent_id=parent, forked_from=origin)
        if meta.get("history_base") and not parent:
            yield from self.history(meta["history_base"])

    def history(self, base: Json) -> Iterator[Turn]:
        """The turns that a fork, or a thread that was reverted, takes from the start of an earlier file."""
        lineage = (*self.descendants, self.source.path)
        path = _find_rollout(os.path.dirname(self.source.root), base["thread_id"])
        if not path or path in lineage or len(lineage) > _MAX_ANCESTORS:
            self.source.report("the earlier rollout that this one continues is missing")
            return
        earlier = Source(path, self.source.root)
        rollout = _Rollout(earlier, {}, lineage)

        def shared() -> Iterator[Json]:
            for record in earlier.records(rollout.is_noise):
                ordinal, end = record.get("ordinal"), base.get("end_ordinal_exclusive")
                if (
                    ordinal >= end
                    if ordinal is not None and end is not None
                    else earlier.offset > base["end_byte_offset"]
                ):
                    return
                yield record

        try:
            for item in earlier.convert(shared(), rollout.handle):
                if isinstance(item, Turn):
                    item.inherited = item.inherited or rollout.state["id"] != self.state["id"]
                    yield item
        except (OSError, UnreadableError):
            self.source.report("the earlier rollout that this one continues cannot be read")

    def event(self, event: Json, time: float | None) -> list[Turn]:
        kind = event["type"]
        role = _SPEAKER.get(kind)
        if role is None:
            if kind in WORK_ITEMS:
                return self.work.completed(event, time) if self.state["paginated"] else []
            if kind not in _BOOKKEEPING:
                self.source.unknown(event)
            return []
        self.state[f"{role}_events"] = True
        turns = _said(role, texts(event["message"] if "message" in event else event["content"]), time)
        return [] if self.state.pop("awaited", None) == role else turns

    def item(self, item: Json, time: float | None) -> list[Turn]:
        kind = item.get("type")
        if kind in CALLS:
            return self.work.call(item, time)
        if kind in OUTPUTS:
            return [] if self.state["paginated"] else self.work.output(item, time)
        if kind == "message":
            return [] if self.state["paginated"] or item["role"] not in (USER, ASSISTANT) else self.message(item, time)
        if kind not in _BOOKKEEPING and kind != "agent_message" and "record_type" not in item:
            self.source.unknown(item)
        return []

    def message(self, item: Json, time: float | None) -> list[Turn]:
        """The model's copy of a message, which stands in where a file has no events."""
        role, blocks = item["role"], texts(item["content"])
        if role == USER:
            if blocks and blocks[0].startswith("<user_shell_command>"):
                return command(inside(blocks[0], "command"), time, role=USER)
            blocks = [text for text in blocks if not _is_wrapped(text)]
        if self.state.get(f"{role}_events") or not (turns := _said(role, blocks, time)) or self.event_follows(role):
            return []
        self.state["awaited"] = role  # its event may be just about to be written
        return turns

    def event_follows(self, role: str) -> bool:
        if role in self.without_events or self.source.path.endswith(".json"):
            return False
        for record in self.source.ahead(self.is_noise):
            kind = _dig(record, "payload", "item", "type") or _dig(record, "payload", "type")
            if record.get("type") == "event_msg" and _SPEAKER.get(str(kind)) == role:
                return True
            if kind == "message" and record["payload"].get("role") == (ASSISTANT if role == USER else USER):
                break
        self.without_events.add(role)
        return False


def _said(role: str, blocks: list[str], time: float | None) -> list[Turn]:
    if role == ASSISTANT:
        return [turn for text in blocks for turn in spoken(role, text, time)]
    return prompt([_request(text) for text in blocks], time)


def _request(text: str) -> str:
    """Editors put the open files and the selection, under headings, before what was typed."""
    for heading in _REQUEST_HEADINGS:
        if text.lstrip().startswith("#") and (at := ("\n" + text).find("\n" + heading)) >= 0:
            return text[at + len(heading) :]
    return text


def _is_wrapped(text: str) -> bool:
    """Codex gives each thing that it injects a block of its own, inside one tag."""
    text = text.strip()
    tag = text[1:60].partition(">")[0].partition(" ")[0]
    return text.startswith("<") and (tag in ("image", "/image") or text.endswith(f"</{tag}>"))


def _value(after_key: bytes) -> bytes:
    return after_key.partition(b'"')[2].partition(b'"')[0]


def _dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _find_rollout(home: str, rollout_id: str) -> str | None:
    for store in ("sessions", "archived_sessions"):
        for folder, _, names in os.walk(os.path.join(home, store)):
            for name in sorted(names):
                if name.endswith((f"{rollout_id}.jsonl", f"{rollout_id}.jsonl.zst")):
                    return os.path.join(folder, name)
    return None
