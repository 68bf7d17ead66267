"""What a passage gains from the text around it: its headings or request, its neighbours, its note or session."""

from collections import Counter
from collections.abc import Hashable
from math import log
from typing import NamedTuple

from mini_trellis.indexers.text.passages import TurnPassage
from mini_trellis.recall.query import weights
from mini_trellis.recall.ranking.candidates import Candidate, Presence, merged, weight_of
from mini_trellis.recall.ranking.threads import Thread


class Context(NamedTuple):
    """The terms around one passage."""

    covered: Presence  # its own, and those of its headings or of the turns next to it
    topic: Presence  # those that it is filed under: a note's headings and path, or the request that a turn serves
    theme: float  # how much its note or session is about them


def contexts(candidates: list[Candidate], threads: list[Thread]) -> dict[Hashable, Context]:
    """Returns the context of each matching candidate by its key, as far as the other candidates show it."""
    matching = [each for each in candidates if each.matches]
    turns = [each for each in matching if isinstance(each.passage, TurnPassage)]
    notes = [each for each in matching if not isinstance(each.passage, TurnPassage)]
    return _note_contexts(notes) | _turn_contexts(turns, threads)


def _note_contexts(candidates: list[Candidate]) -> dict[Hashable, Context]:
    themes = {note: weights.NOTE_THEME * _theme(counts) for note, counts in _term_counts(candidates).items()}
    return {
        each.key: Context(merged(each.present, each.labelled), each.labelled, themes[each.document])
        for each in candidates
    }


def _turn_contexts(candidates: list[Candidate], threads: list[Thread]) -> dict[Hashable, Context]:
    themes = _session_themes(candidates)
    topics = {each.key: thread.topic for thread in threads for each in thread.work if not each.turn.step}
    spoken: dict[tuple[Hashable, int], Presence] = {}
    for candidate in candidates:
        if not candidate.turn.step:
            place = candidate.document, candidate.turn.turn
            spoken[place] = merged(spoken[place], candidate.present) if place in spoken else candidate.present
    found = {}
    for candidate in candidates:
        passage, topic = candidate.turn, topics.get(candidate.key, {})
        nearby = () if passage.step else range(passage.turn - 1, passage.turn + 2)
        around = [spoken.get((passage.origin, turn), {}) for turn in nearby]
        covered = merged(candidate.present, *around, topic)
        found[candidate.key] = Context(covered, topic, weights.SESSION_THEME * themes[candidate.document])
    return found


def _session_themes(candidates: list[Candidate]) -> dict[Hashable, float]:
    """Returns BM25 for each whole session. A term weighs by how well it tells these sessions apart."""
    sessions = _term_counts(candidates)
    lengths = {each.document: each.session.turns if each.session else 1 for each in candidates}
    usual = max(sorted(lengths.values())[len(lengths) // 2], 1) if lengths else 1
    spread = Counter(term for counts in sessions.values() for term in counts)
    rarity = {
        term: term.importance * log(1 + (len(sessions) - count + 0.5) / (count + 0.5)) for term, count in spread.items()
    }
    scale = sum([term.weight for term in rarity]) / (sum(rarity.values()) or 1)
    themes = {}
    for session, counts in sessions.items():
        damping = weights.SATURATION * (1 - weights.LENGTH_EFFECT + weights.LENGTH_EFFECT * lengths[session] / usual)
        themes[session] = scale * sum([rarity[term] * count / (count + damping) for term, count in counts.items()])
    return themes


def _term_counts(candidates: list[Candidate]) -> dict[Hashable, Presence]:
    """Returns how many passages of each note or session have each term."""
    documents: dict[Hashable, Presence] = {}
    for candidate in candidates:
        counts = documents.setdefault(candidate.document, {})
        for term, form_weight in candidate.present.items():
            counts[term] = counts.get(term, 0.0) + form_weight
    return documents


def _theme(counts: Presence) -> float:
    return weight_of({term: count / (count + weights.SATURATION) for term, count in counts.items()})
