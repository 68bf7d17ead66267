"""Finds the words in Chinese, Japanese or Korean, from the index's own counts.

A pair of characters is taken for a word when the two seldom occur apart. A pair that straddles two words is rare,
so by rarity alone it would outweigh both; here it is only a small bonus.
"""

from math import sqrt

from mini_trellis.recall.query import weights
from mini_trellis.recall.query.synonyms import alternatives
from mini_trellis.recall.query.terms import Term, add_alternatives
from mini_trellis.recall.query.vocabulary import Vocabulary
from mini_trellis.recall.query.wordlists import (
    CHINESE_FUNCTION_CHARACTERS,
    CHINESE_PARTICLES,
    CHINESE_PURE_PARTICLES,
    CHINESE_STOP_WORDS,
    CHINESE_WORDS_WITH_PARTICLE,
    LIGHT_WORDS,
)

_LONGEST_RUN = 200
_LONGEST_STOP_WORD = 4
_SHORTEST_LOANWORD = 3
_LISTED_WORD = 1.0  # the most cohesion that counts can show


def unspaced_terms(run: str, vocabulary: Vocabulary, drops_stop_words: bool) -> list[Term]:
    """Returns the terms of a run of Chinese, Japanese or Korean."""
    run = run[:_LONGEST_RUN]
    if not drops_stop_words:
        return _segmented_terms([run], vocabulary, False)
    if min(run) >= "\u3400" and max(run) <= "\u9fff":
        return _segmented_terms(_without_stop_words(run), vocabulary, True)
    from mini_trellis.recall.query.japanese_korean import split_grammar

    terms = []
    for text, is_grammar in split_grammar(run):
        if is_grammar:
            pairs = vocabulary.counts("grams", [text[at : at + 2] for at in range(0, len(text) - 1, 2)])
            terms += [_optional_term(pair, count) for pair, count in pairs.items()]
        elif text[0] < "\u3400" and len(text) > 2:  # a word in katakana, whose pairs mean nothing by themselves
            terms += [_term(word, {}, vocabulary) for word in _loanwords(text, vocabulary)]
        else:
            terms += _segmented_terms(_without_stop_words(text), vocabulary, True)
    return terms


def _loanwords(text: str, vocabulary: Vocabulary) -> list[str]:
    """Splits katakana that the index lacks into two known words, if it can. A final long vowel is optional."""
    splits = ([text[:at], text[at:]] for at in range(_SHORTEST_LOANWORD, len(text) - _SHORTEST_LOANWORD + 1))
    words = next((each for each in ([text], *splits) if all(map(vocabulary.unspaced_count, each))), [text])
    return [word.removesuffix("ー") if len(word) > _SHORTEST_LOANWORD else word for word in words]


def _optional_term(pair: str, count: int) -> Term:
    term = Term(pair, weights.OPTIONAL, optional=True)
    term.add_form(pair, count, 1.0)
    return term


def _segmented_terms(stretches: list[str], vocabulary: Vocabulary, drops_stop_words: bool) -> list[Term]:
    terms = []
    for stretch in stretches:
        pairs = [stretch[at : at + 2] for at in range(len(stretch) - 1)]
        counts = vocabulary.counts("grams", pairs)
        counts |= vocabulary.character_counts(stretch, counts)
        words = _segment(stretch, counts)
        for word in words:
            if not (drops_stop_words and word in CHINESE_PARTICLES):
                terms.append(_term(word, counts, vocabulary))
        for pair in pairs:
            if pair in counts and not any(pair in word for word in words if len(word) == 2):
                terms.append(_optional_term(pair, counts[pair]))
    return terms


def _term(word: str, counts: dict[str, int], vocabulary: Vocabulary) -> Term:
    term = Term(word, weights.LIGHT_WORD if len(word) == 1 or word in LIGHT_WORDS else 1.0)
    if count := counts.get(word, 0) if len(word) < 3 else vocabulary.unspaced_count(word):
        term.add_form(word, count, 1.0)
    add_alternatives(term, vocabulary)
    rarity = vocabulary.rarity(term.frequency)
    for half in word if len(word) == 2 else ():
        if half in counts and half not in CHINESE_PARTICLES:
            term.halves.add(half)
            term.add_form(half, counts[half], weights.PART * min(vocabulary.rarity(counts[half]) / rarity, 1))
    return term


def _without_stop_words(run: str) -> list[str]:
    kept, at = [], 0
    while at < len(run):
        lengths = range(_LONGEST_STOP_WORD, 1, -1)
        stop = next((word for length in lengths if (word := run[at : at + length]) in CHINESE_STOP_WORDS), "")
        kept.append(" " if stop else run[at])
        at += len(stop) or 1
    return "".join(kept).split()


def _segment(stretch: str, counts: dict[str, int]) -> list[str]:
    """Returns the split into pairs and single characters whose pairs hold together best."""
    best: list[tuple[float, list[str]]] = [(0.0, []), (0.0, [stretch[0]])]
    for end in range(2, len(stretch) + 1):
        pair, triple = stretch[end - 2 : end], stretch[max(end - 3, 0) : end]
        endings = [(pair[1], 0.0), (pair, _cohesion(pair, counts))]
        endings += [(triple, _LISTED_WORD * 1.5)] if len(triple) == 3 and alternatives(triple) else []
        word, gain = max(endings, key=lambda ending: best[end - len(ending[0])][0] + ending[1])
        best.append((best[end - len(word)][0] + gain, [*best[end - len(word)][1], word]))
    return best[-1][1]


def _cohesion(pair: str, counts: dict[str, int]) -> float:
    """Scores a pair above zero if it is likely a word. An unknown pair is one, unless a half of it may be grammar."""
    if pair in LIGHT_WORDS or pair in CHINESE_WORDS_WITH_PARTICLE or alternatives(pair):
        return _LISTED_WORD
    if CHINESE_PARTICLES.issuperset(pair) or CHINESE_PURE_PARTICLES.intersection(pair):
        return -1.0
    together = sqrt(counts.get(pair, 0) / sqrt(counts.get(pair[0], 1) * counts.get(pair[1], 1)))
    return together if CHINESE_FUNCTION_CHARACTERS.intersection(pair) else together + 0.01
