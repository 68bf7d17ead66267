r"""Decides whether two recorded paths name the same folder. Only `resolved` looks at the disk.

Agents spell one folder in many ways. Codex Desktop writes `\\?\C:\x`, Git Bash `/c/x`, Cursor `/c:/x` and WSL
`/mnt/c/x`, and Gemini CLI lower-cases Windows paths. `system` is the `sys.platform` of the machine that asks.
"""

import os
import posixpath
import sys
from functools import lru_cache

_WSL_SHARES = ("//wsl$/", "//wsl.localhost/")
_MACOS_DATA_VOLUME = "/system/volumes/data/"
_MACOS_PRIVATE = ("/private/tmp/", "/private/var/", "/private/etc/")


@lru_cache(maxsize=4096)  # Each call compares the folders of all projects several times.
def path_key(path: str, system: str = sys.platform) -> str:
    """Returns a text that is equal for all spellings of a path. It is for comparing, never for opening or showing.

    A key uses `/` and has none at its end, so the key of the root folder is empty. Drives lie under `/mnt`.
    """
    key = _as_posix(path, system)
    if system == "darwin" or key.startswith("//") or _is_on_drive(key):
        key = key.lower()
    if system == "darwin":
        if f"{key}/".startswith(_MACOS_DATA_VOLUME):
            key = key[len(_MACOS_DATA_VOLUME) - 1 :]
        if f"{key}/".startswith(_MACOS_PRIVATE):
            key = key.removeprefix("/private")
    return composed(key).rstrip("/")


def is_within(path: str, folder: str, system: str = sys.platform) -> bool:
    """Tells whether a path is the folder or lies below it. An empty text is no folder, and holds nothing."""
    return bool(path and folder) and f"{path_key(path, system)}/".startswith(f"{path_key(folder, system)}/")


def relative_to(path: str, folder: str, system: str = sys.platform) -> str | None:
    """Returns the part of a path below a folder, with `/` and in the path's own case, or None if it lies elsewhere."""
    if not is_within(path, folder, system):
        return None
    depth = path_key(path, system).count("/") - path_key(folder, system).count("/")
    return "/".join(_as_posix(path, system).split("/")[-depth:]) if depth else ""


def ignores_case(folder: str, system: str = sys.platform) -> bool:
    """Tells whether names below a folder are the same in any letter case."""
    return path_key(f"{folder}/A", system).endswith("a")


def native_path(path: str, system: str = sys.platform) -> str:
    """Spells a recorded path as this system would open it. On Linux, a drive is where WSL mounts it."""
    spelled = _as_posix(path, system)
    if system != "win32":
        return spelled if path else path
    if _is_on_drive(spelled):
        return f"{spelled[5].upper()}:\\" + spelled[7:].replace("/", "\\")
    return spelled.replace("/", "\\") if spelled.startswith("//") else path


def resolved(path: str) -> str | None:
    """Returns a recorded path with its links resolved, or None if it is relative.

    On Windows, a path from Linux or macOS stays as it is. `realpath` would put it on the current drive.
    """
    local = native_path(path)
    if sys.platform == "win32" and not os.path.splitdrive(local)[0]:
        return local if local.startswith(("/", "\\")) else None
    return os.path.realpath(local) if os.path.isabs(local) else None


def composed(text: str) -> str:
    """Returns the text in Unicode form NFC. macOS may store a name decomposed, though people type it composed."""
    if text.isascii():
        return text
    from unicodedata import normalize  # An extension module that most calls never need.

    return normalize("NFC", text)


def _as_posix(path: str, system: str) -> str:
    """Spells a path as WSL would, keeping its case."""
    if system == "win32" or path.startswith(("\\\\", "//?/")) or _starts_with_drive(path.removeprefix("/")):
        path = _from_windows(path.replace("\\", "/"), system)
    elif path.startswith("//"):  # POSIX reads it as one slash.
        path = path[1:]
    return posixpath.normpath(path)


def _from_windows(path: str, system: str) -> str:
    if path.startswith(("//?/", "//./")):
        path = f"//{path[8:]}" if path[4:8].upper() == "UNC/" else path[4:]
    if path.lower().startswith(_WSL_SHARES):
        return "/" + "/".join(path.split("/")[4:])
    if _starts_with_drive(bare := path.removeprefix("/")):
        return f"/mnt/{bare[0].lower()}{bare[2:]}"
    if system == "win32" and _is_on_drive(mounted := "/mnt" + path.removeprefix("/cygdrive")):
        return mounted
    return path


def _starts_with_drive(path: str) -> bool:
    return path[1:3] in (":", ":/", ":\\") and path[0].isascii() and path[0].isalpha()


def _is_on_drive(path: str) -> bool:
    return path.startswith("/mnt/") and path[6:7] in ("", "/") and _starts_with_drive(f"{path[5:6]}:")
