"""Showing the answer, not the question: a request, a remark or an error hands its place to what answered it."""

from collections.abc import Hashable

from mini_trellis.recall.core import cues
from mini_trellis.recall.core.exchanges import is_the_persons
from mini_trellis.recall.query import weights
from mini_trellis.recall.query.parser import ParsedQuery
from mini_trellis.recall.query.wordlists import QUESTION_ENDS, QUESTION_MARKERS, QUESTION_STARTS
from mini_trellis.recall.ranking.candidates import Candidate, weight_of
from mini_trellis.recall.ranking.matches import Match
from mini_trellis.recall.ranking.rules import gives_the_rule
from mini_trellis.recall.ranking.threads import Thread
from mini_trellis.transcripts.model import DIALOGUE, ERROR

Matches = dict[Hashable, Match]


def answers_first(thread: Thread, matches: Matches, query: ParsedQuery) -> list[Match]:
    """Returns the matches of one exchange, with those that only lead to an answer replaced by it."""
    own = {each.key: matches[each.key] for each in thread.request + thread.work if each.key in matches}
    for found in list(own.values()):
        candidate, passage = found.candidate, found.candidate.turn
        if is_the_persons(passage):
            answer = thread.fix_for(candidate) if query.is_pasted else thread.conclusion
            _answer_request(found, answer, own, query)
        elif passage.kind == ERROR:
            own[candidate.key] = found._replace(reply=thread.fix_for(candidate))
        elif passage.kind == DIALOGUE and not passage.offset and cues.is_narration(passage.text):
            own[candidate.key] = found._replace(asking=weights.ECHO, holds_query=False, narrates=True)
            if thread.conclusion:
                _hand_over(found, thread.conclusion, own)
    return [_with_lead(match, thread) for match in own.values()]


def _with_lead(match: Match, thread: Thread) -> Match:
    """Adds the request to an agent's message that cannot be understood without it, or that it set straight."""
    answer, asked = match.candidate, match.asked and match.asked.candidate
    if answer.turn.step or is_the_persons(answer.turn):
        return match
    if asked and is_the_persons(asked.turn) and weight_of(answer.present) < weight_of(asked.present) / 2:
        return match._replace(lead=asked)
    if thread.is_correction and thread.request[0].spans and len(thread.request[0].lowered) <= weights.OPENING_CHARS:
        return match._replace(lead=thread.request[0])
    return match


def _answer_request(request: Match, answer: Candidate | None, own: Matches, query: ParsedQuery) -> None:
    """Gives a question's place to its answer. Any other request keeps its place, and shows how it ended."""
    asking = request.candidate
    is_question = _is_question(asking) or query.is_all_of(asking.passage.text)
    if gives_the_rule(asking.passage.text, query):
        own[asking.key] = request._replace(prior=request.prior * weights.RULE)
    elif not answer:
        if is_question:
            own[asking.key] = request._replace(asking=weights.ECHO, holds_query=False)
    elif is_question or query.is_pasted or _says_more(answer, asking):
        del own[asking.key]
        _hand_over(request, answer, own)
    elif asking.turn.offset + asking.first_match < weights.OPENING_CHARS:
        own[asking.key] = request._replace(reply=answer)


def _hand_over(source: Match, answer: Candidate, own: Matches) -> None:
    found = own.get(answer.key, Match(answer))
    if source.score > found.handed:
        own[answer.key] = found._replace(handed=source.score, asked=source.via)


def _says_more(answer: Candidate, request: Candidate) -> bool:
    return request.spans.keys() <= answer.spans.keys() and len(request.lowered) < len(answer.lowered)


def _is_question(candidate: Candidate) -> bool:
    """Tells whether the line of the first match asks something."""
    text, at = candidate.lowered, candidate.first_match
    line = text[text.rfind("\n", 0, at) + 1 :].partition("\n")[0].strip()
    asks = (
        line.endswith(QUESTION_ENDS)
        or line.startswith(QUESTION_STARTS)
        or any(map(line.__contains__, QUESTION_MARKERS))
    )
    return asks and len(line) <= weights.OPENING_CHARS
