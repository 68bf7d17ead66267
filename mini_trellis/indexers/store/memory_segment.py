"""Searches a few documents as sets. Even in memory, a Tantivy index takes 10 ms to make.

It has no scores and no limit: every match becomes a candidate, and ranking orders them.
"""

from mini_trellis.indexers.store.documents import Document, analyse
from mini_trellis.indexers.store.query import AllOf, AnyOf, PairStarting, Phrase, Query, Range, Scaled, Term
from mini_trellis.indexers.store.schema import ANALYZERS
from mini_trellis.indexers.store.snapshot import Limit


class MemorySegment:
    def __init__(self, documents: list[Document]) -> None:
        analysed = [analyse(document) for document in documents]
        self.size = len(documents)
        self._documents = [document for document, _ in analysed]
        self._fields = [fields for _, fields in analysed]
        self._postings: dict[str, dict[str, set[int]]] = {}

    def best(self, query: Query, limit: Limit) -> list[Document]:
        return self.every(query)

    def every(self, query: Query) -> list[Document]:
        return [self._documents[number] for number in sorted(self._matching(query))]

    def has_match(self, query: Query) -> bool:
        return bool(self._matching(query))

    def frequencies(self, field: str, terms: list[str]) -> list[int]:
        postings = self._postings_of(field)
        return [len(postings.get(term, ())) for term in terms]

    def starting_with(self, field: str, prefix: str, limit: int) -> list[str]:
        return sorted(term for term in self._postings_of(field) if term.startswith(prefix))[:limit]

    def _postings_of(self, field: str) -> dict[str, set[int]]:
        """Maps each term of a field to the documents that have it."""
        if field not in self._postings:
            postings = self._postings[field] = {}
            for number, fields in enumerate(self._fields):
                for term in set(ANALYZERS[field].analyze(fields.get(field, ""))):
                    postings.setdefault(term, set()).add(number)
        return self._postings[field]

    def _matching(self, query: Query) -> set[int]:
        match query:
            case Term(field, str(value)):
                return self._postings_of(field).get(value, set())
            case Term(field, value):
                return self._matching(Range(field, int(value), int(value)))
            case Scaled(inner):
                return self._matching(inner)
            case AnyOf(queries):
                return set().union(*map(self._matching, queries))
            case AllOf(queries, unless):
                return set.intersection(*map(self._matching, queries)).difference(*map(self._matching, unless))
            case Phrase(words):
                likely = self._matching(AllOf([Term("words", word) for word in words], []))
                return {number for number in likely if f" {' '.join(words)} " in self._words_in_order(number)}
            case PairStarting(character):
                return {number for number, fields in enumerate(self._fields) if character in fields.get("grams", "")}
            case Range(field, low, high):
                return {
                    number
                    for number, document in enumerate(self._documents)
                    if any(low <= value <= high for value in (document.turns if field == "turn" else document.times))
                }

    def _words_in_order(self, number: int) -> str:
        return f" {' '.join(ANALYZERS['words'].analyze(self._fields[number]['words']))} "
