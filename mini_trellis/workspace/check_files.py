"""Which paths the project has, and what Git says became of those that it lost."""

import difflib
import os
import posixpath
from functools import cache, cached_property

from mini_trellis.indexers.folders import names_in
from mini_trellis.workspace.repository import Repository

RECENT_COMMITS = 10_000
_SUBMODULE = "160000"
_CHANGES = ("-M", "--diff-filter=DR", "--name-status", "--relative", "-z")


class ProjectFiles:
    """Git is asked only once a path turns out to be missing."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.names_in = cache(lambda folder: frozenset(names_in(os.path.join(repository.root, folder))))

    def first_missing(self, path: str) -> str | None:
        """The shortest absent part of a path. Letter case counts everywhere, as it does on Linux and on the web."""
        folder = ""
        for name in path.split("/"):
            if name != "." and name not in self.names_in(folder):
                return posixpath.join(folder, name)
            folder = posixpath.join(folder, name)
        return None

    def is_elsewhere(self, path: str) -> bool:
        """Absent for a good reason: outside a sparse checkout, in a submodule, or built and so ignored."""
        modes = self._tracked
        parts = path.split("/")
        if path in modes or any(modes.get("/".join(parts[:end])) == _SUBMODULE for end in range(1, len(parts))):
            return True
        return bool(self._repository.ask("check-ignore", "--stdin", "-z", stdin=f"./{path}\0./{path}/\0"))

    def ends_some_path(self, path: str) -> bool:
        """A note may cite a path from inside a package."""
        return any(tracked.endswith(f"/{path}") for tracked in self._tracked)

    def fate(self, path: str) -> str | None:
        """Where a missing file or folder went; empty if it was deleted, and None if Git never had it."""
        if path not in self._gone:
            return None
        seen = set()
        while path and path not in seen and self.first_missing(path):
            seen.add(path)
            path = self._gone.get(path, "")
        return "" if path in seen else path

    def nearest(self, path: str, notes: list[str]) -> str | None:
        """The one note of that name elsewhere, else a like name in the same folder."""
        folder, name = posixpath.split(path)
        namesakes = [note for note in notes if posixpath.basename(note) == name]
        if len(namesakes) == 1 and name.lower() not in ("readme.md", "index.md"):
            return namesakes[0]
        beside = {entry.lower(): entry for entry in sorted(self.names_in(folder))}
        close = difflib.get_close_matches(name.lower(), beside, n=1, cutoff=0.8)
        return posixpath.join(folder, beside[close[0]]) if close else None

    @cached_property
    def _deleted(self) -> list[str]:
        return self._repository.ask("ls-files", "--deleted", "-z").split("\0")[:-1]

    @cached_property
    def _tracked(self) -> dict[str, str]:
        """Git's mode for each file, and an empty one for each folder."""
        modes, deleted = {}, set(self._deleted)
        for entry in self._repository.ask("ls-files", "--stage", "-z").split("\0")[:-1]:
            if (path := entry.partition("\t")[2]) not in deleted:
                modes[path] = entry[:6]
                while (path := posixpath.dirname(path)) and path not in modes:
                    modes[path] = ""
        return modes

    @cached_property
    def _gone(self) -> dict[str, str]:
        """Old path -> new path, or empty. The latest change wins."""
        git = self._repository
        commits = git.ask("rev-list", f"--max-count={RECENT_COMMITS}", "HEAD", "--")
        staged = git.ask("diff-index", "--cached", *_CHANGES, "HEAD", "--")
        committed = git.ask("diff-tree", "--stdin", "-r", "--no-commit-id", *_CHANGES, stdin=commits)
        gone = dict.fromkeys(self._deleted, "")
        words = iter((staged + committed).split("\0")[:-1])
        for status in words:
            old = next(words)
            gone.setdefault(old, next(words) if status.startswith("R") else "")
        for old, new in list(gone.items()):
            while folder := posixpath.dirname(old):
                new = posixpath.dirname(new) if posixpath.basename(new) == posixpath.basename(old) else ""
                gone[folder], old = gone.get(folder) or new, folder
        return gone
