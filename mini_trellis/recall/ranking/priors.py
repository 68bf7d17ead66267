"""What a passage is worth whatever the query: by its kind, its status, its part in an exchange and its age."""

from mini_trellis.base.dates import DAY
from mini_trellis.indexers.notes.paths import is_archived, is_changelog
from mini_trellis.indexers.text.passages import CommitPassage, NotePassage, TurnPassage
from mini_trellis.recall.core.notes import Notes
from mini_trellis.recall.query import weights
from mini_trellis.recall.ranking.candidates import Candidate


def prior_of(candidate: Candidate, concludes: bool, now: float, notes: Notes | None) -> float:
    """Returns the factor on a candidate's evidence. `concludes` says that it is its exchange's conclusion."""
    passage = candidate.passage
    prior = weights.KIND[passage.kind]
    if isinstance(passage, CommitPassage):
        prior *= weights.SUPERSEDED if passage.revert else 1.0
    elif isinstance(passage, NotePassage):
        prior *= weights.SUPERSEDED if notes and notes.is_dead_end(passage.path) else 1.0
        prior *= weights.ARCHIVED if is_archived(passage.path) else 1.0
        prior *= weights.CHANGELOG if passage.kind == "docs" and is_changelog(passage.path) else 1.0
    elif isinstance(passage, TurnPassage):
        prior *= weights.CONTINUED if passage.offset else 1.0
        if concludes:
            prior *= 1 + weights.CONCLUSION * candidate.fullness
    # A turn without a time counts as neither old nor new.
    age = weights.RECENCY_DAYS if passage.time is None else max(now - passage.time, 0) // DAY
    return prior * (1 + weights.RECENCY / (1 + age / weights.RECENCY_DAYS))
