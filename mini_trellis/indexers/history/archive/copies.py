"""Writes our copy of a transcript. An append costs its own size, and a copy never gives way to one with less in it."""

import errno
import os
import time
from collections import Counter
from typing import NamedTuple

from mini_trellis.base.files import write_atomically
from mini_trellis.indexers.history.archive.layout import EXPIRED, HIDDEN, KeptFolder, move_copy, namesakes
from mini_trellis.indexers.history.checkpoints import file_checksum
from mini_trellis.indexers.history.partitions import Job
from mini_trellis.indexers.history.records import Checkpoint
from mini_trellis.indexers.redaction import RULES_VERSION
from mini_trellis.indexers.redaction.scan import REDACTED
from mini_trellis.transcripts.model import OWN_CALL, Session, Turn
from mini_trellis.transcripts.readers.kept import Header, KeptCopy, Sighting, encode_header, encode_items, load
from mini_trellis.transcripts.source import Item, UnreadableError

_SANDBOX_ERRORS = (errno.EROFS, errno.EACCES, errno.EPERM)


class Kept(NamedTuple):
    size: int = 0
    checksum: int = 0
    failure: str | None = None  # It is empty where a sandbox forbids writing, which is no cause for a warning.


class Keeper:
    """Writes the copies of one source root during one round of indexing."""

    def __init__(self, folder: KeptFolder) -> None:
        self._folder = folder
        self._retention_days = folder.retention_days()
        self._is_prepared = False

    def keep(self, job: Job, items: list[Item], before: Checkpoint, has_retractions: bool) -> Kept:
        """Saves the items that follow a checkpoint, which is empty if they are the whole transcript."""
        copy = self._folder.live_copy(job.transcript)
        items = [item for item in items if isinstance(item, Session) or item.kind != OWN_CALL]
        sighting = Sighting(job.now.modified, time.time(), self._retention_days, job.now.size)
        try:
            if not before.sessions:
                self._replace(job, items, sighting, has_retractions)
            elif self._folder.has_copy(job.transcript, before):
                with open(copy, "r+b") as file:
                    file.seek(before.copy_size)
                    file.write(encode_items(items, sighting))
            else:
                return Kept(failure="")
            size = os.path.getsize(copy) if before.sessions or _turns(items) else 0
        except FileNotFoundError:
            return Kept(failure="")
        except OSError as error:
            return Kept(failure="" if error.errno in _SANDBOX_ERRORS else error.strerror or str(error))
        return Kept(size, file_checksum(copy, size))

    def _replace(self, job: Job, items: list[Item], sighting: Sighting, has_retractions: bool) -> None:
        copy, turns = self._folder.live_copy(job.transcript), _turns(items)
        if not os.path.exists(job.transcript):  # It went while we read it, so the items may be only a part.
            raise FileNotFoundError
        if os.path.exists(copy):
            old = _load(copy)
            is_unchanged = old and items and _is_same_file(old.sighting, sighting)  # A newer reader may leave more out.
            if not (old and (has_retractions or is_unchanged or _is_continued_by(_turns(old.items), turns))):
                move_copy(copy, HIDDEN)
            elif not turns:
                os.remove(copy)
        if not turns:
            return
        if not self._is_prepared:
            self._folder.prepare()
            self._is_prepared = True
        header = Header(self._folder.source.agent.name, job.transcript, job.partition.project_key, RULES_VERSION)
        write_atomically(copy, [encode_header(header), encode_items(items, sighting)])
        for earlier in (*namesakes(copy, EXPIRED)[:-1], *namesakes(copy, HIDDEN)[:-1]):
            if (old := _load(earlier)) and not _lost(_turns(old.items), turns):  # The transcript is back, in full.
                os.remove(earlier)


def _is_same_file(then: Sighting, now: Sighting) -> bool:
    return then.modified == now.modified and then.size in (None, now.size)


def _load(copy: str) -> KeptCopy | None:
    try:
        return load(copy)
    except UnreadableError:
        return None


def _turns(items: list[Item]) -> list[Turn]:
    return [item for item in items if isinstance(item, Turn)]


def _is_continued_by(old: list[Turn], new: list[Turn]) -> bool:
    """Tells whether a transcript has only grown, or was edited on purpose. If it was cut short or replaced, it has not.

    Someone edited it if it has its start, its end and most of the rest, or if only the words of some turns differ.
    """
    lost = _lost(old, new)
    if not lost or (old[0] not in lost and old[-1] not in lost and len(lost) <= len(old) // 2):
        return True
    has_same_shape = [turn._replace(text="") for turn in old] == [turn._replace(text="") for turn in new[: len(old)]]
    return has_same_shape and len(lost) < len(old)


def _lost(old: list[Turn], new: list[Turn]) -> list[Turn]:
    """Returns the old turns that the new ones lack. Newer rules may redact a turn differently."""
    moments = {(turn.role, turn.time) for turn in new}
    missing = Counter((turn.text, turn.time) for turn in old) - Counter((turn.text, turn.time) for turn in new)
    return [
        turn
        for turn in old
        if (turn.text, turn.time) in missing
        and not (REDACTED in turn.text and turn.time and (turn.role, turn.time) in moments)
    ]
