"""A passage under consideration, and where the query's terms occur in it."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from mini_trellis.base.dates import DAY
from mini_trellis.indexers.history.records import SessionRecord
from mini_trellis.indexers.text.analysis import unaccent
from mini_trellis.indexers.text.passages import NotePassage, Passage, TurnPassage
from mini_trellis.recall.query import weights
from mini_trellis.recall.query.parser import ParsedQuery
from mini_trellis.recall.query.terms import MatchSpan, Phrase, Term

Presence = dict[Term, float]  # how fully each term is there: 1 as typed, less for an inflection or a synonym

_IN_LABEL = MatchSpan(-1, -1, 1.0)  # the span of a phrase that only the headings or the path have


class Candidate(NamedTuple):
    """A passage with its matches. `present` covers its text, and `labelled` a note's headings and path."""

    key: Hashable
    document: Hashable  # the note or session that it belongs to
    passage: Passage
    lowered: str
    spans: dict[Term, list[MatchSpan]]
    phrases: dict[Phrase, MatchSpan]
    present: Presence
    labelled: Presence
    exchange: range = range(0)  # of a turn: the turns of its exchange, once they are known
    session: SessionRecord | None = None  # likewise

    @property
    def turn(self) -> TurnPassage:
        """The passage, for callers that only handle history."""
        assert isinstance(self.passage, TurnPassage)
        return self.passage

    @property
    def matches(self) -> bool:
        return bool(self.spans or self.labelled or self.phrases)

    @property
    def first_match(self) -> int:
        return min([span.start for spans in self.spans.values() for span in spans], default=0)

    @property
    def fullness(self) -> float:
        """How much it says, from 0 to 1 at a usual passage's length. Bytes measure that alike in every script."""
        return min(len(self.lowered[: weights.USUAL_CHARS].encode(errors="replace")) / weights.USUAL_CHARS, 1)

    def within(self, chars: int) -> Presence:
        """Returns the terms that the first `chars` characters have."""
        return {term: self.present[term] for term, spans in self.spans.items() if min(spans).start < chars}

    @property
    def tie_break(self) -> tuple[object, ...]:
        """A sort key for equal scores: an original before a fork's copy, then the newer, and never chance."""
        passage = self.passage
        if isinstance(passage, NotePassage):
            return False, -((passage.time or 0) // DAY), passage.path, passage.offset, 0, 0
        place = (passage.origin[2] + passage.origin[1], passage.turn, passage.step, passage.offset)
        return passage.inherited, -(passage.time or 0), *place


def key_of(passage: Passage) -> Hashable:
    """Returns what identifies a passage among those of every source."""
    if isinstance(passage, NotePassage):
        return passage.path, passage.offset
    return passage.origin, passage.turn, passage.step, passage.offset


def match(passage: Passage, query: ParsedQuery) -> Candidate:
    """Finds the query's terms and phrases in a passage."""
    text = passage.text if passage.plain else unaccent(passage.text)
    lowered = text.lower()
    spans = {term: found for term in query.terms if (found := term.find(text, lowered))}
    phrases = {phrase: span for phrase in query.phrases if (span := phrase.find(text, lowered))}
    for phrase, span in phrases.items():  # `1.2` within `v1.2` is not a word by itself
        spans |= {term: [span] for term in phrase.terms if term not in spans}
    if not isinstance(passage, NotePassage):
        return Candidate(key_of(passage), passage.origin, passage, lowered, spans, phrases, _presence(spans), {})
    label = unaccent(passage.label)
    lowered_label = label.lower()
    for phrase in query.phrases:
        if phrase not in phrases and not phrase.quoted and phrase.find(label, lowered_label):
            phrases[phrase] = _IN_LABEL
    labelled = _presence({term: found for term in query.terms if (found := term.find(label, lowered_label))})
    return Candidate(key_of(passage), passage.path, passage, lowered, spans, phrases, _presence(spans), labelled)


def match_new(passages: Iterable[Passage], query: ParsedQuery, known: Iterable[Candidate] = ()) -> list[Candidate]:
    """Matches each passage once, skipping those that are candidates already."""
    seen = {candidate.key for candidate in known}
    by_key = {key_of(passage): passage for passage in passages}
    return [match(passage, query) for key, passage in by_key.items() if key not in seen]


def weight_of(presence: Presence) -> float:
    """Returns how much of the query's weight the terms hold."""
    return sum([term.weight * form_weight for term, form_weight in presence.items()])


def merged(*presences: Presence) -> Presence:
    """Returns each term's fullest presence."""
    fullest: Presence = {}
    for presence in presences:
        for term, form_weight in presence.items():
            if form_weight > fullest.get(term, 0.0):
                fullest[term] = form_weight
    return fullest


def _presence(spans: dict[Term, list[MatchSpan]]) -> Presence:
    return {term: max([form_weight for _, _, form_weight in found]) for term, found in spans.items()}
