"""Who is working in this checkout, and their folder of journals. The hook imports this, so it stays light."""

from __future__ import annotations

import os
import time

from mini_trellis.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

DEVELOPER_FILE = ".trellis/.developer"
WORKSPACE = ".trellis/workspace"

_INDEX = """\
# Workspace Index - {name}

`mini-trellis mem remember` rewrites the three marked blocks. Text outside them is yours.

## Current Status

<!-- @@@auto:current-status -->
- **Active File**: `journal-1.md`
- **Total Sessions**: 0
- **Last Active**: -
<!-- @@@/auto:current-status -->

## Active Documents

<!-- @@@auto:active-documents -->
| File | Lines | Status |
|------|-------|--------|
| `journal-1.md` | ~1 | Active |
<!-- @@@/auto:active-documents -->

## Session History

<!-- @@@auto:session-history -->
| # | Date | Title | Commits | Branch |
|---|------|-------|---------|--------|
<!-- @@@/auto:session-history -->
"""


def read_developer(root: str | Path) -> str | None:
    try:
        with open(os.path.join(root, DEVELOPER_FILE), encoding="utf-8-sig", errors="replace") as file:
            lines = [line.partition("=") for line in file]
    except OSError:
        return None
    return next((value.strip() for key, _, value in lines if key.strip().lower() == "name"), None) or None


def developer_text(name: str) -> str:
    return f"name={checked_name(name)}\ninitialized_at={time.strftime('%Y-%m-%dT%H:%M:%S')}\n"


def write_developer(root: Path, name: str) -> None:
    if read_developer(root) != name:
        text = developer_text(name)
        (root / DEVELOPER_FILE).parent.mkdir(exist_ok=True)
        (root / DEVELOPER_FILE).write_bytes(text.encode())


def checked_name(name: str) -> str:
    """The name becomes a folder that is searched, on every system that clones the project."""
    forbidden = not name.isprintable() or any(character in '/\\:*?"<>|' for character in name)
    if forbidden or name != name.strip() or name.startswith(".") or not 0 < len(name.encode()) < 256:
        raise UsageError(f"{name!r} cannot name a folder of journals. Choose another with `mini-trellis init -u NAME`.")
    return name


def journal_heading(name: str, part: int) -> str:
    return f"# Journal - {name} (Part {part})\n"


def empty_index(name: str) -> str:
    return _INDEX.format(name=name)


def journal_parts(folder: str | Path) -> list[int]:
    """The N of each `journal-N.md` in a developer's folder, rising. The last is the active journal."""
    names = os.listdir(folder) if os.path.isdir(folder) else []
    numbers = [name[8:-3] for name in names if name.startswith("journal-") and name.endswith(".md")]
    return sorted(int(number) for number in numbers if number.isdecimal() and str(int(number)) == number)


def missing_workspace_files(root: Path, name: str) -> dict[str, str]:
    """The text of each file that the developer's folder lacks, by root-relative path."""
    folder = f"{WORKSPACE}/{checked_name(name)}"
    files = {} if os.path.lexists(root / folder / "index.md") else {f"{folder}/index.md": empty_index(name)}
    if not journal_parts(root / folder):
        files[f"{folder}/journal-1.md"] = journal_heading(name, 1)
    return files


def ensure_workspace(root: Path, name: str) -> None:
    for path, text in missing_workspace_files(root, name).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())
