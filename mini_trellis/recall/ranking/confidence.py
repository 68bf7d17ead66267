"""Whether a passage holds enough of a query to be relied on."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable

from mini_trellis.indexers.text.sentences import sentence_starts
from mini_trellis.recall.query import weights
from mini_trellis.recall.query.parser import ParsedQuery
from mini_trellis.recall.ranking.candidates import Candidate, Presence
from mini_trellis.recall.ranking.context import Context
from mini_trellis.recall.ranking.matches import Match
from mini_trellis.recall.ranking.signals import Signals


def crowding_of(matches: list[Match]) -> float:
    """Returns how close the fourth best source comes to the best. Words that fit many sources single out none."""
    best: dict[Hashable, float] = {}
    for match in {each.candidate.lowered: each for each in matches}.values():  # A copy is no other source.
        best[match.candidate.document] = max(match.score, best.get(match.candidate.document, 0.0))
    scores = sorted(best.values(), reverse=True)
    return scores[3] / scores[0] if len(scores) > 3 and scores[0] else 0.0


def holds_the_query(match: Match, context: Context, query: ParsedQuery, crowding: float) -> bool:
    """Tells whether the passage has what the query insists on, and enough of the query's information."""
    candidate, signals, covered = match.candidate, match.signals, context.covered
    if _lacks_an_essential(candidate, covered, signals, query):
        return False
    # Any long text has parts of words by chance, so only whole words count.
    whole = {term: form_weight for term, form_weight in covered.items() if form_weight > weights.PART}
    found = sum([term.information * min(form_weight / weights.INFLECTION, 1) for term, form_weight in whole.items()])
    needed = weights.STRONG_SHARE - weights.STRONG_RELIEF * found / query.unique_word
    if signals.proximity < weights.PROXIMITY / 2 and not query.is_pasted:
        needed += weights.STRONG_CROWDED * max(crowding - 0.5, 0)
    together = min((signals.proximity + signals.heading + signals.order) / weights.PROXIMITY, 1)
    share = found / query.information + weights.STRONG_TOGETHER * (together - 0.5)
    return share >= max(needed, weights.LEAST_SHARE) and not _is_scattered(candidate, context, query)


def _is_scattered(candidate: Candidate, context: Context, query: ParsedQuery) -> bool:
    """Tells whether no sentence brings the query's subjects together, even with those of its heading or request."""
    own = [term for term in query.subjects if term in candidate.spans and term not in context.topic]
    if len(own) < 2:
        return False
    given = sum([term in context.topic for term in query.subjects])
    starts = sentence_starts(candidate.passage.text)
    sentences = Counter(
        number for term in own for number in {bisect_right(starts, span.start) for span in candidate.spans[term]}
    )
    return given + max(sentences.values()) < 2


def _lacks_an_essential(candidate: Candidate, covered: Presence, signals: Signals, query: ParsedQuery) -> bool:
    if any(phrase.required and phrase not in candidate.phrases for phrase in query.phrases):
        return True
    if any(term.required and term not in covered for term in query.terms):
        return True
    if sum([term.information for term in covered if term.is_guess]) > weights.LEAST_SHARE * query.information:
        return True  # so much may not rest on a doubtful correction, as `state` for `stale`
    subjects = sum([covered.get(term, 0) >= weights.SYNONYM for term in query.subjects])
    if len(query.subjects) > 1 and subjects < 2:
        return True  # one word of several, however rare, is about something else
    is_scattered = bool(query.neighbours) and signals.order < weights.ORDER / 2
    return bool(query.identifier) and not candidate.phrases and is_scattered
