"""Searches history by turn. Tantivy finds the packs, and the same query is then run on each passage in them."""

from functools import cached_property
from math import log

from mini_trellis.indexers.history.packs import COUNT_TAGS, PACK, SEPARATOR, SESSION_TAGS, Unpacked
from mini_trellis.indexers.store.documents import Document
from mini_trellis.indexers.store.query import (
    AllOf,
    AnyOf,
    PairStarting,
    Phrase,
    Query,
    Range,
    Scaled,
    Term,
    all_of,
    tagged,
)
from mini_trellis.indexers.store.schema import ANALYZERS
from mini_trellis.indexers.store.snapshot import Limit
from mini_trellis.indexers.store.view import View
from mini_trellis.indexers.text.analysis import is_boundary, unaccent
from mini_trellis.indexers.text.passages import TurnPassage
from mini_trellis.indexers.text.scripts import split_scripts

Scores = dict[int, float]  # The passages that match, by their numbers.

_MOST_PACKS_PER_PASSAGE = 64
# BM25's usual constants, and the length of a usual passage.
_SATURATION, _LENGTH_SHARE, _USUAL_CHARS = 1.2, 0.75, 300


class TurnSearch:
    """A view of history whose sizes, counts and results are those of passages."""

    def __init__(self, view: View, hidden_tags: list[str]) -> None:
        self._view = view
        self._hidden = [tagged(hidden_tags)] if hidden_tags else []
        self._packs, *digits = view.frequencies("tags", [PACK, *COUNT_TAGS])
        self.size = sum(count << digit for digit, count in enumerate(digits))

    def best(self, query: Query, limit: Limit) -> list[TurnPassage]:
        """Returns the best passages, in no order."""
        wanted = limit
        while True:
            packs = self._view.best(all_of([query], self._hidden), wanted)
            matcher = _Matcher(packs, self)
            scores = matcher.scores(query)
            # A pack may match by words and filters that hold in different turns, so more packs may be needed.
            is_enough = len(scores) >= min(len(packs), limit.most)
            if is_enough or len(packs) < wanted.surely or wanted.most >= limit.most * _MOST_PACKS_PER_PASSAGE:
                ranked = sorted(scores, key=scores.__getitem__, reverse=True)
                return [matcher.passage(number) for number in ranked[: limit.cut([scores[each] for each in ranked])]]
            wanted = wanted.times(4)

    def every(self, query: Query) -> list[TurnPassage]:
        matcher = _Matcher(self._view.every(all_of([query], self._hidden)), self)
        return [matcher.passage(number) for number in sorted(matcher.scores(query))]

    def has_match(self, query: Query) -> bool:
        return self._view.has_match(all_of([query], self._hidden))

    def frequencies(self, field: str, terms: list[str]) -> list[int]:
        """Estimates how many passages have each term, as if they fell into the packs at random."""
        return [count and self._in_passages(count) for count in self._view.frequencies(field, terms)]

    def starting_with(self, field: str, prefix: str, limit: int) -> list[str]:
        return self._view.starting_with(field, prefix, limit)

    def _in_passages(self, packs: int) -> int:
        expected = -self._packs * log(1 - min(packs, self._packs) / (self._packs + 1))
        return max(packs, min(round(expected), self.size))


