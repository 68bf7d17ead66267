"""Brings one index level with its sources: scan, plan, then commit or overlay, then a view."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

import tantivy

from mini_trellis.base.environment import Environment
from mini_trellis.base.errors import BacklogError
from mini_trellis.base.files import names_in
from mini_trellis.base.fingerprint import fingerprint
from mini_trellis.indexers.store.catalogue import Catalogue
from mini_trellis.indexers.store.erasing import erase
from mini_trellis.indexers.store.generations import IndexFolder, sweep
from mini_trellis.indexers.store.manifest import MANIFEST_FILE, is_intact, read_manifest
from mini_trellis.indexers.store.overlay import Overlay
from mini_trellis.indexers.store.plan import OutdatedIndexError, Plan, WritePolicy
from mini_trellis.indexers.store.sandbox import open_read_only
from mini_trellis.indexers.store.snapshot import DamagedIndexError, Snapshot, reading
from mini_trellis.indexers.store.view import View

AnyPlan = TypeVar("AnyPlan", bound=Plan)

_OVERLAY_BYTES_PER_SECOND = 50_000_000
_LONGEST_WAIT_SECONDS = 30.0
_OPENING_ATTEMPTS = 4
_LOCK_HEAP_BYTES = 15_000_000


class Index:
    """One index on disk, which stays open between calls. One that belongs to a `project` goes when that does."""

    def __init__(self, environment: Environment, name: str, project: str = "") -> None:
        self.place = IndexFolder(environment, name, project)
        self._snapshot = Snapshot()
        self._version: object = None  # Tells whether `_snapshot` is still the latest commit.
        self._warnings: dict[str, str] = {}

    @property
    def folder(self) -> str | None:
        return self._snapshot.folder

    def refresh(self, scan: Callable[[Catalogue], AnyPlan], policy: WritePolicy) -> tuple[View, AnyPlan]:
        """Returns a view of the sources as they are now, and the plan that `scan` made to get there."""
        snapshot, plan = self._scan(scan)
        if (policy.thorough or plan.erases) and self.place.in_cache:
            self.place.erase_sandbox_copies()
        if plan.is_empty and not (policy.thorough and self._holds_deleted_text()):
            return View(Catalogue(snapshot)), plan
        if plan.job_bytes > policy.largest_job:
            raise BacklogError(f"{plan.job_bytes:,} bytes wait to be indexed")
        if not policy.commits:
            return _overlay(plan), plan
        # How much of a rewritten transcript is new shows only once it is read.
        if policy.defers and not plan.worth_commit and not (view := _overlay(plan)).has_large_overlay:
            return view, plan
        # Waiting for another writer is worth as long as doing the work again in memory would take.
        patience = _LONGEST_WAIT_SECONDS if policy.thorough else plan.job_bytes / _OVERLAY_BYTES_PER_SECOND
        with _writer_lock(snapshot, min(patience, _LONGEST_WAIT_SECONDS)) as is_locked:
            locked_folder = snapshot.folder if is_locked else None
            if self._open() is not snapshot:  # Another writer got in first.
                snapshot, plan = self._scan(scan)
            is_due = not plan.is_empty or policy.thorough
            if is_due and locked_folder and locked_folder == snapshot.folder:
                committed = self._commit(locked_folder, snapshot, plan, erases=plan.erases or policy.thorough)
                if committed:
                    return View(Catalogue(committed)), plan
        return _overlay(plan), plan

    def discard(self) -> None:
        """Starts again from an empty index."""
        if folder := self.folder or self.place.locate():
            self.place.replace(folder)
            self._version = None
        self._snapshot = Snapshot()

    def release(self) -> None:
        """Lets go of the index's files until the next refresh. What was decoded of the catalogue is kept."""
        if self._snapshot.index and self.folder:
            tables, self._snapshot = self._snapshot.tables, Snapshot(None, self.folder)
            self._snapshot.tables = tables

    def repair(self) -> None:
        if self.folder and self.place.in_cache:
            self._warnings["index-repaired"] = "The index was damaged and has been rebuilt."
        self.discard()

    def erase_leftovers(self) -> list[str]:
        """Erases what an erasing commit could not: replaced segments and sandbox copies. Returns what still remains."""
        if not (folder := self.folder):
            return []
        remaining = self.place.erase_sandbox_copies()
        with _writer_lock(self._snapshot, _LONGEST_WAIT_SECONDS) as is_locked:
            if not is_locked:
                return [*remaining, folder]
            listed = read_manifest(folder).files
            unlisted = [name for name in names_in(folder) if name not in listed and not name.startswith(".")]
            doomed = [os.path.join(folder, name) for name in unlisted if name != MANIFEST_FILE]
            return remaining + [left for path in doomed for left in erase(path)] + sweep(folder)

    def take_warnings(self) -> dict[str, str]:
        """Returns what happened to the index since this was last asked, as messages by their codes."""
        warnings, self._warnings = self._warnings, {}
        return warnings

    def _scan(self, scan: Callable[[Catalogue], AnyPlan]) -> tuple[Snapshot, AnyPlan]:
        snapshot = self._open()
        with suppress(OutdatedIndexError):
            return snapshot, scan(Catalogue(snapshot))
        self.discard()
        snapshot = self._open()
        with suppress(OutdatedIndexError):
            return snapshot, scan(Catalogue(snapshot))
        snapshot = Snapshot()  # A caller with other exclusions shares the cache, so this call does without it.
        return snapshot, scan(Catalogue(snapshot))

    def _commit(self, folder: str, snapshot: Snapshot, plan: Plan, erases: bool) -> Snapshot | None:
        """Returns the new commit, or None if it could not be saved."""
        from mini_trellis.indexers.store.commit import Commit  # Most calls commit nothing.
        from mini_trellis.indexers.store.segments import WriteError

        commit = Commit(folder, snapshot, erases)
        try:
            commit.checkpoint(plan.apply(commit))
        except WriteError as error:
            self._warnings["index-unwritable"] = f"The index could not be saved, so calls are slower: {error}"
            with suppress(OSError, ValueError):
                commit.remove_unlisted(read_manifest(folder))
            return None
        sweep(folder)
        self._snapshot, self._version = commit.snapshot, _version_of(folder)
        return commit.snapshot

    def _holds_deleted_text(self) -> bool:
        if not (folder := self.folder):
            return False
        with reading(folder), suppress(OSError):
            return any(segment.deleted for segment in read_manifest(folder).segments)
        return False

    def _open(self) -> Snapshot:
        """Returns the latest commit, after replacing an index that is damaged."""
        if self.place.erase_other_formats():
            self._warnings["index-rebuilt"] = "The index had another format and is being rebuilt."
        for _ in range(_OPENING_ATTEMPTS):
            if not (folder := self.place.locate()):
                break
            version = _version_of(folder)
            if self._load(folder, version):
                return self._snapshot
            # A second look tells damage from a commit or a replacement that happened while we were opening.
            if version == _version_of(folder) and os.path.isdir(folder):
                self._snapshot = Snapshot(None, folder)
                self.repair()
        cached = self.place.in_cache_now()
        version = ("read-only", cached and _version_of(cached))
        if version != self._version:
            self._snapshot, self._version = open_read_only(cached) if cached else Snapshot(), version
        return self._snapshot

    def _load(self, folder: str, version: object) -> bool:
        if not is_intact(folder):
            return False
        if version != self._version or not self._snapshot.index:
            try:
                with reading(folder):
                    snapshot = self._snapshot.next_commit(folder)
            except DamagedIndexError:
                return False
            if version == self._version == _version_of(folder):
                snapshot.tables = self._snapshot.tables
            self._snapshot, self._version = snapshot, version
        return True


def _version_of(folder: str) -> object:
    return folder, fingerprint(os.path.join(folder, MANIFEST_FILE))


def _overlay(plan: Plan) -> View:
    overlay = Overlay()
    return overlay.view(plan.apply(overlay))


@contextmanager
def _writer_lock(snapshot: Snapshot, patience: float) -> Iterator[bool]:
    """Holds Tantivy's own lock on the index, through a writer that writes nothing. Yields whether it was to be had."""
    writer: tantivy.IndexWriter | None = None
    deadline = time.monotonic() + patience
    while snapshot.index and snapshot.folder and not writer:
        try:
            writer = snapshot.index.writer(_LOCK_HEAP_BYTES, 1)
        except ValueError as error:
            if "LockBusy" not in str(error) or time.monotonic() > deadline:
                break
            time.sleep(0.02)
    try:
        yield writer is not None
    finally:
        if writer:
            with suppress(ValueError):
                writer.wait_merging_threads()
