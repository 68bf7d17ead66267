"""Finds the forms of a word in any language, among the words that the index has.

Most languages inflect at the end of a word, so two words that share a long start and differ only in short endings
are taken for forms of one word. This needs neither the language's name nor a stemmer for it, and it works on words
whose accents were dropped, which Snowball's stemmers do not.
"""

from tantivy import TextAnalyzer

from mini_trellis.indexers.text.scripts import SHORTEST_COMPOUND, compound_key
from mini_trellis.recall.query import weights
from mini_trellis.recall.query.terms import Term
from mini_trellis.recall.query.vocabulary import Vocabulary, common_start

_SHORTEST_STEM = 4
_SHORTEST_DENSE_STEM = 3  # in a script that leaves out vowels, or writes them as signs
_SURE_STEM = 7
_CLOSE_ENDING = 3
_LONGEST_ENDING = 6
_SHORTEST_COMPOUND_PART = 4
_MOST_SCANNED = 60
_MOST_FORMS = 12
# Spellings that differ in length, which folding cannot make equal.
_VARIANTS = (("ß", "ss"), ("ss", "ß"), ("œ", "oe"), ("oe", "œ"))
# Arabic and Hebrew join the article, "and" and some prepositions to the front of a word.
_ARABIC_CLITICS = ("وال", "بال", "كال", "فال", "ال", "لل", "و", "ب", "ل")
_HEBREW_CLITICS = ("וה", "שה", "מה", "ה", "ו", "ב", "ל", "מ", "ש")


def add_learned_forms(term: Term, vocabulary: Vocabulary) -> None:
    """Adds the word's inflections, and the compounds that it is a part of."""
    word = term.text
    found: dict[str, float] = {}
    for clitic, base in _spellings(word):
        for form, form_weight in _relatives(clitic, base, vocabulary).items():
            found[form] = max(form_weight, found.get(form, 0.0))
    if len(word) >= _SHORTEST_COMPOUND_PART and word[0].isascii():
        for key in vocabulary.starting_with(compound_key(word), _MOST_FORMS):
            found.setdefault(key[:0:-1], weights.RELATED)
    counts = vocabulary.counts("words", list(found))
    for form in sorted(counts, key=lambda form: (-found[form], -counts[form], form))[:_MOST_FORMS]:
        if found[form] < weights.INFLECTION and term.counts and form not in term.counts:
            term.halves.add(form)
        term.add_form(form, counts[form], found[form])


def add_stemmed_forms(term: Term, stemmer: TextAnalyzer, vocabulary: Vocabulary) -> None:
    """Adds the known words that have the same stem, however long their endings are."""
    stem = "".join(stemmer.analyze(term.text))
    if len(stem) < _SHORTEST_DENSE_STEM:
        return
    known = vocabulary.starting_with(stem, _MOST_SCANNED)
    forms = [form for form in known if stemmer.analyze(form) == [stem]]
    for form, count in vocabulary.counts("words", forms[:_MOST_FORMS]).items():
        term.halves.discard(form)
        term.add_form(form, count, weights.INFLECTION)


def split_compound(word: str, vocabulary: Vocabulary) -> list[str]:
    """Splits a compound that the index lacks into the two known words that cover most of it, if there are any."""
    if len(word) < SHORTEST_COMPOUND:
        return []
    cuts = range(_SHORTEST_STEM, len(word) - _SHORTEST_STEM + 1)
    # A letter or two may link the parts, as the s of Konfigurationsdatei does.
    splits = [(word[: at - link], word[at:]) for link in range(3) for at in cuts if at - link >= _SHORTEST_STEM]
    known = vocabulary.counts("words", [part for split in splits for part in split])
    return next((list(split) for split in splits if split[0] in known and split[1] in known), [])


def _spellings(word: str) -> list[tuple[str, str]]:
    """Returns each way in which the word may start in a text, as a clitic and a base."""
    clitics = _ARABIC_CLITICS if "\u0600" <= word < "\u0700" else _HEBREW_CLITICS if "\u05d0" <= word < "\u0600" else ()
    if not clitics:
        return [("", each) for each in {word, *(word.replace(*variant) for variant in _VARIANTS)}]
    stripped = (word[len(each) :] for each in clitics if word.startswith(each))
    bare = next((each for each in stripped if len(each) >= _SHORTEST_DENSE_STEM), word)
    bases = {bare} if len(word) - len(bare) > 1 else {bare, word}  # one letter may belong to the word itself
    return [(clitic, base) for base in bases for clitic in ("", *clitics)]


def _relatives(clitic: str, word: str, vocabulary: Vocabulary) -> dict[str, float]:
    """Returns the known words that start as this one does, each with how fully it stands for it."""
    shortest = _SHORTEST_DENSE_STEM if "\u05d0" <= word < "\u0e00" else _SHORTEST_STEM
    if len(word) < shortest:
        return {}
    start = word[: max(shortest, len(word) - _LONGEST_ENDING, len(word) // 2)]
    found = {}
    for form in vocabulary.starting_with(clitic + start, _MOST_SCANNED):
        other = form[len(clitic) :]
        stem = len(common_start([word, other]))
        short, long = sorted((len(word) - stem, len(other) - stem))  # the two endings
        is_vowel_moved = long == 2 and (word[stem:-1] == other[-1] or other[stem:-1] == word[-1])  # ошибка, ошибок
        # Two unrelated words often share a short start (protest, protein), so a longer stem allows longer endings.
        if long <= min(_CLOSE_ENDING, stem - 2) and (short <= 1 or stem >= _SURE_STEM or is_vowel_moved):
            found[form] = weights.INFLECTION
        elif (long <= stem and short <= stem - shortest + 1) or (stem == len(word) > shortest):
            found[form] = weights.RELATED
    return found


def add_compound_parts(term: Term, vocabulary: Vocabulary) -> None:
    """Lets a long word match, weakly, the longest known word that it starts with and the longest that it ends with."""
    word = term.text
    lengths = range(len(word) - _SHORTEST_STEM, _SHORTEST_COMPOUND_PART - 1, -1)
    rarity = vocabulary.rarity(term.frequency)
    for parts in ([word[:length] for length in lengths], [word[-length:] for length in lengths]):
        for part, count in list(vocabulary.counts("words", parts).items())[:1]:
            if part not in term.counts:
                term.halves.add(part)
                term.add_form(part, count, weights.PART * min(vocabulary.rarity(count) / rarity, 1))
