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
from mini_trellis.indexers.project import checkouts, is_within
from mini_trellis.indexers.scope import Scope
from mini_trellis.indexers.settings import load_settings
from mini_trellis.recall.conversations import Conversations
from mini_trellis.recall.corpus import Corpus
from mini_trellis.recall.refs import TurnRef, parse_ref, short_id
from mini_trellis.recall.results import Forgetting
from mini_trellis.recall.resume import named_session
from mini_trellis.recall.sessions import distinct_sessions, whole_turns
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
    hidden = [(each, copy) for copy in _copies(corpus, HIDDEN) for each in copy.sessions if _names(each, name, True)]
    if hidden:
        key, copy = hidden[0]
        family, only = [key], [key]
        marks = {
            turn_mark(item.text, item.time) for item in copy.items if isinstance(item, Turn) and not item.inherited
        }
    else:
        chosen = named_session(corpus, name)
        conversations = Conversations(corpus, chosen.agent.name, None, "", everywhere=True)
        current = conversations.choose(chosen.id)
        members = [current, *conversations.descendants(current)]
        family = [f"{member.agent.name}:{member.id}" for member in members]
        only = [key for key, member in zip(family, members, strict=True) if member.shelf.location.expired]
        # What a fork inherited is its parent's. Where no link is stored, it shows by being older than the fork.
        own = [
            turn
            for member in members
            for turn in whole_turns(member.passages())
            if not turn.inherited and (turn.time or 0) >= int(member.record.created or 0)
        ]
        marks = {turn_mark(turn.text, turn.time) for turn in own}
        marks |= {turn_mark(member.record.title, None) for member in members if member.record.title}
    plan: Forgetting = {"sessions": family, "only_copies": only}
    if confirm and not confirm(plan):
        return None
    with _forget_list(corpus) as forgotten:
        forgotten["sessions"][family[0]] = {"sessions": family, "turns": sorted(marks)}
    _erase(corpus)
    return plan


def _forget_project(corpus: Corpus, folder: str, confirm: Confirm) -> Forgetting | None:
    folders = checkouts(folder, corpus.environment)
    sessions = distinct_sessions(corpus.history_in(Scope(folders, folders)))
    gone = [copy for copy in _copies(corpus, EXPIRED, HIDDEN) if any(is_within(copy.place, each) for each in folders)]
    only = [name for copy in gone for name in copy.sessions]
    names = [f"{session.agent.name}:{session.id}" for session in sessions]
    if not names and not only and not os.path.isdir(folder):
        raise UsageError(f"no project or session is known at {folder}; `mini-trellis mem projects` lists them")
    plan: Forgetting = {"project": folder, "sessions": list(dict.fromkeys(names + only)), "only_copies": only}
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
    hidden = [copy for copy in _copies(corpus, HIDDEN) if is_within(copy.place, folder)]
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
        dropping = whole = policy.forgets_place(copy.place) or not copy.path.endswith(".jsonl")
        for item in copy.items:
            if isinstance(item, Session):
                dropping = whole or policy.forgets_session(copy.agent, item) or (dropping and not item.cwd)
                if item.title and policy.forgets_title(item.title):
                    item.title, copy.altered = None, True
            if not dropping and (isinstance(item, Session) or not policy.forgets_turn(item.text, item.time)):
                kept.append(item)
        if whole or copy.altered or len(kept) < len(copy.items):
            copy.replace(kept)
