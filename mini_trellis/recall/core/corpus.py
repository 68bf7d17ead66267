"""One project's sources, brought up to date on demand. Every operation of `Memory` starts here."""

import os
import sys
from collections.abc import Callable
from typing import TypeVar

from mini_trellis.base.config import load_settings
from mini_trellis.base.environment import Environment
from mini_trellis.base.errors import MiniTrellisError, UsageError
from mini_trellis.base.git_head import Head
from mini_trellis.base.paths import is_within, relative_to
from mini_trellis.base.project import find_root
from mini_trellis.indexers.commits.index import CommitIndex, Commits
from mini_trellis.indexers.history.exclusions import Exclusions
from mini_trellis.indexers.history.index import History, HistoryIndex
from mini_trellis.indexers.history.partitions import Scope
from mini_trellis.indexers.history.plan import Progress
from mini_trellis.indexers.notes.index import NotesIndex
from mini_trellis.indexers.notes.records import MemoryScope
from mini_trellis.indexers.store.index import Index
from mini_trellis.indexers.store.plan import ON_DEMAND, WritePolicy
from mini_trellis.indexers.store.snapshot import DamagedIndexError
from mini_trellis.indexers.store.view import View
from mini_trellis.recall.core.notes import Notes
from mini_trellis.recall.results import Notice

Result = TypeVar("Result")

_REPAIRS = 3


class Corpus:
    """`on_warning` receives the warnings of results that have no place for them."""

    def __init__(
        self,
        cwd: str,
        environment: Environment,
        policy: WritePolicy = ON_DEMAND,
        on_warning: Callable[[Notice], object] | None = None,
        on_progress: Progress | None = None,
    ) -> None:
        cwd = os.path.realpath(cwd)
        self.cwd = os.path.dirname(cwd) if os.path.isfile(cwd) else cwd
        self.environment = environment
        self.history_index = HistoryIndex(environment)
        self.notes_index = NotesIndex(find_root(self.cwd, environment.home), environment)
        self.commit_index = CommitIndex(self.root, environment)
        self._other_notes: dict[str, NotesIndex] = {}
        # These three are looked up once for each operation.
        self._exclusions: Exclusions | None = None
        self._folders: dict[str, list[str]] = {}
        self._heads: dict[str, Head] = {}
        self._policy = policy
        self._on_warning = on_warning
        self._on_progress = on_progress

    @property
    def root(self) -> str:
        return self.notes_index.root

    @property
    def indexes(self) -> list[Index]:
        others = [each.index for each in self._other_notes.values()]
        return [self.notes_index.index, self.commit_index.index, self.history_index.index, *others]

    def exclusions(self) -> Exclusions:
        if not (self._exclusions and self._exclusions.is_current()):
            self._exclusions = Exclusions(self.environment, load_settings(self.environment))
        return self._exclusions

    def notes(self, policy: WritePolicy | None = None) -> Notes:
        return Notes(self._refresh_notes(self.notes_index, policy or self._policy))

    def notes_of(self, root: str, policy: WritePolicy | None = None) -> View:
        """Returns the notes of another project. The watcher does not index those, so even its answers commit them."""
        if root not in self._other_notes:
            self._other_notes[root] = NotesIndex(root, self.environment)
        return self._refresh_notes(self._other_notes[root], policy or self._policy._replace(commits=True))

    def commits(self, policy: WritePolicy | None = None) -> Commits:
        return self.commit_index.refresh(self._head(self.root), policy or self._policy)

    def folders(self, root: str) -> list[str]:
        """Lists every folder that a project has had, `root` first, and saves what is new."""
        if root not in self._folders:
            projects = self.exclusions().projects
            self._folders[root] = projects.folders(root)
            projects.sightings.save()
        return self._folders[root]

    def history(
        self, everywhere: bool = False, platform: str = "all", under: str = "", policy: WritePolicy | None = None
    ) -> History:
        def scope() -> Scope:
            tops = self.folders(self.root)
            folders = [os.path.normpath(os.path.join(top, under)) for top in tops]
            if sys.platform == "win32" and not os.path.isdir(self.root):  # `--cwd /home/me/shop` was given a drive.
                folders.append(os.path.splitdrive(folders[0])[1])
            named = folders + [self.cwd] * (self.cwd not in folders and is_within(self.cwd, folders[0]))
            return Scope(folders, named, everywhere and not under, platform)

        history = self.history_in(scope(), policy)
        # A session that was just found may have led to another clone of this project.
        if history.saw_new_folders and (wider := scope()) != history.scope:
            return self.history_in(wider, policy)
        return history

    def history_in(self, scope: Scope, policy: WritePolicy | None = None) -> History:
        history = self.history_index.refresh(scope, policy or self._policy, self._on_progress)
        if history.saw_new_folders:
            self._drop_lookups()
        return history

    def relative(self, path: str, flag: str) -> str:
        """Turns a path as typed, from the caller's folder or from the root, into a `/`-separated one below the root."""
        path = self.environment.expand(os.fspath(path).replace("\\", "/"))
        if "\0" in path:
            raise UsageError(f"{flag} {path!r} is not a path")
        here, there = (os.path.realpath(os.path.join(base, path)) for base in (self.cwd, self.root))
        chosen = here if os.path.exists(here) or not is_within(there, self.root) else there
        for top in self.folders(self.root):
            if (below := relative_to(chosen, top)) is not None:
                return below
        raise UsageError(f"{flag} {path} is outside the project {self.root}")

    def run(self, operation: Callable[[], Result]) -> Result:
        """Runs an operation. Damage can show at any point of a search; then it starts again on a new index."""
        if (root := find_root(self.cwd, self.environment.home)) != self.root:
            self.notes_index = NotesIndex(root, self.environment)
            self.commit_index = CommitIndex(root, self.environment)
        for _ in range(_REPAIRS):
            try:
                return operation()
            except DamagedIndexError as damage:
                for index in self.indexes:
                    if index.folder == damage.folder:
                        index.repair()
            finally:
                self._drop_lookups()
                if sys.platform == "win32":  # No process there can delete a file that a server keeps mapped.
                    for index in self.indexes:
                        index.release()
        raise MiniTrellisError(f"the index keeps getting damaged; check the disk that holds {self.environment.cache}")

    def warn(self, warning: Notice) -> None:
        if self._on_warning:
            self._on_warning(warning)

    def warning_to(self, on_warning: Callable[[Notice], object]) -> "Corpus":
        """Returns a corpus with the same open indexes, whose warnings go elsewhere."""
        from copy import copy  # It imports weakref, which a recall does not need.

        other = copy(self)
        other._on_warning = on_warning
        return other

    def take_warnings(self) -> list[Notice]:
        """Returns what happened to the indexes since this was last asked, so that it is said once."""
        messages = {code: message for index in self.indexes for code, message in index.take_warnings().items()}
        return [{"code": code, "message": message} for code, message in messages.items()]

    def _refresh_notes(self, notes: NotesIndex, policy: WritePolicy) -> View:
        exclusions = self.exclusions()
        scope = MemoryScope(
            self.folders(notes.root),
            exclusions.excludes_folder,
            exclusions.excludes_id,
            exclusions.version,
            not exclusions.names_folders,
        )
        return notes.refresh(scope, self._head(notes.root), policy)

    def _head(self, root: str) -> Head:
        if root not in self._heads:
            self._heads[root] = Head(root, self.environment)
        return self._heads[root]

    def _drop_lookups(self) -> None:
        self._exclusions = None
        self._folders.clear()
        self._heads.clear()
