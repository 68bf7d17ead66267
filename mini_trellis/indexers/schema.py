"""The Tantivy schema that notes and history share, and the queries on it that are not about words."""

from __future__ import annotations

from tantivy import FieldType, Index, Occur, Query, SchemaBuilder, TextAnalyzerBuilder, Tokenizer

from mini_trellis.indexers.analysis import CHARACTERS, PAIRS, WORDS
from mini_trellis.indexers.stamps import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

SCHEMA = (
    SchemaBuilder()
    .add_text_field("words", tokenizer_name="words")
    .add_text_field("grams", tokenizer_name="grams", index_option="basic")
    .add_text_field("characters", tokenizer_name="characters", index_option="freq")
    .add_text_field("label_words", tokenizer_name="words", index_option="freq")
    .add_text_field("label_grams", tokenizer_name="grams", index_option="freq")
    .add_text_field("tags", tokenizer_name="tags", index_option="basic")
    .add_integer_field("turn", indexed=True)
    .add_integer_field("time", fast=True)
    .add_bytes_field("data", stored=True)
    .build()
)


def create(folder: str | None = None) -> Index:
    """An empty index in a folder, or in memory."""
    return _prepared(Index(SCHEMA, folder))


def load(folder: str) -> Index:
    index = Index.open(folder)
    if index.schema != SCHEMA:
        raise ValueError("the index has another schema")
    return _prepared(index)


def _prepared(index: Index) -> Index:
    index.register_tokenizer("words", WORDS)
    index.register_tokenizer("grams", PAIRS)
    index.register_tokenizer("characters", CHARACTERS)
    index.register_tokenizer("tags", TextAnalyzerBuilder(Tokenizer.whitespace()).build())
    return index


def tag(*key: str) -> str:
    """The term by which a group of documents is found or deleted."""
    return digest("\0".join(key))


def tagged(tags: Iterable[str]) -> Query:
    queries = [Query.term_query(SCHEMA, "tags", each, "basic") for each in tags]
    return Query.const_score_query(any_of(queries), 0.0)


def at_turns(turns: Iterable[int]) -> Query:
    return Query.const_score_query(any_of([Query.term_query(SCHEMA, "turn", turn, "basic") for turn in turns]), 0.0)


def from_turn(turn: int) -> Query:
    return Query.range_query(SCHEMA, "turn", FieldType.Integer, turn, 2**62, use_inverted_index=True)


def between(start: float, end: float) -> Query:
    return Query.const_score_query(Query.range_query(SCHEMA, "time", FieldType.Integer, int(start), int(end)), 0.0)


def any_of(queries: list[Query]) -> Query:
    return queries[0] if len(queries) == 1 else Query.boolean_query([(Occur.Should, query) for query in queries])


def all_of(queries: list[Query], unless: list[Query] | None = None) -> Query:
    if len(queries) == 1 and not unless:
        return queries[0]
    clauses = [(Occur.Must, query) for query in queries] + [(Occur.MustNot, query) for query in unless or ()]
    return Query.boolean_query(clauses)
