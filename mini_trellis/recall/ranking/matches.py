"""A ranked passage. Its score and its strength are decided here, and nowhere else."""

from typing import NamedTuple

from mini_trellis.recall.query import weights
from mini_trellis.recall.ranking.candidates import Candidate, Presence, merged
from mini_trellis.recall.ranking.signals import Signals


class Fused(NamedTuple):
    """A passage's score and strength over several phrasings of the query."""

    score: float
    strong: bool


class Via(NamedTuple):
    """The match through which another is reached."""

    candidate: Candidate
    signals: Signals
    score: float
    strong: bool


class Match(NamedTuple):
    """A candidate with all that its score and strength follow from."""

    candidate: Candidate
    signals: Signals = Signals()
    prior: float = 0.0  # what its kind, status and age are worth
    holds_query: bool = False
    asking: float = 1.0  # what an unanswered question or a remark keeps of its score
    handed: float = 0.0  # the score that it takes over from the match that leads to it
    file: float = 0.0  # with --file, how surely it concerns the file
    narrates: bool = False  # it only announces the agent's next step
    overturned: bool = False  # a later match in its session corrects it
    reply: Candidate | None = None  # the conclusion or fix that is shown after a request or an error
    lead: Candidate | None = None  # the request that is shown before an answer
    asked: Via | None = None  # the request or remark that leads to this conclusion
    corrects: Via | None = None  # the earlier match that this one overturns
    succeeds: Via | None = None  # the superseded note that leads to this successor
    fused: Fused | None = None  # with --also

    @property
    def score(self) -> float:
        if self.fused:
            return self.fused.score
        own = sum(self.signals) * self.prior * self.asking
        return max(own, self.handed) + self._file_score

    @property
    def strong(self) -> bool:
        """Whether the hit can be relied on, for its own words or for those of a match that leads to it."""
        if self.fused:
            return self.fused.strong
        return self.holds_query or any(each and each.strong for each in (self.asked, self.corrects, self.succeeds))

    @property
    def terms(self) -> Presence:
        """The terms that it has, or that the request which it answers has."""
        asked = self.asked.candidate.present if self.asked else {}
        return merged(asked, self.candidate.labelled, self.candidate.present)

    @property
    def order(self) -> tuple[object, ...]:
        """A sort key that puts the best match first."""
        return -round(self.score, 6), *self.candidate.tie_break

    @property
    def via(self) -> Via:
        return Via(self.candidate, self.signals, self.score, self.strong)

    def explained(self) -> dict[str, float]:
        """Returns the score and its parts, as `--explain` shows them."""
        parts = {"score": self.score, **self.signals._asdict(), "standing": self.prior, "file": self._file_score}
        parts["asking"] = self.asking if self.asking != 1 else 0.0
        parts["answers"] = self.handed if self.asked else 0.0
        parts["corrects"] = self.handed if self.corrects else 0.0
        parts["succeeds"] = self.succeeds.score if self.succeeds else 0.0
        return {name: round(value, 3) for name, value in parts.items() if value}

    @property
    def _file_score(self) -> float:
        return self.file * weights.KIND[self.candidate.passage.kind]
