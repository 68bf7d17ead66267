"""Adds to the forget list, and erases what it names from every file of ours."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from mini_trellis.base.config import Settings, load_settings
from mini_trellis.base.environment import Environment
from mini_trellis.base.errors import MiniTrellisError
from mini_trellis.base.files import write_atomically
from mini_trellis.base.fingerprint import fingerprint
from mini_trellis.indexers.history.archive.layout import EXPIRED, kept_folder
from mini_trellis.indexers.history.archive.upkeep import archive_lock, update_copies
from mini_trellis.indexers.history.exclusions import Exclusions
from mini_trellis.indexers.history.forget_list import ForgetList, forget_list_path, parse_forget_list, read_forget_list
from mini_trellis.indexers.history.index import HISTORY_INDEX, archive_is_current, mark_archive_current
from mini_trellis.indexers.history.packs import LONGEST_SECONDS, UNTIMED, Unpacked
from mini_trellis.indexers.history.partitions import partition_id
from mini_trellis.indexers.history.records import EXCLUSIONS_VERSION, FILES, PROJECT_KEYS, FileRecord, SessionRecord
from mini_trellis.indexers.history.roots import HomeRoots
from mini_trellis.indexers.store.catalogue import Catalogue
from mini_trellis.indexers.store.generations import erase_indexes
from mini_trellis.indexers.store.index import Index
from mini_trellis.indexers.store.plan import THOROUGH, Batch
from mini_trellis.indexers.store.query import any_of, tagged, within
from mini_trellis.indexers.store.schema import tag
from mini_trellis.indexers.store.snapshot import DamagedIndexError
from mini_trellis.indexers.store.view import View
from mini_trellis.indexers.text.passages import TurnPassage
from mini_trellis.transcripts.model import Session

Result = TypeVar("Result")

_MOST_NAMED = 3


class Traces(NamedTuple):
    """What is known of the sessions to forget, by which the index can lose them without being built again."""

    held_in: Index
    passages: list[TurnPassage]


def change_forget_list(environment: Environment, change: Callable[[ForgetList], Result]) -> Result:
    """Changes the list without erasing anything, as when something is taken off it."""
    with archive_lock(environment):
        return _save(environment, change)


def forget_and_erase(
    environment: Environment,
    change: Callable[[ForgetList], object],
    traces: Traces | None = None,
    other_indexes: tuple[str, ...] = (),
) -> None:
    """Raises `MiniTrellisError` if any file of ours may still hold the text.

    The list is saved first. So whatever is indexed from then on leaves the text out, and if we are interrupted, the
    next call finds the index and the kept copies behind the list, and finishes the work.
    """
    settings = load_settings(environment)
    with archive_lock(environment):
        before = Exclusions(environment, settings)
        were_copies_current = archive_is_current(environment, before)
        _save(environment, change)
        after = Exclusions(environment, settings)
        plan = _erase_from_index(traces, before, after) if traces else None
        if plan and traces:
            remaining = traces.held_in.erase_leftovers() + erase_indexes(environment, other_indexes)
        else:
            remaining = erase_indexes(environment, (HISTORY_INDEX, *other_indexes))
        unaffected = plan.unaffected_copies(environment, settings) if plan and were_copies_current else set()
        failures = update_copies(environment, settings, after, unaffected)
        if not failures:
            mark_archive_current(environment, after)
    if remaining := [*failures, *remaining]:
        more = f" and {len(remaining) - _MOST_NAMED} more" if len(remaining) > _MOST_NAMED else ""
        raise MiniTrellisError(
            f"it will no longer be shown, but its text may remain in {', '.join(remaining[:_MOST_NAMED])}{more}. "
            "Close other programs that use these files, or make them writable, and forget it again."
        )


def _save(environment: Environment, change: Callable[[ForgetList], Result]) -> Result:
    path = forget_list_path(environment)
    forgotten = parse_forget_list(path, read_forget_list(path))
    result = change(forgotten)
    write_atomically(path, [forgotten.encode()], durable=True)
    return result


class _ErasurePlan:
    """Drops each transcript that may hold forgotten text. The next call reads what is left of it."""

    job_bytes = 0
    worth_commit = erases = True

    def __init__(
        self, catalogue: Catalogue, passages: list[TurnPassage], before: Exclusions, after: Exclusions
    ) -> None:
        self.is_empty = catalogue.get(EXCLUSIONS_VERSION).get("version") != before.version
        self._catalogue = catalogue
        self._after = after
        self._affected = set() if self.is_empty else {*self._named(), *_sharing_turns(catalogue, passages)}

    def apply(self, batch: Batch) -> Catalogue:
        draft = self._catalogue.draft()
        if not self.is_empty:
            draft.replace(EXCLUSIONS_VERSION, {"version": self._after.version})
        for partition, transcript in self._affected:
            draft.edit(FILES.of(partition))[transcript] = FileRecord()
            batch.delete(tag(partition, transcript))
        return draft

    def unaffected_copies(self, environment: Environment, settings: Settings) -> set[str]:
        """Returns the kept copies that hold only what the index holds of a transcript that stays."""
        copies = set()
        for root in (root for root in HomeRoots(environment).find(settings) if root.will_expire):
            folder = kept_folder(environment, root)
            for transcript, record in self._unaffected_files(root.id):
                copy = folder.live_copy(transcript)
                if fingerprint(copy).size == record.checkpoint.copy_size:
                    copies.add(copy)
            for copy, record in self._unaffected_files(folder.root(EXPIRED).id):
                if record.was_read and not record.checkpoint.withheld and record.checkpoint.expects_turns:
                    copies.add(copy)
        return copies

    def _unaffected_files(self, root_id: str) -> Iterable[tuple[str, FileRecord]]:
        for key in self._catalogue.get(PROJECT_KEYS).get(root_id, ()):
            partition = partition_id(root_id, key)
            records = self._catalogue.get(FILES.of(partition)).items()
            yield from (each for each in records if (partition, each[0]) not in self._affected)

    def _named(self) -> Iterable[tuple[str, str]]:
        """Yields the transcripts of forgotten sessions, of their sub-agents and forks, and of their titles."""
        for root_id, keys in self._catalogue.get(PROJECT_KEYS).items():
            agent = root_id.partition(":")[0]
            for partition in (partition_id(root_id, key) for key in keys):
                for transcript, record in self._catalogue.get(FILES.of(partition)).items():
                    if any(self._is_named(agent, session) for session in record.checkpoint.sessions.values()):
                        yield partition, transcript

    def _is_named(self, agent: str, record: SessionRecord) -> bool:
        relatives = (Session(record.id, parent_id=record.parent_id), Session(record.forked_from or record.id))
        is_related = any(self._after.forgets_session(agent, each) for each in relatives)
        return is_related or bool(record.title and self._after.forgets_title(record.title))


def _erase_from_index(traces: Traces, before: Exclusions, after: Exclusions) -> _ErasurePlan | None:
    """Returns the plan that was committed, or None if the whole index must go."""
    with suppress(DamagedIndexError):
        view, plan = traces.held_in.refresh(lambda each: _ErasurePlan(each, traces.passages, before, after), THOROUGH)
        committed = Catalogue(view.catalogue.snapshot).get(EXCLUSIONS_VERSION).get("version")
        if committed == after.version and not plan.is_empty and traces.held_in.place.in_cache:
            return plan
    return None


def _sharing_turns(catalogue: Catalogue, passages: list[TurnPassage]) -> set[tuple[str, str]]:
    """Returns the transcripts that have any of these passages, as an unlinked fork has."""
    hours = {passage.time // LONGEST_SECONDS for passage in passages if passage.time is not None}
    around = [within("time", (hour - 1) * LONGEST_SECONDS, (hour + 2) * LONGEST_SECONDS) for hour in hours]
    texts = {passage.text for passage in passages}
    found = Unpacked(View(catalogue).every(any_of([*around, tagged([UNTIMED])])))
    return {found.passage(at).origin[:2] for at, text in enumerate(found.texts) if text in texts}
