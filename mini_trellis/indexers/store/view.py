"""Searches the sources as they are now: a commit, with the changes since then laid over it."""

from collections.abc import Callable, Sequence
from typing import Generic, Protocol, TypeVar

from mini_trellis.indexers.store.catalogue import Catalogue
from mini_trellis.indexers.store.documents import Document
from mini_trellis.indexers.store.memory_segment import MemorySegment
from mini_trellis.indexers.store.query import Query, all_of, tagged
from mini_trellis.indexers.store.snapshot import Limit, Snapshot


class View:
    """The committed documents, less those with a `masked` tag, plus an overlay in memory."""

    def __init__(
        self, catalogue: Catalogue, overlay: Snapshot | MemorySegment | None = None, masked: Sequence[str] = ()
    ) -> None:
        self.catalogue = catalogue
        self._mask = [tagged(masked)] if masked else []
        self._layers: list[Snapshot | MemorySegment] = [catalogue.snapshot, *([overlay] if overlay else [])]
        self.size = sum(layer.size for layer in self._layers)
        self.has_large_overlay = isinstance(overlay, Snapshot)

    def best(self, query: Query, limit: Limit) -> list[Document]:
        """Returns each layer's best documents. The layers' scores do not compare, so none is given."""
        return [each for layer in self._layers for each in layer.best(self._unmasked(query, layer), limit)]

    def every(self, query: Query) -> list[Document]:
        return [each for layer in self._layers for each in layer.every(self._unmasked(query, layer))]

    def has_match(self, query: Query) -> bool:
        return any(layer.has_match(self._unmasked(query, layer)) for layer in self._layers)

    def frequencies(self, field: str, terms: list[str]) -> list[int]:
        """Counts the documents that have each term. Deleted ones count until their segment is written again."""
        return summed([layer.frequencies(field, terms) for layer in self._layers])

    def starting_with(self, field: str, prefix: str, limit: int) -> list[str]:
        return [term for layer in self._layers for term in layer.starting_with(field, prefix, limit)]

    def _unmasked(self, query: Query, layer: Snapshot | MemorySegment) -> Query:
        return all_of([query], self._mask) if layer is self.catalogue.snapshot else query


def summed(columns: list[list[int]]) -> list[int]:
    """Adds up the counts that several indexes give for the same terms."""
    return columns[0] if len(columns) == 1 else list(map(sum, zip(*columns, strict=True)))


Found = TypeVar("Found", covariant=True)


class PassageSearch(Protocol[Found]):
    """Searches and counts passages."""

    size: int

    def best(self, query: Query, limit: Limit) -> Sequence[Found]:
        """Returns the best passages, in no order."""

    def every(self, query: Query) -> Sequence[Found]: ...

    def has_match(self, query: Query) -> bool:
        """Tells whether any passage is likely to match, without reading one."""

    def frequencies(self, field: str, terms: list[str]) -> list[int]:
        """Counts the passages that have each term."""

    def starting_with(self, field: str, prefix: str, limit: int) -> list[str]:
        """Returns the commonest terms that start with a prefix."""


class DocumentSearch(Generic[Found]):
    """Searches an index in which each document is one passage."""

    def __init__(self, view: View, passage_of: Callable[[Document], Found]) -> None:
        self.size = view.size
        self._view = view
        self._passage_of = passage_of

    def best(self, query: Query, limit: Limit) -> list[Found]:
        return [self._passage_of(document) for document in self._view.best(query, limit)]

    def every(self, query: Query) -> list[Found]:
        return [self._passage_of(document) for document in self._view.every(query)]

    def has_match(self, query: Query) -> bool:
        return self._view.has_match(query)

    def frequencies(self, field: str, terms: list[str]) -> list[int]:
        return self._view.frequencies(field, terms)

    def starting_with(self, field: str, prefix: str, limit: int) -> list[str]:
        return self._view.starting_with(field, prefix, limit)
