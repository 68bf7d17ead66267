"""Asking Tantivy for candidates. Queries are built from analysed terms, and filters apply before the limit."""

from __future__ import annotations

from collections.abc import Iterable

from mini_trellis.indexers.store import query as queries
from mini_trellis.indexers.store.query import (
    Query,
    all_of,
    any_of,
    at_turns,
    best_of,
    boosted,
    flat,
    pair_starting,
    tagged,
)
from mini_trellis.indexers.store.schema import tag
from mini_trellis.indexers.store.snapshot import Limit
from mini_trellis.indexers.store.view import PassageSearch
from mini_trellis.indexers.text.analysis import grams, is_unspaced
from mini_trellis.indexers.text.passages import Passage
from mini_trellis.indexers.text.symbols import is_symbol_token
from mini_trellis.recall.query import weights
from mini_trellis.recall.query.parser import ParsedQuery
from mini_trellis.recall.query.terms import Phrase, Term
from mini_trellis.recall.query.vocabulary import Vocabulary

_MOST_COPIES = 16
_FEW_TERMS = 3
_MOST_WANTED_TOGETHER = 8


class Pool:
    """The passages of one index that a call may show: all of `filters`, none of `unless`."""

    def __init__(
        self, view: PassageSearch[Passage], is_notes: bool, filters: list[Query], unless: list[Query] | None = None
    ) -> None:
        self.view = view
        self.is_notes = is_notes
        self._filters = filters
        self._unless = unless

    def without(self, unwanted: Query) -> Pool:
        return Pool(self.view, self.is_notes, self._filters, [*(self._unless or []), unwanted])

    def best(self, query: Query, limit: Limit) -> list[Passage]:
        """Returns the best passages. Forks can fill the list with copies, so it grows until enough of it differs."""
        growth = 1
        while True:
            found = self.view.best(all_of([query, *self._filters], self._unless), limit.times(growth))
            is_varied = len({each.text for each in found}) * 2 * growth > len(found)
            if is_varied or len(found) < limit.surely * growth or growth >= _MOST_COPIES:
                return list(found)
            growth *= 4

    def every(self, query: Query) -> list[Passage]:
        return list(self.view.every(all_of([query, *self._filters], self._unless)))

    def has_any(self, words: list[str]) -> bool:
        query = any_of(
            [queries.phrase(each.split()) for each in words] + [queries.term("label_words", each) for each in words]
        )
        return self.view.has_match(all_of([query, *self._filters], self._unless))

    def turns(self, wanted: dict[tuple[str, str, str], set[int]]) -> list[Passage]:
        """Returns the dialogue at some turns of some sessions."""
        places = [all_of([tagged([tag(*origin)]), at_turns(sorted(turns))]) for origin, turns in wanted.items()]
        return self.every(all_of([any_of(places), tagged(["dialogue"])])) if places else []


def any_term(parsed_query: ParsedQuery, vocabulary: Vocabulary, in_notes: bool) -> Query:
    """Returns the query that picks the candidates: any term or phrase, each at its weight."""
    clauses = []
    for term in parsed_query.terms:
        if in_notes:
            clauses += _note_clauses(term, vocabulary)
        else:
            # A single character takes a scan of the pairs here, so only where it is a large part of the query.
            lone = len(parsed_query.terms) <= _FEW_TERMS and len(term.text) == 1
            forms = [form for form in term.counts if len(form) > 1 or lone or not is_unspaced(form)]
            clauses += [_scored(term, form, vocabulary, in_notes) for form in forms]
    # BM25 alone would fill the pool with short turns that have only most of the words.
    if not in_notes and _FEW_TERMS <= len(parsed_query.subjects) <= _MOST_WANTED_TOGETHER:
        clauses.append(flat(every_term(parsed_query.subjects), parsed_query.weight * weights.PRESENCE_RETRIEVAL))
    for phrase in parsed_query.phrases:
        clauses.append(boosted(phrase_query(phrase), weights.QUOTED if phrase.quoted else 1.0))
    return any_of(clauses)


def every_term(terms: Iterable[Term]) -> Query:
    choices = (
        [form for form, form_weight in term.form_weights.items() if form_weight >= weights.INFLECTION] for term in terms
    )
    return all_of([any_of([_form_query(form) for form in forms]) for forms in choices])


def phrase_query(phrase: Phrase) -> Query:
    if not any(is_unspaced(word[0]) or is_symbol_token(word) for word in phrase.words):
        return queries.phrase(phrase.words[phrase.is_version :])  # a version's first number may be glued to a letter
    return all_of([_form_query(word) for word in phrase.words])


def _scored(term: Term, form: str, vocabulary: Vocabulary, in_notes: bool) -> Query:
    """Searches for one form at its term's weight, which undoes the extra rarity of an unusual inflection."""
    scans = len(form) == 1 and is_unspaced(form) and not in_notes  # and then scores a constant
    boost = term.weight * term.form_weights[form] / (1.0 if scans else vocabulary.rarity(term.counts[form]))
    return boosted(_form_query(form, in_notes), boost)


def _note_clauses(term: Term, vocabulary: Vocabulary) -> list[Query]:
    """Scores a term by its best form's BM25, plus a flat score for being in the text or, more, in the headings."""
    scored = [_scored(term, form, vocabulary, True) for form in term.counts]
    present = []
    for form, form_weight in term.form_weights.items():
        worth = term.weight * form_weight
        present.append(flat(_form_query(form, True), worth * weights.PRESENCE_RETRIEVAL))
        if form not in term.halves:
            present.append(flat(_form_query(form, True, "label_"), worth * weights.LABEL_RETRIEVAL))
    return [best_of(forms) for forms in (scored, present) if forms]


def _form_query(form: str, in_notes: bool = False, prefix: str = "") -> Query:
    if is_symbol_token(form):
        return queries.term("symbols", form)
    if "-" in form:
        words = form.split("-")
        return (
            all_of([_form_query(word, in_notes, prefix) for word in words]) if prefix else phrase_query(Phrase(words))
        )
    if not is_unspaced(form[0]):
        return queries.term(f"{prefix}words", form)
    if len(form) > 1 or prefix:
        return all_of([queries.term(f"{prefix}grams", gram) for gram in grams(form)])
    if in_notes:
        return queries.term("characters", form)
    return pair_starting(form)
