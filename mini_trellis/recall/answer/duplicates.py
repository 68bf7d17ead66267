"""Giving each thing that was said one slot, however often it was copied, and no one source every slot."""

from collections.abc import Hashable

from mini_trellis.indexers.notes.paths import is_archived
from mini_trellis.indexers.text.passages import NotePassage, Passage, TurnPassage
from mini_trellis.recall.query import weights
from mini_trellis.recall.ranking.candidates import Candidate
from mini_trellis.recall.ranking.matches import Match
from mini_trellis.recall.ranking.similarity import wording_of

_FIRST_SLOTS = 3


def distinct(ranked: list[Match]) -> list[Match]:
    """Removes narration, noise, exact copies, and the turns that a better hit shows already."""
    ranked = [each for each in ranked if not each.narrates] or ranked[:1]
    floor = ranked[0].score * weights.NOISE if ranked and ranked[0].strong else 0.0
    kept: list[Match] = []
    taken: dict[Hashable, int] = {}
    for match in ranked:
        passage, slot = match.candidate.passage, _slot(match.candidate)
        earlier = taken.get(passage.text)
        if earlier is not None and _is_original(passage, kept[earlier].candidate.passage):
            kept[earlier] = kept[earlier]._replace(candidate=match.candidate)
        elif slot in taken:
            taken.setdefault(passage.text, taken[slot])  # nor may a fork's copy of it stand in
        elif earlier is None and (match.score >= floor or match.strong or _answers_for(match, ranked[0])):
            shown_with_it = [_slot(each) for each in (match.lead, match.reply) if each]
            if match.file and isinstance(passage, TurnPassage) and not passage.step:  # the talk around one edit
                shown_with_it += [(passage.origin, passage.turn + step, 0) for step in (-1, 1)]
            taken.update(dict.fromkeys([slot, passage.text, *shown_with_it], len(kept)))
            kept.append(match)
    return _spread(kept)


def are_alike(one: str, other: str) -> bool:
    """Tells whether two excerpts say the same. Another number or a negation makes another fact."""
    own, its = wording_of(one), wording_of(other)
    return own.facts == its.facts and own.likeness(its) > weights.NEAR_DUPLICATE


def _spread(ranked: list[Match]) -> list[Match]:
    """Gives the third slot to another source that answers, where the first three hits call for one."""
    first, later = ranked[:_FIRST_SLOTS], ranked[_FIRST_SLOTS:]
    if not later or not _needs_another_source(first):
        return ranked
    *leading, third = first
    sources = {match.candidate.document for match in leading}
    for other in later:
        if other.candidate.document not in sources and _answers_for(other, ranked[0]):
            return [*leading, other, third, *(match for match in later if match is not other)]
    return ranked


def _needs_another_source(first: list[Match]) -> bool:
    """Tells whether the last of these hits is weak, or all are from one source, or all are archived."""
    has_one_source = len({match.candidate.document for match in first}) == 1
    return not first[-1].strong or has_one_source or all(map(_is_archived, first))


def _answers_for(match: Match, best: Match) -> bool:
    """Tells whether a match is a second opinion. After an archived plan, a spec is one even in other words."""
    if match.candidate.document == best.candidate.document:
        return False
    if _is_archived(best):
        is_related_spec = match.candidate.passage.kind == "spec" and len(match.terms) * 2 >= len(best.terms)
        return not _is_archived(match) and (match.strong or is_related_spec)
    return match.strong and match.score >= best.score * weights.RIVAL


def _is_archived(match: Match) -> bool:
    return isinstance(passage := match.candidate.passage, NotePassage) and is_archived(passage.path)


def _slot(candidate: Candidate) -> Hashable:
    """Returns what takes one slot: a section's passage, or a whole turn."""
    passage = candidate.passage
    return (passage.origin, passage.turn, passage.step) if isinstance(passage, TurnPassage) else candidate.key


def _is_original(one: Passage, copy: Passage) -> bool:
    if not isinstance(one, TurnPassage) or not isinstance(copy, TurnPassage):
        return False
    return one.text == copy.text and copy.inherited and not one.inherited
