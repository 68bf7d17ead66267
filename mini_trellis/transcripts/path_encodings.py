"""Reads what agents encode in paths: a project's folder as a URI, a slug or a hash, and Codex's reverts."""

import os
from collections.abc import Collection

_THREAD_START = len("rollout-2026-03-01T12-00-00-")


def slug(path: str) -> str:
    """Returns Cursor's name for a project. Only ASCII letters and digits stay, so two projects can share a name."""
    name = "-".join("".join(each if each.isascii() and each.isalnum() else " " for each in path).split())
    return name[0].lower() + name[1:] if name[1:2] == "-" else name  # A drive letter comes in either case.


def md5(path: str) -> str:
    return _hashed("md5", path)


def sha256(path: str) -> str:
    return _hashed("sha256", path)


def short_sha256(path: str) -> str:
    return sha256(path)[:32]


def _hashed(algorithm: str, path: str) -> str:
    import hashlib  # It loads OpenSSL, and few stores name their folders by a hash.

    return hashlib.new(algorithm, os.fsencode(path), usedforsecurity=False).hexdigest()


def unquoted(text: str) -> str:
    if "%" not in text:
        return text
    from urllib.parse import unquote

    return unquote(text)


def folder_of(uri: object) -> str | None:
    """Returns the path in a `file://` or `vscode-remote://` URI."""
    if not isinstance(uri, str) or "://" not in uri:
        return None
    scheme, _, rest = uri.partition("://")
    host, _, path = unquoted(rest).partition("/")
    if path[1:2] == ":":
        return path.replace("/", "\\")
    return f"//{host}/{path}" if scheme == "file" and host else f"/{path}"


def replaced_by_reverts(paths: Collection[str]) -> set[str]:
    """Returns the rollouts of Codex that a later one replaces.

    A revert leaves `rollout-TIME-THREAD` as it is, and goes on in a new `rollout-TIME-THREAD_ID`.
    """
    reverts = sorted(_rollout_name(path) for path in paths if path.rfind("_") > path.rfind("rollout-"))
    latest = {_thread_of(name): name for name in reverts}
    names = {path: _rollout_name(path) for path in paths} if latest else {}
    return {path for path, name in names.items() if latest.get(_thread_of(name), name) != name}


def _rollout_name(path: str) -> str:
    return path[path.rfind("rollout-") :].partition(".")[0]


def _thread_of(name: str) -> str:
    return name[_THREAD_START:].partition("_")[0]
