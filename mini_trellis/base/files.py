"""Reads and writes files safely. Every file that we open goes through here."""

import os
import stat
import sys
from _blake2 import blake2b  # `hashlib` gives this very function, but takes 2 ms to load OpenSSL first.
from collections.abc import Iterable
from contextlib import suppress
from io import DEFAULT_BUFFER_SIZE, BufferedReader, FileIO

DRAFT_SUFFIX = ".mini-trellis-draft"

_NO_WAITING = getattr(os, "O_NONBLOCK", 0)


class RefusedFileError(OSError):
    """The path is not a regular file, or the file is too large. `strerror` says which."""

    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"{path}: {reason}")
        self.strerror = reason

    def __str__(self) -> str:
        return str(self.args[0])


def open_regular(path: str, buffer_bytes: int = DEFAULT_BUFFER_SIZE) -> BufferedReader:
    """Opens a regular file for reading. A pipe or a device is refused, because reading one may never end."""
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise RefusedFileError(path, "not a regular file")
    file = FileIO(path, opener=lambda name, flags: os.open(name, flags | _NO_WAITING))
    if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):  # It was replaced between the two looks.
        file.close()
        raise RefusedFileError(path, "not a regular file")
    return BufferedReader(file, buffer_bytes)


def read_bytes(path: str, limit: int) -> bytes:
    """Reads the whole of a regular file that has at most `limit` bytes."""
    with open_regular(path) as file:
        if os.fstat(file.fileno()).st_size > limit:
            raise RefusedFileError(path, f"over the limit of {limit:,} bytes")
        return file.read()


def write_atomically(path: str, pieces: Iterable[bytes], durable: bool = False, private: bool = True) -> None:
    """Replaces a file in one step. With `durable`, the new content also survives a power cut.

    A file that is not `private` keeps its mode and its owner. If we may not give it that owner, this raises
    `PermissionError` and changes nothing.
    """
    draft = f"{path}.{os.urandom(4).hex()}{DRAFT_SUFFIX}"
    old = os.stat(path) if not private and os.path.exists(path) else None
    mode = 0o600 if private or old else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if old and sys.platform != "win32":
                new = os.fstat(file.fileno())
                if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
                    os.fchown(file.fileno(), old.st_uid, old.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
            file.writelines(pieces)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.remove(draft)
        raise


def make_private(folder: str, top: str) -> None:
    """Creates a folder at or below `top`, which only its owner may enter."""
    os.makedirs(top, 0o700, exist_ok=True)
    if os.stat(top).st_mode & 0o077:
        os.chmod(top, 0o700)
    os.makedirs(folder, 0o700, exist_ok=True)


def names_in(folder: str) -> list[str]:
    """Lists a folder. One that is missing or cannot be read counts as empty."""
    try:
        return os.listdir(folder)
    except OSError:
        return []


def size_on_disk(folder: str) -> int:
    """Adds up the sizes of the files below a folder."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.path.getsize(os.path.join(parent, name))
    return total


def digest(text: str, digits: int = 16) -> str:
    """Gives a short name for a long key. Stored files are named by it, so it must never change."""
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).hexdigest()[:digits]
