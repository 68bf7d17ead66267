"""Scoring candidates from notes and history on one scale. The numbers and their reasons are in `weights.py`."""

from __future__ import annotations

from mini_trellis.indexers.dates import DAY
from mini_trellis.indexers.note_paths import is_archived
from mini_trellis.indexers.passages import NotePassage, TurnPassage
from mini_trellis.recall import weights

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from mini_trellis.recall.candidates import Candidate
    from mini_trellis.recall.query import Question
    from mini_trellis.recall.terms import Term

    Presence = dict[Term, float]

_ADJACENT_CHARS = 12  # room for a small word or two


def first_impression(candidate: Candidate) -> float:
    """A cheap score, to choose which candidates deserve the full one."""
    return _share(_merge([candidate.present, candidate.labelled])) * weights.KIND[candidate.passage.kind]


def rank(
    candidates: list[Candidate], question: Question, now: float, is_superseded: Callable[[str], bool]
) -> list[Candidate]:
    documents: dict[object, list[Presence]] = {}
    turns: dict[tuple[object, int], list[Presence]] = {}
    for candidate in candidates:
        documents.setdefault(candidate.document, []).append(candidate.present)
        if isinstance(candidate.passage, TurnPassage) and not candidate.passage.step:
            turns.setdefault((candidate.document, candidate.passage.turn), []).append(candidate.present)
    surroundings = {document: _share(_merge(found)) / question.weight for document, found in documents.items()}
    ranked = [candidate for candidate in candidates if candidate.spots or candidate.labelled or candidate.phrases]
    for candidate in ranked:
        covered = _covered(candidate, turns)
        signals = candidate.signals
        signals["coverage"] = weights.COVERAGE * _share(covered) / question.weight
        signals["frequency"] = weights.FREQUENCY * _frequency(candidate) / question.weight
        signals["proximity"] = weights.PROXIMITY * _proximity(candidate) / question.weight
        signals["order"] = weights.ORDER * _order(candidate, question)
        signals["exact"] = _exact(candidate, question)
        signals["heading"] = weights.HEADING * _share(candidate.labelled) / question.weight
        signals["surroundings"] = weights.SURROUNDINGS * surroundings[candidate.document]
        signals["date"] = weights.DATE * _timeliness(candidate, question) * signals["coverage"]
        evidence = sum(signals.values())
        echo = _is_echo(candidate)
        signals["standing"] = _standing(candidate, now, is_superseded) * (weights.ECHO if echo else 1.0)
        candidate.score = evidence * signals["standing"]
        candidate.strong = not echo and _is_reliable(candidate, covered, question)
    ranked.sort(key=lambda candidate: candidate.order)
    return ranked


def _share(presence: Presence) -> float:
    return sum([term.weight * credit for term, credit in presence.items()])


def _merge(presences: Iterable[Presence], credit: float = 1.0, start: Presence | None = None) -> Presence:
    merged = dict(start or {})
    for presence in presences:
        for term, found in presence.items():
            if found * credit > merged.get(term, 0.0):
                merged[term] = found * credit
    return merged


def _covered(candidate: Candidate, turns: dict[tuple[object, int], list[Presence]]) -> Presence:
    """The passage's own terms, and in part those of its headings or of the turns around it."""
    passage = candidate.passage
    if isinstance(passage, NotePassage):
        return _merge([candidate.labelled], weights.LABEL_CREDIT, candidate.present)
    if passage.step:
        return candidate.present
    around = [found for step in (-1, 0, 1) for found in turns.get((passage.origin, passage.turn + step), ())]
    return _merge(around, weights.NEIGHBOUR_CREDIT, candidate.present)


def _frequency(candidate: Candidate) -> float:
    length = len(candidate.lowered) / weights.USUAL_CHARS
    damping = weights.SATURATION * (1 - weights.LENGTH_EFFECT + weights.LENGTH_EFFECT * length)
    total = 0.0
    for term, spots in candidate.spots.items():
        total += term.weight * candidate.present[term] * len(spots) / (len(spots) + damping)
    return total


def _proximity(candidate: Candidate) -> float:
    """The most weight that any short stretch of the passage holds."""
    if len(candidate.spots) == 1 or len(candidate.lowered) <= weights.NEARBY_CHARS:
        return _share(candidate.present)
    spots = sorted(
        [
            (start, number, term.weight * credit)
            for number, (term, found) in enumerate(candidate.spots.items())
            for start, _, credit in found
        ]
    )
    best = 0.0
    latest: dict[int, tuple[int, float]] = {}
    for start, number, weight in spots:
        latest[number] = (start, weight)
        if (held := sum([each for at, each in latest.values() if start - at <= weights.NEARBY_CHARS])) > best:
            best = held
    return best


def _order(candidate: Candidate, question: Question) -> float:
    found = total = 0.0
    for first, second in question.neighbours:
        weight = min(first.weight, second.weight)
        total += weight
        if first in candidate.spots and second in candidate.spots:
            found += weight * max(
                [
                    min(credit, next_credit)
                    for _, end, credit in candidate.spots[first]
                    for start, _, next_credit in candidate.spots[second]
                    if 0 <= start - end <= _ADJACENT_CHARS
                ],
                default=0.0,
            )
    return found / total if total else 0.0


def _exact(candidate: Candidate, question: Question) -> float:
    total = 0.0
    for phrase in candidate.phrases:
        if phrase.quoted:
            total += weights.QUOTED
        else:
            as_typed = 1.0 if phrase.literal in candidate.lowered else weights.INFLECTION**2
            total += weights.EXACT * as_typed * sum([term.weight for term in phrase.terms]) / question.weight
    return total


def _timeliness(candidate: Candidate, question: Question) -> float:
    time = candidate.passage.time
    if not question.period or time is None:
        return 0.0
    days_off = max(question.period[0] - time, time - question.period[1], 0) / DAY
    return 1 / (1 + (days_off / weights.DATE_FADE_DAYS) ** 2)


def _standing(candidate: Candidate, now: float, is_superseded: Callable[[str], bool]) -> float:
    passage = candidate.passage
    standing = weights.KIND[passage.kind]
    if isinstance(passage, NotePassage):
        standing *= weights.SUPERSEDED if is_superseded(passage.path) else 1.0
        standing *= weights.ARCHIVED if is_archived(passage.path) else 1.0
    # A note without a date is kept up to date, so it counts as neither old nor new.
    age = weights.RECENCY_DAYS if passage.time is None else max(now - passage.time, 0) // DAY
    return standing * (1 + weights.RECENCY / (1 + age / weights.RECENCY_DAYS))


def _is_echo(candidate: Candidate) -> bool:
    """A short question that consists largely of the query's own words."""
    passage = candidate.passage
    if not isinstance(passage, TurnPassage) or passage.role != "user" or len(passage.text) > 300:
        return False
    text = candidate.lowered.strip()
    asks = text.endswith(("?", "？", "吗", "呢")) or text.startswith(("what ", "why ", "how ", "which ", "where "))
    matched = sum([spots[0][1] - spots[0][0] for term, spots in candidate.spots.items() if not term.optional])
    return asks and matched >= 0.25 * len(text)


def _is_reliable(candidate: Candidate, covered: Presence, question: Question) -> bool:
    if any(phrase.quoted and phrase not in candidate.phrases for phrase in question.phrases):
        return False
    required = {term: credit for term, credit in covered.items() if not term.optional}
    return _share(required) / question.weight >= weights.STRONG_COVERAGE
