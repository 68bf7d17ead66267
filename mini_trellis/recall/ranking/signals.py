"""The evidence that a passage answers a query. Each signal is a share of the query's weight, so they add up."""

from typing import NamedTuple

from mini_trellis.base.dates import DAY, YEAR
from mini_trellis.indexers.text.passages import NotePassage
from mini_trellis.indexers.text.symbols import is_symbol_token
from mini_trellis.recall.query import weights
from mini_trellis.recall.query.parser import ParsedQuery
from mini_trellis.recall.ranking.candidates import Candidate, weight_of
from mini_trellis.recall.ranking.context import Context


class Signals(NamedTuple):
    """One passage's evidence, under the names that `--explain` shows."""

    coverage: float = 0.0
    frequency: float = 0.0
    proximity: float = 0.0
    order: float = 0.0
    exact: float = 0.0
    heading: float = 0.0
    opening: float = 0.0
    surroundings: float = 0.0
    date: float = 0.0


def measure(candidate: Candidate, context: Context, query: ParsedQuery) -> Signals:
    """Measures every signal of one candidate."""
    is_note, together = isinstance(candidate.passage, NotePassage), _proximity(candidate)
    scattered = (weight_of(context.covered) - together) * (weights.SCATTERED_IN_NOTE if is_note else 1.0)
    coverage = weights.COVERAGE * (together + scattered) / query.weight
    # A short reply has its request's terms as a neighbour's already; only a full report is filed under them.
    topic_weight = weights.HEADING * (1 if is_note else candidate.fullness**2)
    return Signals(
        coverage=coverage,
        frequency=weights.FREQUENCY * _frequency(candidate) / query.weight,
        proximity=weights.PROXIMITY * together / query.weight,
        order=weights.ORDER * _order(candidate, query),
        exact=_exact(candidate, query),
        heading=topic_weight * weight_of(context.topic) / query.weight,
        opening=weights.OPENING * weight_of(candidate.within(weights.OPENING_CHARS)) / query.weight,
        surroundings=context.theme / query.weight,
        date=weights.DATE * _timeliness(candidate, query) * coverage,
    )


def _frequency(candidate: Candidate) -> float:
    """Returns BM25 over the text and the label."""
    length = len(candidate.lowered) / weights.USUAL_CHARS
    damping = weights.SATURATION * (1 - weights.LENGTH_EFFECT + weights.LENGTH_EFFECT * length)
    total = 0.0
    for term in candidate.present | candidate.labelled:
        labelled = candidate.labelled.get(term, 0.0)
        occurrences = sum([form_weight for _, _, form_weight in candidate.spans.get(term, ())])
        count = occurrences / damping + labelled
        total += term.weight * max(candidate.present.get(term, 0.0), labelled) * count / (count + 1)
    return total


def _proximity(candidate: Candidate) -> float:
    """Returns the most weight that any short stretch of the passage holds."""
    if len(candidate.spans) <= 1 or len(candidate.lowered) <= weights.NEARBY_CHARS:
        return weight_of(candidate.present)
    spans = [
        (start, number, term.weight * form_weight)
        for number, (term, found) in enumerate(candidate.spans.items())
        for start, _, form_weight in found
    ]
    best = 0.0
    latest: dict[int, tuple[int, float]] = {}
    for start, number, weight in sorted(spans):
        latest[number] = (start, weight)
        if (held := sum([each for at, each in latest.values() if start - at <= weights.NEARBY_CHARS])) > best:
            best = held
    return best


def _order(candidate: Candidate, query: ParsedQuery) -> float:
    """Returns the share of the query's neighbouring words that follow one another in the passage too."""
    found = total = 0.0
    for first, second in query.neighbours:
        weight = min(first.weight, second.weight)
        total += weight
        if first in candidate.spans and second in candidate.spans:
            adjacent = [
                min(first_weight, second_weight)
                for _, end, first_weight in candidate.spans[first]
                for start, _, second_weight in candidate.spans[second]
                if 0 <= start - end <= weights.ADJACENT_CHARS
            ]
            found += weight * max(adjacent, default=0.0)
    return found / total if total else 0.0


def _exact(candidate: Candidate, query: ParsedQuery) -> float:
    """Returns the worth of the identifiers, paths, flags and phrases that occur whole."""
    total = 0.0
    for phrase in candidate.phrases:
        if phrase.quoted:
            total += weights.QUOTED
        else:
            as_typed = 1.0 if phrase.literal in candidate.lowered else weights.INFLECTION**2
            weight = weights.QUOTED if phrase is query.identifier or is_symbol_token(phrase.words[0]) else weights.EXACT
            total += weight * as_typed * sum([term.weight for term in phrase.terms]) / query.weight
    return total


def _timeliness(candidate: Candidate, query: ParsedQuery) -> float:
    """Returns 1 within the period that the query names, fading with the distance from it.

    "In March" most likely means the last one, but may mean an earlier year's, which gets less.
    """
    time = candidate.passage.time
    if not query.time or time is None:
        return 0.0
    first, last = query.time.period
    years_back = max(round((first - time) / YEAR), 0) if query.time.recurs else 0
    moved = time + years_back * YEAR
    days_off = max(first - moved, moved - last, 0) / DAY
    return 1 / (1 + (days_off / weights.DATE_FADE_DAYS) ** 2) / (1 + years_back)
