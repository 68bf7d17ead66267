"""What a passage is worth whatever the query: by its kind, its status, its part in an exchange and its age."""

from mini_trellis.base.dates import DAY
from mini_trellis.indexers.notes.paths import is_archived, is_changelog
from mini_trellis.indexers.text.passages import CommitPassage, NotePassage, Passage, TurnPassage
from mini_trellis.recall.core.notes import Notes
from mini_trellis.recall.query import weights
from mini_trellis.recall.ranking.candidates import Candidate


def prior_of(candidate: Candidate, concludes: bool, now: float, notes: Notes | None) -> float:
    """Returns the factor on a candidate's evidence. `concludes` says that it is its exchange's conclusion."""
    passage = candidate.passage
    prior = weights.KIND[passage.kind] * (weights.SECONDARY if _is_secondary(passage, notes) else 1.0)
    if isinstance(passage, NotePassage) and is_archived(passage.path):
        prior *= weights.ARCHIVED
    if concludes:
        prior *= 1 + weights.CONCLUSION * candidate.fullness
    years = 1 if passage.time is None else max(now - passage.time, 0) // DAY / 365  # Undated is neither old nor new.
    return prior * (1 + weights.RECENCY / (1 + years))


def _is_secondary(passage: Passage, notes: Notes | None) -> bool:
    if isinstance(passage, TurnPassage):
        return passage.offset > 0
    if isinstance(passage, CommitPassage):
        return bool(passage.revert)
    return (passage.kind == "docs" and is_changelog(passage.path)) or bool(notes and notes.is_dead_end(passage.path))
