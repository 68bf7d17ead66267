"""The candidates of one exchange, sorted into its request, its work and its conclusion."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from mini_trellis.indexers.text.passages import TurnPassage
from mini_trellis.recall.core import cues
from mini_trellis.recall.core.exchanges import CLOSING_TURNS, Exchange, is_the_persons
from mini_trellis.recall.query import weights
from mini_trellis.recall.ranking.candidates import Candidate, Presence, key_of, merged, weight_of


class Thread(NamedTuple):
    """What was retrieved of one exchange, in the order spoken."""

    request: list[Candidate]
    work: list[Candidate]
    conclusion: Candidate | None  # of a long conclusion, the passage that holds most of the query
    topic: Presence  # the terms in the opening of the request

    @property
    def is_correction(self) -> bool:
        """Whether it opens with the person's objection, or with the agent's concession to the person."""
        if not self.request:
            return False
        first = next((each.turn for each in self.work if not each.turn.step), None)
        concedes = first and first.turn == self.request[-1].turn.turn + 1 and cues.concedes(first.text)
        return bool(concedes) or cues.objects(self.request[0].passage.text)

    def fix_for(self, error: Candidate) -> Candidate | None:
        """Returns the message that explains an error, or else the conclusion."""
        return _best_of(Exchange([], [each.turn for each in self.work]).fix_for(error.turn), self.work)


def threads_among(candidates: Iterable[Candidate]) -> list[Thread]:
    """Groups the turns whose exchange is known."""
    groups: dict[Hashable, list[Candidate]] = {}
    for candidate in candidates:
        if candidate.exchange:
            groups.setdefault((candidate.document, candidate.exchange), []).append(candidate)
    return [_thread(group) for group in groups.values()]


def _thread(group: list[Candidate]) -> Thread:
    group.sort(key=lambda each: (each.turn.turn, each.turn.step, each.turn.offset))
    request = [each for each in group if is_the_persons(each.turn)]
    work = [each for each in group if not is_the_persons(each.turn)]
    closing = [each.turn for each in work if each.turn.turn in each.exchange[-CLOSING_TURNS:]]
    topic = merged(*(each.within(weights.OPENING_CHARS) for each in request if not each.turn.offset))
    return Thread(request, work, _best_of(Exchange([], closing).conclusion, work), topic)


def _best_of(message: list[TurnPassage], work: list[Candidate]) -> Candidate | None:
    """Returns the passage of a message that holds most of the query, or else its first."""
    keys = set(map(key_of, message))
    return max((each for each in work if each.key in keys), key=lambda each: weight_of(each.present), default=None)
