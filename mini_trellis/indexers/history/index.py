"""The index of every agent's history. There is one for each user, and a call checks only its own partitions."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress

from mini_trellis.base.config import Settings, load_settings
from mini_trellis.base.environment import Environment
from mini_trellis.base.files import make_private, read_bytes, write_atomically
from mini_trellis.indexers.history.archive.layout import archive_folder, kept_folder, stranded_folders
from mini_trellis.indexers.history.exclusions import Exclusions
from mini_trellis.indexers.history.partitions import EXCLUDED, UNPLACED, Partition, Scope, Visibility
from mini_trellis.indexers.history.plan import HistoryPlan, Progress
from mini_trellis.indexers.history.records import FILES, PROJECT_KEYS, one_line
from mini_trellis.indexers.history.roots import HomeRoots, SourceRoot
from mini_trellis.indexers.history.scan import scan_history
from mini_trellis.indexers.history.turn_search import TurnSearch
from mini_trellis.indexers.redaction import RULES_VERSION
from mini_trellis.indexers.store.catalogue import Catalogue
from mini_trellis.indexers.store.index import Index
from mini_trellis.indexers.store.plan import WritePolicy
from mini_trellis.indexers.store.schema import tag
from mini_trellis.indexers.store.view import View

HISTORY_INDEX = "history"

_ARCHIVE_FORMAT = 2
_LARGEST_MARK_BYTES = 1000
_LOCK_SECONDS = 10


class History:
    """The partitions in a scope as they are now."""

    def __init__(self, view: View, plan: HistoryPlan, scope: Scope) -> None:
        self.view = view
        self.catalogue = view.catalogue
        self.scope = scope
        self.roots = plan.present
        self.saw_new_folders = plan.saw_new_folders
        self.warnings = plan.warnings  # For what has no record in the catalogue.
        self.partitions: dict[str, Partition] = {}
        self.unplaced: list[Partition] = []  # Their folder is unknown, so one of them may be this project's.
        self._plan = plan
        self._titles: dict[str, dict[str, str]] = {}
        known, visibility = self.catalogue.get(PROJECT_KEYS), Visibility(scope, plan.exclusions, self.catalogue)
        for root in plan.present:
            for key in known.get(root.id, ()):
                if visibility.holds(key, root):
                    partition = Partition.of(root, key)
                    self.partitions[partition.id] = partition
                elif key == UNPLACED:
                    self.unplaced.append(Partition.of(root, key))
        self.is_everything = len(self.partitions) == sum(len(keys) - (EXCLUDED in keys) for keys in known.values())
        self.hidden = self._repeated_transcripts()  # Another transcript stands for each of these.
        filed = ((each, self.catalogue.get(FILES.of(each))) for each in self.partitions if self.hidden)
        self.turns = TurnSearch(view, [tag(each, path) for each, files in filed for path in self.hidden & files.keys()])

    def _repeated_transcripts(self) -> set[str]:
        """Returns the files that a revert has replaced, and the exports of sessions that are indexed anyway."""
        paths: dict[Callable[[Collection[str]], set[str]], list[str]] = {}
        for partition in self.partitions.values():
            if replaced := partition.root.store.replaced:
                paths.setdefault(replaced, []).extend(self.catalogue.get(FILES.of(partition.id)))
        hidden = {path for replaced, filed in paths.items() for path in replaced(filed)}
        if any(partition.root.store.exports for partition in self.partitions.values()):
            from mini_trellis.indexers.history.exports import repeated_exports  # Few projects have exports.

            hidden |= repeated_exports(self.catalogue, self.partitions.values())
        return hidden

    def as_last_read(self) -> "History":
        """Returns every project's partitions without checking them. That shows where to look, but is no answer."""
        return History(self.view, self._plan, Scope([], self.scope.named, everywhere=True))

    def title_apart(self, root: SourceRoot, session: str) -> str | None:
        """Returns a name that the agent keeps outside the transcript. It is read when it is shown."""
        if root.id not in self._titles:
            self._titles[root.id] = root.store.load().titles(root.path) if root.store.titles_file else {}
        if not (written := self._titles[root.id].get(session)):
            return None
        from mini_trellis.indexers.redaction.scan import redact  # Most calls have no text to filter.

        title = redact(written)
        return None if self._plan.exclusions.forgets_title(title, written) else one_line(title)

    def folders_to_watch(self) -> dict[str, bool]:
        """Returns each folder with whether to watch below it. Absent ones are listed, so their arrival is noticed."""
        watched = {root.path: False for root in self._plan.absent if not root.store.in_project}
        for root in self.roots:
            folder = root.path if root.store.patterns else os.path.dirname(root.path)
            watched[folder] = watched.get(folder) or any("/" in pattern for pattern in root.store.patterns)
        return watched


