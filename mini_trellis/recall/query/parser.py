"""Parses a query into weighted terms and phrases. No input is a syntax error."""

from typing import NamedTuple

from mini_trellis.indexers.redaction.query import without_secrets
from mini_trellis.indexers.text.analysis import fold, is_unspaced, unaccent
from mini_trellis.recall.query import weights
from mini_trellis.recall.query.collector import TermCollector
from mini_trellis.recall.query.dates import NamedTime, split_period
from mini_trellis.recall.query.spelling import correct_spelling
from mini_trellis.recall.query.terms import Phrase, Term
from mini_trellis.recall.query.tokenize import frame_words, is_pasted, without_circumstances
from mini_trellis.recall.query.vocabulary import Vocabulary
from mini_trellis.recall.query.wordlists import OTHER_LANGUAGE_CUES

_MOST_TERMS = 32
_QUOTES = str.maketrans("“”「」", '""""')


class ParsedQuery(NamedTuple):
    """What a query looks for, and how much each part of it counts."""

    text: str  # as typed, without secrets or accents
    is_pasted: bool  # it looks like a program's output
    terms: list[Term]  # in the order typed
    subjects: list[Term]  # the terms that name a topic: not light words, numbers or lone characters
    neighbours: list[tuple[Term, Term]]  # pairs of terms that were typed next to each other
    phrases: list[Phrase]
    identifier: Phrase | None  # set when the whole query is one identifier, path or flag
    time: NamedTime | None
    unique_word: float  # the information of a word that no passage has
    weight: float = 1.0  # the sum over the terms that are not optional
    information: float = 1.0  # the same sum, of their information

    def heaviest(self, most: int) -> "ParsedQuery":
        """Returns the query with at most so many terms. Those that the index lacks are the first to go."""
        kept = set(sorted(self.terms, key=lambda term: (not term.counts, -term.weight))[:most])
        terms = [term for term in self.terms if term in kept]
        return self._replace(
            terms=terms,
            subjects=[term for term in self.subjects if term in kept],
            neighbours=[pair for pair in self.neighbours if kept.issuperset(pair)],
            weight=sum(term.weight for term in terms if not term.optional) or 1.0,
            information=sum(term.information for term in terms) or 1.0,
        )

    def is_all_of(self, text: str) -> bool:
        """Tells whether a text says nothing beyond the query.

        A pasted error never counts, since an earlier copy of it shows where it happened before.
        """
        is_short = len(text) < 2 * len(self.text)
        return is_short and not self.is_pasted and _letters(unaccent(text)) in _letters(self.text)


def parse_query(typed: str, vocabulary: Vocabulary, now: float, may_have_typos: bool = True) -> ParsedQuery:
    """Finds a query's terms, phrases and time, and weighs the terms by the index's counts."""
    typed = without_secrets(typed)
    text = fold(typed).translate(_QUOTES)
    pasted = is_pasted(text)
    searched = without_circumstances(text) if pasted else text
    timeless, time = split_period(searched, now) if '"' not in searched else (searched, None)
    found = TermCollector(vocabulary, pasted)
    # A query that is only a time, or only stop words, is searched for those words.
    for attempt, drops_stop_words in ((timeless, True), (searched, True), (searched, False)):
        if all(term.optional for term in found.terms):
            found = TermCollector(vocabulary, pasted)
            found.read(attempt, drops_stop_words)
    if _is_in_other_language(typed, found.terms, vocabulary):
        from mini_trellis.recall.query.languages import adapt_to_language

        adapt_to_language(found, typed, vocabulary)
    if may_have_typos:
        correct_spelling(found.terms, found.phrases, vocabulary)
    found.add_compounds()
    is_identifier = len(found.phrases) == len(searched.split()) == 1 and searched.isascii()
    identifier = found.phrases[0] if is_identifier else None
    found.add_whole_query(searched)
    if pasted:
        found.add_messages(searched)
        found.make_optional(frame_words(searched))

    words = [term for term in found.terms if not term.optional and not term.text.isdecimal()]
    _settle_numbers(found.terms, found.phrases, is_long=len(words) >= weights.PASTED_TERMS)
    for term in found.terms:
        term.weigh(vocabulary.rarity(term.frequency))
    subjects = [term for term in words if term.importance == 1.0]
    phrases = found.phrases[:_MOST_TERMS]
    query = ParsedQuery(
        text, pasted, found.terms, subjects, found.neighbours, phrases, identifier, time, vocabulary.rarity(0)
    )
    return query.heaviest(_MOST_TERMS)


def _is_in_other_language(typed: str, terms: list[Term], vocabulary: Vocabulary) -> bool:
    """Tells whether the query's spaced words may be other than English, by its letters, its grammar or the index."""
    if any("\xc0" <= each < "\u2000" and each.isalpha() and not is_unspaced(each) for each in typed):
        return True
    return any(term.text in OTHER_LANGUAGE_CUES for term in terms) or vocabulary.has_accented_language()


def _settle_numbers(terms: list[Term], phrases: list[Phrase], is_long: bool) -> None:
    """Requires the numbers of a short query (port 9090 is not port 8080), and discounts a long one's unknown ones."""
    for phrase in phrases:
        phrase.required |= phrase.is_version and not is_long
    for term in terms:
        term.required = term.text.isdecimal() and not is_long and not term.optional
        if term.text[0].isdecimal() and not term.counts and is_long:
            term.importance *= weights.LIGHT_WORD


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
