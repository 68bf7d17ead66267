"""The index of one project's commit messages. While HEAD stays where it is, no process starts."""

import os
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from mini_trellis.base.environment import Environment
from mini_trellis.base.errors import BacklogError, MiniTrellisError
from mini_trellis.base.files import digest
from mini_trellis.base.git_head import Head, shallow_commits
from mini_trellis.base.project import git_folders, git_top
from mini_trellis.base.project_config import RecallConfig, load_project_config
from mini_trellis.indexers.commits.records import BRANCH, REVERTS, Branch, commit_passage, commit_tag
from mini_trellis.indexers.store.catalogue import Catalogue
from mini_trellis.indexers.store.generations import erase_indexes
from mini_trellis.indexers.store.index import Index
from mini_trellis.indexers.store.plan import Plan, SourceWarning, Unchanged, WritePolicy
from mini_trellis.indexers.store.query import tagged
from mini_trellis.indexers.store.view import DocumentSearch, View
from mini_trellis.indexers.text.passages import CommitPassage

_SHORTEST_HASH = 7


class Commits(NamedTuple):
    """The branch's commits as they are now. There is no view if it has none, or Git could not read them."""

    view: View | None = None
    branch: Branch = Branch()
    warnings: tuple[SourceWarning, ...] = ()

    @property
    def reverts(self) -> Mapping[str, str]:
        return self.view.catalogue.get(REVERTS) if self.view else {}

    def search(self) -> DocumentSearch[CommitPassage]:
        assert self.view
        return DocumentSearch(self.view, partial(commit_passage, reverts=self.reverts))

    def with_hash(self, word: str) -> CommitPassage | None:
        """Returns the start of the one commit whose hash begins with a word."""
        if not self.view or len(word) < _SHORTEST_HASH or word.lower().strip("0123456789abcdef"):
            return None
        tags = self.view.starting_with("tags", commit_tag(word.lower()), 2)
        found = [each for each in self.search().every(tagged(tags)) if each.hash.startswith(word.lower())]
        starts = [each for each in found if not each.offset]
        return starts[0] if len(starts) == 1 else None

    def reason_for(self, revert: str) -> str:
        """Returns what a revert's author wrote, on one line and without the lines that Git suggested."""
        text = "".join(each.text for each in self.search().every(tagged([commit_tag(revert)])) if not each.offset)
        lines = (line for line in text.split("\n") if not line.startswith(('Revert "', "This reverts commit")))
        return " ".join(" ".join(lines).split())


class CommitIndex:
    def __init__(self, root: str, environment: Environment) -> None:
        self._root = root
        self._environment = environment
        self.index = Index(environment, commits_family(root), root)

    def refresh(self, head: Head, policy: WritePolicy) -> Commits:
        config = load_project_config(self._root, self._environment).recall
        wanted = Branch(head.state, config.commits, tuple(config.exclude))
        if not wanted.head or not wanted.limit:
            if policy.thorough:
                erase_indexes(self._environment, (commits_family(self._root),))
            return Commits(branch=wanted)
        try:
            view, _ = self.index.refresh(lambda catalogue: self._scan(catalogue, wanted, config, head), policy)
        except BacklogError:
            raise
        except MiniTrellisError as error:  # A `GitError`, whose module is too heavy to import here.
            cause = str(error).partition("\n")[0]
            warning = SourceWarning("commits-unreadable", "commit messages", f"cannot be read: {cause}")
            return Commits(None, wanted, (warning,))
        return Commits(view, view.catalogue.get(BRANCH)["HEAD"])

    def folders_to_watch(self) -> dict[str, bool]:
        """Names the folder of HEAD's reflog, to which Git adds a line whenever HEAD moves."""
        folders = git_folders(git_top(self._root, self._environment.home) or self._root)
        return {os.path.join(folders.own, "logs"): False} if folders else {}

    def _scan(self, catalogue: Catalogue, wanted: Branch, config: RecallConfig, head: Head) -> Plan:
        indexed = catalogue.get(BRANCH).get("HEAD", Branch())
        if Branch(indexed.head, indexed.limit, indexed.exclude) == wanted:
            return Unchanged(catalogue)
        from mini_trellis.indexers.commits.changes import CommitChanges  # It is needed only when HEAD has moved.

        shallow = tuple(sorted(shallow_commits(self._root, self._environment.home)))
        return CommitChanges(catalogue, head.log, wanted._replace(shallow=shallow), config)


def commits_family(root: str) -> str:
    return f"commits-{digest(root)}"
