"""`mem forget`: erasing sessions from every file of ours, and keeping them out. The agents' own files stay."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from filelock import FileLock

from mini_trellis.errors import UsageError
from mini_trellis.indexers.folders import erase_indexes, make_private
from mini_trellis.indexers.history import HISTORY_FAMILY
from mini_trellis.indexers.kept import EXPIRED, HIDDEN, LIVE, KeptCopy, all_copies, move_copy, write_atomically
from mini_trellis.indexers.notes import notes_family
from mini_trellis.indexers.policy import Policy, forget_list_path, turn_mark
from mini_trellis.indexers.project import checkouts
from mini_trellis.indexers.scope import Scope
from mini_trellis.indexers.settings import load_settings
from mini_trellis.recall.conversations import Conversations
from mini_trellis.recall.corpus import Corpus
from mini_trellis.recall.refs import TurnRef, parse_ref, short_id
from mini_trellis.recall.results import Forgetting
from mini_trellis.recall.resume import named_session
from mini_trellis.recall.sessions import Stored, distinct_sessions, whole_turns
from mini_trellis.transcripts.model import Session, Turn

Confirm = Callable[[Forgetting], bool] | None


def forget(corpus: Corpus, session: str | None, project: str | None, undo: bool, confirm: Confirm) -> Forgetting | None:
    if bool(session) == bool(project):
        raise UsageError("forget needs either a session's id or --project PATH")
    if project:
        folder = os.path.realpath(os.path.join(corpus.cwd, corpus.environment.expand(project)))
        return _restore_project(corpus, folder) if undo else _forget_project(corpus, folder, confirm)
    assert session
    return _restore_session(corpus, session) if undo else _forget_session(corpus, session, confirm)


def _forget_session(corpus: Corpus, name: str, confirm: Confirm) -> Forgetting | None:
    try:
        plan, marks = _plan_from_index(corpus, name)
    except UsageError:  # hidden, excluded, or in a store that is gone: only our copies know it
        found = _plan_from_copies(corpus, name)
        if not found:
            raise
        plan, marks = found
    if confirm and not confirm(plan):
        return None
    with _forget_list(corpus) as forgotten:
        forgotten["sessions"][plan["sessions"][0]] = {"sessions": plan["sessions"], "turns": sorted(marks)}
    _erase(corpus)
    return plan


def _plan_from_index(corpus: Corpus, name: str) -> tuple[Forgetting, set[str]]:
    """Also the marks of the turns that forks must lose. What this session itself inherited stays with its parent."""
    chosen = named_session(corpus, name)
    conversations = Conversations(corpus, chosen.agent.name, None, "", everywhere=True)
    session = conversations.choose(chosen.id)
    family = [session, *conversations.descendants(session)]
    marks = {mark for member in family for mark in _own_marks(member)}
    only = [member for member in family if member.shelf.location.expired]
    began = session.record.created or 0
    for other in conversations.sessions:
        is_earlier = (other.record.created or 0) < began
        may_share = other.shelf.place == session.shelf.place and (other.record.updated or 0) >= began
        if other not in family and may_share and (is_earlier or other.shelf.location.expired):
            if is_earlier:
                marks -= _own_marks(other)
            elif marks & _own_marks(other, inherited_too=True):
                only.append(other)
    marks |= {turn_mark(member.record.title, None) for member in family if member.record.title}
    return {"sessions": list(map(_key, family)), "only_copies": list(map(_key, only))}, marks


def _own_marks(session: Stored, inherited_too: bool = False) -> set[str]:
    """Where no link is stored, an inherited turn shows by being older than its session."""
    began = int(session.record.created or 0)
    turns = whole_turns(session.passages())
    own = [turn for turn in turns if inherited_too or (not turn.inherited and (turn.time or 0) >= began)]
    return {turn_mark(turn.text, turn.time) for turn in own}


def _key(session: Stored) -> str:
    return f"{session.agent.name}:{session.id}"


def _plan_from_copies(corpus: Corpus, name: str) -> tuple[Forgetting, set[str]] | None:
    copies = [
        copy for copy in _copies(corpus, LIVE, EXPIRED, HIDDEN) if any(_names(key, name, True) for key in copy.sessions)
    ]
    if not copies:
        return None
    turns = [item for copy in copies for item in copy.items if isinstance(item, Turn) and not item.inherited]
    key = next(key for key in copies[0].sessions if _names(key, name, True))
    only = [key] if any(copy.is_only_copy for copy in copies) else []
    return {"sessions": [key], "only_copies": only}, {turn_mark(turn.text, turn.time) for turn in turns}


def _forget_project(corpus: Corpus, folder: str, confirm: Confirm) -> Forgetting | None:
    folders = checkouts(folder, corpus.environment)
    sessions = distinct_sessions(corpus.history_in(Scope(folders, folders)))
    ours = [copy for copy in _copies(corpus, LIVE, EXPIRED, HIDDEN) if copy.lies_in(folders)]
    only = [name for copy in ours if copy.is_only_copy for name in copy.sessions]
    names = [*map(_key, sessions), *(name for copy in ours for name in copy.sessions)]
    if not names and not os.path.isdir(folder):
        raise UsageError(f"no project or session is known at {folder}; `mini-trellis mem projects` lists them")
    plan: Forgetting = {"project": folder, "sessions": list(dict.fromkeys(names)), "only_copies": only}
    if confirm and not confirm(plan):
        return None
    with _forget_list(corpus) as forgotten:
        forgotten["projects"][folder] = folders
    _erase(corpus, *map(notes_family, folders))
    return plan


def _restore_session(corpus: Corpus, name: str) -> Forgetting:
    hidden = [copy for copy in _copies(corpus, HIDDEN) if any(_names(each, name, True) for each in copy.sessions)]
    for copy in hidden:
        move_copy(copy.path, EXPIRED)
    restored = [each for copy in hidden for each in copy.sessions]
    if not hidden:
        with _forget_list(corpus) as forgotten:
            keys = [key for key in forgotten["sessions"] if _names(key, name, True)]
            keys = keys or [key for key in forgotten["sessions"] if _names(key, name, False)]
            if len(keys) != 1:
                raise UsageError(
                    f"{name} is not one forgotten or hidden session; see {forget_list_path(corpus.environment)}"
                )
            restored = forgotten["sessions"].pop(keys[0])["sessions"]
    return {"sessions": restored, "only_copies": []}


def _restore_project(corpus: Corpus, folder: str) -> Forgetting:
    hidden = [copy for copy in _copies(corpus, HIDDEN) if copy.lies_in([folder])]
    with _forget_list(corpus) as forgotten:
        if not forgotten["projects"].pop(folder, None) and not hidden:
            raise UsageError(f"{folder} is not a forgotten project; see {forget_list_path(corpus.environment)}")
    for copy in hidden:
        move_copy(copy.path, EXPIRED)
    return {"project": folder, "sessions": [name for copy in hidden for name in copy.sessions], "only_copies": []}


def _names(key: str, name: str, exactly: bool) -> bool:
    """Whether what was typed means `agent:id`."""
    agent, _, session = key.partition(":")
    if isinstance(ref := parse_ref(name), TurnRef):
        return (ref.agent, ref.session) == (agent, short_id(session))
    return name in (key, session) or (not exactly and session.startswith(name))


def _copies(corpus: Corpus, *states: str) -> Iterator[KeptCopy]:
    return (KeptCopy(path) for path in all_copies(corpus.environment, *states))


@contextmanager
def _forget_list(corpus: Corpus) -> Iterator[dict[str, Any]]:
    environment, path = corpus.environment, forget_list_path(corpus.environment)
    make_private(environment.data, environment.data)
    with FileLock(f"{path}.lock"):
        forgotten = Policy(environment, load_settings(environment)).forgotten
        yield forgotten
        write_atomically(path, [json.dumps(forgotten).encode()], durable=True)


def _erase(corpus: Corpus, *notes: str) -> None:
    """The list is saved first, so whatever is indexed from here on leaves the text out."""
    policy = Policy(corpus.environment, load_settings(corpus.environment))
    erase_indexes(corpus.environment, (HISTORY_FAMILY, *notes))
    for copy in _copies(corpus, LIVE, EXPIRED, HIDDEN):
        kept: list[Session | Turn] = []
        dropping = whole = copy.lies_in(policy.forgotten_folders) or not copy.path.endswith(".jsonl")
        for item in copy.items:
            if isinstance(item, Session):
                dropping = whole or policy.forgets_session(copy.agent, item) or (dropping and not item.cwd)
                if item.title and policy.forgets_title(item.title):
                    item.title, copy.altered = None, True
            if not dropping and (isinstance(item, Session) or not policy.forgets_turn(item.text, item.time)):
                kept.append(item)
        if whole or copy.altered or len(kept) < len(copy.items):
            copy.replace(kept)
