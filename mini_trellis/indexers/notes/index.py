"""The index of one project's notes: its documents, and the memory that agents keep for it."""

import os

from mini_trellis.base.environment import Environment
from mini_trellis.base.files import digest
from mini_trellis.base.git_head import Head
from mini_trellis.indexers.notes.paths import DOC_TREES, is_outside
from mini_trellis.indexers.notes.records import CHECKLIST, NOTES, MemoryScope
from mini_trellis.indexers.store.catalogue import Catalogue
from mini_trellis.indexers.store.index import Index
from mini_trellis.indexers.store.plan import Plan, Unchanged, WritePolicy
from mini_trellis.indexers.store.view import View

NOTES_INDEX = "notes"

# Every variable that moves a file which a scan reads: the user's config and Git's, and the agents' folders.
NOTES_VARIABLES = (
    *("XDG_CONFIG_HOME", "APPDATA", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "CODEBUDDY_CONFIG_DIR"),
    *("QODER_CLI_HOME", "QODER_CONFIG_DIR", "QWEN_HOME", "QWEN_RUNTIME_DIR", "PI_CODING_AGENT_DIR"),
)
_WATCHED_TREES = (".trellis", *DOC_TREES)
_MOST_WATCHED = 12  # Each watch takes a thread.


class NotesIndex:
    def __init__(self, root: str, environment: Environment) -> None:
        self.root = root
        self.index = Index(environment, notes_family(root), root)
        self._environment = environment
        self._watched: tuple[object, dict[str, bool]] = (None, {})

    def refresh(self, scope: MemoryScope, head: Head, policy: WritePolicy) -> View:
        """Returns the notes as they are now."""
        return self.index.refresh(lambda catalogue: self._plan(catalogue, scope, head, policy), policy)[0]

    def folders_to_watch(self, view: View) -> dict[str, bool]:
        """Returns each folder with whether to watch below it. The whole project may hold a `node_modules`."""
        if self._watched[0] is not (notes := view.catalogue.get(NOTES)):
            self._watched = notes, self._note_folders(view)
        return self._watched[1]

    def _plan(self, catalogue: Catalogue, scope: MemoryScope, head: Head, policy: WritePolicy) -> Plan:
        root, environment = self.root, self._environment
        variables = [environment.variables.get(name) for name in NOTES_VARIABLES]
        context = head.state, digest(f"{scope.folders}{scope.exclusions_version}{environment.home}{variables}")
        checklist = catalogue.get(CHECKLIST).get("")
        if checklist and not (policy.thorough and checklist.expires) and checklist.holds(root, context):
            return Unchanged(catalogue)
        if not checklist and not os.path.isdir(root):
            return Unchanged(catalogue)
        # Most calls end above, without loading pathspec or starting Git.
        from mini_trellis.indexers.notes.changes import NoteChanges
        from mini_trellis.indexers.notes.scan import scan

        found = scan(root, environment, catalogue, scope, context)
        return NoteChanges(root, environment, catalogue, found, scope, head)

    def _note_folders(self, view: View) -> dict[str, bool]:
        watched = {"": False} | {name: True for name in _WATCHED_TREES if os.path.isdir(os.path.join(self.root, name))}
        for path in sorted(view.catalogue.get(NOTES), key=len):
            names = path.split("/")[:-1]
            tops = [depth for depth, name in enumerate(names, 1) if name.lower() in _WATCHED_TREES]
            if len(watched) < _MOST_WATCHED and not is_outside(path):
                watched.setdefault("/".join(names[: tops[0]] if tops else names), bool(tops))
        return {os.path.normpath(os.path.join(self.root, folder)): deep for folder, deep in watched.items()}


def notes_family(root: str) -> str:
    return f"{NOTES_INDEX}-{digest(root)}"
