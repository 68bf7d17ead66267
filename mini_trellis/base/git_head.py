"""Tells whether a checkout's history has changed, from Git's files alone. Starting Git would double a recall's time."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from mini_trellis.base.environment import Environment
from mini_trellis.base.files import digest, read_bytes
from mini_trellis.base.project import GitFolders, git_folders, git_top

if TYPE_CHECKING:
    from mini_trellis.base.git_log import GitLog

_LARGEST_FILE = 256 * 1024 * 1024  # `packed-refs` has a line for every tag and remote branch.
_DEEPEST_SYMBOLIC_REF = 5


class Head:
    """A project's HEAD as one operation sees it. Its notes and commits share the log, so Git goes through that once."""

    def __init__(self, root: str, environment: Environment) -> None:
        self.state = head_state(root, environment.home)
        self._root = root
        self._environment = environment

    @cached_property
    def log(self) -> "GitLog":
        from mini_trellis.base.git_log import GitLog  # It loads `subprocess`.

        return GitLog(self._root, self._environment)


def head_state(root: str, home: str) -> str:
    """Returns a text that changes whenever the commits below HEAD do. It is empty where there are none."""
    top = git_top(root, home)
    folders = git_folders(top) if top else None
    if not folders:
        return ""
    head = _resolve_head(folders) or _reftable_state(folders)
    shallow = _read(folders.common, "shallow")  # Deepening a shallow clone adds commits and leaves HEAD alone.
    return f"{head} {digest(shallow.hex())}" if head and shallow else head


def shallow_commits(root: str, home: str) -> set[str]:
    """Lists the oldest commits of a shallow clone. Git shows each as if it had added every file."""
    folders = git_folders(git_top(root, home) or root)
    return set(_read(folders.common, "shallow").decode(errors="replace").split()) if folders else set()


def _resolve_head(folders: GitFolders) -> str:
    """Follows HEAD to a hash, as gitrepository-layout(5) describes."""
    value = _read(folders.own, "HEAD").strip()
    for _ in range(_DEEPEST_SYMBOLIC_REF):
        if not value.startswith(b"ref:"):
            return value.decode() if len(value) in (40, 64) and value.isalnum() else ""
        name = value.removeprefix(b"ref:").strip()
        if not name.startswith(b"refs/") or b".." in name or b"\0" in name:
            break
        value = _read(folders.common, os.fsdecode(name)).strip() or _packed(folders.common, name)
    return ""


def _packed(common: str, name: bytes) -> bytes:
    before, found, _ = _read(common, "packed-refs").partition(b" %b\n" % name)
    return before.rpartition(b"\n")[2] if found else b""


def _reftable_state(folders: GitFolders) -> str:
    """With the reftable format, every change of a ref adds a table to one of these lists."""
    tables = b"".join(_read(folder, "reftable/tables.list") for folder in folders)
    return digest(tables.hex()) if tables else ""


def _read(folder: str, name: str) -> bytes:
    try:
        return read_bytes(os.path.join(folder, name), _LARGEST_FILE)
    except OSError:
        return b""
