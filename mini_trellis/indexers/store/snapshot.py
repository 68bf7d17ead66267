"""Reads one commit of an index."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import tantivy

from mini_trellis.indexers.store import schema
from mini_trellis.indexers.store.documents import DECODING_ERRORS, Document, decode
from mini_trellis.indexers.store.query import Query, for_tantivy

_PAGE = 256


class DamagedIndexError(Exception):
    def __init__(self, folder: str | None) -> None:
        super().__init__(f"the index in {folder} is damaged")
        self.folder = folder


class Limit(NamedTuple):
    """How many of the best matches are wanted. After the first `least`, they must score `share` of the best one."""

    most: int
    least: int = 0
    share: float = 0.0

    @property
    def surely(self) -> int:
        """The number that comes whatever the scores, so fewer means that there are no more."""
        return self.least if self.share else self.most

    def times(self, factor: int) -> "Limit":
        return Limit(self.most * factor, self.least * factor, self.share)

    def cut(self, scores: list[float]) -> int:
        """Counts how many to take of some scores, which are given best first."""
        return max(self.least, sum([score >= scores[0] * self.share for score in scores[: self.most]]))


def is_panic(error: BaseException) -> bool:
    """Tells whether Tantivy panicked. The class cannot be imported, and is not an `Exception`."""
    return type(error).__name__ == "PanicException"


@contextmanager
def reading(folder: str | None) -> Iterator[None]:
    """Turns a failure of Tantivy or of decoding into `DamagedIndexError`. Only calls that read files belong inside."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, DECODING_ERRORS) or is_panic(error):
            raise DamagedIndexError(folder) from error
        raise


class Snapshot:
    """One commit, which never changes. Without an index it is empty. `folder` is None unless it can be written."""

    def __init__(self, index: tantivy.Index | None = None, folder: str | None = None) -> None:
        self.index = index
        self.folder = folder
        self.tables: dict[str, Mapping[str, object]] = {}  # The catalogue's tables that have been decoded.
        self._searcher = index.searcher() if index else None
        self.size = self._searcher.num_docs if self._searcher else 0

    def next_commit(self, folder: str) -> "Snapshot":
        """Opens the latest commit in a folder. The segments that it shares with this one stay mapped."""
        if not self.index or folder != self.folder:
            return Snapshot(schema.load(folder), folder)
        self.index.reload()
        return Snapshot(self.index, folder)

    def best(self, query: Query, limit: Limit) -> list[Document]:
        """Returns the best documents, in no order."""
        hits = self._hits(for_tantivy(query), limit.most)
        return self._fetch([address for _, address in hits[: limit.cut([score for score, _ in hits])]])

    def every(self, query: Query) -> list[Document]:
        return self._fetch(self._addresses(for_tantivy(query)))

    def has_match(self, query: Query) -> bool:
        return bool(self._hits(for_tantivy(query), 1))

    def frequencies(self, field: str, terms: list[str]) -> list[int]:
        if not self._searcher:
            return [0] * len(terms)
        with reading(self.folder):
            return [self._searcher.doc_freq(field, term) for term in terms]

    def starting_with(self, field: str, prefix: str, limit: int) -> list[str]:
        if not self._searcher:
            return []
        with reading(self.folder):
            return [term for term, _ in self._searcher.terms_with_prefix(field, prefix, limit=limit)]

    def segments_matching(self, query: Query) -> set[int]:
        """Returns the positions, in the commit's list, of the segments that hold a match."""
        return {address.segment_ord for address in self._addresses(for_tantivy(query))}

    def documents_in(self, segments: set[int]) -> Iterator[Document]:
        """Yields the live documents of the segments at these positions. Only a page of them is held at a time."""
        addresses = self._addresses(tantivy.Query.all_query()) if segments else []
        wanted = sorted((address for address in addresses if address.segment_ord in segments), key=_in_store_order)
        for start in range(0, len(wanted), _PAGE):
            yield from self._fetch(wanted[start : start + _PAGE])

    def _addresses(self, query: tantivy.Query) -> list[tantivy.DocAddress]:
        """Lists every match. Tantivy reserves room for its whole limit, so a small one is tried first."""
        hits = self._hits(query, _PAGE)
        return [address for _, address in (hits if len(hits) < _PAGE else self._hits(query, self.size))]

    def _hits(self, query: tantivy.Query, limit: int) -> list[tuple[float, tantivy.DocAddress]]:
        if not self._searcher or not self.size:
            return []
        with reading(self.folder):
            return self._searcher.search(query, max(min(limit, self.size), 1), count=False).hits

    def _fetch(self, addresses: list[tantivy.DocAddress]) -> list[Document]:
        if not self._searcher:
            return []
        addresses.sort(key=_in_store_order)  # Neighbours share a block of the store.
        with reading(self.folder):
            return [decode(self._searcher.doc(address)) for address in addresses]


def _in_store_order(address: tantivy.DocAddress) -> tuple[int, int]:
    return address.segment_ord, address.doc