class _Matcher(Unpacked):
    def __init__(self, packs: list[Document], search: TurnSearch) -> None:
        super().__init__(packs)
        self._search = search
        self._of_terms: dict[Term, Scores] = {}

    def scores(self, query: Query) -> Scores:
        match query:
            case Term("tags", str(tag)):
                return dict.fromkeys(self._tagged(tag), 0.0)
            case Term("turn", int(turn)):
                return dict.fromkeys(self._by_turn.get(turn, ()), 0.0)
            case Term(field, value):
                if query not in self._of_terms:  # A phrase asks for its words again.
                    self._of_terms[query] = self._text_scores(field, str(value))
                return self._of_terms[query]
            case Scaled(inner, factor, constant):
                found = self.scores(inner)
                return dict.fromkeys(found, factor) if constant else {at: each * factor for at, each in found.items()}
            case AnyOf(queries, best_only):
                return _union([self.scores(each) for each in queries], best_only)
            case AllOf(queries, unless):
                return self._intersection(queries, unless)
            case Phrase(words):
                found = self._intersection([Term("words", word) for word in words], [])
                return {at: score for at, score in found.items() if f" {' '.join(words)} " in self._in_order(at)}
            case PairStarting(character):
                return {at: 1.0 for at, text in enumerate(self._lowered) if character in text}
            case Range(field, low, high):
                values = enumerate(self.column(field))
                return {at: 0.0 for at, value in values if value is not None and low <= value <= high}

    def _intersection(self, queries: list[Query], unless: list[Query]) -> Scores:
        found = self.scores(queries[0])
        for query in queries[1:]:
            other = self.scores(query) if found else {}
            found = {at: score + other[at] for at, score in found.items() if at in other}
        for query in unless:
            other = self.scores(query)
            found = {at: score for at, score in found.items() if at not in other}
        return found

    def _text_scores(self, field: str, term: str) -> Scores:
        (frequency,) = self._search.frequencies(field, [term])
        if not frequency:
            return {}
        rarity = log(1 + (max(self._search.size - frequency, 0) + 0.5) / (frequency + 0.5))
        scores = {}
        texts = self._unspaced if field == "grams" else self._lowered
        for at in [at for at, text in enumerate(texts) if term in text]:
            text = texts[at]
            if field != "words" or _has_word(self._folded[at], text, term):
                count, length = text.count(term), 1 - _LENGTH_SHARE + _LENGTH_SHARE * len(text) / _USUAL_CHARS
                scores[at] = rarity * count * (_SATURATION + 1) / (count + _SATURATION * length)
        return scores

    def _in_order(self, at: int) -> str:
        return f" {' '.join(ANALYZERS['words'].analyze(split_scripts(self.texts[at]).spaced))} "

    @cached_property
    def _folded(self) -> list[str]:
        if all(pack.plain for pack in self.packs):
            return self.texts
        packs = (pack.text if pack.plain else unaccent(pack.text) for pack in self.packs)
        return [text for pack in packs for text in pack.split(SEPARATOR)]

    @cached_property
    def _unspaced(self) -> list[str]:
        """Each passage's text in a form that has its pairs of characters as they are indexed."""
        return [
            self.texts[at] if pack.plain else split_scripts(self.texts[at]).unspaced
            for pack, span in zip(self.packs, self.spans, strict=True)
            for at in span
        ]

    @cached_property
    def _lowered(self) -> list[str]:
        return [text.lower() for text in self._folded]

    def _tagged(self, tag: str) -> list[int]:
        """Returns the passages that have a tag. Those of a session belong to all of a pack, and the others to some."""
        found: list[int] = []
        for (of_session, of_some), span in zip(self._pack_tags, self.spans, strict=True):
            if tag in of_session:
                found += span
            elif tag in of_some:
                found += [at for at in span if tag == self._kinds[at] or tag in self._own_tags[at]]
        return found

    @cached_property
    def _pack_tags(self) -> list[tuple[list[str], list[str]]]:
        every = (pack.tags.split() for pack in self.packs)
        return [(tags[:SESSION_TAGS], tags[SESSION_TAGS:]) for tags in every]

    @cached_property
    def _kinds(self) -> list[str]:
        return self.column("kind")

    @cached_property
    def _own_tags(self) -> list[str]:
        return self.column("tags")

    @cached_property
    def _by_turn(self) -> dict[int, list[int]]:
        by_turn: dict[int, list[int]] = {}
        for at, turn in enumerate(self.column("turn")):
            by_turn.setdefault(turn, []).append(at)
        return by_turn


def _union(matches: list[Scores], best_only: bool) -> Scores:
    found: Scores = {}
    for scores in matches:
        for at, score in scores.items():
            found[at] = max(found.get(at, 0.0), score) if best_only else found.get(at, 0.0) + score
    return found


def _has_word(text: str, lowered: str, word: str) -> bool:
    at = lowered.find(word)
    while at >= 0 and not (is_boundary(text, at) and is_boundary(text, at + len(word))):
        at = lowered.find(word, at + 1)
    return at >= 0
