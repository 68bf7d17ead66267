"""`mem forget` erases sessions from every file of ours, and keeps them out. The agents' own files stay."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from mini_trellis.base.config import load_settings
from mini_trellis.base.errors import UsageError
from mini_trellis.base.project import find_root
from mini_trellis.indexers.commits.index import commits_family
from mini_trellis.indexers.history.archive.layout import EXPIRED, HIDDEN, STATES, move_copy
from mini_trellis.indexers.history.archive.upkeep import lying_in, readable_copies
from mini_trellis.indexers.history.erasure import Traces, change_forget_list, forget_and_erase
from mini_trellis.indexers.history.exclusions import Exclusions
from mini_trellis.indexers.history.forget_list import (
    ForgetList,
    Forgotten,
    forget_list_path,
    title_tombstone,
    turn_tombstones,
)
from mini_trellis.indexers.history.partitions import Scope
from mini_trellis.indexers.notes.index import notes_family
from mini_trellis.indexers.store.generations import IndexFolder
from mini_trellis.recall.core.corpus import Corpus
from mini_trellis.recall.core.refs import TurnRef, parse_ref, short_id
from mini_trellis.recall.core.sessions import IndexedSession, distinct_sessions, whole_turns
from mini_trellis.recall.results import Forgetting, Notice
from mini_trellis.recall.sessions.listing import Conversations
from mini_trellis.recall.sessions.resume import named_session
from mini_trellis.transcripts.model import Turn
from mini_trellis.transcripts.readers.kept import KeptCopy

Confirm = Callable[[Forgetting], bool] | None


class _Erasure(NamedTuple):
    shown: Forgetting
    tombstones: set[str]  # The hashes of the sessions' turns, so that forks lose those turns too.
    cwd: str | None = None
    traces: Traces | None = None


def forget(corpus: Corpus, session: str | None, project: str | None, undo: bool, confirm: Confirm) -> Forgetting | None:
    """Forgets a session or a project, or with `undo` restores it. Returns None if `confirm` declines."""
    if bool(session) == bool(project):
        raise UsageError("forget needs either a session's id or --project PATH")
    if project:
        folder = os.path.realpath(os.path.join(corpus.cwd, corpus.environment.expand(project)))
        return _restore_project(corpus, folder) if undo else _forget_project(corpus, folder, confirm)
    assert session
    return _restore_session(corpus, session) if undo else _forget_session(corpus, session, confirm)


def _forget_session(corpus: Corpus, name: str, confirm: Confirm) -> Forgetting | None:
    erasure = _find(corpus, name)
    if confirm and not confirm(erasure.shown):
        return None
    sessions = erasure.shown["sessions"]
    forget_and_erase(
        corpus.environment, lambda forgotten: _add(forgotten, sessions[0], sessions, erasure.tombstones), erasure.traces
    )
    if erasure.cwd:
        _erase_plans(corpus, find_root(erasure.cwd, corpus.environment.home))
    return erasure.shown


def _erase_plans(corpus: Corpus, root: str) -> None:
    """Takes a forgotten session's plan or summary out of its project's notes, if those are indexed."""
    if IndexFolder(corpus.environment, notes_family(root)).in_cache_now():
        corpus.notes() if root == corpus.root else corpus.notes_of(root)


def _add(forgotten: ForgetList, key: str, sessions: list[str], tombstones: Iterable[str]) -> None:
    known = forgotten.sessions.get(key, Forgotten([], []))
    forgotten.sessions[key] = Forgotten(
        list(dict.fromkeys(known.sessions + sessions)), sorted({*known.tombstones, *tombstones})
    )


def _find(corpus: Corpus, name: str) -> _Erasure:
    """Finds a session in the index or, if it is hidden, excluded or in a store that is gone, in our other files."""
    warnings: list[Notice] = []
    try:
        return _find_in_index(corpus.warning_to(warnings.append), name)
    except UsageError:
        if not (erasure := _find_in_copies(corpus, name) or _find_in_forget_list(corpus, name)):
            raise
        warnings.clear()
        return erasure
    finally:
        for warning in warnings:
            corpus.warn(warning)


def _find_in_index(corpus: Corpus, name: str) -> _Erasure:
    chosen = named_session(corpus, name)
    conversations = Conversations(corpus, corpus.history(everywhere=True, platform=chosen.agent.name))
    session = conversations.choose(chosen.id)
    family = [session, *conversations.descendants(session)]
    tombstones = {tombstone for member in family for tombstone in _own_tombstones(member)}
    only_copies = [member for member in family if member.expired]
    began = session.record.created or 0
    for other in conversations.sessions:
        may_share = (
            other.partition.project_key == session.partition.project_key and (other.record.updated or 0) >= began
        )
        if not may_share or other in family:
            continue
        if (other.record.created or 0) < began:  # What this session inherited stays with its parent.
            tombstones -= _own_tombstones(other)
        elif other.expired and tombstones & turn_tombstones(whole_turns(other.passages())):
            only_copies.append(other)
    tombstones |= {title_tombstone(title) for member in family if (title := member.title)}
    traces = Traces(corpus.history_index.index, [passage for member in family for passage in member.passages()])
    return _Erasure(
        {"sessions": list(map(_name, family)), "only_copies": list(map(_name, only_copies))},
        tombstones,
        session.cwd,
        traces,
    )


def _own_tombstones(session: IndexedSession) -> set[str]:
    """Hashes the turns that a session did not inherit. Where no link says so, an inherited turn is older than it."""
    began = int(session.record.created or 0)
    turns = whole_turns(session.passages())
    return turn_tombstones(turn for turn in turns if not turn.inherited and (turn.time or 0) >= began)


def _find_in_copies(corpus: Corpus, name: str) -> _Erasure | None:
    copies = _family_copies(corpus, name, *STATES)
    if not any(_means(name, each) for each in _names(copies)):
        return None
    turns = (item for copy in copies for item in copy.items if isinstance(item, Turn) and not item.inherited)
    titles = {title_tombstone(session.title) for copy in copies for session in copy.sessions if session.title}
    shown: Forgetting = {"sessions": _names(copies), "only_copies": _only_copies(copies)}
    return _Erasure(shown, turn_tombstones(turns) | titles, copies[0].sessions[0].cwd)


def _find_in_forget_list(corpus: Corpus, name: str) -> _Erasure | None:
    """Finds a session that was forgotten before, so that an erasure which failed can be tried again."""
    forgotten = Exclusions(corpus.environment, load_settings(corpus.environment)).forgotten
    keys = _keys_for(name, forgotten)
    return (
        _Erasure({"sessions": forgotten.sessions[keys[0]].sessions, "only_copies": []}, set())
        if len(keys) == 1
        else None
    )


def _forget_project(corpus: Corpus, folder: str, confirm: Confirm) -> Forgetting | None:
    folders = corpus.folders(folder)
    history = corpus.history_in(Scope(folders, folders))
    if history.saw_new_folders:  # They may include another clone.
        folders = corpus.folders(folder)
        history = corpus.history_in(Scope(folders, folders))
    sessions = distinct_sessions(history)
    copies = _copies_in(corpus, folders, *STATES)
    names = list(dict.fromkeys([*map(_name, sessions), *_names(copies)]))
    if not names and not os.path.isdir(folder):
        raise UsageError(f"no project or session is known at {folder}; `mini-trellis mem projects` lists them")
    shown: Forgetting = {"project": folder, "sessions": names, "only_copies": _only_copies(copies)}
    if confirm and not confirm(shown):
        return None

    def add_project(forgotten: ForgetList) -> None:
        forgotten.projects[folder] = folders
        _add(forgotten, folder, names, ())

    indexes = (*map(notes_family, folders), *map(commits_family, folders))
    forget_and_erase(corpus.environment, add_project, other_indexes=indexes)
    return shown


def _restore_session(corpus: Corpus, name: str) -> Forgetting:
    hidden = _family_copies(corpus, name, HIDDEN)
    for copy in hidden:
        move_copy(copy.path, EXPIRED)
    if hidden:
        return {"sessions": _names(hidden), "only_copies": []}

    def remove_session(forgotten: ForgetList) -> list[str]:
        keys = _keys_for(name, forgotten)
        if len(keys) != 1:
            raise UsageError(
                f"{name} is not one forgotten or hidden session; see {forget_list_path(corpus.environment)}"
            )
        return forgotten.sessions.pop(keys[0]).sessions

    return {"sessions": change_forget_list(corpus.environment, remove_session), "only_copies": []}


def _restore_project(corpus: Corpus, folder: str) -> Forgetting:
    folders = corpus.folders(folder)
    hidden = _copies_in(corpus, folders, HIDDEN)

    def remove_project(forgotten: ForgetList) -> None:
        names = [name for name in folders if name in forgotten.projects]  # It may have moved since.
        for name in names:
            forgotten.sessions.pop(name, None)
            del forgotten.projects[name]
        if not names and not hidden:
            raise UsageError(f"{folder} is not a forgotten project; see {forget_list_path(corpus.environment)}")

    change_forget_list(corpus.environment, remove_project)
    for copy in hidden:
        move_copy(copy.path, EXPIRED)
    return {"project": folder, "sessions": _names(hidden), "only_copies": []}


def _family_copies(corpus: Corpus, name: str, *states: str) -> list[KeptCopy]:
    """Returns the copies of a session, then those of its sub-agents."""
    own, below = [], []
    for copy in readable_copies(corpus.environment, *states):
        if any(_means(name, each) for each in copy.names):
            own.append(copy)
        elif any(each.parent_id and _means(name, f"{copy.header.agent}:{each.parent_id}") for each in copy.sessions):
            below.append(copy)
    return own + below


def _copies_in(corpus: Corpus, folders: list[str], *states: str) -> list[KeptCopy]:
    lies_in = lying_in(corpus.environment, load_settings(corpus.environment), folders)
    return list(filter(lies_in, readable_copies(corpus.environment, *states)))


def _name(session: IndexedSession) -> str:
    return f"{session.agent.name}:{session.id}"


def _names(copies: list[KeptCopy]) -> list[str]:
    return list(dict.fromkeys(name for copy in copies for name in copy.names))


def _only_copies(copies: list[KeptCopy]) -> list[str]:
    return _names([copy for copy in copies if not os.path.exists(copy.header.source)])


def _keys_for(typed: str, forgotten: ForgetList) -> list[str]:
    """Returns the forgotten sessions that an id means or, failing that, that it is the start of."""
    keys = [key for key in forgotten.sessions if key not in forgotten.projects]
    return [key for key in keys if _means(typed, key)] or [
        key for key in keys if key.partition(":")[2].startswith(typed)
    ]


def _means(typed: str, name: str) -> bool:
    """Tells whether what was typed means the session `agent:id`."""
    agent, _, session = name.partition(":")
    if isinstance(ref := parse_ref(typed), TurnRef):
        return (ref.agent, ref.session) == (agent, short_id(session))
    return typed in (name, session)