class HistoryIndex:
    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._roots = HomeRoots(environment)
        self.index = Index(environment, HISTORY_INDEX)

    def refresh(self, scope: Scope, policy: WritePolicy, progress: Progress | None = None) -> History:
        environment = self._environment
        settings = load_settings(environment)
        roots = self._roots.find(settings, scope.platform)
        _prepare_archive(environment, settings, roots)

        def scan(catalogue: Catalogue) -> HistoryPlan:
            # The exclusions are loaded after the index is opened, so they are never the older of the two.
            plan = HistoryPlan(catalogue.draft(), environment, settings, Exclusions(environment, settings), progress)
            scan_history(plan, scope, roots)
            if policy.newest_bytes:
                plan.keep_newest(policy.newest_bytes)
            return plan

        view, plan = self.index.refresh(scan, policy)
        _record_findings(plan)
        return History(view, plan, scope)


def archive_is_current(environment: Environment, exclusions: Exclusions) -> bool:
    """Tells whether every kept copy is known to obey this forget list, these rules for secrets and this format."""
    try:
        return read_bytes(_mark_path(environment), _LARGEST_MARK_BYTES) == _mark(exclusions)
    except OSError:
        return False


def mark_archive_current(environment: Environment, exclusions: Exclusions) -> None:
    write_atomically(_mark_path(environment), [_mark(exclusions)])


def _mark_path(environment: Environment) -> str:
    return os.path.join(environment.data, "kept.current")


def _mark(exclusions: Exclusions) -> bytes:
    return f"{_ARCHIVE_FORMAT} {RULES_VERSION} {exclusions.forget_list_version}".encode()


def _prepare_archive(environment: Environment, settings: Settings, roots: list[SourceRoot]) -> None:
    """Finishes an interrupted `forget`, upgrades older copies, and follows a root that has moved."""
    exclusions = Exclusions(environment, settings)
    with suppress(OSError):  # A sandbox may not let us. What is read from a copy passes the same filters.
        if not archive_is_current(environment, exclusions):
            _update_archive(environment, settings, exclusions)
    folders = [kept_folder(environment, root) for root in roots if root.will_expire]
    new = [each for each in folders if not os.path.exists(each.path) and os.path.exists(each.source.path)]
    if new and (stranded := stranded_folders(environment, new)):
        from mini_trellis.indexers.history.archive.fates import follow_move  # It is seldom needed, and loads orjson.

        for folder in new:
            follow_move(folder, stranded)


def _update_archive(environment: Environment, settings: Settings, exclusions: Exclusions) -> None:
    make_private(environment.data, environment.data)
    if not os.path.isdir(archive_folder(environment)):
        return mark_archive_current(environment, exclusions)
    write_atomically(_mark_path(environment), [])  # In a sandbox this fails, before any slow work.
    from mini_trellis.indexers.history.archive.upkeep import archive_lock, update_copies

    with archive_lock(environment, _LOCK_SECONDS):
        exclusions = Exclusions(environment, settings)
        if not archive_is_current(environment, exclusions) and not update_copies(environment, settings, exclusions):
            mark_archive_current(environment, exclusions)
    return None


def _record_findings(plan: HistoryPlan) -> None:
    """Writes what a scan found to the user's data: the fates of copies, the time of the look, and new checkouts."""
    if plan.fates:
        from mini_trellis.indexers.history.archive.fates import settle

        settle(plan.fates)
    for partition in plan.checked:
        if partition.root.will_expire:
            kept_folder(plan.environment, partition.root).note_seen(partition.project_key)
    plan.saw_new_folders = plan.exclusions.projects.sightings.save()
