"""The catalogue is our record of what was read from where.

It is stored in the index itself. One commit covers both, so neither can run ahead of the other.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic, TypeVar, cast

from mini_trellis.indexers.store.documents import Document, Plain
from mini_trellis.indexers.store.query import tagged
from mini_trellis.indexers.store.schema import tag
from mini_trellis.indexers.store.snapshot import Snapshot

Value = TypeVar("Value")


def _as_it_is(value: Plain) -> Plain:
    return value


class Table(Generic[Value]):
    """Names a mapping from text to records of one type, and says how a record is stored.

    A table is decoded and saved as a whole, and only when it is used. Plain values need no functions.
    """

    def __init__(
        self, name: str, encode: Callable[[Value], Plain] = _as_it_is, decode: Callable[[Plain], Value] = _as_it_is
    ) -> None:
        self.name = name
        self.encode = encode
        self.decode = decode

    def of(self, owner: str) -> Table[Value]:
        """Returns one of a family of tables, such as the files of one partition."""
        return Table(f"{self.name}:{owner}", self.encode, self.decode)


class Catalogue:
    """The tables of one commit, with edits on top that exist only in memory until they are committed."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._edited: dict[str, dict[str, Any]] = {}
        self._unsaved: dict[str, Table[Any]] = {}

    @property
    def has_edits(self) -> bool:
        return bool(self._edited)

    def draft(self) -> Catalogue:
        """Returns a copy to edit, which leaves this catalogue as it is."""
        draft = Catalogue(self.snapshot)
        draft._edited = {name: dict(records) for name, records in self._edited.items()}
        draft._unsaved = dict(self._unsaved)
        return draft

    def get(self, table: Table[Value]) -> Mapping[str, Value]:
        if table.name in self._edited:
            return self._edited[table.name]
        decoded = self.snapshot.tables
        if table.name not in decoded:
            found = self.snapshot.every(tagged([_tag_of(table)]))
            stored = found[0].details if found else {}
            decoded[table.name] = {key: table.decode(value) for key, value in stored.items()}
        return cast("Mapping[str, Value]", decoded[table.name])

    def edit(self, table: Table[Value]) -> dict[str, Value]:
        """Returns a table to change. It is saved with the next commit."""
        if table.name not in self._edited:
            self._edited[table.name] = dict(self.get(table))
        self._unsaved[table.name] = table
        return self._edited[table.name]

    def replace(self, table: Table[Value], records: Mapping[str, Value]) -> None:
        self._edited[table.name] = dict(records)
        self._unsaved[table.name] = table

    def take_unsaved(self) -> Iterator[Document]:
        """Yields a document for each table that was edited since this was last called."""
        unsaved, self._unsaved = self._unsaved, {}
        # Largest first: a small table stored just before a large one shares its block, and is as slow to fetch.
        for table in sorted(unsaved.values(), key=lambda each: -len(self._edited[each.name])):
            yield Document(_tag_of(table), {key: table.encode(value) for key, value in self.get(table).items()})


def _tag_of(table: Table[Value]) -> str:
    return tag("table", table.name)
