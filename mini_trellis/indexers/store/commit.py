"""Commits a plan's changes: writes new segments, deletes from old ones, and publishes their list by one rename."""

import os
import shutil
import time
from contextlib import suppress

from mini_trellis.base.files import DRAFT_SUFFIX, names_in, write_atomically
from mini_trellis.indexers.store.catalogue import Catalogue
from mini_trellis.indexers.store.documents import Document
from mini_trellis.indexers.store.erasing import erase
from mini_trellis.indexers.store.manifest import MANIFEST_FILE, Manifest, Segment, is_segment_file, read_manifest
from mini_trellis.indexers.store.query import tagged
from mini_trellis.indexers.store.segments import WORK_PREFIX, SegmentWriter, WorkFolder, writing
from mini_trellis.indexers.store.snapshot import Snapshot

_SMALLEST_SEGMENT_CHARS = 500_000
_CHARS_PER_DOCUMENT = 2_000
_SEGMENTS_PER_INDEX = 12  # A new segment is about this share of the index.

_MERGED_AT_ONCE = 8  # Tantivy merges this many, and leaves fewer alone.
# Segments are merged with others of their size: under so many documents, when there are so many of them.
_TIERS = ((64, _MERGED_AT_ONCE), (512, _MERGED_AT_ONCE), (float("inf"), 3 * _MERGED_AT_ONCE))
_PUBLISH_ATTEMPTS = 50


class Commit(SegmentWriter):
    """A batch for the index on disk. The caller holds the index's lock, and `snapshot` is its latest commit.

    Tantivy only marks a document as deleted. With `erases`, the segments that hold such documents are written again.
    """

    def __init__(self, folder: str, snapshot: Snapshot, erases: bool) -> None:
        share = snapshot.size * _CHARS_PER_DOCUMENT / _SEGMENTS_PER_INDEX
        super().__init__(folder, max(share, _SMALLEST_SEGMENT_CHARS))
        self.snapshot = snapshot
        self._erases = erases

    def checkpoint(self, catalogue: Catalogue) -> None:
        tables = list(catalogue.take_unsaved())
        self.deleted += [table.tags for table in tables]
        with writing():
            manifest = read_manifest(self.folder)
        touched = self.snapshot.segments_matching(tagged(self.deleted)) if self.deleted else set()
        rewritten = {at for at, each in enumerate(manifest.segments) if self._needs_rewriting(each, at in touched)}
        deleted = set(self.deleted)
        for document in self.snapshot.documents_in(rewritten):
            if deleted.isdisjoint(document.tags.split()):
                self.add(document)
        # The catalogue changes with every commit, so it stays out of the large segments.
        additions = self.take_buffer() + [table for table in tables if table.details]
        changed = [manifest.segments[at] for at in sorted(touched - rewritten)]
        standing = [each for at, each in enumerate(manifest.segments) if at not in rewritten]
        manifest = manifest._replace(segments=standing + self.segments)
        mergeable = {each.id for each in manifest.segments}  # Not the one that the catalogue is about to go into.
        self._publish(self._merge(self._change(manifest, changed, additions), mergeable))
        self.segments, self.deleted = [], []

    def _needs_rewriting(self, segment: Segment, is_touched: bool) -> bool:
        if self._erases:
            return is_touched or segment.deleted > 0
        return segment.deleted > max(segment.live, _TIERS[0][0])

    def _change(self, manifest: Manifest, changed: list[Segment], additions: list[Document]) -> Manifest:
        """Deletes from old segments, so few at a time that Tantivy does not merge them, and adds the last documents."""
        at_once = _MERGED_AT_ONCE - 2
        while changed or additions:
            group, changed = changed[:at_once], changed[at_once:]
            work = WorkFolder(self.folder, manifest._replace(segments=group))
            work.delete(self.deleted)
            work.add(additions)
            manifest, additions = _replaced(manifest, group, work.finish()), []
        return manifest

    def _merge(self, manifest: Manifest, mergeable: set[str]) -> Manifest:
        smallest = 0.0
        for largest, most in _TIERS:
            tier = [each for each in manifest.segments if each.id in mergeable and smallest <= each.live < largest]
            if len(tier) >= most:
                group = sorted(tier, key=lambda each: each.live)[:_MERGED_AT_ONCE]
                manifest = _replaced(
                    manifest, group, WorkFolder(self.folder, manifest._replace(segments=group)).finish()
                )
            smallest = largest
        return manifest

    def _publish(self, manifest: Manifest) -> None:
        with writing():
            for attempts_left in reversed(range(_PUBLISH_ATTEMPTS)):
                try:
                    write_atomically(os.path.join(self.folder, MANIFEST_FILE), [manifest.encode()])
                    break
                except PermissionError:  # Windows cannot replace the file while a reader has it open.
                    if not attempts_left:
                        raise
                    time.sleep(0.01)
            self.snapshot = self.snapshot.next_commit(self.folder)
        self.remove_unlisted(manifest)

    def remove_unlisted(self, manifest: Manifest) -> None:
        """Removes replaced segments, and whatever this or an interrupted commit left behind."""
        listed = manifest.files
        for name in names_in(self.folder):
            path = os.path.join(self.folder, name)
            if name.startswith(WORK_PREFIX):
                shutil.rmtree(path, ignore_errors=True)
            elif (is_segment_file(name) and name not in listed) or name.endswith(DRAFT_SUFFIX):
                with suppress(OSError):  # Windows keeps a file that is mapped. A later commit tries again.
                    erase(path) if self._erases else os.remove(path)


def _replaced(manifest: Manifest, old: list[Segment], work: Manifest) -> Manifest:
    segments = [each for each in manifest.segments if each not in old] + work.segments
    return manifest._replace(segments=segments, opstamp=max(manifest.opstamp, work.opstamp) + 1)
