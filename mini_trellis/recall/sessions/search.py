"""`mem search`: ranks sessions by their best turns."""

import time

from mini_trellis.base.errors import UsageError
from mini_trellis.indexers.store.snapshot import Limit
from mini_trellis.indexers.text.passages import TurnPassage
from mini_trellis.recall.core.arguments import not_negative
from mini_trellis.recall.core.current_session import find_current_session
from mini_trellis.recall.core.filters import Filters
from mini_trellis.recall.core.sessions import IndexedSession
from mini_trellis.recall.query import weights
from mini_trellis.recall.ranking.candidates import match_new
from mini_trellis.recall.ranking.excerpts import cut_excerpt
from mini_trellis.recall.ranking.matches import Match
from mini_trellis.recall.ranking.retrieval import every_term
from mini_trellis.recall.ranking.scoring import rank
from mini_trellis.recall.ranking.search import history_pool, prepare_search
from mini_trellis.recall.results import SessionMatch, Snippet
from mini_trellis.recall.sessions.listing import Conversations

_PASSAGES_PER_SESSION = 20
_FEWEST_PASSAGES = 1000
_MOST_SNIPPETS = 3
_SHORTEST_START, _MOST_COMPLETIONS = 3, 50
_FURTHER_TURN = 0.1  # the best turn decides; each further one adds ever less


def search_sessions(conversations: Conversations, query: str, limit: int, with_children: bool) -> list[SessionMatch]:
    """Returns the sessions with a turn that has every word of the query, best first."""
    if not query.strip():
        raise UsageError("search needs a keyword, as in: mini-trellis mem search retries")
    owners = {session.origin: session for session in conversations.sessions}
    families: dict[IndexedSession, list[IndexedSession]] = {}
    if with_children:
        families = {session: conversations.descendants(session) for session in conversations.sessions}
        for session, family in sorted(families.items(), key=lambda item: len(item[1])):
            owners.update(dict.fromkeys([member.origin for member in family], session))
    matches: dict[IndexedSession, list[Match]] = {}
    for match in _matching_turns(conversations, query, not_negative("--limit", limit)):
        if isinstance(passage := match.candidate.passage, TurnPassage) and passage.origin in owners:
            matches.setdefault(owners[passage.origin], []).append(match)
    best = sorted(matches, key=lambda session: -_score(matches[session]))[:limit]
    return [_describe(session, families.get(session, []), matches[session]) for session in best]


def _matching_turns(conversations: Conversations, query: str, limit: int) -> list[Match]:
    history, now = conversations.history, time.time()
    current_session = find_current_session(history, query, conversations.corpus.environment.variables, now)
    pool = history_pool(history, Filters(["dialogue"]), current_session)
    search = prepare_search(query, [pool], now)
    required = [term for term in search.query.terms if not term.optional]
    found = []
    if required:
        size = max(_FEWEST_PASSAGES, limit * _PASSAGES_PER_SESSION)
        found = pool.best(every_term(required), Limit(size))
        if not found:  # a keyword may be the start of a word
            for term in (term for term in required if len(term.typed) >= _SHORTEST_START):
                for word in history.turns.starting_with("words", term.typed, _MOST_COMPLETIONS):
                    term.add_form(word, 1, weights.INFLECTION)
            found = pool.best(every_term(required), Limit(size))
    for term in required:
        if term.typed != term.text:
            conversations.corpus.warn(
                {"code": "corrected", "message": f"Searched {term.text} in place of {term.typed}."}
            )
    quoted = [phrase for phrase in search.query.phrases if phrase.quoted]
    ranked = rank(match_new(found, search.query), search.query, now)
    return [match for match in ranked if all(phrase in match.candidate.phrases for phrase in quoted)]


def _score(turns: list[Match]) -> float:
    return turns[0].score + sum(turn.score * _FURTHER_TURN / number for number, turn in enumerate(turns[1:10], 1))


def _describe(session: IndexedSession, family: list[IndexedSession], turns: list[Match]) -> SessionMatch:
    counts = {"user": 0, "assistant": 0}
    snippets: list[Snippet] = []
    for turn in (match.candidate for match in turns):
        if isinstance(turn.passage, TurnPassage):
            counts[turn.passage.role] += sum(len(spans) for term, spans in turn.spans.items() if not term.optional)
            if len(snippets) < _MOST_SNIPPETS:
                snippets.append({"role": turn.passage.role, "snippet": cut_excerpt(turn).text})
    return {
        "session": session.info(),
        "score": round(_score(turns), 4),
        "hit_count": sum(counts.values()),
        "user_count": counts["user"],
        "asst_count": counts["assistant"],
        "total_turns": sum(member.record.spoken for member in (session, *family)),
        "descendants_merged": len(family),
        "excerpts": sorted(snippets, key=lambda snippet: snippet["role"] != "user"),
    }
