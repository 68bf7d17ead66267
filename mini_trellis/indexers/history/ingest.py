"""Reads a transcript into the index: where to resume, what to leave out, and what to keep."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from mini_trellis.base.boundary import Boundary
from mini_trellis.base.config import Settings
from mini_trellis.base.environment import Environment
from mini_trellis.base.fingerprint import UNREAD, fingerprint
from mini_trellis.base.paths import is_within
from mini_trellis.base.printable import printable
from mini_trellis.indexers.history.archive.layout import KeptFolder, kept_folder
from mini_trellis.indexers.history.checkpoints import file_checksum, items_checksum, only_grew
from mini_trellis.indexers.history.exclusions import Exclusions
from mini_trellis.indexers.history.partitions import Job
from mini_trellis.indexers.history.placing import MOST_WARNINGS, describe_failure
from mini_trellis.indexers.history.records import Checkpoint, FileRecord
from mini_trellis.indexers.history.roots import SourceRoot
from mini_trellis.indexers.history.turns import index_turns
from mini_trellis.indexers.redaction.scan import redact
from mini_trellis.indexers.store.plan import Batch
from mini_trellis.indexers.store.schema import tag
from mini_trellis.transcripts.model import Session, Turn
from mini_trellis.transcripts.names import with_own_name
from mini_trellis.transcripts.source import EncryptedError, Item, RestartReading, Source

if TYPE_CHECKING:
    from mini_trellis.indexers.history.archive.copies import Keeper

LONGEST_TURN_CHARS = 5_000_000

_NO_TURNS = "yields no turns; its format may be newer than this reader"
_LONGEST_WARNING = 300

_Reader = Callable[[SourceRoot, Source], Iterator[Item]]


class _Reading(NamedTuple):
    """What a reader gave in one pass."""

    source: Source
    items: list[Item]
    failure: Exception | None
    before: Checkpoint  # The items follow it. It is empty if they are the whole transcript.


class Ingest:
    def __init__(self, environment: Environment, settings: Settings, exclusions: Exclusions) -> None:
        self._environment = environment
        self._settings = settings
        self._exclusions = exclusions
        self._names: dict[str, dict[str, str]] = {}  # By root, for an agent that keeps them in one file.
        self._keepers: dict[str, Keeper] = {}

    def __reduce__(self) -> tuple[object, ...]:
        """Lets a worker process load the exclusions for itself."""
        return _in_worker, (dict(self._environment.variables), self._settings)

    def read_all(self, jobs: list[Job], batch: Batch) -> list[FileRecord]:
        return [self.read(job, batch) for job in jobs]

    def read(self, job: Job, batch: Batch) -> FileRecord:
        """Adds to the batch what the index lacks of a transcript, and returns the transcript's new record."""
        root = job.partition.root
        keeps = self._settings.keep and root.will_expire and batch.durable
        folder = kept_folder(self._environment, root) if keeps else None
        reading, position = _read_new_items(job, folder, self._items_of)
        is_resumed = bool(reading.before.offset or reading.before.items)
        if job.record.was_read and not is_resumed:
            batch.delete(tag(job.partition.id, job.transcript))
        items, checkpoint = self._admit(root.agent.name, reading, position)
        sessions, passages = index_turns(job, items, reading.before, batch)
        checkpoint = _with_warnings(job, reading, checkpoint._replace(sessions=sessions, passages=passages))
        record = _record(job, reading, checkpoint, is_resumed)
        # An excluded session's copy is only hidden, a failed read is not the whole, and a session may have been
        # forgotten while we read.
        if folder and not (reading.failure or checkpoint.withheld) and self._exclusions.is_current():
            size, checksum, failure = self._keeper(folder).keep(job, items, reading.before, reading.source.retracted)
            checkpoint = checkpoint._replace(copy_size=size, copy_checksum=checksum)
            record = record._replace(copy_failure=failure)
        return record._replace(encoded_checkpoint=checkpoint.encode())

    def _keeper(self, folder: KeptFolder) -> "Keeper":
        if folder.path not in self._keepers:
            from mini_trellis.indexers.history.archive.copies import Keeper  # An overlay keeps nothing.

            self._keepers[folder.path] = Keeper(folder)
        return self._keepers[folder.path]

    def _items_of(self, root: SourceRoot, source: Source) -> Iterator[Item]:
        """Runs the store's reader. One in a project may not lead out of it, by a link or by its content."""
        is_whole, project = not source.offset, root.project
        if project:
            Boundary(project, self._environment).resolve(source.path)
        items = root.store.load().read(source)
        if project:
            items = (_in_project(item, project) for item in items)
        if root.store.titles_file and is_whole:
            if root.id not in self._names:
                self._names[root.id] = root.store.load().titles(root.path)
            return with_own_name(items, self._names[root.id])
        return items if root.store.resumable or root.expired else with_own_name(items)

    def _admit(self, agent: str, reading: _Reading, checkpoint: Checkpoint) -> tuple[list[Item], Checkpoint]:
        """Returns the items that may be stored, redacted."""
        exclusions, source = self._exclusions, reading.source
        current, withheld = checkpoint.current_session, set(checkpoint.withheld)
        origins = {session.id: session.forked_from for session in checkpoint.sessions.values()}
        checks_turns = exclusions.names_turns
        admitted: list[Item] = []
        for item in reading.items:
            if isinstance(item, Session):
                session = self._printable(item)
                current = session.id
                origins[current] = session.forked_from or origins.get(current)
                if exclusions.excludes_session(agent, session):
                    withheld.add(current)
                    source.nothing_to_read()
                if current not in withheld:
                    admitted.append(session)
            elif len(item.text) > LONGEST_TURN_CHARS:
                source.warn(f"has a turn over the limit of {LONGEST_TURN_CHARS:,} characters")
            elif current and current not in withheld:
                text = redact(item.text)
                turn = item if text == item.text else Turn(item.role, text, item.time, item.kind, item.inherited)
                # A turn that was forgotten before the filter knew its secret has its tombstone as it was written.
                origin = origins.get(current)
                if checks_turns and any(exclusions.excludes_turn(agent, form, origin) for form in {turn, item}):
                    source.nothing_to_read()
                else:
                    admitted.append(turn)
        return admitted, checkpoint._replace(current_session=current, withheld=tuple(sorted(withheld)))

    def _printable(self, session: Session) -> Session:
        title = session.title and redact(session.title)
        if title and self._exclusions.forgets_title(title, session.title or ""):
            title = None
        return session._replace(id=printable(session.id), cwd=session.cwd and printable(session.cwd), title=title)


