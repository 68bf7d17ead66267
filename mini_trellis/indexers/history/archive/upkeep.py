"""Brings every kept copy into line with the forget list, the rules for secrets and the current format."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress

from mini_trellis.base.config import Settings
from mini_trellis.base.environment import Environment
from mini_trellis.base.files import make_private, write_atomically
from mini_trellis.base.identity.projects import Projects
from mini_trellis.base.paths import is_within, native_path, resolved
from mini_trellis.indexers.history.archive.layout import (
    STATES,
    SUFFIX,
    all_copies,
    folder_name,
    kept_folder,
    record_root,
)
from mini_trellis.indexers.history.exclusions import Exclusions
from mini_trellis.indexers.history.forget_list import forget_list_path
from mini_trellis.indexers.history.roots import ENCODED, KEPT_STORES, HomeRoots, SourceRoot
from mini_trellis.indexers.history.spellings import Subtrees
from mini_trellis.indexers.redaction import RULES_VERSION
from mini_trellis.indexers.redaction.scan import redact
from mini_trellis.transcripts.model import Session, Turn
from mini_trellis.transcripts.readers.kept import KeptCopy, encode_header, encode_items, load
from mini_trellis.transcripts.registry import AGENTS
from mini_trellis.transcripts.source import Item, UnreadableError

_OLD_SUFFIX = ".jsonl"


@contextmanager
def archive_lock(environment: Environment, seconds: float = -1) -> Iterator[None]:
    """Keeps other processes from changing the forget list or erasing copies. After `seconds`, raises `TimeoutError`."""
    from filelock import FileLock  # It takes as long to import as a recall takes.

    make_private(environment.data, environment.data)
    with FileLock(f"{forget_list_path(environment)}.lock", timeout=seconds):
        yield


def update_copies(
    environment: Environment, settings: Settings, exclusions: Exclusions, skipped: Collection[str] = ()
) -> dict[str, str]:
    """Erases what is forgotten, redacts by newer rules, and converts older formats, in all but the `skipped` copies.

    Returns the copies that could not be written, each with the reason. The caller holds the archive's lock.
    """
    is_forgotten = lying_in(environment, settings, exclusions.forgotten_folders)
    failures = {}
    for path in all_copies(environment, *STATES):
        try:
            if not path.endswith((SUFFIX, _OLD_SUFFIX)):
                os.remove(path)  # It is a draft that a crash left. A writer that still needs it tries again.
            elif path not in skipped:
                copy = load(path)
                _update(copy, [] if is_forgotten(copy) else _remembered(copy, exclusions), exclusions)
        except (FileNotFoundError, UnreadableError):
            continue
        except OSError as error:
            failures[path] = error.strerror or str(error)
    return failures


def readable_copies(environment: Environment, *states: str) -> Iterator[KeptCopy]:
    for path in all_copies(environment, *states):
        with suppress(OSError, UnreadableError):
            yield load(path)


def lying_in(environment: Environment, settings: Settings, folders: list[str]) -> Callable[[KeptCopy], bool]:
    """Returns a test of whether a copy belongs to some folders, by the key it was given or by today's path mapping."""
    subtrees, projects = Subtrees(folders), Projects(environment)
    roots = {kept_folder(environment, root).path: root for root in HomeRoots(environment).find(settings)}

    def lies_in(copy: KeptCopy) -> bool:
        agent, key = copy.header.agent, copy.header.place
        if not folders or agent not in KEPT_STORES:
            return False
        root = roots.get(_folder_of(copy)) or SourceRoot(AGENTS[agent], KEPT_STORES[agent], "", {})
        cwds = [native_path(root.localise(session.cwd)) for session in copy.sessions if session.cwd][:1]
        places = [key, *filter(None, map(resolved, cwds))]
        places = [projects.filed_under(place, copy.sighting.modified) for place in places]
        is_spelled = key.startswith(ENCODED) and subtrees.hold(key, root)
        return is_spelled or any(is_within(place, folder) for place in places for folder in folders)

    return lies_in


def _remembered(copy: KeptCopy, exclusions: Exclusions) -> list[Item]:
    """Returns a copy's items, less those that are forgotten."""
    agent = copy.header.agent
    kept: list[Item] = []
    forgotten: set[str] = set()
    current, origins = "", dict[str, str | None]()
    for item in copy.items:
        if isinstance(item, Session):
            current = item.id
            origins[current] = item.forked_from or origins.get(current)
            if exclusions.forgets_session(agent, item):
                forgotten.add(current)
            if current not in forgotten:
                kept.append(item._replace(title=None) if item.title and exclusions.forgets_title(item.title) else item)
        elif current not in forgotten and not exclusions.forgets_turn(agent, item, origins.get(current)):
            kept.append(item)
    return kept


def _update(copy: KeptCopy, items: list[Item], exclusions: Exclusions) -> None:
    is_outdated = copy.header.rules != RULES_VERSION or not copy.path.endswith(SUFFIX)
    # Writing a damaged copy again would drop what a person might still recover from it, so only forgetting does.
    if items == copy.items and (copy.is_damaged or not is_outdated):
        return
    if is_outdated:
        _record_root_of(copy)
        items = _remembered(copy._replace(items=[_redacted(item) for item in items]), exclusions)
    target = copy.path
    if not target.endswith(SUFFIX):
        target = copy.path.removesuffix(_OLD_SUFFIX) + SUFFIX
        if os.path.exists(target) and load(target).items != items:  # An older release has written to it since.
            target = f"{copy.path.removesuffix(_OLD_SUFFIX)}-{os.urandom(4).hex()}{SUFFIX}"
    has_turns = any(isinstance(item, Turn) for item in items)
    if has_turns:
        pieces = [encode_header(copy.header._replace(rules=RULES_VERSION)), encode_items(items, copy.sighting)]
        write_atomically(target, pieces, durable=True)
    if target != copy.path or not has_turns:
        os.remove(copy.path)


def _redacted(item: Item) -> Item:
    if isinstance(item, Session):
        return item._replace(title=item.title and redact(item.title))
    return item._replace(text=redact(item.text))


def _record_root_of(copy: KeptCopy) -> None:
    """Notes the root of a folder of version 1, which is known only by the hash in the folder's name."""
    folder, source = _folder_of(copy), copy.header.source
    for root_path in (source[:at] for at, character in enumerate(source) if character in "/\\"):
        if folder_name(copy.header.agent, root_path) == os.path.basename(folder):
            record_root(folder, root_path)


def _folder_of(copy: KeptCopy) -> str:
    return os.path.dirname(os.path.dirname(copy.path))
