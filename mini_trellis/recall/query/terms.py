"""Defines the terms and phrases that a query looks for, and finds them in a text."""

from typing import NamedTuple

from mini_trellis.indexers.text.analysis import is_boundary, unaccent
from mini_trellis.recall.query import weights
from mini_trellis.recall.query.synonyms import alternatives
from mini_trellis.recall.query.vocabulary import Vocabulary, common_start, inflections, stem
from mini_trellis.recall.query.wordlists import LIGHT_WORDS

_MOST_SPANS = 8
_WIDEST_GAP = 4


class MatchSpan(NamedTuple):
    """Where a term or phrase occurs in a text, and how fully that spelling stands for it."""

    start: int
    end: int
    form_weight: float


class Term:
    """One idea in the query, with every spelling that stands for it."""

    def __init__(self, text: str, importance: float = 1.0, optional: bool = False) -> None:
        self.text = text
        self.typed = text  # differs from `text` after a correction
        self.importance = importance  # 1 for a word that names a topic, less for a light word or a lone character
        self.weight = 0.0  # importance times damped rarity; scores are made of this
        self.information = 0.0  # importance times full rarity; strength is judged by this
        self.optional = optional  # it can only add to a score
        self.required = False  # a hit without it is never strong
        self.is_guess = False  # it was corrected to what may just be another word
        self.form_weights: dict[str, float] = {text: 1.0}  # how fully each spelling stands for the term
        self.counts: dict[str, int] = {}  # the document frequency of each spelling that the index has
        self.halves: set[str] = set()  # spellings that share only a part with it, and leave its rarity alone
        self._probes: list[tuple[str, list[tuple[str, float]]]] = []

    @property
    def frequency(self) -> float:
        """Estimates how many passages have the term. Inflections often share one, so their counts are not summed."""
        whole = [(self.form_weights[form], count) for form, count in self.counts.items() if form not in self.halves]
        own = [count for form_weight, count in whole if form_weight >= weights.INFLECTION]
        other = [count for form_weight, count in whole if form_weight < weights.INFLECTION]
        return (sum(own) + max(own, default=0)) / 2 + max(other, default=0) * weights.BORROWED_FREQUENCY

    def add_form(self, form: str, count: int, form_weight: float) -> None:
        self.form_weights[form] = max(form_weight, self.form_weights.get(form, 0))
        self.counts[form] = count

    def weigh(self, rarity: float) -> None:
        self.weight = self.importance * rarity**weights.RARITY_POWER
        self.information = 0.0 if self.optional else self.importance * rarity

    def correct_to(self, other: "Term") -> None:
        self.text, self.form_weights, self.counts = other.text, other.form_weights, other.counts

    def find(self, text: str, lowered: str, most: int = _MOST_SPANS) -> list[MatchSpan]:
        """Finds the term in `lowered`. The cased `text` shows where the parts of an identifier begin."""
        spans: list[MatchSpan] = []
        for probe, forms in self._probes or self._group_forms():
            at = lowered.find(probe)
            enough = len(spans) + most
            while at >= 0 and len(spans) < enough:
                if is_boundary(text, at):
                    for form, form_weight in forms:
                        if lowered.startswith(form, at) and is_boundary(text, at + len(form)):
                            spans.append(MatchSpan(at, at + len(form), form_weight))
                            break
                at = lowered.find(probe, at + 1)
        return spans

    def _group_forms(self) -> list[tuple[str, list[tuple[str, float]]]]:
        """Groups the forms that start alike, so that one scan for their common start finds them all."""
        groups: dict[str, list[tuple[str, float]]] = {}
        for form, form_weight in sorted(self.form_weights.items(), key=lambda item: -item[1]):
            groups.setdefault(form[:3], []).append((form, form_weight))
        self._probes = [(common_start([form for form, _ in forms]), forms) for forms in groups.values()]
        return self._probes


class Phrase:
    """Words in a row, however they are joined: `retry limit`, `retry_limit`, `retryLimit`."""

    def __init__(
        self, words: list[str], quoted: bool = False, terms: list[Term] | None = None, literal: str = ""
    ) -> None:
        self.words = words
        self.quoted = quoted
        self.terms = terms or []
        self.literal = literal
        self.required = quoted  # for a hit to be strong
        self.is_version = len(words) > 1 and literal == ".".join(words) and all(word.isdecimal() for word in words)

    def find(self, text: str, lowered: str) -> MatchSpan | None:
        at = lowered.find(self.words[0])
        while at >= 0:
            end = self._end_from(lowered, at + len(self.words[0]))
            starts = (
                not text[at - 1 : at].isdecimal() and text[at - 1 : at] != "."
                if self.is_version
                else is_boundary(text, at)
            )
            if end and starts and is_boundary(text, end):
                return MatchSpan(at, end, 1.0)
            at = lowered.find(self.words[0], at + 1)
        return None

    def _end_from(self, lowered: str, at: int) -> int:
        for word in self.words[1:]:
            start = lowered.find(word, at, at + len(word) + _WIDEST_GAP * (1 + 3 * self.quoted))
            if start < 0 or (start > at and any(map(str.isalnum, lowered[at:start]))):
                return 0
            at = start + len(word)
        return at


def word_term(word: str, vocabulary: Vocabulary) -> Term:
    term = Term(word, weights.LIGHT_WORD if word in LIGHT_WORDS else 1.0)
    for form, count in vocabulary.forms(word).items():
        term.add_form(form, count, weights.INFLECTION)
    add_alternatives(term, vocabulary)
    return term


def add_alternatives(term: Term, vocabulary: Vocabulary) -> None:
    for other in alternatives(term.text) or alternatives(stem(term.text)) or alternatives(stem(term.text) + "e"):
        if other.isascii():
            for form, count in vocabulary.forms(other).items():
                term.add_form(form, count, weights.SYNONYM if term.text.isascii() else weights.RELATED)
        elif count := vocabulary.unspaced_count(other):
            term.add_form(other, count, weights.RELATED)


def match_spans(text: str, words: list[str]) -> list[tuple[int, int]]:
    """Finds a hit's `matchedTerms` in a text, in order and without overlaps, for highlighting."""
    plain = unaccent(text)
    spans: list[tuple[int, int]] = []
    terms = [Term(word) for word in words]
    for term in terms:
        term.form_weights = dict.fromkeys(inflections(term.text), 1.0)
    for start, end, _ in sorted(span for term in terms for span in term.find(plain, plain.lower(), len(text))):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans
