"""`--file`: the notes that name a source file, the commits that changed it, and the talk around its edits."""

import os
from collections.abc import Hashable

from mini_trellis.base.paths import composed
from mini_trellis.indexers.commits.records import path_tag
from mini_trellis.indexers.history.packs import file_tag
from mini_trellis.indexers.store.query import Query, all_of, any_of, tagged
from mini_trellis.indexers.store.snapshot import Limit
from mini_trellis.indexers.text.analysis import CASED_WORDS, unaccent
from mini_trellis.indexers.text.passages import Passage, TurnPassage
from mini_trellis.recall.core.corpus import Corpus
from mini_trellis.recall.core.cues import is_narration
from mini_trellis.recall.core.exchanges import exchange_turns, is_the_persons
from mini_trellis.recall.core.notes import Notes
from mini_trellis.recall.core.sessions import session_of
from mini_trellis.recall.query import weights
from mini_trellis.recall.query.terms import MatchSpan, Phrase
from mini_trellis.recall.query.tokenize import phrase_words
from mini_trellis.recall.ranking.candidates import Candidate, key_of, match_new
from mini_trellis.recall.ranking.matches import Match
from mini_trellis.recall.ranking.retrieval import Pool, any_term, phrase_query
from mini_trellis.recall.ranking.scoring import rank
from mini_trellis.recall.ranking.search import Search, pool_size
from mini_trellis.transcripts.model import DIALOGUE

_PATH_CHARACTERS = frozenset("_-./\\")


def rank_about_file(
    search: Search, corpus: Corpus, path: str, limit: int, now: float, notes: Notes | None
) -> list[Match]:
    """Returns only the passages that concern the file. A query, if there is one, orders them."""
    query, size = search.query, 4 * pool_size(limit)
    spellings = [os.path.join(top, *path.split("/")) for top in corpus.folders(corpus.root)]
    name = unaccent(path.rpartition("/")[2])
    variants = {tuple(phrase_words(name)), tuple(word.lower() for word in CASED_WORDS.analyze(name))}
    naming = any_of([phrase_query(Phrase(list(words))) for words in variants if words])
    with_query = all_of([naming, any_term(query, search.vocabulary, False)])
    searches = [(pool, wanted) for pool in search.pools for wanted in (naming, with_query)]
    named = [each for pool, wanted in searches for each in pool.best(wanted, Limit(size))]
    edited = [
        each for pool in search.pools if not pool.is_notes for each in _around_edits(search, pool, spellings, size)
    ]
    words = any_term(query, search.vocabulary, False)
    commits = [each for pool in search.pools if pool.is_notes for each in _commits_to(pool, path, words, size)]
    candidates = match_new(named + edited + commits, query)
    lowered = [each.lower() for each in spellings]
    concern: dict[Hashable, float] = {each.key: _mention(each, path.lower(), lowered) for each in candidates}
    # Of the turns around one edit, the longest is the likeliest to explain it.
    concern |= {key_of(each): weights.FILE_EDITED + min(len(each.text), 1000) / 10_000 for each in edited}
    concern |= {key_of(each): max(concern[key_of(each)], weights.FILE_EDITED) for each in commits}
    ranked = {each.candidate.key: each for each in rank(candidates, query, now, notes)}
    matches = []
    for candidate in candidates:
        if share := concern[candidate.key]:
            match = ranked.get(candidate.key, Match(candidate))
            holds_query = match.holds_query if query.terms else share > weights.RELATED
            matches.append(match._replace(file=share, holds_query=holds_query, narrates=_narrates(candidate.passage)))
    return sorted(matches, key=lambda match: match.order)


def _narrates(passage: Passage) -> bool:
    is_message = isinstance(passage, TurnPassage) and passage.kind == DIALOGUE and not is_the_persons(passage)
    return is_message and is_narration(passage.text)


def _mention(candidate: Candidate, path: str, spellings: list[str]) -> float:
    """Returns how surely a passage names the file, and marks the place for its excerpt.

    A whole path counts fully and a bare name in part; the same name in another folder does not count.
    """
    text, name = candidate.lowered, unaccent(path.rpartition("/")[2])
    best, at = 0.0, text.find(name)
    while at >= 0:
        start, end = at, at + len(name)
        while start and (
            text[start - 1] in _PATH_CHARACTERS or (text[start - 1].isalnum() and text[start - 1].isascii())
        ):
            start -= 1
        written = text[start:end].replace("\\", "/").lstrip("./")
        continues = text[end : end + 1].isalnum() and text[end].isascii()
        if not continues and any(each.replace("\\", "/").endswith(f"/{written}") for each in spellings):
            share = 1.0 if "/" in written or written == path else weights.RELATED
            if share > best:
                best, candidate.phrases[Phrase([name])] = share, MatchSpan(start, end, 1.0)
        at = text.find(name, end)
    return best


def _commits_to(pool: Pool, path: str, words: Query, size: int) -> list[Passage]:
    """Returns the latest commits that changed the file, and those of its commits that best match the query."""
    changed = tagged([path_tag(composed(path))])
    latest = sorted(pool.every(changed), key=lambda commit: -(commit.time or 0))[:size]
    return latest + pool.best(all_of([changed, words]), Limit(size)) if latest else []


def _around_edits(search: Search, pool: Pool, spellings: list[str], size: int) -> list[Passage]:
    """Returns the latest edits of the file and what gives their reasons: the turns around, and the conclusions."""
    edits = [
        each for each in pool.every(tagged([file_tag(path) for path in spellings])) if isinstance(each, TurnPassage)
    ]
    latest = sorted(edits, key=lambda edit: -(edit.time or 0))[:size]
    wanted: dict[tuple[str, str, str], set[int]] = {}
    for edit in latest:
        wanted.setdefault(edit.origin, set()).update((edit.turn - 1, edit.turn, edit.turn + 1))
    for origin, edit in {edit.origin: edit for edit in reversed(latest)}.items():
        assert search.history
        record = session_of(search.history, edit).record
        wanted[origin].update(exchange_turns(record.requests, record.turns, edit.turn)[-1:])
    return [*latest, *(each for each in pool.turns(wanted) if not each.offset)]
