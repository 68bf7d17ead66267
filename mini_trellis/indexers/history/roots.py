"""Finds the folders and files in which a caller's agents keep their transcripts."""

import os
from collections.abc import Iterator, Sequence

from mini_trellis.base.config import Home, Settings
from mini_trellis.base.environment import Environment
from mini_trellis.base.files import digest
from mini_trellis.base.paths import composed, relative_to
from mini_trellis.transcripts.registry import AGENTS
from mini_trellis.transcripts.spec import Agent, StoreSpec

ENCODED = "?"  # It starts the project key of a session whose store has only its own spelling of the folder.

# The store of our own copies. A kept session that records no folder is still matched as its agent spells it.
KEPT_STORES = {
    name: StoreSpec("kept", patterns=("*.jsonl.zst", "*.jsonl"), encode=agent.stores[0].encode)
    for name, agent in AGENTS.items()
    if agent.retention
}
_CONFIGURED = {name for name, agent in AGENTS.items() if any(store.configured for store in agent.stores)}


class SourceRoot:
    """One store at one path. `mapping` turns another machine's project paths into ours."""

    __slots__ = ("agent", "store", "path", "mapping", "_id")

    def __init__(self, agent: Agent, store: StoreSpec, path: str, mapping: dict[str, str]) -> None:
        self.agent = agent
        self.store = store
        self.path = path
        self.mapping = mapping
        self._id = ""

    def __reduce__(self) -> tuple[object, ...]:
        """Names the agent and the store for a worker process, since their functions cannot be pickled."""
        return _unpickle, (self.agent.name, _stores_of(self.agent).index(self.store), self.path, self.mapping)

    @property
    def id(self) -> str:
        if not self._id:  # Most roots do not exist, and never need one.
            what = f"{self.store.reader}{self.store.patterns}{self.path}{self.mapping}"
            self._id = f"{self.agent.name}:{digest(what, 10)}"
        return self._id

    @property
    def expired(self) -> bool:
        """Tells whether it holds our copies of sessions that their agent has deleted."""
        return self.store.reader == "kept"

    @property
    def will_expire(self) -> bool:
        return bool(self.agent.retention) and not self.expired

    @property
    def project(self) -> str | None:
        """The project that the store lies in, if it is such a store. What a project holds is not trusted."""
        inside = self.store.in_project
        return os.path.dirname(self.path.removesuffix(os.path.normpath(inside))) if inside else None

    @property
    def titles_path(self) -> str:
        return os.path.join(os.path.dirname(self.path), self.store.titles_file or "")

    def localise(self, path: str) -> str:
        """Returns a recorded path as this machine knows it."""
        for far in sorted(self.mapping, key=len, reverse=True):
            if (below := relative_to(path, far)) is not None:
                return os.path.normpath(os.path.join(self.mapping[far], below))
        return path

    def spellings(self, folder: str) -> list[str]:
        """Returns the encoded keys that a folder of ours may have here, under its name on either machine."""
        if not (encode := self.store.encode):
            return []
        names = [folder]
        for far, near in self.mapping.items():
            if (below := relative_to(folder, near)) is not None:
                separator = "\\" if "\\" in far else "/"
                names.append(separator.join([far.rstrip("/\\"), *filter(None, below.split("/"))]))
        names += [name.lower() for name in names if "\\" in name]  # Some agents lower-case a Windows path.
        return [ENCODED + encode(name) for name in {*names, *map(composed, names)}]

    def decode(self, project_key: str, folders: list[str]) -> str | None:
        """Returns the folder, of those given, that is spelled this way. An encoding cannot be reversed."""
        return next((folder for folder in folders if project_key in self.spellings(folder)), None)


class HomeRoots:
    """Finds the roots that a caller's variables and config name. A server works each of them out once."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._homes: Sequence[Home] = ()
        self._known: dict[str, list[SourceRoot]] = {}  # By agent.

    def find(self, settings: Settings, platform: str = "all") -> list[SourceRoot]:
        """Lists the roots, whether or not they exist."""
        if settings.homes != self._homes:
            self._homes, self._known = settings.homes, {}
        for agent in _agents(platform):
            if agent.name not in self._known or agent.name in _CONFIGURED:
                self._known[agent.name] = [root for store in agent.stores for root in self._roots_of(agent, store)]
        return [root for agent in _agents(platform) for root in self._known[agent.name]]

    def _roots_of(self, agent: Agent, store: StoreSpec) -> list[SourceRoot]:
        paths: dict[str, dict[str, str]] = {path: {} for path in store.roots(self._environment)}
        for home in self._homes:
            for system in ("linux", "darwin", "win32"):  # A synced home may come from any of them.
                far = Environment({"HOME": home.folder, "USERPROFILE": home.folder, **home.variables}, system)
                paths |= {path: home.mapping for path in store.roots(far) if not paths.get(path)}
        return [SourceRoot(agent, store, path, mapping) for path, mapping in paths.items()]


def project_roots(projects: list[str], platform: str) -> Iterator[SourceRoot]:
    """Yields the stores that lie in a project's own folder."""
    for agent in _agents(platform):
        for store in agent.stores:
            for project in dict.fromkeys(projects) if store.in_project else ():
                yield SourceRoot(agent, store, os.path.join(project, os.path.normpath(store.in_project or "")), {})


def _agents(platform: str) -> list[Agent]:
    return list(AGENTS.values()) if platform == "all" else [AGENTS[platform]]


def _stores_of(agent: Agent) -> list[StoreSpec]:
    return [*agent.stores, *([KEPT_STORES[agent.name]] if agent.retention else [])]


def _unpickle(name: str, store: int, path: str, mapping: dict[str, str]) -> SourceRoot:
    return SourceRoot(AGENTS[name], _stores_of(AGENTS[name])[store], path, mapping)
