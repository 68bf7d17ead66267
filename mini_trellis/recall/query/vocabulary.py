"""Counts words in the indexes, summed over notes and history so that both rank on one scale."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import log

from mini_trellis.indexers.store.view import PassageSearch, summed
from mini_trellis.indexers.text.analysis import STEMS, grams
from mini_trellis.indexers.text.scripts import ACCENTED_MARKER
from mini_trellis.recall.query.wordlists import (
    DOUBLING_ENDINGS,
    ENDINGS,
    HYPHENATED_PREFIXES,
    IRREGULAR_FORMS,
)

SHORTEST_HASH = 7
_HEX = frozenset("0123456789abcdef")
_SMALLEST_COLLECTION = 200  # in a tiny project every word would look equally common
_STRAY_OCCURRENCES = 5
_PREFIX_SHARE = 20
_SHORTEST_SCANNED = 6  # letters. Too many words share a shorter start
_MOST_SCANNED = 1000
_ACCENTED_SHARE = 10  # one passage in so many
_USUAL_CHARACTER = 50  # occurs in one passage of so many


def stem(word: str) -> str:
    return "".join(STEMS.analyze(word))


def common_start(words: list[str]) -> str:
    first, last = min(words), max(words)
    while not last.startswith(first):
        first = first[:-1]
    return first


class Vocabulary:
    """Answers how common a word is. The counts cover other projects too; `in_scope` asks only what is searched."""

    def __init__(
        self, views: Sequence[PassageSearch[object]], history_size: int, in_scope: Callable[[list[str]], bool]
    ) -> None:
        self._history_size = history_size
        self._views = views
        self.in_scope = in_scope
        self._size = max(sum(view.size for view in views), _SMALLEST_COLLECTION)

    def rarity(self, frequency: float) -> float:
        """Returns BM25's inverse document frequency."""
        frequency = min(frequency, self._size)
        return log(1 + (self._size - frequency + 0.5) / (frequency + 0.5))

    def counts(self, field: str, terms: list[str]) -> dict[str, int]:
        """Returns the terms that occur, each with its document frequency."""
        totals = summed([view.frequencies(field, terms) for view in self._views])
        return {term: total for term, total in zip(terms, totals, strict=False) if total}  # There may be no view.

    def forms(self, word: str) -> dict[str, int]:
        """Returns a word's known spellings: its inflections, with a hyphen too, or a hash at other lengths."""
        if _is_hash(word):
            return self.counts("words", self._hash_lengths(word))
        forms = self._inflected(word)
        prefix = next((each for each in HYPHENATED_PREFIXES if word.startswith(each) and len(word) > len(each) + 2), "")
        if prefix and (prefixed := self.counts("words", [prefix]).get(prefix)):
            rests = self._inflected(word[len(prefix) :])
            # How often the two stand together is not known, so take it to be as often as the closed form, at least.
            together = max(sum(forms.values()), prefixed // _PREFIX_SHARE, 1)
            forms |= {f"{prefix}-{rest}": min(count, together) for rest, count in rests.items()}
        return forms

    def starting_with(self, prefix: str, limit: int) -> list[str]:
        """Returns each index's commonest words that start with a prefix."""
        return [term for view in self._views for term in view.starting_with("words", prefix, limit)]

    def has_accented_language(self) -> bool:
        """Tells whether much of an index is in a language that is written in Latin letters with accents."""
        return any(
            view.frequencies("words", [ACCENTED_MARKER])[0] * _ACCENTED_SHARE > view.size for view in self._views
        )

    def unspaced_count(self, word: str) -> int:
        """Counts a word without spaces. Only pairs are indexed, so for a longer word this is an upper bound."""
        pairs = grams(word)
        counts = self.counts("grams", pairs)
        return min(counts.get(pair, 0) for pair in pairs)

    def character_counts(self, characters: str, pairs: dict[str, int]) -> dict[str, int]:
        """Counts single characters. History is indexed by pairs alone, so its share is estimated."""
        counted = self.counts("characters", list(characters))
        estimates = {}
        for character in characters:
            paired = sum(count for pair, count in pairs.items() if character in pair)
            estimates[character] = max(counted.get(character, 0) + self._history_size // _USUAL_CHARACTER, paired, 1)
        return estimates

    def knows(self, word: str, forms: dict[str, int]) -> bool:
        """Tells whether a word is in use, rather than a typo that some other project happens to have too."""
        if sum(count for form, count in forms.items() if "-" not in form) > _STRAY_OCCURRENCES:
            return True
        return self.in_scope([form.replace("-", " ") for form in (*forms, word)])

    def _inflected(self, word: str) -> dict[str, int]:
        """Counts a word's inflections. A long stem allows some sixty, which one scan by their start rules out."""
        forms = inflections(word)
        if len(forms) > 1 and len(start := common_start(forms)) >= _SHORTEST_SCANNED:
            known = set(self.starting_with(start, _MOST_SCANNED))
            forms = [form for form in forms if form in known]
        return self.counts("words", forms)

    def _hash_lengths(self, word: str) -> list[str]:
        longer = self.starting_with(word, 5)
        return list(dict.fromkeys([word[:length] for length in range(SHORTEST_HASH, len(word) + 1)] + longer))


def _is_hash(word: str) -> bool:
    return len(word) >= SHORTEST_HASH and _HEX.issuperset(word) and not word.isalpha()


@lru_cache(maxsize=4096)
def inflections(word: str) -> list[str]:
    """Returns the English words that may be forms of this one. Many do not exist; the index tells which do."""
    if len(word) < 2 or not (word.isascii() and word.isalpha()):
        return [word]
    root = stem(word)
    irregular = next((forms for forms in IRREGULAR_FORMS if word in forms or root == forms[0]), ())
    root = stem(irregular[0]) if irregular else root
    candidates = [root + ending for ending in ENDINGS] + [root + root[-1] + ending for ending in DOUBLING_ENDINGS]
    if root[-1] in "iel":
        candidates += [root[:-1] + ending for ending in ("y", "ying", "ys", "ing", "ed", "ility")]
    stems = STEMS.analyze(" ".join(candidates))
    regular = [form for form, its_stem in zip(candidates, stems, strict=True) if its_stem == root]
    plural = [word + "s"] if len(word) > 2 else []  # the stemmer leaves `apis` and `clis` alone
    return list(dict.fromkeys([word, *regular, *plural, *irregular]))
