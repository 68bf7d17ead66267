"""What must stay out of the index: the forget list and the config's exclusions.

The index is named after them, so that any change starts a new one: Tantivy keeps deleted text in its files.
"""

from __future__ import annotations

import os

from mini_trellis.errors import MiniTrellisError
from mini_trellis.indexers.project import is_within
from mini_trellis.indexers.stamps import digest, stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from mini_trellis.environment import Environment
    from mini_trellis.indexers.settings import Settings
    from mini_trellis.transcripts.agent import Store
    from mini_trellis.transcripts.model import Session

FORGET_LIST_VERSION = 1


def forget_list_path(environment: Environment) -> str:
    return os.path.join(environment.data, "forget.json")


def turn_mark(text: str, time: float | None) -> str:
    """A fork's copy of a turn keeps its text and time, even where nothing else links the two."""
    return digest(f"{int(time or 0)} {text.strip()}", 12)


class Policy:
    def __init__(self, environment: Environment, settings: Settings) -> None:
        self._path = forget_list_path(environment)
        self._exclude = settings.exclude
        self._stamp = stamp(self._path)
        try:
            with open(self._path, "rb") as file:
                self._content = file.read()
        except (FileNotFoundError, NotADirectoryError):
            self._content = b""
        self.version = digest(f"{self._exclude}{settings.keep}{self._content!r}", 10)
        self._list: dict[str, Any] | None = None
        self._names: set[str] = set()
        self._marks: set[str] = set()

    @property
    def forgotten(self) -> dict[str, Any]:
        """`sessions` is `agent:id -> {sessions, turns}`, with its sub-agents; `projects` is `root -> folders`."""
        if self._list is None:
            self._list = self._parse()
            for entry in self._list["sessions"].values():
                self._names.update(entry["sessions"])
                self._marks.update(entry["turns"])
        return self._list

    @property
    def forgotten_folders(self) -> list[str]:
        return [folder for folders in self.forgotten["projects"].values() for folder in folders]

    def is_current(self) -> bool:
        return stamp(self._path) == self._stamp

    def excludes_place(self, place: str) -> bool:
        if any(is_within(place, folder) for folder in self.forgotten_folders):
            return True
        if not self._exclude:
            return False
        from fnmatch import fnmatch

        globs = [os.path.realpath(glob) if os.path.isabs(glob) else f"*{os.sep}{glob}" for glob in self._exclude]
        return any(fnmatch(place + os.sep, glob.removesuffix(f"{os.sep}**") + f"{os.sep}*") for glob in globs)

    def excludes_encoded(self, place: str | None, store: Store) -> bool:
        """A folder known only by its encoding may be one below an excluded one, so a shared start is enough."""
        folders = self.forgotten_folders
        folders += [glob.partition("*")[0].rstrip(os.sep) for glob in self._exclude if os.path.isabs(glob)]
        return any(place and store.encode and place.startswith(store.encode(folder)) for folder in folders if folder)

    def forgets_session(self, agent: str, session: Session) -> bool:
        names = {f"{agent}:{session.id}", f"{agent}:{session.parent_id}"}
        return bool(self.forgotten["sessions"]) and not self._names.isdisjoint(names)

    def excludes_session(self, agent: str, session: Session) -> bool:
        return self.forgets_session(agent, session) or session.id in self._exclude or session.parent_id in self._exclude

    def forgets_turn(self, text: str, time: float | None) -> bool:
        return bool(self.forgotten["sessions"]) and turn_mark(text, time) in self._marks

    def forgets_title(self, title: str) -> bool:
        """A fork's title is often its parent's, with a suffix such as `(fork #1)`."""
        return self.forgets_turn(title.partition(" (fork")[0], None)

    def _parse(self) -> dict[str, Any]:
        if not self._content:
            return {"version": FORGET_LIST_VERSION, "sessions": {}, "projects": {}}
        import json

        try:
            saved: dict[str, Any] = json.loads(self._content)
            if saved["version"] != FORGET_LIST_VERSION:
                raise ValueError(f"it has version {saved['version']}; upgrade mini-trellis")
        except (ValueError, KeyError, TypeError) as error:
            raise MiniTrellisError(f"the forget list {self._path} cannot be read: {error}") from error
        return saved
