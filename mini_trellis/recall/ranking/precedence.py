"""Choosing the first hit among rivals: a note before talk that repeats it, and the newer of two that disagree."""

from mini_trellis.base.dates import DAY
from mini_trellis.indexers.text.passages import COMMIT, NotePassage
from mini_trellis.recall.core import cues
from mini_trellis.recall.query import weights
from mini_trellis.recall.query.vocabulary import common_start
from mini_trellis.recall.ranking.candidates import Candidate
from mini_trellis.recall.ranking.matches import Match
from mini_trellis.recall.ranking.similarity import wording_of

_RIVALS = 3
_VALUE_CHARS = 30


def note_first(ranked: list[Match]) -> list[Match]:
    """Moves a strong note to the top if the best match is not a note, and says mostly what that note says."""
    if not ranked or _is_note(best := ranked[0]):
        return ranked
    for note in [each for each in ranked if _is_note(each) and each.strong][:_RIVALS]:
        if wording_of(_statement(best.candidate)).share_in(wording_of(note.candidate.lowered)) >= weights.QUOTES:
            return _moved_to_top(note, ranked)
    return ranked


def newer_first(ranked: list[Match]) -> list[Match]:
    """Moves to the top the newest strong match that has all the best match's terms, and says something else."""
    if not ranked or not (best := ranked[0]).strong or best.signals.date:
        return ranked
    rivals = [each for each in ranked[1 : 1 + 2 * _RIVALS] if each.strong and each.score >= best.score * weights.RIVAL]
    newer = [each for each in rivals if _time(best) and _time(each) >= _time(best) + DAY and _disagrees(each, best)]
    return _moved_to_top(max(newer, key=_time), ranked) if newer else ranked


def _disagrees(newer: Match, older: Match) -> bool:
    """Tells whether the newer reports a change, or has another number, negation or value in much the same words."""
    if not newer.candidate.spans or not older.terms.keys() <= newer.candidate.present.keys():
        return False
    if newer.signals.proximity < older.signals.proximity * weights.INFLECTION:
        return False
    own, its = wording_of(_statement(newer.candidate)), wording_of(_statement(older.candidate))
    differs = own.facts != its.facts and own.likeness(its) >= weights.SAME_STATEMENT
    return (
        differs
        or cues.reports_change(_statement(newer.candidate))
        or _has_other_value(newer.candidate, older.candidate)
    )


def _has_other_value(newer: Candidate, older: Candidate) -> bool:
    """Tells whether both say the query's words alike, as in "sessions are cached in", and then go on differently."""
    body = older.lowered.find("\n") if older.lowered.startswith("#") else 0  # A heading is no part of the statement.
    firsts = [min(said) for spans in older.spans.values() if (said := [span for span in spans if span.start >= body])]
    if len(firsts) < 2:
        return False
    start, end = min(firsts).start, max(span.end for span in firsts)
    at = newer.lowered.find(older.lowered[start:end])
    if at < 0:
        return False
    own, its = newer.lowered[at + end - start :][:_VALUE_CHARS], older.lowered[end:][:_VALUE_CHARS]
    shared = common_start([own, its])
    links = any(map(str.isalpha, shared)) and not set(shared) & set(".。\n")
    return links and len(shared) < min(len(own), len(its))


def _moved_to_top(match: Match, ranked: list[Match]) -> list[Match]:
    return [
        match._replace(handed=ranked[0].score * weights.JUST_AHEAD),
        *(each for each in ranked if each is not match),
    ]


def _time(match: Match) -> int:
    return match.candidate.passage.time or 0


def _is_note(match: Match) -> bool:
    return isinstance(match.candidate.passage, NotePassage) and match.candidate.passage.kind != COMMIT


def _statement(candidate: Candidate) -> str:
    """Returns the text around the first match."""
    at = candidate.first_match
    return candidate.lowered[max(at - weights.NEARBY_CHARS, 0) : at + weights.NEARBY_CHARS]
