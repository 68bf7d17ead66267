"""Reads one commit of an index."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import tantivy

from mini_trellis.indexers.store.documents import DECODING_ERRORS, Document, decode
from mini_trellis.indexers.store.query import Query, for_tantivy


class DamagedIndexError(Exception):
    def __init__(self, folder: str | None) -> None:
        super().__init__(f"the index in {folder} is damaged")
        self.folder = folder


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

    def search(self, query: Query, limit: int, count: bool = False) -> tuple[list[Document], int]:
        """Returns the best documents, in no order, and how many match if `count` asks for that."""
        addresses, total = self._addresses(for_tantivy(query), limit, count)
        return self._fetch(addresses), total

    def has_match(self, query: Query) -> bool:
        return bool(self._addresses(for_tantivy(query), 1)[0])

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
        return {address.segment_ord for address in self._addresses(for_tantivy(query), self.size)[0]}

    def documents_in(self, segments: set[int]) -> Iterator[Document]:
        """Yields the live documents of the segments at these positions, a segment at a time."""
        addresses = self._addresses(tantivy.Query.all_query(), self.size)[0] if segments else []
        for segment in sorted(segments):
            yield from self._fetch([address for address in addresses if address.segment_ord == segment])

    def _addresses(self, query: tantivy.Query, limit: int, count: bool = False) -> tuple[list[tantivy.DocAddress], int]:
        if not self._searcher or not self.size:
            return [], 0
        with reading(self.folder):
            found = self._searcher.search(query, max(min(limit, self.size), 1), count=count)
            return [address for _, address in found.hits], found.count or 0  # type: ignore[attr-defined]

    def _fetch(self, addresses: list[tantivy.DocAddress]) -> list[Document]:
        if not self._searcher:
            return []
        # In address order, because neighbours share a block of the store.
        addresses.sort(key=lambda address: (address.segment_ord, address.doc))
        with reading(self.folder):
            return [decode(self._searcher.doc(address)) for address in addresses]
