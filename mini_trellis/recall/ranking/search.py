"""Gathering the candidates for one query from every source that the filters allow."""

from typing import NamedTuple

from mini_trellis.base.paths import composed
from mini_trellis.indexers.commits.index import Commits
from mini_trellis.indexers.commits.records import path_tag
from mini_trellis.indexers.history.index import History
from mini_trellis.indexers.notes.records import note_tag
from mini_trellis.indexers.store.query import all_of, tagged, within
from mini_trellis.indexers.store.schema import tag
from mini_trellis.indexers.store.snapshot import Limit
from mini_trellis.indexers.text.passages import HISTORY_KINDS, NOTE_KINDS
from mini_trellis.recall.core.filters import Filters
from mini_trellis.recall.core.notes import Notes
from mini_trellis.recall.core.sessions import IndexedSession
from mini_trellis.recall.query import weights
from mini_trellis.recall.query.parser import ParsedQuery, parse_query
from mini_trellis.recall.query.vocabulary import Vocabulary
from mini_trellis.recall.ranking.candidates import Candidate, match_new
from mini_trellis.recall.ranking.expansion import expand
from mini_trellis.recall.ranking.retrieval import Pool, any_term
from mini_trellis.recall.ranking.rules import add_rule_forms

LONGEST_QUERY = 2000


class Search(NamedTuple):
    """A parsed query, the pools to search, and the vocabulary of those pools."""

    query: ParsedQuery
    pools: list[Pool]
    vocabulary: Vocabulary
    history: History | None


def prepare_search(
    text: str, pools: list[Pool], now: float, history: History | None = None, may_have_typos: bool = True
) -> Search:
    """Parses a query against the words that the pools have."""
    views, history_size = [pool.view for pool in pools], sum(pool.view.size for pool in pools if not pool.is_notes)
    vocabulary = Vocabulary(views, history_size, lambda words: any(pool.has_any(words) for pool in pools))
    query = parse_query(text[:LONGEST_QUERY], vocabulary, now, may_have_typos)
    add_rule_forms(query, vocabulary)
    return Search(query, pools, vocabulary, history)


def notes_pool(notes: Notes, filters: Filters) -> Pool:
    """Returns the notes that the filters allow."""
    clauses = [within("time", *filters.note_span)] if filters.note_span else []
    if not set(filters.kinds).issuperset(NOTE_KINDS):
        clauses.append(tagged(filters.kinds))
    if filters.under:
        paths = [path for path in notes.paths if f"{path}/".startswith(f"{filters.under}/")]
        clauses.append(tagged([note_tag(path) for path in paths]))
    return Pool(notes.search, True, clauses)


def commit_pool(commits: Commits, filters: Filters) -> Pool:
    """Returns the commits that the filters allow. They are indexed as notes are."""
    clauses = [within("time", *filters.span)] if filters.span else []
    if filters.under:
        clauses.append(tagged([path_tag(composed(filters.under))]))
    return Pool(commits.search(), True, clauses)


def history_pool(history: History, filters: Filters, current_session: IndexedSession | None) -> Pool:
    """Returns the history that the filters allow, without what the caller still has in its context."""
    clauses = [within("time", *filters.span)] if filters.span else []
    if not history.is_everything:
        clauses.append(tagged(history.partitions))
    if not set(filters.kinds).issuperset(HISTORY_KINDS):
        clauses.append(tagged(filters.kinds))
    if not current_session:
        return Pool(history.turns, False, clauses)
    record = current_session.record
    since_compaction = within("turn", record.last_boundary, record.turns)
    return Pool(history.turns, False, clauses, [all_of([tagged([tag(*current_session.origin)]), since_compaction])])


def retrieve(search: Search, size: int) -> list[Candidate]:
    """Returns the `size` passages that Tantivy ranks best in each pool, and the rest of the best exchanges."""
    query = search.query
    candidates: list[Candidate] = []
    for pool in search.pools if query.terms else ():
        wanted = any_term(query, search.vocabulary, pool.is_notes)
        share = weights.NOTES_POOL_SHARE if pool.is_notes else weights.NOISE
        limit = Limit(size, size // weights.POOL_PER_HIT, share)
        passages = pool.best(wanted, limit)
        if query.time and len(passages) >= limit.surely:  # Fewer are all that there is.
            passages += pool.best(all_of([wanted, within("time", *query.time.period)]), Limit(size // 2))
        found = match_new(passages, query)
        if search.history and not pool.is_notes:
            found = expand(found, query, pool, search.history, round(size * weights.EXPANDED_SHARE))
        candidates += found
    return candidates


def pool_size(limit: int) -> int:
    """Returns how many candidates to take from each pool. It is the same for all small limits, so the order is too."""
    return weights.POOL_PER_HIT * max(limit, weights.POOL_HITS)
