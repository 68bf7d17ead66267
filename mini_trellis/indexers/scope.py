"""Which stores a caller has, and which of their sessions belong to the question.

A session's *place* is its resolved folder, or one of the marks below. A *shelf* is one place in one store: the unit
that is catalogued, reconciled and filtered on, so that a call never pays for other projects.
"""

from __future__ import annotations

import os

from mini_trellis.environment import Environment
from mini_trellis.indexers.project import is_within
from mini_trellis.indexers.stamps import digest
from mini_trellis.transcripts.agent import Store
from mini_trellis.transcripts.registry import AGENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from mini_trellis.indexers.settings import Settings
    from mini_trellis.transcripts.agent import Agent

UNPLACED = ""  # no folder is known, or none yet
EXCLUDED = "!"
ENCODED = "?"  # followed by the store's own spelling of a folder

KEPT_STORE = Store("kept", patterns=("*.jsonl",))


class Scope:
    """`folders` and all below them, just these `places`, or `everywhere`. `named` are tried against encoded places."""

    def __init__(
        self,
        folders: list[str],
        named: list[str],
        everywhere: bool = False,
        platform: str = "all",
        places: list[str] | None = None,
    ) -> None:
        self.places = places or []
        self.folders = folders
        self.named = named
        self.everywhere = everywhere
        self.platform = platform

    def holds(self, place: str, store: Store) -> bool:
        if self.everywhere or place in self.places:
            return place != EXCLUDED
        if place.startswith(ENCODED):
            return decode_place(place, store, self.named) is not None
        return any(is_within(place, folder) for folder in self.folders)


def decode_place(place: str, store: Store, folders: list[str]) -> str | None:
    """The folder, of those given, that a store would spell this way. An encoding cannot be reversed."""
    encode = store.encode
    return next((folder for folder in folders if encode and ENCODED + encode(folder) == place), None)


class Location:
    """One store at one root. `mapping` turns another machine's project paths into ours."""

    __slots__ = ("agent", "store", "root", "mapping", "id")

    def __init__(self, agent: Agent, store: Store, root: str, mapping: dict[str, str]) -> None:
        self.agent = agent
        self.store = store
        self.root = root
        self.mapping = mapping
        self.id = f"{agent.name}:{digest(f'{store.reader}{store.patterns}{root}{mapping}', 10)}"

    @property
    def expired(self) -> bool:
        return self.store is KEPT_STORE

    def shelf(self, place: str) -> str:
        return f"{self.id}:{digest(place, 12)}"

    def localise(self, path: str) -> str:
        spelled = path.replace("\\", "/")
        for far in sorted(self.mapping, key=len, reverse=True):
            prefix = far.replace("\\", "/").rstrip("/")
            if f"{spelled}/".startswith(f"{prefix}/"):
                return os.path.normpath(self.mapping[far] + spelled[len(prefix) :])
        return path


def kept_folder(environment: Environment, location: Location) -> str:
    return os.path.join(environment.data, "kept", f"{location.agent.name}-{digest(location.root, 10)}")


def locations(environment: Environment, settings: Settings, platform: str, projects: list[str]) -> Iterator[Location]:
    """Every root that the caller's variables and config name, existing or not. `projects` may hold a store."""
    homes: list[tuple[Environment, dict[str, str]]] = [(environment, {})] + [
        (Environment({"HOME": home, "USERPROFILE": home, **variables}, system), mapping)
        for home, variables, mapping in settings.homes
        for system in ("linux", "darwin", "win32")  # a synced home may come from any of them
    ]
    for agent in AGENTS.values() if platform == "all" else [AGENTS[platform]]:
        for store in agent.stores:
            roots: dict[str, dict[str, str]] = {}
            for home, mapping in homes:
                for root in store.roots(home):
                    roots[root] = roots.get(root) or mapping
            if store.in_project:
                roots = {os.path.join(project, store.in_project): {} for project in projects}
            for root, mapping in roots.items():
                location = Location(agent, store, root, mapping)
                yield location
                if agent.retention:
                    expired = os.path.join(kept_folder(environment, location), "expired")
                    yield Location(agent, KEPT_STORE, expired, mapping)
