"""Collects the terms and phrases of a query's text, before they are weighed."""

from mini_trellis.indexers.text.analysis import CASED_WORDS, is_unspaced_alphabet
from mini_trellis.indexers.text.symbols import OPERATORS, is_symbol_token, symbol_tokens
from mini_trellis.recall.query import weights
from mini_trellis.recall.query.terms import Phrase, Term, word_term
from mini_trellis.recall.query.tokenize import MOST_WORDS, fixed_parts, phrase_words, run_words, script_runs
from mini_trellis.recall.query.vocabulary import Vocabulary, stem
from mini_trellis.recall.query.wordlists import ENGLISH_STOP_WORDS

_SHORTEST_MESSAGE = 3  # words
_LONGEST_IDENTIFIER = 6  # words


class TermCollector:
    """Gathers one term for each distinct word, in the order typed, and the phrases that the words form."""

    def __init__(self, vocabulary: Vocabulary, is_pasted: bool) -> None:
        self.terms: list[Term] = []
        self.phrases: list[Phrase] = []
        self.neighbours: list[tuple[Term, Term]] = []
        self._vocabulary = vocabulary
        self._is_pasted = is_pasted
        self._by_stem: dict[str, Term] = {}
        self._previous: Term | None = None

    def read(self, text: str, drops_stop_words: bool) -> None:
        """Adds the words, operators and quoted phrases of a text."""
        pieces = text.split('"')
        quoted = map(phrase_words, pieces[1 : len(pieces) - 1 : 2])
        self.phrases = [Phrase(words, quoted=True) for words in quoted if words]
        for chunk in text.split()[:MOST_WORDS]:
            for run, unspaced in script_runs(chunk):
                if unspaced and is_unspaced_alphabet(run[0]):
                    from mini_trellis.recall.query.thai import sequence_terms

                    for term in sequence_terms(run, self._vocabulary):
                        self._add(term.text, term)
                elif unspaced:
                    from mini_trellis.recall.query.cjk import unspaced_terms

                    for term in unspaced_terms(run, self._vocabulary, drops_stop_words):
                        self._add(term.text, term)
                elif (bare := run.strip("`\"',;")) in OPERATORS:
                    is_glued_to_the_end = run != chunk and chunk.endswith(run) and text.rstrip().endswith(chunk)
                    is_emphasis = run == "??" and is_glued_to_the_end
                    if not (self._is_pasted or is_emphasis) and (term := self._symbol_term(bare)).counts:
                        self._add(bare, term)
                else:
                    self._read_spaced(run, drops_stop_words)

    def add_compounds(self) -> None:
        """Lets two neighbouring words match their closed compound, as `roll back` matches `rollback`."""
        for pair in self.neighbours:
            joined = pair[0].text + pair[1].text
            if joined.isascii() and joined.isalpha() and min(len(term.text) for term in pair) > 1:
                for form, count in self._vocabulary.counts("words", [joined, f"{joined}s"]).items():
                    for term in pair:
                        term.add_form(form, count, weights.INFLECTION)

    def add_whole_query(self, text: str) -> None:
        """Adds a query of a few words as a phrase: it may be an identifier typed with spaces, or lack its quotes."""
        words = phrase_words(text)
        is_plain = text.isascii() and not self.phrases and not any(is_symbol_token(term.text) for term in self.terms)
        if len(text.split()) > 1 and 1 < len(words) <= _LONGEST_IDENTIFIER and is_plain:
            self.phrases.append(Phrase(words, terms=self.terms, literal="".join(words)))

    def add_messages(self, text: str) -> None:
        """Adds each fixed part of a pasted error as a phrase."""
        for words in map(phrase_words, fixed_parts(text)):
            terms = list(dict.fromkeys(term for word in words if (term := self._by_stem.get(stem(word)))))
            if len(words) >= _SHORTEST_MESSAGE and len(terms) > 1:
                self.phrases.insert(0, Phrase(words, terms=terms))

    def make_optional(self, words: set[str]) -> None:
        """Lets these words only add to a score, unless the query has no others."""
        if any(term.typed not in words for term in self.terms):
            for term in self.terms:
                if term.typed in words:
                    term.importance, term.optional = weights.OPTIONAL, True

    def _read_spaced(self, run: str, drops_stop_words: bool) -> None:
        """Adds the parts of a run such as `app/gasEstimator.go` as terms, and the whole as a phrase."""
        if run[:1] in ("v", "V") and run[1:2].isdecimal() and "." in run.rstrip("."):
            run = run[1:]
        symbols = [] if run.isalnum() else symbol_tokens(run)
        for name in (each for each in symbols if each[0].isalpha()):  # C++ is no kind of C
            self._add(name, self._symbol_term(name))
            run = run.replace(name, " ").replace(name.upper(), " ")
        words = [word.lower() for word in run_words(run)]
        if len(words) == 1 and (symbol := next((each for each in symbols if each.endswith(words[0])), None)):
            self.phrases.append(Phrase([symbol], terms=[self._add_word(words[0])], literal=symbol))
            return
        terms = [self._add_word(word) for word in words if not (drops_stop_words and word in ENGLISH_STOP_WORDS)]
        is_contraction = "'" in run or "’" in run
        if len(words) > 1 and not (is_contraction and words[-1] in ENGLISH_STOP_WORDS):
            wholes = {word.lower() for word in CASED_WORDS.analyze(run)} - set(words) | {"".join(words)}
            for whole, count in self._vocabulary.counts("words", sorted(wholes)).items():
                for term in terms:
                    if term.text in whole:
                        term.add_form(whole, count, 1.0)
            self.phrases.append(Phrase(words, terms=terms, literal=run.lower().strip("\"'`,;:?!()[]{}.")))

    def _symbol_term(self, token: str) -> Term:
        term = Term(token)
        term.counts = self._vocabulary.counts("symbols", [token])
        return term

    def _add_word(self, word: str) -> Term:
        key = stem(word)
        return self._add(key, self._by_stem.get(key) or word_term(word, self._vocabulary))

    def _add(self, key: str, term: Term) -> Term:
        if key not in self._by_stem:
            self._by_stem[key] = term
            self.terms.append(term)
        term = self._by_stem[key]
        if not term.optional:
            if self._previous and self._previous is not term and (self._previous, term) not in self.neighbours:
                self.neighbours.append((self._previous, term))
            self._previous = term
        return term
