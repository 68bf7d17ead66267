"""Plans and applies the changes that bring the notes index level with a scan."""

import os

from mini_trellis.base.environment import Environment
from mini_trellis.base.files import digest
from mini_trellis.base.git_head import Head
from mini_trellis.base.local_time import wall_time
from mini_trellis.indexers.notes import git_dates
from mini_trellis.indexers.notes.ingest import LARGEST_NOTE_BYTES, Ingested, NoteJob, ingest_all
from mini_trellis.indexers.notes.lineage import Lineages
from mini_trellis.indexers.notes.records import CHECKLIST, LEFT_OUT, LINEAGES, NOTES, WARNINGS, MemoryScope, note_tag
from mini_trellis.indexers.notes.scan import FoundNote, Scan
from mini_trellis.indexers.notes.scan_records import (
    FILES,
    FOLDERS,
    IGNORE_FILES,
    MEMORY_FILES,
    SUPERSESSIONS,
    VERSIONS,
    Committed,
    FileRecord,
)
from mini_trellis.indexers.store.catalogue import Catalogue
from mini_trellis.indexers.store.plan import Batch
from mini_trellis.indexers.store.workers import run_jobs

_JOB_BYTES_PER_NOTE = 400_000  # As much transcript as takes the same time.
_NOTES_PER_JOB = 20
_BYTES_PER_WORKER = 700_000  # Less than this is parsed before a worker has started.
_BYTES_PER_FILE = 1000  # What it costs to handle a file, as so much more text.


class NoteChanges:
    """The notes to read and to drop. Even with none, the new checklist is worth saving."""

    is_empty = False
    worth_commit = True  # Loading the Markdown parser costs more than a commit.

    def __init__(
        self, root: str, environment: Environment, catalogue: Catalogue, found: Scan, scope: MemoryScope, head: Head
    ) -> None:
        self._root = root
        self._catalogue = catalogue
        self._scan = found
        self._known = catalogue.get(FILES)
        self._log = head.log
        before = catalogue.get(VERSIONS)
        exclusions = digest(f"{found.config.exclude}{scope.exclusions_version}")
        self._versions = {"head": head.state, "exclusions": exclusions, "scope": digest(f"{exclusions}{scope.folders}")}
        self._gone = self._known.keys() - found.notes.keys()
        self._stale = {path for path, note in found.notes.items() if self._has_changed(path, note)}
        if before.get("scope") != self._versions["scope"]:
            self._stale |= {path for path, note in found.notes.items() if note.lines}
        # A shallow clone's state has a second word, and deepening the clone changes the dates of unchanged files.
        self._times_hold = before.get("head", "").partition(" ")[2] == head.state.partition(" ")[2]
        has_moved = before.get("head") != head.state
        is_needed = head.state and (self._stale or has_moved)
        self._blobs = git_dates.committed_blobs(root, environment, found.notes) if is_needed else {}
        if has_moved:
            self._stale |= {path for path in found.notes.keys() & self._known if self._has_another_date(path)}
        self.job_bytes = _JOB_BYTES_PER_NOTE * (len(self._stale) + 1)
        self.erases = bool(before) and before["exclusions"] != exclusions

    def apply(self, batch: Batch) -> Catalogue:
        catalogue, found = self._catalogue.draft(), self._scan
        files, notes, supersessions = catalogue.edit(FILES), catalogue.edit(NOTES), catalogue.edit(SUPERSESSIONS)
        for path in self._gone | (self._stale & self._known.keys()):
            batch.delete(note_tag(path))
            del files[path]
            notes.pop(path, None)
            supersessions.pop(path, None)
        committed = {path: self._committed(path) for path in sorted(self._stale)}
        times = git_dates.commit_times(self._root, self._log, committed, LARGEST_NOTE_BYTES)
        for path, read in zip(committed, self._read(list(committed), times, batch), strict=True):
            note, in_git = found.notes[path], Committed(committed[path].blob, times.get(path, committed[path].time))
            files[path] = FileRecord(note.fingerprint.for_record(), note.kind, in_git, read.has_own_date, read.warning)
            if read.record:
                notes[path] = (read.record.title, read.record.kind, read.record.body_start)
            if read.supersession:
                supersessions[path] = read.supersession
        warnings = found.warnings + [record.warning for record in files.values() if record.warning]
        catalogue.replace(WARNINGS, {warning.path: warning for warning in warnings})
        catalogue.replace(LINEAGES, Lineages(notes, supersessions).of_every_note())
        catalogue.replace(CHECKLIST, {"": found.checklist})
        catalogue.replace(FOLDERS, found.folders)
        catalogue.replace(IGNORE_FILES, found.ignore_files)
        catalogue.replace(MEMORY_FILES, found.memory)
        catalogue.replace(LEFT_OUT, found.left_out)
        catalogue.replace(VERSIONS, self._versions)
        return catalogue

    def _has_changed(self, path: str, note: FoundNote) -> bool:
        known = self._known.get(path)
        return not known or (known.fingerprint, known.kind) != (note.fingerprint, note.kind)

    def _has_another_date(self, path: str) -> bool:
        """Tells whether a new HEAD changes the date of a file that is itself unchanged, as committing it does."""
        known = self._known[path]
        return not known.has_own_date and known.committed != self._committed(path)

    def _committed(self, path: str) -> Committed:
        """Says how the last commit has a path, with the time that we looked up before if that still holds."""
        blob, known = self._blobs.get(path, ""), self._known.get(path)
        return known.committed if known and known.committed.blob == blob and self._times_hold else Committed(blob)

    def _read(self, paths: list[str], times: dict[str, int], batch: Batch) -> list[Ingested]:
        jobs = []
        for path in paths:
            taken, kind, lines = self._scan.notes[path]
            time = int(wall_time(times.get(path) or taken.modified))  # A note's own date is a local one too.
            jobs.append(NoteJob(path, os.path.join(self._root, path), taken.size, kind, time, lines))
        groups = [jobs[start : start + _NOTES_PER_JOB] for start in range(0, len(jobs), _NOTES_PER_JOB)]
        workers = sum(job.size + _BYTES_PER_FILE for job in jobs) // _BYTES_PER_WORKER
        return [read for group in run_jobs(ingest_all, groups, batch, workers) for read in group]
