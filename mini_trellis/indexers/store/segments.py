"""Writes segments in work folders, apart from the index that will list them.

Tantivy's Python binding has no merge policy, and merges any eight segments of under 10,000 documents. So a Tantivy
writer never sees the whole index: only an empty folder, or links to the few segments that it should change. This also
lets several processes write at once.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from mini_trellis.indexers.store import schema
from mini_trellis.indexers.store.catalogue import Catalogue
from mini_trellis.indexers.store.documents import Document, encode
from mini_trellis.indexers.store.manifest import Manifest, Segment, link_index, read_manifest
from mini_trellis.indexers.store.snapshot import is_panic

WORK_PREFIX = "work-"
SMALL_HEAP_BYTES = 15_000_000  # The least that Tantivy takes.

_LARGE_HEAP_BYTES = 64_000_000
_BUFFERED_CHARS = 200_000
# Documents arrive compressed, and Tantivy copies a whole block to fetch one.
_STORE_SETTINGS = {"index_settings": {"docstore_compression": "none", "docstore_blocksize": 4096}}
# Erasing a session writes its segment again, so the first segment, which gets the newest sessions, is small. But each
# segment repeats the terms and slows a search, so the next is large, and later ones grow.
_SMALL_SEGMENT_CHARS = 2_000_000
_FAST_GROWTH, _SLOW_GROWTH = 16, 1.3


class WriteError(Exception):
    """The index on disk took no more: the disk is full, or the folder is gone or was replaced."""


@contextmanager
def writing() -> Iterator[None]:
    """Turns a failure of Tantivy or of the disk into `WriteError`. Only calls that write files belong inside."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, ValueError | OSError) or is_panic(error):
            raise WriteError(error) from error
        raise


class WorkFolder:
    """One Tantivy writer, in a new folder inside an index's folder. It sees the manifest's segments and no others."""

    def __init__(self, folder: str, manifest: Manifest, heap_bytes: int = SMALL_HEAP_BYTES) -> None:
        self._folder = folder
        self._linked = manifest.files
        self._work = os.path.join(folder, WORK_PREFIX + os.urandom(6).hex())
        with writing():
            os.mkdir(self._work, 0o700)
            link_index(folder, manifest._replace(settings=manifest.settings | _STORE_SETTINGS), self._work)
            index = schema.load(self._work)
            index.config_reader("manual")
            self._writer = index.writer(heap_bytes, 1)

    def add(self, documents: list[Document]) -> None:
        encoded = [encode(document) for document in documents]
        with writing():
            for document in encoded:
                self._writer.add_document(document)

    def delete(self, tags: list[str]) -> None:
        with writing():
            for tag in tags:
                self._writer.delete_documents_by_term("tags", tag)

    def finish(self) -> Manifest:
        """Commits, moves the new files into the index's folder, and returns the segments that result."""
        with writing():
            self._writer.commit()
            self._writer.wait_merging_threads()
            manifest = read_manifest(self._work)
            for name in manifest.files - self._linked:
                os.replace(os.path.join(self._work, name), os.path.join(self._folder, name))
        return manifest


class SegmentWriter:
    """A batch that writes documents as new segments of about `segment_chars`, and notes what is to be deleted."""

    durable = True

    def __init__(self, folder: str, segment_chars: float) -> None:
        self.folder = folder
        self.segment_chars = segment_chars
        self.segments: list[Segment] = []
        self.deleted: list[str] = []
        self._buffer: list[Document] = []
        self._buffered_chars = self._written_chars = 0
        self._work: WorkFolder | None = None

    def add(self, document: Document) -> None:
        self._buffer.append(document)
        self._buffered_chars += len(document.text)
        if self._buffered_chars > _BUFFERED_CHARS:
            self._write_buffer()
            if self._written_chars > self.segment_chars:
                self.finish_segment()
                self.segment_chars *= _FAST_GROWTH if self.segment_chars < _SMALL_SEGMENT_CHARS else _SLOW_GROWTH

    def delete(self, tag: str) -> None:
        self.deleted.append(tag)

    def checkpoint(self, catalogue: Catalogue) -> None:
        """Does nothing, since only a commit can list segments."""

    def finish_segment(self) -> None:
        if self._buffer:
            self._write_buffer()
        if self._work:
            self.segments += self._work.finish().segments
            self._work, self._written_chars = None, 0

    def take_buffer(self) -> list[Document]:
        """Finishes a segment that is under way. Else returns the few documents that were not worth starting one."""
        if self._work:
            self.finish_segment()
        buffer, self._buffer, self._buffered_chars = self._buffer, [], 0
        return buffer

    def _write_buffer(self) -> None:
        if not self._work:
            with writing():
                empty = read_manifest(self.folder)._replace(segments=[])
            self._work = WorkFolder(self.folder, empty, _LARGE_HEAP_BYTES)
        self._work.add(self._buffer)
        self._written_chars += self._buffered_chars
        self._buffer, self._buffered_chars = [], 0
