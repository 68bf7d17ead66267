"""Adds the notes of the other projects that we know, for `--global` and for the refs that it gives."""

import os
from collections.abc import Callable, Iterable
from functools import cache

from mini_trellis.base.errors import BacklogError, MiniTrellisError
from mini_trellis.base.paths import is_within
from mini_trellis.base.project import find_root
from mini_trellis.indexers.history.partitions import known_folders
from mini_trellis.indexers.notes.index import NOTES_INDEX
from mini_trellis.indexers.notes.records import NOTES, note_passage
from mini_trellis.indexers.store.catalogue import Catalogue
from mini_trellis.indexers.store.documents import Document
from mini_trellis.indexers.store.generations import indexed_projects
from mini_trellis.indexers.store.plan import SourceWarning, WritePolicy
from mini_trellis.indexers.store.query import Query
from mini_trellis.indexers.store.snapshot import DamagedIndexError, Limit
from mini_trellis.indexers.store.view import View, summed
from mini_trellis.indexers.text.passages import NotePassage
from mini_trellis.recall.core.corpus import Corpus
from mini_trellis.recall.core.notes import Notes, seen_from_afar


def notes_everywhere(corpus: Corpus, history: Catalogue | None, holding: str = "") -> Notes:
    """Returns the notes of every known project that is not excluded.

    A project is known if its notes have an index, or if `history` has a session in it. With `holding`, the projects
    around that path are enough, if there are any.
    """
    own = corpus.notes()
    roots = _other_roots(corpus, known_folders(history) if history else [])
    others, warnings = refresh_notes(corpus, [root for root in roots if is_within(holding, root)] or roots)
    notes = _AllNotes(own.view, others, corpus.exclusions().excludes_folder)
    notes.warnings += warnings
    return notes


def refresh_notes(
    corpus: Corpus, roots: list[str], policy: WritePolicy | None = None
) -> tuple[dict[str, View], list[SourceWarning]]:
    """Returns other projects' notes by their roots. One that cannot be read costs only itself, and a warning."""
    views, warnings = {}, []
    for root in roots:
        try:
            views[root] = corpus.notes_of(root, policy)
        except (BacklogError, DamagedIndexError):
            raise
        except MiniTrellisError as error:
            warnings.append(SourceWarning("doc-search-incomplete", root, str(error)))
    return views, warnings


def _other_roots(corpus: Corpus, session_folders: Iterable[str]) -> list[str]:
    """Lists each other project once: a worktree stands in only for a repository that has no checkout of its own."""
    environment, exclusions = corpus.environment, corpus.exclusions()
    roots = {find_root(folder, environment.home) for folder in session_folders if os.path.isdir(folder)}
    roots = {root for root in roots if any(os.path.exists(os.path.join(root, mark)) for mark in (".git", ".trellis"))}
    roots |= set(filter(os.path.isdir, indexed_projects(environment, NOTES_INDEX)))
    roots = {exclusions.projects.main_folder(root) for root in roots if not exclusions.excludes_folder(root)}
    ours = {corpus.root, exclusions.projects.main_folder(corpus.root)}
    home = os.path.realpath(environment.home)
    return sorted((root for root in roots - ours if os.path.isdir(root) and not is_within(home, root)), reverse=True)


class _AllNotes(Notes):
    """This project's notes and those of others, given by their roots. `view` and `paths` stay this project's."""

    def __init__(self, view: View, others: dict[str, View], excludes: Callable[[str], bool]) -> None:
        super().__init__(view)
        self._others = others
        # The search must not refer back to this object: in a cycle, the indexes would stay mapped after the call.
        own, excludes = self.paths, cache(excludes)
        self._excludes = excludes
        self.search = _JoinedSearch(
            {"": view, **others}, lambda path: path in own or not excludes(os.path.dirname(path))
        )
        self.count += sum(len(other.catalogue.get(NOTES)) for other in others.values())

    def _locate(self, path: str) -> tuple[str, View, str]:
        """Finds a note in any project. An exclusion may name a folder inside one, whose notes then do not exist."""
        if path not in self.paths and not self._excludes(os.path.dirname(path)):
            for root, view in self._others.items():
                if (local := path.removeprefix(seen_from_afar(root, ""))) in view.catalogue.get(NOTES):
                    return root, view, local
        return super()._locate(path)


class _JoinedSearch:
    """Searches the notes of several projects, given by their roots, as if they had one index."""

    def __init__(self, views: dict[str, View], is_visible: Callable[[str], bool]) -> None:
        self.size = sum(view.size for view in views.values())
        self._views = views
        self._is_visible = is_visible

    def best(self, query: Query, limit: Limit) -> list[NotePassage]:
        return self._gather(lambda view: view.best(query, limit))

    def every(self, query: Query) -> list[NotePassage]:
        return self._gather(lambda view: view.every(query))

    def has_match(self, query: Query) -> bool:
        return any(view.has_match(query) for view in self._views.values())

    def frequencies(self, field: str, terms: list[str]) -> list[int]:
        return summed([view.frequencies(field, terms) for view in self._views.values()])

    def starting_with(self, field: str, prefix: str, limit: int) -> list[str]:
        return [term for view in self._views.values() for term in view.starting_with(field, prefix, limit)]

    def _gather(self, find: Callable[[View], list[Document]]) -> list[NotePassage]:
        found = ((root, note_passage(document)) for root, view in self._views.items() for document in find(view))
        passages = (passage._replace(path=seen_from_afar(root, passage.path)) for root, passage in found)
        return [passage for passage in passages if self._is_visible(passage.path)]
