"""The changes that a scan of history found, and the step that reads them into the index."""

import time
from collections.abc import Callable, Iterator
from itertools import accumulate, chain

from mini_trellis.base.config import Settings
from mini_trellis.base.environment import Environment
from mini_trellis.base.fingerprint import UNREAD, Fingerprint
from mini_trellis.indexers.history.exclusions import Exclusions
from mini_trellis.indexers.history.partitions import EXCLUDED, Job, Partition
from mini_trellis.indexers.history.records import FILES, PROJECT_KEYS, FileRecord
from mini_trellis.indexers.history.roots import SourceRoot
from mini_trellis.indexers.store.catalogue import Catalogue
from mini_trellis.indexers.store.plan import Batch, SourceWarning
from mini_trellis.indexers.store.schema import tag

Progress = Callable[[int, int], object]  # It is given the bytes done and the bytes in all.

# Below both of these, reading the changes again on the next call is cheaper than a commit now.
_PILE_BYTES = 300_000
_QUIET_SECONDS = 120

_REREAD_SHARE = 0.1  # Of a rewritten transcript's size: its known turns are parsed, but not indexed again.
_BYTES_PER_PASSAGE = 3_000
_USUAL_PASSAGES = 100  # For a session in a database, whose size is not known until it is read.
_BYTES_PER_WORKER = 25_000_000
_GROUP_BYTES = 3_000_000  # A worker is handed this much at a time, since each exchange with it costs time.
_CHECKPOINT_BYTES = 1_500_000_000  # An interruption of a very large backlog loses at most this much work.


class HistoryPlan:
    """A scan fills it in. `draft` is the catalogue as it will be, but for the records of the jobs."""

    erases = False

    def __init__(
        self,
        draft: Catalogue,
        environment: Environment,
        settings: Settings,
        exclusions: Exclusions,
        progress: Progress | None = None,
    ) -> None:
        self.draft = draft
        self.environment = environment
        self.settings = settings
        self.exclusions = exclusions
        self.jobs: list[Job] = []
        self.removed: list[str] = []  # The tags of transcripts that leave the index.
        self.fates: dict[str, str] = {}  # The next state of each live copy whose transcript has gone.
        self.present: list[SourceRoot] = []
        self.absent: list[SourceRoot] = []
        self.checked: list[Partition] = []  # Every transcript in these was looked for.
        self.warnings: list[SourceWarning] = []  # For what has no record in the catalogue.
        self.job_bytes = 0
        self.is_urgent = False
        self.saw_new_folders = False  # Sessions led to checkouts that we did not know.
        self._pile_bytes = 0.0
        self._done_bytes = 0
        self._progress = progress

    @property
    def is_empty(self) -> bool:
        return not (self.jobs or self.draft.has_edits)

    @property
    def worth_commit(self) -> bool:
        return self.is_urgent or self._pile_bytes > _PILE_BYTES

    def file(self, partition: Partition, transcript: str) -> None:
        """Puts a transcript in its partition, to be read by the first call that has the partition in scope."""
        keys = self.draft.get(PROJECT_KEYS).get(partition.root.id, ())
        if partition.project_key not in keys:
            self.draft.edit(PROJECT_KEYS)[partition.root.id] = (*keys, partition.project_key)
        if partition.project_key != EXCLUDED:
            records = self.draft.edit(FILES.of(partition.id))
            records[transcript] = records.get(transcript, FileRecord())._replace(fingerprint=UNREAD)

    def remove(self, partition: Partition, transcript: str) -> None:
        if transcript in self.draft.get(FILES.of(partition.id)):
            del self.draft.edit(FILES.of(partition.id))[transcript]
            self.removed.append(tag(partition.id, transcript))
            self.is_urgent = True

    def read(self, partition: Partition, transcript: str, now: Fingerprint, record: FileRecord) -> None:
        """Plans to read a transcript, which has this fingerprint now."""
        store = partition.root.store
        if store.database:
            size = (record.checkpoint.passages + 20 if record.was_read else _USUAL_PASSAGES) * _BYTES_PER_PASSAGE
        elif store.resumable and now.size > record.fingerprint.size:
            size = now.size - record.fingerprint.size
        else:
            size = max(now.size, 0)
        self.jobs.append(Job(partition, transcript, now, record, size))
        self.job_bytes += size
        self._pile_bytes += size if store.resumable else size * _REREAD_SHARE
        self.is_urgent |= not record.was_read or is_quiet(now)

    def keep_newest(self, size: int) -> None:
        """Drops all but the two files that were written last, and those that follow within `size` bytes."""
        self.jobs.sort(key=lambda job: -job.now.modified_ns)
        totals = accumulate(job.size for job in self.jobs)
        kept = self.jobs[: max(2, sum(total <= size for total in totals))]
        # The sessions of one database have its time, so none of them is known to be older.
        self.jobs = [job for job in self.jobs if job.now.modified_ns >= kept[-1].now.modified_ns]

    def apply(self, batch: Batch) -> Catalogue:
        catalogue = self.draft.draft()
        for removed in self.removed:
            batch.delete(removed)
        # Huge files go first, so that workers finish together. Then the newest, which thus get the smallest segments:
        # they are the likeliest to be forgotten or read again.
        ordered = sorted(self.jobs, key=lambda job: (job.size < _BYTES_PER_WORKER, -job.now.modified_ns))
        for number, jobs in enumerate(_in_groups(ordered, _CHECKPOINT_BYTES)):
            if number:
                batch.checkpoint(catalogue)
            for job, record in zip(jobs, self._run(jobs, batch), strict=True):
                catalogue.edit(FILES.of(job.partition.id))[job.transcript] = record
        return catalogue

    def _run(self, jobs: list[Job], batch: Batch) -> list[FileRecord]:
        from mini_trellis.indexers.history.ingest import Ingest  # A call that finds nothing changed reads nothing.

        ingest, groups = Ingest(self.environment, self.settings, self.exclusions), list(_in_groups(jobs, _GROUP_BYTES))
        workers = sum(job.size for job in jobs) // _BYTES_PER_WORKER
        if workers > 1:
            from mini_trellis.indexers.store.workers import run_jobs

            return list(chain(*run_jobs(ingest.read_all, groups, batch, workers, self._count_done)))
        records = []
        for group in groups:
            records += ingest.read_all(group, batch)
            self._count_done(group)
        return records

    def _count_done(self, jobs: list[Job]) -> None:
        self._done_bytes = min(self._done_bytes + sum(job.size for job in jobs), self.job_bytes)
        if self._progress:
            self._progress(self._done_bytes, self.job_bytes)


def _in_groups(jobs: list[Job], size: int) -> Iterator[list[Job]]:
    """Divides the jobs, in order, into groups of about `size` bytes."""
    group: list[Job] = []
    held = 0
    for job in jobs:
        group.append(job)
        held += job.size
        if held > size:
            yield group
            group, held = [], 0
    if group:
        yield group


def is_quiet(file: Fingerprint) -> bool:
    """Tells whether a file was last written so long ago that more is unlikely to follow soon."""
    return file.exists and time.time() - file.modified > _QUIET_SECONDS
