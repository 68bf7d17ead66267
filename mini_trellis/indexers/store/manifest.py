"""Reads and writes `meta.json`, Tantivy's list of the segments in a commit."""

import json
import os
from functools import lru_cache
from typing import Any, NamedTuple

from mini_trellis.base.files import read_bytes

MANIFEST_FILE = "meta.json"

_LARGEST_BYTES = 10_000_000
_ID_DIGITS = 32
_ENDINGS = ("store", "idx", "term", "pos", "fast", "fieldnorm")


class Segment(NamedTuple):
    id: str
    documents: int  # Deleted ones included.
    deleted: int = 0
    deleted_at: int = 0  # Tantivy's opstamp, which names the file of deletions.

    @property
    def live(self) -> int:
        return self.documents - self.deleted

    @property
    def files(self) -> list[str]:
        stem = self.id.replace("-", "")
        endings = (*_ENDINGS, f"{self.deleted_at}.del") if self.deleted else _ENDINGS
        return [f"{stem}.{ending}" for ending in endings]


class Manifest(NamedTuple):
    segments: list[Segment]
    opstamp: int
    settings: dict[str, Any]  # The schema and all else, which we pass on as it is.

    @property
    def files(self) -> set[str]:
        return {name for segment in self.segments for name in segment.files}

    def encode(self) -> bytes:
        segments = [
            {
                "segment_id": each.id,
                "max_doc": each.documents,
                "deletes": {"num_deleted_docs": each.deleted, "opstamp": each.deleted_at} if each.deleted else None,
            }
            for each in self.segments
        ]
        return json.dumps({**self.settings, "segments": segments, "opstamp": self.opstamp}).encode()


def read_manifest(folder: str) -> Manifest:
    """Raises `OSError` if there is none, and `ValueError` if it is damaged."""
    return _parse(_content(folder))


def is_segment_file(name: str) -> bool:
    return name.find(".") == _ID_DIGITS


def is_intact(folder: str) -> bool:
    """Tells whether every listed file is there, and no newer than the list.

    Tantivy may answer wrongly from an overwritten segment, without an error.
    """
    try:
        paths = _listed_paths(folder, _content(folder))
        written = os.stat(os.path.join(folder, MANIFEST_FILE)).st_mtime_ns
        return all(os.stat(path).st_mtime_ns <= written for path in paths)
    except (OSError, ValueError):
        return False


def link_index(folder: str, manifest: Manifest, target: str) -> None:
    """Makes `target` an index of the manifest's segments, through links to their files in `folder`."""
    link = os.link if os.name == "nt" else os.symlink  # Windows asks for a privilege to make a symbolic link.
    for name in manifest.files:
        link(os.path.join(folder, name), os.path.join(target, name))
    with open(os.path.join(target, MANIFEST_FILE), "wb") as file:
        file.write(manifest.encode())


def _content(folder: str) -> bytes:
    return read_bytes(os.path.join(folder, MANIFEST_FILE), _LARGEST_BYTES)


def _parse(content: bytes) -> Manifest:
    fields = json.loads(content)
    try:
        return Manifest([_segment(each) for each in fields.pop("segments")], fields.pop("opstamp"), fields)
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError(f"{MANIFEST_FILE} has another shape") from error


@lru_cache  # A server checks the same commit at every call.
def _listed_paths(folder: str, content: bytes) -> list[str]:
    return [f"{folder}{os.sep}{name}" for name in _parse(content).files]


def _segment(fields: dict[str, Any]) -> Segment:
    deletes = fields["deletes"] or {"num_deleted_docs": 0, "opstamp": 0}
    return Segment(fields["segment_id"], fields["max_doc"], deletes["num_deleted_docs"], deletes["opstamp"])
