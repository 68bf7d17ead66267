"""Reads and encodes our own copies of cleaned, redacted sessions. They are the user's data, so every version opens.

A copy is JSON lines: a header, then `{"session": {...}}` objects and `[kind, role, time, inherited, text]` turns.

- Version 1 is plain text. Its header has `modified` and `seen`.
- Version 2 is Zstandard frames: one for the header, and one for each time that the transcript was read. Each of those
  ends with a `{"read": {...}}` line, so an append leaves the earlier frames as they are.
"""

import json
from collections.abc import Iterable, Iterator
from io import BufferedIOBase
from typing import Any, NamedTuple

import orjson

from mini_trellis.base.files import open_regular
from mini_trellis.transcripts.compressed import compress, zstd
from mini_trellis.transcripts.model import Session, Turn
from mini_trellis.transcripts.source import Item, Source, UnreadableError

VERSION = 2

_SESSION_FIELDS = ("id", "cwd", "place", "title", "created", "updated", "parent_id", "forked_from")
_DAMAGE = (ValueError, KeyError, TypeError)


class Header(NamedTuple):
    agent: str
    source: str  # The transcript's path.
    place: str  # Its project key.
    rules: int  # The version of the rules for secrets that its text has passed.


class Sighting(NamedTuple):
    """The last time that we read the transcript."""

    modified: float  # The transcript's last change, from which its agent counts.
    seen: float
    retention_days: float | None = None  # The agent's setting then. Version 1 recorded neither this nor the size.
    size: int | None = None


class KeptCopy(NamedTuple):
    path: str
    header: Header
    items: list[Item]
    sighting: Sighting
    is_damaged: bool

    @property
    def sessions(self) -> list[Session]:
        return [item for item in self.items if isinstance(item, Session)]

    @property
    def names(self) -> list[str]:
        """Names each of its sessions as `agent:id`."""
        return list(dict.fromkeys(f"{self.header.agent}:{session.id}" for session in self.sessions))


def read(source: Source) -> Iterator[Item]:
    copy = load(source.path)
    if copy.is_damaged:
        source.warn("has a damaged line")
    yield from copy.items


def load(path: str) -> KeptCopy:
    """Reads a whole copy. A damaged line costs only itself, and a damaged frame what follows it."""
    items: list[Item] = []
    is_damaged = False
    with open_regular(path) as raw:
        file = _decompressed(path, raw)
        header, sighting = _read_header(path, file)
        try:
            for line in file:
                try:
                    record = _decode(_from_json(line))
                except _DAMAGE:
                    is_damaged = True
                    continue
                if isinstance(record, Sighting):
                    sighting = record
                else:
                    items.append(record)
        except (zstd.ZstdError, EOFError):
            is_damaged = True
    return KeptCopy(path, header, items, sighting, is_damaged)


def read_header(path: str) -> Header:
    with open_regular(path) as raw:
        return _read_header(path, _decompressed(path, raw))[0]


def encode_header(header: Header) -> bytes:
    agent, source, place, rules = header
    return _frame([{"version": VERSION, "agent": agent, "source": source, "place": place, "rules": rules}])


def encode_items(items: Iterable[Item], sighting: Sighting) -> bytes:
    """Returns one frame, which may follow a header or other frames."""
    records: list[object] = [
        (item.kind, item.role, item.time, item.inherited, item.text)
        if isinstance(item, Turn)
        else {"session": {name: value for name in _SESSION_FIELDS if (value := getattr(item, name)) is not None}}
        for item in items
    ]
    # JSON has no infinity, so the retention is written as text.
    days = None if sighting.retention_days is None else str(sighting.retention_days)
    read = {"modified": sighting.modified, "seen": sighting.seen, "retention": days, "size": sighting.size}
    return _frame([*records, {"read": read}])


def _frame(records: list[object]) -> bytes:
    return compress(b"\n".join([*map(_to_json, records), b""]))


def _to_json(record: object) -> bytes:
    try:
        return orjson.dumps(record)
    except TypeError:  # A file name that is not UTF-8 holds lone surrogates, which orjson neither writes nor reads.
        return json.dumps(record).encode()


def _from_json(line: bytes) -> Any:
    try:
        return orjson.loads(line)
    except ValueError:
        return json.loads(line)


def _decompressed(path: str, file: BufferedIOBase) -> BufferedIOBase:
    return zstd.ZstdFile(file) if path.endswith(".zst") else file


def _read_header(path: str, file: BufferedIOBase) -> tuple[Header, Sighting]:
    try:
        fields = _from_json(file.readline())
        if fields["version"] != (VERSION if path.endswith(".zst") else 1):
            raise UnreadableError(f"was kept by a newer mini-trellis (format {fields['version']})")
        header = Header(fields["agent"], fields["source"], fields["place"], fields.get("rules", 0))
    except (*_DAMAGE, zstd.ZstdError, EOFError) as error:
        raise UnreadableError("is not a kept session") from error
    return header, Sighting(fields.get("modified", 0.0), fields.get("seen", 0.0))


def _decode(record: Any) -> Item | Sighting:
    if not isinstance(record, dict):
        kind, role, time, inherited, text = record
        return Turn(role, text, time, kind, inherited)
    if read := record.get("read"):
        return Sighting(read["modified"], read["seen"], read["retention"] and float(read["retention"]), read["size"])
    return Session(**record["session"])
