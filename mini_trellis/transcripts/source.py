"""One transcript as a reader sees it: its records, where reading stopped, and what went wrong."""

from __future__ import annotations

import orjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    Json = dict[str, Any]


class UnreadableError(Exception):
    """The source as a whole cannot be read: encrypted, of an unknown schema, or past a limit."""


class Source:
    """`offset` and `state` are saved with the index and handed back when a resumable file has grown.

    `state` holds plain values only, and no text of the conversation: it is stored unredacted.
    """

    def __init__(self, path: str, root: str, key: str = "", offset: int = 0, state: Json | None = None) -> None:
        self.path = path
        self.root = root
        self.key = key
        self.offset = offset
        self.state: Json = state or {}
        self.companions: list[str] = []
        self.problems: list[str] = []
        self.expects_turns = True

    def depends_on(self, path: str) -> str:
        """Have this source read again when another file or folder changes, appears or goes."""
        self.companions.append(path)
        return path

    def report(self, problem: str) -> None:
        """Name something that was skipped, for `mem status`. The text must not quote the conversation."""
        self.problems.append(problem)

    def nothing_to_read(self) -> None:
        """Say that having no turns is normal here (a warm-up, a replaced copy), so that it is no warning."""
        self.expects_turns = False

    def records(self, skip: Callable[[bytes], bool] | None = None) -> Iterator[Json]:
        """Stream the JSON objects of whole lines from `offset` on. `skip` spares a line from being parsed."""
        with open(self.path, "rb") as file:
            file.seek(self.offset)
            for line in file:
                if not line.endswith(b"\n"):
                    return
                self.offset += len(line)
                if not (skip and skip(line)):
                    yield orjson.loads(line)
