"""Defines a row of the registry, and the protocol that its reader module follows."""

from collections.abc import Callable, Collection, Iterator
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol

from mini_trellis.base.environment import Environment
from mini_trellis.transcripts.model import Session, Turn

if TYPE_CHECKING:  # A call that finds nothing changed never loads the code that reads.
    from mini_trellis.transcripts.source import Source


class Reader(Protocol):
    """A module in `readers`. Only `read` is required."""

    def read(self, source: "Source") -> Iterator[Session | Turn]:
        """Yields a `Session` as early as possible, then its turns in order.

        Discovery stops at the first `Session` with a folder, so reaching it must be cheap.
        """

    def sessions(self, source: "Source") -> Iterator[tuple[Session, object]]:
        """Lists a database's sessions, each with a plain value that changes when the session does."""

    def titles(self, root: str) -> dict[str, str]:
        """Returns titles by session id, for an agent that keeps them in one file apart from its transcripts."""


def _no_roots(_: Environment) -> list[str]:
    return []


class StoreSpec(NamedTuple):
    """One place and format in which an agent keeps conversations.

    reader      the module in `readers`
    roots       the folders to look in, existing or not; a server asks once, unless the store is `configured`
    patterns    transcripts below a root: `/`-separated names with at most one `*` each, or `**` for any depth.
                With none, each root is itself the file
    configured  `roots` reads the agent's settings, so its answer may change
    resumable   the files are only ever appended to, and the reader keeps what it must remember in `Source.state`
    database    each file holds many sessions: the reader has `sessions`, and `read` is given one in `Source.key`
    grouped     each folder directly below a root belongs to one project or session, so others' can be skipped
    encode      for stores that record no folder: the `Session.place` that a project's path would have
    in_project  the store is this path in the project's folder, and `roots` is unused
    in_editor   its sessions belong to the agent's editor, so `Agent.resume` cannot reopen them
    titles_file the file beside a root that holds every session's name, which the reader's `titles` reads
    replaced    picks, by their names alone, the transcripts that a later one replaces
    exports     its sessions are copies of other agents' sessions, which `Session.copy_of` names
    """

    reader: str
    roots: Callable[[Environment], list[str]] = _no_roots
    patterns: tuple[str, ...] = ()
    configured: bool = False
    resumable: bool = False
    database: bool = False
    grouped: bool = False
    encode: Callable[[str], str] | None = None
    in_project: str | None = None
    in_editor: bool = False
    titles_file: str | None = None
    replaced: Callable[[Collection[str]], set[str]] | None = None
    exports: bool = False

    def load(self) -> Reader:
        """Imports the store's reader."""
        reader: Reader = import_module(f"mini_trellis.transcripts.readers.{self.reader}")
        return reader


class Agent(NamedTuple):
    """One row of the registry.

    name         what `--platform` takes and hits show
    variables    every variable that `roots` reads; the launcher forwards these, and no others, to the watcher
    resume       the command that reopens a session, with `{id}` and `{path}` filled in; empty if there is none
    recorded     the reader was checked against files written by the real client, not only against a description
    retention    for an agent that deletes old transcripts: after how many days, given a store's root
    session_var  the variable in which the agent tells its shell commands the current session's id
    records_late a tool call reaches the transcript only after it has returned
    """

    name: str
    label: str
    stores: tuple[StoreSpec, ...]
    variables: tuple[str, ...] = ()
    resume: tuple[str, ...] = ()
    recorded: bool = False
    retention: Callable[[str], float] | None = None
    session_var: str | None = None
    records_late: bool = False