def _in_worker(variables: dict[str, str], settings: Settings) -> Ingest:
    environment = Environment(variables)
    return Ingest(environment, settings, Exclusions(environment, settings))


def _in_project(item: Item, project: str) -> Item:
    return item._replace(cwd=project) if isinstance(item, Session) and not is_within(item.cwd or "", project) else item


def _read_new_items(job: Job, folder: KeptFolder | None, items_of: _Reader) -> tuple[_Reading, Checkpoint]:
    """Reads what follows the checkpoint if that still stands, and else the whole. Also gives the new position."""
    record, root = job.record, job.partition.root
    path, _, key = job.transcript.partition("\0")
    before = record.checkpoint
    if folder and before.sessions and not folder.has_copy(path, before) and folder.is_writable():
        before = Checkpoint({}, {})  # Our copy is lost or was changed, so it needs every turn.
    if root.store.resumable:
        reading = None
        if before.offset and only_grew(path, job.now, record):
            reading = _read(job, items_of, Source(path, root.path, key, before.offset, before.state), before)
        if not reading or isinstance(reading.failure, RestartReading):
            reading = _read(job, items_of, Source(path, root.path, key), Checkpoint({}, {}))
        offset, state = reading.source.offset, reading.source.state
        return reading, reading.before._replace(offset=offset, state=state, checksum=file_checksum(path, offset))
    reading = _read(job, items_of, Source(path, root.path, key), Checkpoint({}, {}))
    items, known = reading.items, reading.items[: before.items]
    is_sound = before.items and before.passages and not (record.has_gaps or record.is_unreadable)
    if is_sound and items_checksum(known) == before.checksum:
        # The known sessions come again, because their time of update moves.
        sessions: list[Item] = [item for item in known if isinstance(item, Session)]
        reading = reading._replace(items=sessions + items[before.items :], before=before)
    position = reading.before._replace(offset=reading.source.offset, items=len(items), checksum=items_checksum(items))
    return reading, position


def _read(job: Job, items_of: _Reader, source: Source, before: Checkpoint) -> _Reading:
    items: list[Item] = []
    try:
        items.extend(items_of(job.partition.root, source))  # What came before a failure stays in the list.
    except FileNotFoundError:
        source.nothing_to_read()  # It was deleted just now, which the next call notices.
    except Exception as error:  # One bad file never stops the rest.
        source.warn(describe_failure(error))
        return _Reading(source, items, error, before)
    return _Reading(source, items, None, before)


def _with_warnings(job: Job, reading: _Reading, checkpoint: Checkpoint) -> Checkpoint:
    source = reading.source
    expects_turns = checkpoint.expects_turns and (source.expects_turns or bool(checkpoint.passages))
    warnings = [warning for warning in checkpoint.warnings if warning != _NO_TURNS] + source.warnings
    has_lines = checkpoint.offset or (job.now.size > 0 and not source.path.endswith(".jsonl") and not source.key)
    if not checkpoint.passages and not warnings and expects_turns and has_lines:
        warnings = [_NO_TURNS]
    return checkpoint._replace(
        warnings=tuple(redact(warning)[:_LONGEST_WARNING] for warning in dict.fromkeys(warnings))[:MOST_WARNINGS],
        expects_turns=expects_turns,
        is_encrypted=isinstance(reading.failure, EncryptedError),
        copy_size=0,
    )


def _record(job: Job, reading: _Reading, checkpoint: Checkpoint, is_resumed: bool) -> FileRecord:
    store, failure = job.partition.root.store, reading.failure
    if isinstance(failure, MemoryError | OSError) and not isinstance(failure, PermissionError):
        recorded = UNREAD  # The fault may be this moment's and not the file's, so the next call tries again.
    else:
        recorded = job.now if store.resumable or store.database else job.now.for_record()
    companions = {*reading.source.companions, *(path for path, _ in job.record.companions if is_resumed)}
    is_unreadable = bool(failure or (checkpoint.warnings and not checkpoint.passages))
    return FileRecord(
        recorded,
        tuple((path, fingerprint(path).for_record()) for path in sorted(companions)),
        is_asking=any(session.own_calls for session in checkpoint.sessions.values()),
        has_gaps=bool(checkpoint.warnings) and not is_unreadable,
        is_unreadable=is_unreadable,
    )
