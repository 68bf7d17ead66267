"""Adapts a query's terms to a spaced language other than English. An English or Chinese query never loads this."""

from mini_trellis.indexers.text.analysis import is_unspaced
from mini_trellis.recall.query import weights
from mini_trellis.recall.query.collector import TermCollector
from mini_trellis.recall.query.grammar import grammar_of, stemmer_for
from mini_trellis.recall.query.terms import Phrase, Term, word_term
from mini_trellis.recall.query.vocabulary import Vocabulary
from mini_trellis.recall.query.word_forms import (
    add_compound_parts,
    add_learned_forms,
    add_stemmed_forms,
    split_compound,
)


def adapt_to_language(found: TermCollector, typed: str, vocabulary: Vocabulary) -> None:
    """Makes the query's grammar optional, and widens each other word to its forms."""
    language, grammar = grammar_of(typed)
    found.make_optional(grammar)
    words = [term for term in found.terms if _is_spaced_word(term.text) and not term.optional]
    if _is_vietnamese(typed):
        _join_syllables(words, found)
        return
    for term in words:
        add_learned_forms(term, vocabulary)
        if stemmer := stemmer_for(language):
            add_stemmed_forms(term, stemmer, vocabulary)
        if not term.counts and (parts := split_compound(term.text, vocabulary)):
            at = found.terms.index(term)
            found.terms[at : at + 1] = split = [word_term(part, vocabulary) for part in parts]
            for part in split:
                add_learned_forms(part, vocabulary)
        else:
            add_compound_parts(term, vocabulary)


def _is_spaced_word(text: str) -> bool:
    return text[0].isalpha() and not is_unspaced(text[0]) and not any(each.isdecimal() or each in "+#" for each in text)


def _is_vietnamese(typed: str) -> bool:
    return any("\u1ea0" <= each <= "\u1ef9" or each in "ơư" for each in typed)


def _join_syllables(syllables: list[Term], found: TermCollector) -> None:
    """Vietnamese has no inflections, and puts a space after every syllable: most words are two neighbouring terms."""
    for term in syllables:
        term.importance = min(term.importance, weights.LIGHT_WORD)
    for first, second in found.neighbours:
        if first in syllables and second in syllables:
            found.phrases.append(Phrase([first.text, second.text], terms=[first, second]))
