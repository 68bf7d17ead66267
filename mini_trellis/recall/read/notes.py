"""Finding the passage of a note that a ref, a path or `path:line` means today."""

from __future__ import annotations

import os

from mini_trellis.base.errors import UsageError
from mini_trellis.base.files import digest
from mini_trellis.base.fingerprint import fingerprint
from mini_trellis.base.paths import composed
from mini_trellis.indexers.notes.paths import is_document
from mini_trellis.indexers.store.query import tagged
from mini_trellis.indexers.text.passages import LONGEST_CHARS, NotePassage
from mini_trellis.recall.core.corpus import Corpus
from mini_trellis.recall.core.notes import Notes
from mini_trellis.recall.core.refs import NoteRef, is_number
from mini_trellis.recall.read.paging import Page, RefError
from mini_trellis.recall.results import Read

_NOT_A_SOURCE = "not one of this project's notes"
_MOST_SPANS = 20_000  # each one hashed is a small chance of a false match


class NoteReader:
    """Opens refs to notes. The notes are refreshed once, when the first ref needs them."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._refreshed: Notes | None = None

    @property
    def _notes(self) -> Notes:
        self._refreshed = self._refreshed or self._corpus.notes()
        return self._refreshed

    def open_ref(self, text: str, ref: NoteRef) -> Page:
        is_as_printed = not os.path.isabs(ref.path) and not {".", ".."} & set(ref.path.split("/"))
        path = ref.path if is_as_printed else self._path_of(ref.path)
        if path is None:
            raise RefError("ref-outside-project", _NOT_A_SOURCE)
        passages = self._notes.passages(path)
        # A note that was moved may have left a stub, or another note, in its place.
        if not any(each.content_hash == ref.content_hash or each.section == ref.section for each in passages):
            path = self._moved_to(ref) or path
            passages = self._notes.passages(path)
        if path not in self._notes:
            raise RefError("ref-outside-project", _NOT_A_SOURCE)
        same = [number for number, each in enumerate(passages) if each.content_hash == ref.content_hash]
        section = [number for number, each in enumerate(passages) if each.section == ref.section]
        if not same and not section:
            return Page(self._entry(text, path, changed=True))
        # The same words under another heading are the passage only if its own section is gone.
        found = [number for number in same if number in section] or [
            number for number in same if not section or passages[number].headings == passages[section[0]].headings
        ]
        if not found and (offset := _recut([passages[number] for number in section], ref.content_hash)):
            offset += ref.skip or 0
            start = max(number for number in section if passages[number].offset <= offset)
            entry, skip = self._entry(text, path, changed=False), offset - passages[start].offset
            return self._opened(entry, passages, start, skip, continuing=ref.skip is not None)
        start = min(found or section, key=lambda number: abs(passages[number].line - ref.line))
        entry = self._entry(text, path, changed=not found)
        if found and ref.skip is not None:
            return self._opened(entry, passages, start, ref.skip, continuing=True)
        return self._opened(entry, passages, start)

    def open_path(self, text: str) -> Page | None:
        """Opens `path` or `path:line`. Returns None if the text does not look like a path."""
        name, _, number = text.rpartition(":")
        name, line = (name, int(number)) if name and is_number(number) else (text, 1)
        path, notes = self._path_of(name), self._notes
        if path is None or not (path in notes or any(each.path == path for each in notes.warnings)):
            if any(text.partition(mark)[0] in notes for mark in ":#@"):
                raise RefError("ref-invalid", "not a ref; give the note's path, path:LINE or a ref from `mem recall`")
            if is_document(name) or "/" in name or "\\" in name or "." in name[-6:]:
                raise RefError("ref-outside-project", _NOT_A_SOURCE)
            return None
        passages = self._notes.passages(path)
        reason = next((warning.reason for warning in notes.warnings if warning.path == path), "is empty")
        if not passages or not 1 <= line <= passages[-1].line + passages[-1].text.count("\n", 0, -1):
            raise RefError("ref-invalid", "the note has no such line" if passages else f"the note {reason}")
        start = max(number for number, each in enumerate(passages) if each.line <= line)
        above = passages[start].text.split("\n")[: line - passages[start].line]
        skip = sum(len(each) + 1 for each in above)
        return self._opened(self._entry(text, path, changed=False), passages, start, skip, continuing=True)

    def _path_of(self, name: str) -> str | None:
        """Returns the path by which a note would be known. An absolute one may be another project's."""
        expanded = self._corpus.environment.expand(name)
        absolute = expanded.replace(os.sep, "/") if os.path.isabs(expanded) else ""
        if known := next((path for path in (name, absolute) if path in self._notes), None):
            return known
        try:
            path = self._corpus.relative(name, "")
        except UsageError:
            path = None
        if absolute and (path is None or path not in self._notes):
            from mini_trellis.recall.core.other_projects import notes_everywhere  # Few refs come from `--global`.

            self._refreshed = notes_everywhere(self._corpus, None, holding=absolute)
        return absolute if absolute in self._notes else path and self._as_indexed(path)

    def _as_indexed(self, path: str) -> str:
        """Returns the one note's path that differs only in letter case or Unicode form, unless that is another file."""
        if path in self._notes:
            return path
        wanted, root = composed(path).casefold(), self._corpus.root
        alike = [each for each in self._notes.paths if composed(each).casefold() == wanted]
        if len(alike) != 1:
            return path
        typed = fingerprint(os.path.join(root, path))
        return alike[0] if not typed.exists or typed == fingerprint(os.path.join(root, alike[0])) else path

    def _moved_to(self, ref: NoteRef) -> str | None:
        found = self._notes.search.every(tagged([ref.content_hash]))
        paths = {passage.path for passage in found if passage.section == ref.section}
        named = {path for path in paths if path.rpartition("/")[2] == ref.path.rpartition("/")[2]}
        return (named or paths).pop() if len(named or paths) == 1 else None

    def _entry(self, ref: str, path: str, changed: bool) -> Read:
        entry: Read = {"ref": ref, "sourceKind": "doc", "text": "", "changed": changed, "path": path}
        entry.update(self._notes.describe(path))  # type: ignore[typeddict-item]
        return entry

    def _opened(
        self, entry: Read, passages: list[NotePassage], start: int, skip: int = 0, continuing: bool = False
    ) -> Page:
        target = passages[start]
        entry["title"] = target.path
        entry["line"] = target.line + target.text.count("\n", 0, skip)
        if continuing:
            return Page(entry, passages, start, skip)

        # The start of the section, then the introductions of the headings above it.
        above = [n for n in range(start) if passages[n].headings == target.headings[: len(passages[n].headings)]]
        return Page(entry, passages, start, before=above[::-1][:8], whole=True)


def _recut(section: list[NotePassage], fingerprint: str) -> int | None:
    """Finds a later passage of a long section again. An edit above it moves the cuts, but leaves its lines."""
    text = "".join(passage.text for passage in section)
    starts, at = [], 0
    for line in text.split("\n"):
        if at and line.strip():
            starts.append(at)
        at += len(line) + 1
    starts.append(len(text))
    tried = 0
    for number, start in enumerate(starts if len(section) > 1 else ()):
        for end in starts[number + 1 : number + 200]:
            if end - start > LONGEST_CHARS:
                break
            if digest(text[start:end].strip(), len(fingerprint)) == fingerprint:
                return section[0].offset + start
            if (tried := tried + 1) > _MOST_SPANS:
                return None
    return None
