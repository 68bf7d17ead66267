"""Collects a plan's changes in memory, to be searched beside the last commit."""

import tantivy

from mini_trellis.indexers.store import schema
from mini_trellis.indexers.store.catalogue import Catalogue
from mini_trellis.indexers.store.documents import Document, encode
from mini_trellis.indexers.store.memory_segment import MemorySegment
from mini_trellis.indexers.store.snapshot import Snapshot
from mini_trellis.indexers.store.view import View

# Beyond either of these, ranking every match takes longer than making an index.
_FEW_DOCUMENTS, _FEW_TURNS = 100, 100
_HEAP_BYTES = 50_000_000


class Overlay:
    durable = False

    def __init__(self) -> None:
        self._masked: list[str] = []
        self._documents: list[Document] = []
        self._turns = 0
        self._index: _IndexInMemory | None = None

    def add(self, document: Document) -> None:
        self._documents.append(document)
        self._turns += len(document.turns)
        if len(self._documents) > _FEW_DOCUMENTS or self._turns > _FEW_TURNS:
            self._index = self._index or _IndexInMemory()
        if self._index:
            self._index.add(self._documents)
            self._documents = []

    def delete(self, tag: str) -> None:
        self._masked.append(tag)

    def checkpoint(self, catalogue: Catalogue) -> None:
        """Does nothing, since an overlay lasts for one call."""

    def view(self, catalogue: Catalogue) -> View:
        if self._index:
            return View(catalogue, self._index.snapshot(), self._masked)
        return View(catalogue, MemorySegment(self._documents) if self._documents else None, self._masked)


class _IndexInMemory:
    def __init__(self) -> None:
        self._index = schema.create()
        self._index.config_reader("manual")
        self._writer: tantivy.IndexWriter = self._index.writer(_HEAP_BYTES, 1)

    def add(self, documents: list[Document]) -> None:
        for document in documents:
            self._writer.add_document(encode(document))

    def snapshot(self) -> Snapshot:
        self._writer.commit()
        self._index.reload()
        return Snapshot(self._index)
