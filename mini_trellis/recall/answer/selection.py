"""Choosing the matches to show: one for each thing said, and a successor before the note that it replaced."""

from collections.abc import Hashable
from typing import NamedTuple

from mini_trellis.indexers.text.passages import CommitPassage, NotePassage
from mini_trellis.recall.answer.duplicates import are_alike, distinct
from mini_trellis.recall.answer.sources import Sources
from mini_trellis.recall.core.notes import Notes
from mini_trellis.recall.query import weights
from mini_trellis.recall.query.parser import ParsedQuery
from mini_trellis.recall.query.wordlists import DECISION_HEADINGS
from mini_trellis.recall.ranking.candidates import key_of, match, weight_of
from mini_trellis.recall.ranking.excerpts import Excerpt, excerpt_of
from mini_trellis.recall.ranking.matches import Match

_NAMED_NEXT = 2
_WEAK_CHARS = 180


class Shown(NamedTuple):
    """A match that gets a slot, with its excerpt."""

    match: Match
    excerpt: Excerpt


class Selection(NamedTuple):
    """The matches to show, in order; the next ones, to name in a line; and how many distinct ones there are."""

    shown: list[Shown]
    more: list[Match]
    total: int


def select(ranked: list[Match], query: ParsedQuery, sources: Sources, limit: int) -> Selection:
    """Fills up to `limit` slots from a ranking."""
    matches = _note_before_commits(distinct(ranked))
    counted = {each.candidate.key for each in matches}
    shown: dict[Hashable, Shown] = {}
    for found in matches:
        if len(shown) >= limit:
            break
        if found.candidate.key in shown:
            continue
        excerpt, successor = excerpt_of(found), _successor_path(found, sources)
        documents = {each.match.candidate.document for each in shown.values()}
        if successor:  # an old decision is often worded like the new one, and one slot is enough to show it
            repeats = found.candidate.document in documents
        else:
            repeats = any(are_alike(excerpt.text, each.excerpt.text) for each in shown.values())
        if repeats:
            counted.discard(found.candidate.key)
            continue
        is_missing = successor not in documents
        if successor and is_missing and (current := _successor_match(successor, found, ranked, query, sources.notes)):
            shown[current.candidate.key] = Shown(current, excerpt_of(current))
            counted.add(current.candidate.key)
        shown[found.candidate.key] = Shown(found, excerpt)
    chosen = list(shown.values())[:limit]
    if not any(each.match.strong for each in chosen):
        return Selection([_brief(each, query) for each in chosen], [], len(counted))
    keys = counted - {each.match.candidate.key for each in chosen}
    return Selection(chosen, [each for each in matches if each.candidate.key in keys][:_NAMED_NEXT], len(counted))


def _brief(shown: Shown, query: ParsedQuery) -> Shown:
    """Shortens a hit of a result with nothing strong. One that has a good part of the query stays whole."""
    if weight_of(shown.match.terms) > query.weight * weights.LEAST_SHARE:
        return shown
    return Shown(shown.match, excerpt_of(shown.match, _WEAK_CHARS))


def _note_before_commits(ranked: list[Match]) -> list[Match]:
    """Moves the best note that answers ahead of the commits, but for one that matches far better."""
    first = next((at for at, each in enumerate(ranked) if isinstance(each.candidate.passage, CommitPassage)), None)
    notes = (at for at, each in enumerate(ranked) if each.strong and type(each.candidate.passage) is NotePassage)
    if first is None or (best := next(notes, 0)) <= first:
        return ranked
    if first == 0 and _score_at_any_length(ranked[best]) < _score_at_any_length(ranked[0]) * weights.RIVAL:
        first = 1
    return [*ranked[:first], ranked[best], *ranked[first:best], *ranked[best + 1 :]]


def _score_at_any_length(match: Match) -> float:
    """Leaves out BM25, by which a commit's one line would win for being short."""
    return match._replace(signals=match.signals._replace(frequency=0.0)).score


def _successor_path(found: Match, sources: Sources) -> str | None:
    if not sources.notes or not isinstance(found.candidate.passage, NotePassage):
        return None
    lineage = sources.notes.describe(found.candidate.passage.path)
    return None if "lineageFault" in lineage else lineage.get("supersededBy")


def _successor_match(
    path: str, old: Match, ranked: list[Match], query: ParsedQuery, notes: Notes | None
) -> Match | None:
    """Returns a match in the current note, even when only the old note's wording matches."""
    own = [each for each in ranked if each.candidate.document == path]
    best = next((each for each in own if each.strong), None)
    if not best and notes and (passages := notes.passages(path)):
        assert isinstance(old.candidate.passage, NotePassage)
        passage = _counterpart(passages, notes.record(path).body_start, old.candidate.passage)
        best = next((each for each in own if each.candidate.key == key_of(passage)), Match(match(passage, query)))
    return best._replace(succeeds=old.via) if best else None


def _counterpart(passages: list[NotePassage], body_start: int, old: NotePassage) -> NotePassage:
    """Returns the section under the old one's heading, else the decision, else the first that says something."""

    def fitness(passage: NotePassage) -> tuple[bool, ...]:
        heading = passage.headings[-1].lower() if passage.headings else ""
        lines = passage.text.strip().split("\n")[bool(heading) :]
        says = passage.offset >= body_start and any(line and ":" not in line[:15] for line in lines)
        is_same = passage.headings[-1:] == old.headings[-1:]
        return says, is_same, heading.startswith(DECISION_HEADINGS), heading != "status"

    return max(passages, key=fitness)
