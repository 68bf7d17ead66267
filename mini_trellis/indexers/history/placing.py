"""Finds which project a transcript belongs to, by reading as little of it as possible."""

import os
from contextlib import suppress
from itertools import islice

from mini_trellis.base.fingerprint import Fingerprint, fingerprint
from mini_trellis.base.paths import resolved
from mini_trellis.base.printable import printable
from mini_trellis.indexers.history.checkpoints import only_grew
from mini_trellis.indexers.history.exclusions import Exclusions
from mini_trellis.indexers.history.partitions import EXCLUDED, UNPLACED
from mini_trellis.indexers.history.records import FileRecord
from mini_trellis.indexers.history.roots import ENCODED, SourceRoot
from mini_trellis.indexers.store.documents import Plain
from mini_trellis.transcripts.model import Session
from mini_trellis.transcripts.source import Source, UnreadableError

MOST_WARNINGS = 5

_PEEKED_ITEMS = 50


class Placer:
    """Gives sessions their project keys."""

    def __init__(self, exclusions: Exclusions) -> None:
        self._exclusions = exclusions
        self._keys: dict[tuple[str, str, str | None], str] = {}  # By root, recorded folder and remote.
        self._has_takeovers = False
        self._is_excluded: dict[str, bool] = {}

    def place_file(self, root: SourceRoot, path: str) -> str:
        """Returns the project key of a file, from its first records."""
        if root.project:
            return self._place(root, Session("", cwd=root.project), path)
        with suppress(Exception):  # One bad file never stops the rest. Reading it will name the cause.
            for item in islice(root.store.load().read(Source(path, root.path)), _PEEKED_ITEMS):
                if isinstance(item, Session) and (key := self._place(root, item, path)) != UNPLACED:
                    return key
        return UNPLACED

    def only_grew(self, root: SourceRoot, path: str, now: Fingerprint, record: FileRecord) -> bool:
        """Tells whether a file keeps its project key, because its first records are still the same."""
        return root.store.resumable and only_grew(path, now, record)

    def list_sessions(
        self, root: SourceRoot, path: str, state: dict[str, Plain]
    ) -> tuple[dict[str, tuple[str, Plain]], dict[str, Plain], str]:
        """Returns a database's sessions with their project keys and versions, the reader's state, and any warning."""
        source = Source(path, root.path, state=state)
        try:
            listed = {
                each.id: (self._place(root, each, path), version)
                for each, version in root.store.load().sessions(source)
            }
        except Exception as error:  # One bad store never stops the rest.
            return {}, state, describe_failure(error)
        return listed, source.state, "; ".join(source.warnings[:MOST_WARNINGS])

    def _place(self, root: SourceRoot, session: Session, path: str) -> str:
        if not session.cwd:
            if not session.place:
                return UNPLACED
            key = ENCODED + session.place
            return EXCLUDED if self._exclusions.excludes_spelling(key, root) else key
        if (recorded := (root.path, session.cwd, session.remote)) not in self._keys:
            self._keys[recorded] = self._note_folder(root.localise(printable(session.cwd)), session.remote)
        key = self._keys[recorded]
        if self._has_takeovers and not root.store.in_project:  # A file in the project came with it.
            key = self._exclusions.projects.filed_under(key, _last_active(root, session, path))
        if key not in self._is_excluded:
            self._is_excluded[key] = self._exclusions.excludes_folder(key)
        return EXCLUDED if self._is_excluded[key] else key

    def _note_folder(self, folder: str, remote: str | None) -> str:
        """Returns a folder's key, after a look at the repository there. That may show that it has changed hands."""
        key, projects = resolved(folder) or f"elsewhere:{folder}", self._exclusions.projects
        if os.path.isabs(key):
            projects.note(key, remote)
        self._has_takeovers = bool(projects.takeovers())
        return key


def _last_active(root: SourceRoot, session: Session, path: str) -> float:
    """Dates a session, to tell which of the projects that have had its folder it belongs to."""
    if root.store.database or root.expired:
        return session.updated or session.created or fingerprint(path).modified
    return fingerprint(path).changed_ns / 1e9


def describe_failure(error: Exception) -> str:
    """Says why a reader failed, without quoting the conversation."""
    if isinstance(error, UnreadableError):
        return str(error)
    return f"cannot be read: {error.strerror if isinstance(error, OSError) else type(error).__name__}"
